#pragma once

#include "spirv/semantics/operation.h"

namespace spvhunt {

// OpSRem and OpSMod as maintenance8 has them, for negative operands too. Null for other opcodes.
const Operation* find_full_remainder(Op op);

}  // namespace spvhunt
