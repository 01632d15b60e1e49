// What a graphics pipeline has beyond a compute one. Enumerations have Vulkan's values.
#pragma once

#include "spirv/case/images.h"

namespace spvhunt {

// With the values of spv::ExecutionModel.
enum class StageKind : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };
SPVHUNT_NAMES(StageKind, "vertex", "tess-control", "tess-evaluation", "geometry", "fragment",
              "compute")

struct ShaderStage {
  StageKind kind = StageKind::Fragment;
  uint32_t shader = 0;  // index into Case::shaders
  std::string entry = "main";

  bool operator==(const ShaderStage&) const = default;
};
SPVHUNT_FIELDS(ShaderStage, kind, shader, entry)

struct VertexAttribute {
  uint32_t location = 0;
  Format format{};
  uint32_t buffer = 0;  // index into Case::buffers
  uint32_t offset = 0;
  uint32_t stride = 0;
  bool per_instance = false;

  bool operator==(const VertexAttribute&) const = default;
};
SPVHUNT_FIELDS(VertexAttribute, location, format, buffer, offset, stride, per_instance)

enum class Topology : uint8_t {
  Points,
  Lines,
  LineStrip,
  Triangles,
  TriangleStrip,
  TriangleFan,
  LinesWithAdjacency,
  LineStripWithAdjacency,
  TrianglesWithAdjacency,
  TriangleStripWithAdjacency,
  Patches,
};
SPVHUNT_NAMES(Topology, "points", "lines", "line-strip", "triangles", "triangle-strip",
              "triangle-fan", "lines-with-adjacency", "line-strip-with-adjacency",
              "triangles-with-adjacency", "triangle-strip-with-adjacency", "patches")

enum class Cull : uint8_t { None, Front, Back };
SPVHUNT_NAMES(Cull, "none", "front", "back")

// Each draw is a render pass that loads and stores its attachments. They have one size and one
// number of samples; the viewport is the whole of them, with depths 0 to 1, and nothing blends.
struct Graphics {
  std::vector<ShaderStage> later_stages;  // after the vertex stage, in order
  std::vector<VertexAttribute> attributes;
  Topology topology = Topology::Triangles;
  uint32_t patch_points = 0;
  Cull cull = Cull::None;
  bool clockwise_is_front = false;
  // Indices into Case::views. The colours go by location. Input attachments are image bindings.
  std::vector<uint32_t> colors;
  std::optional<uint32_t> depth;
  CompareOp depth_test = CompareOp::Always;  // what passes is written

  bool operator==(const Graphics&) const = default;
};
SPVHUNT_FIELDS(Graphics, later_stages, attributes, topology, patch_points, cull, clockwise_is_front,
               colors, depth, depth_test)

struct DrawCommand {
  uint32_t count = 3;  // of vertices or indices
  uint32_t instances = 1;
  uint32_t first = 0;         // vertex or index
  int32_t vertex_offset = 0;  // added to each index
  uint32_t first_instance = 0;

  bool operator==(const DrawCommand&) const = default;
};
SPVHUNT_FIELDS(DrawCommand, count, instances, first, vertex_offset, first_instance)

struct Draw {
  uint32_t pipeline = 0;
  std::vector<DrawCommand> commands;
  std::optional<uint32_t> indices;  // a buffer of 32-bit indices, for an indexed draw
  bool indirect = false;            // all commands in one call, so that DrawIndex counts them

  bool operator==(const Draw&) const = default;
};
SPVHUNT_FIELDS(Draw, pipeline, commands, indices, indirect)

// Throws BadInput when a graphics pipeline or a draw breaks Vulkan's rules.
void check_graphics(const Case& test);

}  // namespace spvhunt
