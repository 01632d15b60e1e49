// Between 32-bit cells and the components of texels.
#pragma once

#include "spirv/images/texels.h"
#include "spirv/interpreter/machine.h"

namespace spvhunt {

Interval interval_of(const Real& real);
// A float of that width.
Interval float_in(Machine& machine, Cell cell, Lane lane, uint32_t width = 32);

// These take the cell as the format has it: a float, or an integer with or without a sign.
Interval component_of(Machine& machine, Cell cell, Lane lane, Numeric numeric);
void set_component(Machine& machine, Cell cell, Lane lane, Numeric numeric, const Interval& value);

}  // namespace spvhunt
