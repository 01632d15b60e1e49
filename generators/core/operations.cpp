// Emits the rows of spirv/semantics, with operands kept inside each one's domain.

#include "generators/core/generator.h"

namespace spvhunt {
namespace {

// A constant whose components are drawn one by one, or now and then all alike.
Value drawn_constant(Generator& g, Type type, absl::FunctionRef<uint64_t()> draw) {
  if (type->is_scalar() || g.choices().percent(40)) return g.literal(type, draw());
  Values parts;
  while (parts.size() < type->count) parts.push_back(g.literal(type->element, draw()));
  return g.assembler().composite(type, parts);
}

Value masked(Generator& g, Value value, uint64_t mask) {
  if (g.is_literal(value))
    return drawn_constant(g, value.type,
                          [&] { return g.choices().edgy_bits(value.type->width) & mask; });
  return g.code().apply(Op::OpBitwiseAnd, {value, g.literal(value.type, mask)});
}

Value equals(Generator& g, Value value, uint64_t bits) {
  return g.code().apply(Op::OpIEqual, {value, g.literal(value.type, bits)});
}

// Never 0. With `mask` cutting the sign bit, positive; else never -1 unless `allow_minus_one`.
Value divisor(Generator& g, Value value, uint64_t mask, bool allow_minus_one) {
  const Type type = value.type;
  const uint64_t all_ones = low_bits(type->width);
  if (g.is_literal(value))
    return drawn_constant(g, type, [&] {
      const uint64_t bits = g.choices().edgy_bits(type->width) & mask;
      return bits == 0 || (bits == all_ones && !allow_minus_one) ? 3 : bits;
    });
  if (mask != all_ones) value = masked(g, value, mask);
  if (g.choices().coin()) return g.code().apply(Op::OpBitwiseOr, {value, g.literal(type, 1)});
  const Value is_zero = equals(g, value, 0);
  return g.code().select(is_zero, g.literal(type, 1), value);
}

void guard_signed_division(Generator& g, Value& dividend, Value& by) {
  const uint32_t width = by.type->width;
  const bool is_constant = g.is_literal(by);
  by = divisor(g, by, low_bits(width), false);
  if (is_constant) return;
  if (g.choices().coin()) {
    // An odd number is not the most negative one.
    dividend = g.code().apply(Op::OpBitwiseOr, {dividend, g.literal(dividend.type, 1)});
    return;
  }
  const Value overflows = g.code().apply(
      Op::OpLogicalAnd, {equals(g, dividend, uint64_t{1} << (width - 1)), equals(g, by, ~0ULL)});
  by = g.code().select(overflows, g.literal(by.type, 1), by);
}

void guard_bit_field(Generator& g, Value& offset, Value& count) {
  if (g.is_literal(offset)) {
    const uint32_t start = g.choices().among({0U, 8U, 16U, 24U, 31U, 32U, g.choices().below(32)});
    offset = g.literal(offset.type, start);
    const uint32_t room = 32 - start;
    count = g.is_literal(count)
                ? g.literal(count.type, g.choices().coin() ? room : g.choices().below(room + 1))
                : masked(g, count, room);
    return;
  }
  offset = masked(g, offset, 31);
  const Value room = g.code().apply(Op::OpISub, {g.literal(offset.type, 32), offset});
  // What two numbers have in common is no more than either.
  count = g.code().apply(Op::OpBitwiseAnd, {g.convert(room, count.type), count});
}

void guard_bounds(Generator& g, Value& low, Value& high, bool is_signed) {
  const Value in_order = g.code().apply(is_signed ? Op::OpSLessThan : Op::OpULessThan, {low, high});
  const Value other = g.code().bitcast(low.type, high);
  high = g.code().bitcast(high.type, g.code().select(in_order, other, low));
  if (g.choices().coin()) low = g.code().select(in_order, low, other);
}

void guard(Generator& g, Domain domain, Values& operands) {
  Value& first = operands.front();
  Value& last = operands.back();
  const uint32_t width = first.type->width;
  switch (domain) {
    case Domain::Total: return;
    case Domain::UnsignedDivision: last = divisor(g, last, low_bits(width), true); return;
    case Domain::SignedDivision: return guard_signed_division(g, first, last);
    case Domain::SignedRemainder:
      if (g.has(Feature::Maintenance8)) return guard_signed_division(g, first, last);
      first = masked(g, first, low_bits(width - 1));
      last = divisor(g, last, low_bits(width - 1), false);
      return;
    case Domain::Shift: last = masked(g, last, width - 1); return;
    case Domain::BitField: return guard_bit_field(g, operands[operands.size() - 2], last);
    case Domain::UnsignedClamp:
    case Domain::SignedClamp:
      return guard_bounds(g, operands[1], last, domain == Domain::SignedClamp);
  }
}

}  // namespace

const Operation& Generator::pick_operation() {
  return *all_operations()[choices_.weighted(swarm_.operation_weights)];
}

const Operation& Generator::pick_closed_operation(Type type) {
  if (type->is_boolean()) return choices_.among(operations_of(Family::Logic));
  const Type operands[] = {type, type, type, type};
  for (;;) {
    const Operation& operation = pick_operation();
    if (fits(operation.typing, type, std::span(operands).first(operation.typing.arity)))
      return operation;
  }
}

Value Generator::emit_safely(const Operation& operation, Type result, Values operands) {
  const Typing& typing = operation.typing;
  operands.resize(typing.arity);
  for (uint32_t i = 0; i < typing.arity; ++i)
    if (operands[i].id == 0)
      operands[i] = pick(operand_type(typing.operands[i], result, operands[0].type));
  guard(*this, operation.domain, operands);
  return code().apply(operation.opcode,
                      typing.gives_pair() ? assembler_.structure({result, result}) : result,
                      operands);
}

}  // namespace spvhunt
