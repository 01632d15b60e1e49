// Integer dot products, of vectors and of bytes packed into a word.

#include "spirv/interpreter/machine.h"

namespace spvhunt {
namespace {

// Wide enough for any product of 64-bit factors, except of two large unsigned ones.
using Wide = __int128_t;

struct Signs {
  bool first;
  bool second;
};

Signs signs_of(Op op) {
  const bool is_unsigned = op == Op::OpUDot || op == Op::OpUDotAccSat;
  return {!is_unsigned, op == Op::OpSDot || op == Op::OpSDotAccSat};
}

Wide number(Int value, bool is_signed) {
  return is_signed ? Wide{value.as_signed()} : Wide{value.bits};
}

Int factor(Machine& machine, Register from, uint32_t index, Lane lane) {
  if (from.type->is_vector()) return {machine.bits(from.first + index)[lane], from.type->width};
  return {machine.bits(from.first)[lane] >> (8 * index) & 0xff, 8};
}

void dot_product(Machine& machine, const Action& action) {
  const Signs signs = signs_of(action.source->op);
  const uint32_t width = action.result.type->width;
  const uint32_t count = action.operands[0].type->is_vector() ? action.operands[0].type->count : 4;
  const Wide lowest = signs.first ? -(Wide{1} << (width - 1)) : 0;
  const Wide highest = lowest + low_bits(width);
  for (const Lane lane : machine.active) {
    Mark doubt = 0;
    for (const Register& operand : action.operands)
      for (uint32_t i = 0; i < operand.leaves(); ++i)
        doubt |= machine.doubt(operand.first + i, lane);
    uint64_t bits = 0;
    // The products may be added in any order, so those of each sign must fit by themselves.
    Wide sums[2] = {};
    bool overflows = false;
    for (uint32_t i = 0; i < count; ++i) {
      Wide product = 0;
      overflows |= __builtin_mul_overflow(
          number(factor(machine, action.operands[0], i, lane), signs.first),
          number(factor(machine, action.operands[1], i, lane), signs.second), &product);
      bits += static_cast<uint64_t>(product);
      Wide& sum = sums[product < 0 ? 1 : 0];
      overflows |= __builtin_add_overflow(sum, product, &sum) || sum < lowest || sum > highest;
    }
    if (action.operands.size() == 3 && overflows) {
      doubt |= open_mark;
    } else if (action.operands.size() == 3) {
      const Wide start = number({machine.bits(action.operands[2].first)[lane], width}, signs.first);
      bits = static_cast<uint64_t>(std::clamp(start + sums[0] + sums[1], lowest, highest));
    }
    machine.set(action.result.first, lane, bits & low_bits(width), doubt);
  }
}

}  // namespace

void decode_dot_product(Program& program, Action& action) {
  const Op op = action.source->op;
  if (op < Op::OpSDot || op > Op::OpSUDotAccSat) return;
  action.run = dot_product;
  for (const Id id : std::span(action.source->operands).first(op < Op::OpSDotAccSat ? 2 : 3))
    action.operands.push_back(program.register_of(id));
}

}  // namespace spvhunt
