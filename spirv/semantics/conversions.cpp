#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

constexpr Operation rows[] = {
    operation(Op::OpUConvert, {ResultRule::Unsigned, 1, {OperandRule::OtherWidth}},
              [](Int a) { return a.bits; }),
    operation(Op::OpSConvert, {ResultRule::Integer, 1, {OperandRule::OtherWidth}},
              [](Int a) { return a.as_signed(); }),
};

}  // namespace

std::span<const Operation> conversion_operations() { return rows; }

}  // namespace spvhunt
