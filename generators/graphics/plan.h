// What the stages of a graphics case, its vertices and its draws must agree on.
#pragma once

#include "generators/core/choices.h"
#include "generators/core/features.h"
#include "spirv/case/stage_interface.h"

namespace spvhunt {

// The variables between two stages. Each side declares them from the same seed.
struct Link {
  uint64_t seed = 0;
  uint32_t locations = 0;  // about
  StageKind to = StageKind::Fragment;
};

struct TessellationPlan {
  TessellationModes modes;
  // Which stages declare the domain, spacing, order, point mode and patch size: bit 0 is the
  // control stage and bit 1 the evaluation stage.
  std::array<uint32_t, 5> declarers;
  // Levels that fractional spacing does not divide evenly, which leaves the points' places open.
  bool has_short_segments = false;
};

// A patch is drawn as a square of this many pixels, which every level but 5 divides.
constexpr uint32_t patch_pixels = 12;
constexpr uint32_t max_generated_level = 6;
// InstanceIndex stays below the first, and VertexIndex times that below the second.
constexpr uint32_t instance_numbers = 9;
constexpr uint32_t max_vertex_numbers = 164 * instance_numbers;

// Until the last stage before rasterization, Position holds x and y in pixels, the depth, and w.
struct PipelinePlan {
  PipelinePlan(Choices& choices, const Features& drawn, uint32_t size);

  // True that often, in percent, if the case has the feature; always, if the profile insists on it.
  bool uses(Choices& choices, Feature feature, uint32_t chance) const {
    return features.has(feature) && (choices.percent(chance) || features.insists_on(feature));
  }
  // Triangles straight from the tessellator, whose corners and order are open.
  bool has_open_mesh() const { return tessellation && tessellation->modes.corners() == 3; }
  StageKind last_before_fragments() const { return stages[stages.size() - 2]; }
  const Link& link_to(StageKind kind) const { return links[static_cast<size_t>(kind)]; }
  const Link& link_from(StageKind kind) const {
    return link_to(*std::ranges::upper_bound(stages, kind));
  }

  Features features;
  std::vector<StageKind> stages;
  std::array<Link, 5> links;
  Topology topology = Topology::Triangles;
  uint32_t patch_points = 0;
  std::optional<TessellationPlan> tessellation;
  std::optional<GeometryModes> geometry;
  uint32_t corners = 3;  // of what is rasterized

  uint32_t side = 16;  // of the attachments
  uint32_t samples = 1;
  // Odd instances are drawn half the attachments further down.
  bool is_instanced = false;
  bool has_large_points = false;
  bool has_builtin_block = true;
  bool shades_samples = false;
  bool has_derivatives = false;
  bool has_per_vertex_input = false;
  bool has_primitive_id = false;  // in the fragment stage
  std::optional<StageKind> storing_stage;
};

}  // namespace spvhunt
