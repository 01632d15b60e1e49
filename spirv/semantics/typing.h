// Typing rules as data: the assembler checks against them and the generator draws from them.
#pragma once

#include "spirv/module/types.h"

namespace spvhunt {

// All are scalars or vectors. A pair is a struct of two equal ones.
enum class ResultRule : uint8_t { Integer, Unsigned, Integer32, Boolean, Pair, UnsignedPair };

// All but AnyScalar have as many components as the result.
enum class OperandRule : uint8_t {
  SameType,
  SameWidth,
  OtherWidth,
  AnyWidth,
  Width32,
  WidthOfFirst,
  AnyScalar,
};

struct Typing {
  ResultRule result;
  uint32_t arity;
  OperandRule operands[4];

  bool gives_pair() const {
    return result == ResultRule::Pair || result == ResultRule::UnsignedPair;
  }
};

// For a pair, `result` is the type of its members. `first` is the first operand's type.
bool fits(ResultRule rule, Type result);
bool fits(OperandRule rule, Type result, Type first, Type operand);
// Here `result` is the instruction's own result type.
bool fits(const Typing& typing, Type result, std::span<const Type> operands);

namespace typings {

using enum OperandRule;

constexpr Typing integers(uint32_t arity) {
  return {ResultRule::Integer, arity, {SameWidth, SameWidth, SameWidth}};
}
constexpr Typing booleans(uint32_t arity) {
  return {ResultRule::Boolean, arity, {SameType, SameType}};
}
constexpr Typing unsigned_integers{ResultRule::Unsigned, 2, {SameType, SameType}};
constexpr Typing comparison{ResultRule::Boolean, 2, {AnyWidth, WidthOfFirst}};
constexpr Typing shift{ResultRule::Integer, 2, {SameWidth, AnyWidth}};
constexpr Typing unsigned_pair{ResultRule::UnsignedPair, 2, {SameType, SameType}};
constexpr Typing pair{ResultRule::Pair, 2, {SameType, SameType}};
// Vulkan limits these to 32-bit bases.
constexpr Typing bit_search{ResultRule::Integer32, 1, {SameWidth}};
constexpr Typing bit_count{ResultRule::Integer, 1, {Width32}};
constexpr Typing bit_reverse{ResultRule::Integer32, 1, {SameType}};
constexpr Typing field_extract{ResultRule::Integer32, 3, {SameType, AnyScalar, AnyScalar}};
constexpr Typing field_insert{ResultRule::Integer32, 4, {SameType, SameType, AnyScalar, AnyScalar}};

}  // namespace typings
}  // namespace spvhunt
