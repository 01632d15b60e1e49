#include <bit>

#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

using typings::bit_search;
using typings::integers;

// -1 when no bit is set.
int highest_bit(uint64_t bits) { return 63 - std::countl_zero(bits); }

constexpr Operation rows[] = {
    operation(GLSLstd450SAbs, integers(1),
              [](Int a) { return a.is_negative() ? -a.bits : a.bits; }),
    operation(GLSLstd450SSign, integers(1),
              [](Int a) { return std::clamp<int64_t>(a.as_signed(), -1, 1); }),
    operation(GLSLstd450UMin, integers(2), [](Int a, Int b) { return std::min(a.bits, b.bits); }),
    operation(GLSLstd450UMax, integers(2), [](Int a, Int b) { return std::max(a.bits, b.bits); }),
    operation(GLSLstd450SMin, integers(2),
              [](Int a, Int b) { return std::min(a.as_signed(), b.as_signed()); }),
    operation(GLSLstd450SMax, integers(2),
              [](Int a, Int b) { return std::max(a.as_signed(), b.as_signed()); }),
    operation<Domain::UnsignedClamp>(
        GLSLstd450UClamp, integers(3),
        [](Int a, Int low, Int high) { return std::clamp(a.bits, low.bits, high.bits); }),
    operation<Domain::SignedClamp>(GLSLstd450SClamp, integers(3),
                                   [](Int a, Int low, Int high) {
                                     return std::clamp(a.as_signed(), low.as_signed(),
                                                       high.as_signed());
                                   }),
    operation(GLSLstd450FindILsb, bit_search, [](Int a) { return highest_bit(a.bits & -a.bits); }),
    operation(GLSLstd450FindUMsb, bit_search, [](Int a) { return highest_bit(a.bits); }),
    operation(
        GLSLstd450FindSMsb, bit_search,
        [](Int a) { return highest_bit(a.is_negative() ? ~a.bits & low_bits(a.width) : a.bits); }),
};

}  // namespace

std::span<const Operation> glsl_integer_operations() { return rows; }

}  // namespace spvhunt
