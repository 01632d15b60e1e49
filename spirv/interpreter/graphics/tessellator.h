// The fixed-function tessellator, as far as Vulkan fixes it.
#pragma once

#include "spirv/case/stage_interface.h"
#include "spirv/interpreter/graphics/bounds.h"
#include "spirv/interpreter/graphics/topology.h"

namespace spvhunt {

using TessCoord = std::array<Interval, 3>;

// Empty for a patch that is discarded.
struct Tessellation {
  std::vector<TessCoord> points;
  // Every point or line that comes out, in no order. How the points are joined into triangles is
  // open, so for those it is every triangle that may come out, with its winding.
  std::vector<Corners> primitives;
  // Of triangles: the points on the domain's edge, wound like them.
  std::vector<uint32_t> outline;
};

// The outer levels, and then the inner ones.
using TessLevels = std::array<Interval, 6>;

// The indices into TessLevels that the domain looks at.
std::vector<uint32_t> relevant_levels(PatchDomain domain);

// Throws Halt when implementations may differ on a number of segments.
Tessellation tessellate(const TessellationModes& modes, const TessLevels& levels);

}  // namespace spvhunt
