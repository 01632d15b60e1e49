#include "spirv/semantics/remainders.h"

#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

constexpr Operation with_sign_of_dividend = operation<Domain::SignedDivision>(
    Op::OpSRem, typings::integers(2), [](Int a, Int b) { return a.as_signed() % b.as_signed(); });

constexpr Operation with_sign_of_divisor =
    operation<Domain::SignedDivision>(Op::OpSMod, typings::integers(2), [](Int a, Int b) {
      const int64_t rest = a.as_signed() % b.as_signed();
      return rest != 0 && (rest < 0) != b.is_negative() ? rest + b.as_signed() : rest;
    });

}  // namespace

const Operation* find_full_remainder(Op op) {
  if (op == Op::OpSRem) return &with_sign_of_dividend;
  return op == Op::OpSMod ? &with_sign_of_divisor : nullptr;
}

}  // namespace spvhunt
