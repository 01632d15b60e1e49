// Primitive assembly.
#pragma once

#include "spirv/case/graphics.h"

namespace spvhunt {

// Indices of vertices.
using Corners = absl::InlinedVector<uint32_t, 6>;

// The complete primitives among `count` vertices, each in the order of Vulkan's equations.
std::vector<Corners> assemble(Topology topology, uint32_t count, uint32_t patch_points = 0);

// What is drawn of a primitive, starting at its provoking vertex.
Corners without_adjacency(const Corners& primitive);

}  // namespace spvhunt
