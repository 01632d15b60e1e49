// Derivatives in the fragment stage, where each four lanes are a quad.
#pragma once

#include "spirv/interpreter/machine.h"

namespace spvhunt {

// Along x and along y, fine or coarse, as an implicit level of detail may take them. They are
// unknown where control flow need not be uniform in the primitive.
std::array<Real, 2> derivatives_of(Machine& machine, Cell cell, Lane lane, uint32_t width);

// Takes up OpDPdx and its kin, which make the program run in quads.
void decode_derivative(Program& program, Action& action);

}  // namespace spvhunt
