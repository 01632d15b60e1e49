#include "spirv/interpreter/parallel/combine.h"

namespace spvhunt {
namespace {

using enum Combiner;

// Default rules allow for every regrouping, and so for every order.
MarkedBits combine_floats(Reals& reals, Combiner how, uint32_t width, MarkedBits a, MarkedBits b) {
  if (((a.mark | b.mark) & poison_mark) != 0) return {a.bits ^ b.bits, poison_mark};
  const Arithmetic math({width});
  const Real x = math.read(reals.read(a, width));
  const Real y = math.read(reals.read(b, width));
  return reals.write(how == FAdd   ? math.add(x, y)
                     : how == FMul ? math.multiply(x, y)
                     : how == FMin ? math.minimum(x, y)
                                   : math.maximum(x, y),
                     width);
}

}  // namespace

MarkedBits combine(Reals& reals, Combiner how, uint32_t width, MarkedBits a, MarkedBits b) {
  const bool is_less = Int{a.bits, width}.as_signed() < Int{b.bits, width}.as_signed();
  const auto give = [&](uint64_t bits) {
    return MarkedBits{bits & low_bits(width), (a.mark | b.mark) & doubts};
  };
  switch (how) {
    case Add: return give(a.bits + b.bits);
    case Mul: return give(a.bits * b.bits);
    case And: return give(a.bits & b.bits);
    case Or: return give(a.bits | b.bits);
    case Xor: return give(a.bits ^ b.bits);
    case SMin: return give(is_less ? a.bits : b.bits);
    case SMax: return give(is_less ? b.bits : a.bits);
    case UMin: return give(std::min(a.bits, b.bits));
    case UMax: return give(std::max(a.bits, b.bits));
    default: return combine_floats(reals, how, width, a, b);
  }
}

MarkedBits identity_of(Reals& reals, Combiner how, uint32_t width) {
  switch (how) {
    case Mul: return {1, 0};
    case And:
    case UMin: return {low_bits(width), 0};
    case SMin: return {low_bits(width - 1), 0};
    case SMax: return {uint64_t{1} << (width - 1), 0};
    case FAdd: return reals.write(Real::exactly(0), width);
    case FMul: return reals.write(Real::exactly(1), width);
    // No float control promises these infinities.
    case FMin:
    case FMax: return {0, open_mark};
    default: return {0, 0};
  }
}

}  // namespace spvhunt
