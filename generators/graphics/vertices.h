// The vertices and draw commands of a graphics case.
#pragma once

#include "generators/graphics/plan.h"

namespace spvhunt {

// Adds the attributes with their buffers to `graphics`, and the draws of pipeline 0 to the case.
// The first attribute is the position; the others hold integers, multiples of a quarter, or bytes
// that are normalized.
void add_vertices(Choices& choices, const PipelinePlan& plan, Graphics& graphics, Case& test);

}  // namespace spvhunt
