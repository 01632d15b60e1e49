#include "spirv/interpreter/graphics/topology.h"

#include <numeric>

#include "spirv/case/stage_interface.h"

namespace spvhunt {
namespace {

Corners in_strip_with_adjacency(uint32_t index, bool is_last) {
  const uint32_t v = 2 * index;
  const uint32_t behind = index == 0 ? v + 1 : v - 2;
  const uint32_t ahead = is_last ? v + 5 : v + 6;
  if (index % 2 == 0) return {v, behind, v + 2, ahead, v + 4, v + 3};
  return {v, v + 3, v + 4, ahead, v + 2, behind};
}

}  // namespace

std::vector<Corners> assemble(Topology topology, uint32_t count, uint32_t patch_points) {
  using enum Topology;
  const uint32_t size = vertices_per_primitive(topology, patch_points);
  uint32_t step = size;
  if (contains(std::array{LineStrip, TriangleStrip, TriangleFan, LineStripWithAdjacency}, topology))
    step = 1;
  if (topology == TriangleStripWithAdjacency) step = 2;

  std::vector<Corners> primitives;
  for (uint32_t first = 0; first + size <= count; first += step) {
    Corners& corners = primitives.emplace_back(size);
    std::iota(corners.begin(), corners.end(), first);
    if (topology == TriangleStrip && first % 2 != 0) std::swap(corners[1], corners[2]);
    if (topology == TriangleFan) corners = {first + 1, first + 2, 0};
    if (topology == TriangleStripWithAdjacency)
      corners = in_strip_with_adjacency(first / 2, first + step + size > count);
  }
  return primitives;
}

Corners without_adjacency(const Corners& primitive) {
  if (primitive.size() == 4) return {primitive[1], primitive[2]};
  if (primitive.size() == 6) return {primitive[0], primitive[2], primitive[4]};
  return primitive;
}

}  // namespace spvhunt
