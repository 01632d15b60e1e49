#include "harness/steering/foldability.h"

#include "spirv/module/operands.h"
#include "spirv/semantics/floats/float_operation.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {

Foldability::Foldability(const Outline& outline)
    : outline_(outline), may_fold_(outline.module().bound) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instruction& each : outline.module().instructions) changed |= derive(each);
  }
}

bool Foldability::mark(Id id) {
  if (id == 0 || may_fold_[id]) return false;
  may_fold_[id] = true;
  return true;
}

bool Foldability::derive(const Instruction& instruction) {
  const Operands& words = instruction.operands;
  const auto root = [&](Id pointer) { return outline_.root_of(pointer)->result; };
  const auto is_local = [&](Id pointer) {
    const spv::StorageClass storage{outline_.definition(outline_.type_id_of(pointer))->operands[0]};
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
  };
  switch (instruction.op) {
    case Op::OpFunction: function_ = instruction.result; return false;
    case Op::OpVariable: return words.size() > 1 && mark(instruction.result);
    case Op::OpLoad: return may_fold_[root(words[0])] && mark(instruction.result);
    case Op::OpStore: return may_fold_[words[1]] && is_local(words[0]) && mark(root(words[0]));
    case Op::OpCopyMemory:
      return may_fold_[root(words[1])] && is_local(words[0]) && mark(root(words[0]));
    case Op::OpReturnValue: return may_fold_[words[0]] && mark(function_);
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain: return false;
    case Op::OpFunctionCall: {
      bool changed = may_fold_[words[0]] && mark(instruction.result);
      const std::vector<Id>& parameters = outline_.function(words[0])->parameters;
      for (size_t i = 0; i < parameters.size(); ++i) {
        if (may_fold_[words[i + 1]]) changed |= mark(parameters[i]);
        const bool is_pointer =
            outline_.definition(outline_.type_id_of(parameters[i]))->op == Op::OpTypePointer;
        if (is_pointer && may_fold_[parameters[i]]) changed |= mark(words[i + 1]);
      }
      return changed;
    }
    default: break;
  }
  if (instruction.type == 0 || may_fold_[instruction.result]) return false;
  if (is_constant(instruction.op)) return mark(instruction.result);

  // These take constants for their scopes and options, and give what only the run knows.
  constexpr std::string_view of_run_time[] = {"Atomic", "Image", "Non-Uniform", "Group"};
  if (contains(of_run_time, find_spec(instruction.op)->family)) return false;

  Operands inputs;
  for_each_id(instruction, [&](Id id) {
    if (outline_.type_id_of(id) != 0) inputs.push_back(id);
  });
  if (inputs.empty()) return false;
  const auto folds = [&](Id id) { return may_fold(id); };
  // Phis, selects and composites pass a constant through.
  const Opcode opcode = outline_.opcode_of(instruction);
  if (find_operation(opcode) == nullptr && find_float_operation(opcode) == nullptr)
    return std::ranges::any_of(inputs, folds) && mark(instruction.result);
  // As x * 0 and x - x do.
  const auto is_zero = [&](Id id) {
    const Instruction* source = outline_.definition(id);
    while (source->op == Op::OpConstantComposite) source = outline_.definition(source->operands[0]);
    return source->op == Op::OpConstantNull ||
           (source->op == Op::OpConstant && literal_value(*source) == 0);
  };
  const bool absorbs = instruction.op == Op::OpIMul || instruction.op == Op::OpBitwiseAnd ||
                       instruction.op == Op::OpFMul ||
                       (instruction.op >= Op::OpVectorTimesScalar && instruction.op <= Op::OpDot);
  const bool collapses = (absorbs && std::ranges::any_of(inputs, is_zero)) ||
                         (inputs.size() == 2 && inputs[0] == inputs[1]);
  return (collapses || std::ranges::all_of(inputs, folds)) && mark(instruction.result);
}

}  // namespace spvhunt
