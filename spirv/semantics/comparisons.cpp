#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

using typings::comparison;

constexpr Operation rows[] = {
    operation(Op::OpIEqual, comparison, [](Int a, Int b) { return a.bits == b.bits; }),
    operation(Op::OpINotEqual, comparison, [](Int a, Int b) { return a.bits != b.bits; }),
    operation(Op::OpULessThan, comparison, [](Int a, Int b) { return a.bits < b.bits; }),
    operation(Op::OpULessThanEqual, comparison, [](Int a, Int b) { return a.bits <= b.bits; }),
    operation(Op::OpUGreaterThan, comparison, [](Int a, Int b) { return a.bits > b.bits; }),
    operation(Op::OpUGreaterThanEqual, comparison, [](Int a, Int b) { return a.bits >= b.bits; }),
    operation(Op::OpSLessThan, comparison,
              [](Int a, Int b) { return a.as_signed() < b.as_signed(); }),
    operation(Op::OpSLessThanEqual, comparison,
              [](Int a, Int b) { return a.as_signed() <= b.as_signed(); }),
    operation(Op::OpSGreaterThan, comparison,
              [](Int a, Int b) { return a.as_signed() > b.as_signed(); }),
    operation(Op::OpSGreaterThanEqual, comparison,
              [](Int a, Int b) { return a.as_signed() >= b.as_signed(); }),
};

}  // namespace

std::span<const Operation> comparison_operations() { return rows; }

}  // namespace spvhunt
