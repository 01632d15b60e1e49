#pragma once

#include "spirv/case/expectation.h"

namespace spvhunt {

// False only when the float at that offset cannot have any value of the range.
bool may_agree(const ExpectedBuffer& expected, uint32_t offset, const FloatRange& range);

// Likewise for a component of a texel.
bool may_agree(const ExpectedBuffer& expected, uint64_t position, const FieldRange& field);

}  // namespace spvhunt
