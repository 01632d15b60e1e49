// Private to the assembler's source files.
#pragma once

#include <array>
#include <unordered_map>

#include "spirv/assembler/assembler.h"
#include "spirv/support/errors.h"

namespace spvhunt {

// In the order of the specification's logical layout.
enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Sources,
  Names,
  Processes,
  Annotations,
  Declarations,
  Code,
};

struct Assembler::Sections {
  // `variant` tells apart what differs only by its decorations.
  struct Key {
    Instruction instruction;  // with no result id
    uint64_t variant;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const {
      const Instruction& what = key.instruction;
      return digest(std::as_bytes(std::span(what.operands)),
                    uint64_t{what.type} << 16 | word(what.op));
    }
  };

  Instructions& operator[](Section section) { return lists[word(section)]; }

  std::array<Instructions, word(Section::Code) + 1> lists;
  std::unordered_map<Key, Id, KeyHash> interned;
  // The commonest types, without a hash: by width, signedness and component count.
  std::array<std::array<Type, 5>, 9> common_types;
};

inline void expect(bool holds, const char* rule) {
  if (!holds) throw AssemblyError(rule);
}

// The rule shared by OpConstantComposite and OpCompositeConstruct.
bool are_parts_of(Type whole, List<Value> parts);

}  // namespace spvhunt
