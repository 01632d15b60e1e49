#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

using typings::booleans;

constexpr Operation rows[] = {
    operation(Op::OpLogicalNot, booleans(1), [](Int a) { return a.bits == 0; }),
    operation(Op::OpLogicalAnd, booleans(2), [](Int a, Int b) { return a.bits & b.bits; }),
    operation(Op::OpLogicalOr, booleans(2), [](Int a, Int b) { return a.bits | b.bits; }),
    operation(Op::OpLogicalEqual, booleans(2), [](Int a, Int b) { return a.bits == b.bits; }),
    operation(Op::OpLogicalNotEqual, booleans(2), [](Int a, Int b) { return a.bits != b.bits; }),
};

}  // namespace

std::span<const Operation> logic_operations() { return rows; }

}  // namespace spvhunt
