#include <bit>

#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

using typings::integers;

uint64_t field(Int base, Int offset, Int count) {
  return count.bits == 0 ? 0 : (base.bits >> offset.bits) & low_bits(count.bits);
}

constexpr Operation rows[] = {
    operation(Op::OpNot, integers(1), [](Int a) { return ~a.bits; }),
    operation(Op::OpBitwiseAnd, integers(2), [](Int a, Int b) { return a.bits & b.bits; }),
    operation(Op::OpBitwiseOr, integers(2), [](Int a, Int b) { return a.bits | b.bits; }),
    operation(Op::OpBitwiseXor, integers(2), [](Int a, Int b) { return a.bits ^ b.bits; }),
    operation<Domain::Shift>(Op::OpShiftLeftLogical, typings::shift,
                             [](Int a, Int by) { return a.bits << by.bits; }),
    operation<Domain::Shift>(Op::OpShiftRightLogical, typings::shift,
                             [](Int a, Int by) { return a.bits >> by.bits; }),
    operation<Domain::Shift>(Op::OpShiftRightArithmetic, typings::shift,
                             [](Int a, Int by) { return a.as_signed() >> by.bits; }),
    operation<Domain::BitField>(Op::OpBitFieldInsert, typings::field_insert,
                                [](Int base, Int insert, Int offset, Int count) {
                                  if (count.bits == 0) return base.bits;
                                  const uint64_t mask = low_bits(count.bits) << offset.bits;
                                  return (base.bits & ~mask) | (insert.bits << offset.bits & mask);
                                }),
    operation<Domain::BitField>(
        Op::OpBitFieldUExtract, typings::field_extract,
        [](Int base, Int offset, Int count) { return field(base, offset, count); }),
    operation<Domain::BitField>(Op::OpBitFieldSExtract, typings::field_extract,
                                [](Int base, Int offset, Int count) {
                                  const Int part{field(base, offset, count),
                                                 static_cast<uint32_t>(count.bits)};
                                  return count.bits == 0 ? 0 : part.as_signed();
                                }),
    operation(Op::OpBitReverse, typings::bit_reverse,
              [](Int a) {
                uint64_t reversed = 0;
                for (uint32_t i = 0; i < a.width; ++i) reversed = reversed << 1 | (a.bits >> i & 1);
                return reversed;
              }),
    operation(Op::OpBitCount, typings::bit_count, [](Int a) { return std::popcount(a.bits); }),
};

}  // namespace

std::span<const Operation> bit_operations() { return rows; }

}  // namespace spvhunt
