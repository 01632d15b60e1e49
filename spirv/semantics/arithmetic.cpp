#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

using typings::integers;
using typings::unsigned_integers;
using typings::unsigned_pair;

constexpr auto add = [](Int a, Int b) { return a.bits + b.bits; };
constexpr auto subtract = [](Int a, Int b) { return a.bits - b.bits; };
constexpr auto multiply = [](Int a, Int b) { return a.bits * b.bits; };
// With no negative operand in their domain, the three remainders are one.
constexpr auto remainder = [](Int a, Int b) { return a.bits % b.bits; };

constexpr Operation rows[] = {
    operation(Op::OpSNegate, integers(1), [](Int a) { return -a.bits; }),
    operation(Op::OpIAdd, integers(2), add),
    operation(Op::OpISub, integers(2), subtract),
    operation(Op::OpIMul, integers(2), multiply),
    operation<Domain::UnsignedDivision>(Op::OpUDiv, unsigned_integers,
                                        [](Int a, Int b) { return a.bits / b.bits; }),
    operation<Domain::SignedDivision>(Op::OpSDiv, integers(2),
                                      [](Int a, Int b) { return a.as_signed() / b.as_signed(); }),
    operation<Domain::UnsignedDivision>(Op::OpUMod, unsigned_integers, remainder),
    operation<Domain::SignedRemainder>(Op::OpSRem, integers(2), remainder),
    operation<Domain::SignedRemainder>(Op::OpSMod, integers(2), remainder),
    pair_operation(Op::OpIAddCarry, unsigned_pair, add,
                   [](Int a, Int b) { return b.bits > low_bits(a.width) - a.bits; }),
    pair_operation(Op::OpISubBorrow, unsigned_pair, subtract,
                   [](Int a, Int b) { return a.bits < b.bits; }),
    pair_operation(Op::OpUMulExtended, unsigned_pair, multiply,
                   [](Int a, Int b) { return (__uint128_t{a.bits} * b.bits) >> a.width; }),
    pair_operation(
        Op::OpSMulExtended, typings::pair, multiply,
        [](Int a, Int b) { return (__int128_t{a.as_signed()} * b.as_signed()) >> a.width; }),
};

}  // namespace

std::span<const Operation> arithmetic_operations() { return rows; }

}  // namespace spvhunt
