#include "spirv/semantics/typing.h"

namespace spvhunt {

bool fits(ResultRule rule, Type result) {
  switch (rule) {
    case ResultRule::Integer:
    case ResultRule::Pair: return result->is_integer();
    case ResultRule::Unsigned:
    case ResultRule::UnsignedPair: return result->is_integer() && !result->is_signed;
    case ResultRule::Integer32: return result->is_integer() && result->width == 32;
    case ResultRule::Boolean: return result->is_boolean();
  }
  return false;
}

bool fits(OperandRule rule, Type result, Type first, Type operand) {
  const bool same_shape = operand->is_integer() && operand->count == result->count;
  switch (rule) {
    case OperandRule::SameType: return operand == result;
    case OperandRule::SameWidth: return same_shape && operand->width == result->width;
    case OperandRule::OtherWidth: return same_shape && operand->width != result->width;
    case OperandRule::AnyWidth: return same_shape;
    case OperandRule::Width32: return same_shape && operand->width == 32;
    case OperandRule::WidthOfFirst: return same_shape && operand->width == first->width;
    case OperandRule::AnyScalar: return operand->kind == TypeKind::Int;
  }
  return false;
}

bool fits(const Typing& typing, Type result, std::span<const Type> operands) {
  if (typing.gives_pair()) {
    if (result->kind != TypeKind::Struct || result->count != 2 ||
        result->members[0] != result->members[1])
      return false;
    result = result->members[0];
  }
  if (operands.size() != typing.arity || !fits(typing.result, result)) return false;
  for (size_t i = 0; i < operands.size(); ++i)
    if (!fits(typing.operands[i], result, operands[0], operands[i])) return false;
  return true;
}

}  // namespace spvhunt
