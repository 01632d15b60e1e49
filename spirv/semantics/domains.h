// For which operands an operation has a defined result.
#pragma once

#include <string_view>

#include "spirv/semantics/integer.h"

namespace spvhunt {

enum class Domain : uint8_t {
  Total,
  UnsignedDivision,
  SignedDivision,
  SignedRemainder,
  Shift,
  BitField,
  UnsignedClamp,
  SignedClamp,
};

enum class Definedness : uint8_t { Defined, Poison, Undefined };

constexpr bool is_division(Domain domain) {
  return domain == Domain::UnsignedDivision || domain == Domain::SignedDivision ||
         domain == Domain::SignedRemainder;
}

template <Domain Of>
constexpr Definedness definedness(const Int* operands, uint32_t arity) {
  using enum Definedness;
  const Int first = operands[0];
  const Int last = operands[arity - 1];
  if constexpr (is_division(Of)) {
    if (last.bits == 0) return Undefined;
    if (Of == Domain::UnsignedDivision) return Defined;
    if (first.is_signed_min() && last.as_signed() == -1) return Undefined;
    // Vulkan leaves the result open without maintenance8.
    if (Of == Domain::SignedRemainder && (first.is_negative() || last.is_negative())) return Poison;
  } else if constexpr (Of == Domain::Shift) {
    if (last.bits >= first.width) return Poison;
  } else if constexpr (Of == Domain::BitField) {
    const uint64_t offset = operands[arity - 2].bits;
    if (offset > first.width || last.bits > first.width - offset) return Poison;
  } else if constexpr (Of == Domain::UnsignedClamp) {
    if (operands[1].bits > last.bits) return Poison;
  } else if constexpr (Of == Domain::SignedClamp) {
    if (operands[1].as_signed() > last.as_signed()) return Poison;
  }
  return Defined;
}

}  // namespace spvhunt
