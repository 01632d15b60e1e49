// A SPIR-V module as data: its instructions, in the order of the binary.
#pragma once

#include <absl/container/inlined_vector.h>

#include <string>
#include <vector>

#include "spirv/grammar/grammar.h"
#include "spirv/support/basics.h"

namespace spvhunt {

using Id = uint32_t;
using Operands = absl::InlinedVector<uint32_t, 6>;

struct Instruction {
  Op op = Op::OpNop;
  Id type = 0;    // 0 when the opcode has none
  Id result = 0;  // likewise
  Operands operands;
  // Only the selector's type tells an OpSwitch's literals from its labels, so it is noted here.
  bool wide_literals = false;

  bool operator==(const Instruction&) const = default;
};

using Instructions = std::vector<Instruction>;

struct Module {
  Version version = Version::V1_0;
  uint32_t generator = 0;
  Id bound = 1;
  uint32_t schema = 0;
  Instructions instructions;

  bool operator==(const Module&) const = default;
};

// The literal string that starts at operand `first`.
std::string string_at(const Instruction& instruction, size_t first);
void append_string(Operands& operands, std::string_view text);
// The one or two words of an OpConstant or OpSpecConstant.
uint64_t literal_value(const Instruction& constant);

bool is_terminator(Op op);
bool is_merge(Op op);
// True for constants, specialization constants and OpUndef.
bool is_constant(Op op);
// Names, source text, line numbers: what no execution depends on.
bool is_debug(Op op);

std::vector<spv::Capability> capabilities_of(const Module& module);
// Without labels, debug instructions and each function's OpFunction and OpFunctionEnd.
size_t count_inside_functions(const Module& module);
// Without debug instructions.
size_t count_instructions(const Module& module);

}  // namespace spvhunt
