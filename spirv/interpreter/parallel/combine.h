// The ways in which atomics and subgroup reductions join two scalars, in any order.
#pragma once

#include "spirv/interpreter/reals.h"

namespace spvhunt {

enum class Combiner : uint8_t {
  Add,
  And,
  Or,
  Xor,
  SMin,
  UMin,
  SMax,
  UMax,
  FAdd,
  FMin,
  FMax,
  Mul,
  FMul,
};

MarkedBits combine(Reals& reals, Combiner how, uint32_t width, MarkedBits a, MarkedBits b);
MarkedBits identity_of(Reals& reals, Combiner how, uint32_t width);

}  // namespace spvhunt
