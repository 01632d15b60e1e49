// Reading an instruction's operands by the grammar.
#pragma once

#include <absl/functional/function_ref.h>

#include "spirv/module/module.h"

namespace spvhunt {

struct OperandView {
  // Pairs come as their two halves, so this is never one of the paired forms.
  OperandForm form;
  size_t position;  // of its first word in Instruction::operands
  const OperandKind* kind;
};

// False when the words do not fit the grammar.
bool walk_operands(const Instruction& instruction,
                   absl::FunctionRef<void(const OperandView&)> visit);

// Calls `visit(Id&)` for the result type and for each id operand.
template <class MaybeConstInstruction, class Visit>
void for_each_id(MaybeConstInstruction& instruction, const Visit& visit) {
  if (instruction.type != 0) visit(instruction.type);
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.form == OperandForm::Id) visit(instruction.operands[operand.position]);
  });
}

// The enumerants that an operand selects: one for a value, one for each bit of a mask.
void for_each_enumerant(const OperandKind& kind, uint32_t value,
                        absl::FunctionRef<void(const Enumerant&)> visit);

struct SwitchCase {
  uint64_t literal;
  Id target;
};
std::vector<SwitchCase> cases_of(const Instruction& branch);

// Where a terminator can go, each label once, in the order written.
std::vector<Id> targets_of(const Instruction& terminator);

}  // namespace spvhunt
