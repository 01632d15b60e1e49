#include "spirv/grammar/grammar.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

#include <grammar_tables.inc>

std::vector<const InstructionSpec*> index_by_opcode() {
  std::vector<const InstructionSpec*> index;
  for (const InstructionSpec& spec : core_table) {
    if (index.size() <= spec.number) index.resize(spec.number + 1);
    if (index[spec.number] == nullptr) index[spec.number] = &spec;
  }
  return index;
}

}  // namespace

std::string to_string(Version version) {
  return fmt::format("{}.{}", word(version) >> 16, (word(version) >> 8) & 0xff);
}

const OperandKind& OperandSpec::kind() const { return kind_table[kind_index]; }

const Enumerant* OperandKind::find(uint32_t value) const {
  const auto found = std::ranges::find(enumerants, value, &Enumerant::value);
  return found == enumerants.end() ? nullptr : &*found;
}

std::span<const InstructionSpec> core_instructions() { return core_table; }

const InstructionSpec* find_spec(Op opcode) {
  static const std::vector<const InstructionSpec*> index = index_by_opcode();
  return word(opcode) < index.size() ? index[word(opcode)] : nullptr;
}

const OperandKind& operand_kind(std::string_view name) {
  const auto* found = std::ranges::find(kind_table, name, &OperandKind::name);
  if (found == std::end(kind_table)) throw AssemblyError(fmt::format("no operand kind {}", name));
  return *found;
}

const Requirements& requirements_of(spv::Capability capability) {
  static const OperandKind& kind = operand_kind("Capability");
  static const Requirements unknown{.core_since = Version::Never};
  const Enumerant* found = kind.find(word(capability));
  return found != nullptr ? found->requirements : unknown;
}

std::string name_of(Opcode opcode) {
  if (opcode.glsl != GLSLstd450Bad) {
    const auto* found = std::ranges::find(glsl_table, word(opcode.glsl), &InstructionSpec::number);
    if (found != std::end(glsl_table)) return std::string(found->name);
  }
  const InstructionSpec* spec = find_spec(opcode.op);
  return spec != nullptr ? std::string(spec->name) : fmt::format("opcode {}", word(opcode.op));
}

std::string name_of(std::string_view kind, uint32_t value) {
  const Enumerant* found = operand_kind(kind).find(value);
  return found != nullptr ? std::string(found->name) : fmt::format("{} {}", kind, value);
}

}  // namespace spvhunt
