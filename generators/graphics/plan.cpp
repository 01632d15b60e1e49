#include "generators/graphics/plan.h"

namespace spvhunt {
namespace {

TessellationPlan draw_tessellation(Choices& choices) {
  TessellationPlan plan{};
  plan.modes.domain = static_cast<PatchDomain>(choices.below(3));
  plan.modes.spacing = static_cast<Spacing>(choices.below(3));
  plan.modes.is_clockwise = choices.coin();
  plan.modes.makes_points = choices.percent(55);
  plan.modes.output_vertices = choices.among({1U, 2U, 3U, 3U, 4U, 4U, 5U, 9U, 16U, 32U});
  // Half the time, as compilers of GLSL have it.
  plan.declarers = {2, 2, 2, 2, 1};
  if (choices.coin())
    for (uint32_t& each : plan.declarers) each = choices.between(1, 3);
  plan.has_short_segments = plan.modes.spacing != Spacing::Equal && choices.percent(25);
  return plan;
}

GeometryModes draw_geometry(Choices& choices, uint32_t input_vertices, bool follows_patches) {
  GeometryModes modes{input_vertices, choices.between(1, 3)};
  modes.most_vertices = modes.corners + choices.below(follows_patches ? 2 : 5);
  modes.invocations = choices.among({1U, 1U, 2U, 3U, 5U});
  if (follows_patches) modes.invocations = std::min(modes.invocations, 2U);
  return modes;
}

}  // namespace

PipelinePlan::PipelinePlan(Choices& choices, const Features& drawn, uint32_t size)
    : features(drawn), stages{StageKind::Vertex} {
  using enum Topology;
  if (uses(choices, Feature::Tessellation, features.insists_on(Feature::LatePatchSize) ? 100 : 45))
    tessellation = draw_tessellation(choices);
  const bool has_geometry = uses(choices, Feature::Geometry, tessellation ? 25 : 45);
  if (tessellation) {
    stages = {StageKind::Vertex, StageKind::TessControl, StageKind::TessEvaluation};
    topology = Patches;
    patch_points = choices.among({1U, 2U, 3U, 3U, 4U, 4U, 7U, 32U});
    corners = tessellation->modes.corners();
    // The validation layer looks only there for what a geometry stage is given.
    for (const size_t mode : {0U, 3U}) tessellation->declarers[mode] |= has_geometry ? 2 : 0;
    uint32_t& of_size = tessellation->declarers[4];
    if (features.insists_on(Feature::LatePatchSize)) of_size = 2;
    if (!features.has(Feature::LatePatchSize)) of_size |= 1;
  } else {
    topology = has_geometry ? static_cast<Topology>(choices.below(static_cast<uint32_t>(Patches)))
                            : choices.among({Points, Points, Lines, LineStrip, Triangles, Triangles,
                                             Triangles, TriangleStrip, TriangleStrip, TriangleFan});
    corners = vertices_per_primitive(topology);
  }
  if (has_geometry) {
    stages.push_back(StageKind::Geometry);
    geometry = draw_geometry(choices, corners, tessellation.has_value());
    corners = geometry->corners;
  }
  stages.push_back(StageKind::Fragment);

  const uint32_t most_locations = std::clamp(size / size32(stages) / 60, 1U, 8U);
  for (size_t i = 1; i < links.size(); ++i)
    links[i] = {choices.bits(), choices.between(1, most_locations), static_cast<StageKind>(i)};

  const bool is_plain = stages.size() == 2;
  side = is_plain ? 16 : 32;
  samples = is_plain && corners != 2 && uses(choices, Feature::Multisample, 25) ? 4 : 1;
  is_instanced = choices.percent(60);
  has_large_points = corners == 1 && choices.percent(40);
  has_builtin_block = !is_plain || choices.percent(70);
  shades_samples = samples > 1 && uses(choices, Feature::InterpolateAt, 50);
  has_derivatives = !shades_samples && (geometry || !has_open_mesh()) && choices.percent(45);
  has_per_vertex_input = (geometry || !tessellation) && uses(choices, Feature::PerVertex, 15);
  has_primitive_id = uses(choices, Feature::Geometry, 30);
  if (uses(choices, Feature::StageStores, 50)) storing_stage = choices.among(stages);
}

}  // namespace spvhunt
