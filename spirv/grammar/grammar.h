// Names, operands and requirements of every instruction, from the Khronos grammar.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>

namespace spvhunt {

using spv::Op;

// Each value is the version word of a module's header.
enum class Version : uint32_t {
  V1_0 = 0x10000,
  V1_1 = 0x10100,
  V1_2 = 0x10200,
  V1_3 = 0x10300,
  V1_4 = 0x10400,
  V1_5 = 0x10500,
  V1_6 = 0x10600,
  Never = UINT32_MAX,
};

constexpr Version all_versions[] = {Version::V1_0, Version::V1_1, Version::V1_2, Version::V1_3,
                                    Version::V1_4, Version::V1_5, Version::V1_6};

std::string to_string(Version version);

template <class Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

enum class OperandForm : uint8_t {
  Id,
  Literal,
  String,
  TypedLiteral,
  NestedOpcode,
  ValueEnum,
  BitEnum,
  LiteralThenId,
  IdThenLiteral,
  TwoIds,
};

enum class Quantity : uint8_t { One, Optional, Any };

// Any one of the capabilities will do. Below `core_since`, so will any one of the extensions.
struct Requirements {
  std::span<const spv::Capability> capabilities;
  std::span<const std::string_view> extensions;
  Version core_since;
};

struct OperandKind;

struct OperandSpec {
  uint16_t kind_index;
  Quantity quantity;

  const OperandKind& kind() const;
};

struct Enumerant {
  std::string_view name;
  uint32_t value;
  std::span<const OperandSpec> parameters;
  Requirements requirements;
};

struct OperandKind {
  std::string_view name;
  OperandForm form;
  std::span<const Enumerant> enumerants;

  const Enumerant* find(uint32_t value) const;
};

struct InstructionSpec {
  std::string_view name;
  std::string_view family;
  uint32_t number;
  bool has_type;
  bool has_result;
  std::span<const OperandSpec> operands;  // after the type and the result
  Requirements requirements;
};

std::span<const InstructionSpec> core_instructions();
// Null for an opcode newer than the grammar.
const InstructionSpec* find_spec(Op opcode);
const OperandKind& operand_kind(std::string_view name);
const Requirements& requirements_of(spv::Capability capability);

// A core opcode or a GLSL.std.450 instruction.
struct Opcode {
  constexpr Opcode(Op core) : op(core) {}
  constexpr Opcode(GLSLstd450 extended) : op(Op::OpExtInst), glsl(extended) {}
  bool operator==(const Opcode&) const = default;

  Op op;
  GLSLstd450 glsl = GLSLstd450Bad;
};

// "OpIAdd", "SMax".
std::string name_of(Opcode opcode);
// ("StorageClass", 12) gives "StorageBuffer".
std::string name_of(std::string_view kind, uint32_t value);

}  // namespace spvhunt
