// What the family files need to turn a function of Ints into an Operation.
#pragma once

#include <array>
#include <tuple>

#include "spirv/semantics/operation.h"

namespace spvhunt {

std::span<const Operation> arithmetic_operations();
std::span<const Operation> bit_operations();
std::span<const Operation> comparison_operations();
std::span<const Operation> logic_operations();
std::span<const Operation> conversion_operations();
std::span<const Operation> glsl_integer_operations();

template <class Meaning, class... Ints>
constexpr uint32_t arity_of() {
  if constexpr (std::is_invocable_v<Meaning, Ints...>)
    return sizeof...(Ints);
  else
    return arity_of<Meaning, Int, Ints...>();
}

// `Meaning` sees only operands within the domain; its result is cut to the result's width.
template <Domain Of, class Meaning>
const Lane* kernel_of(const Batch& shared) {
  constexpr uint32_t arity = arity_of<Meaning>();
  const Batch batch = shared;  // a local copy cannot be aliased by the stores below
  const uint64_t mask = low_bits(batch.result.width);
  for (const Lane& each : batch.lanes) {
    const Lane lane = each;
    std::array<Int, arity> operands{};
    Mark doubt = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < arity; ++i) {
      operands[i] = {batch.operands[i].bits[lane], batch.operands[i].width};
      doubt |= batch.operands[i].marks[lane] & doubts;
    }
    const Definedness state = definedness<Of>(operands.data(), arity);
    if constexpr (is_division(Of))
      if (state == Definedness::Undefined || (batch.operands[1].marks[lane] & doubts) != 0 ||
          (Of != Domain::UnsignedDivision && (doubt & open_mark) != 0 &&
           operands[1].as_signed() == -1))
        return &each;
    const bool defined = state == Definedness::Defined;
    batch.result.bits[lane] =
        (defined ? static_cast<uint64_t>(std::apply(Meaning{}, operands)) : batch.poison_bits) &
        mask;
    batch.result.marks[lane] = defined ? doubt : doubt | poison_mark;
  }
  return nullptr;
}

template <Domain Of = Domain::Total, class Meaning>
constexpr Operation operation(Opcode opcode, Typing typing, Meaning /*meaning*/) {
  return {opcode, typing, Of, kernel_of<Of, Meaning>};
}

template <class First, class Second>
constexpr Operation pair_operation(Opcode opcode, Typing typing, First /*first*/,
                                   Second /*second*/) {
  return {opcode, typing, Domain::Total, kernel_of<Domain::Total, First>,
          kernel_of<Domain::Total, Second>};
}

}  // namespace spvhunt
