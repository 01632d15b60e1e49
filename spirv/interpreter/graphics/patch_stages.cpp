// The two tessellation stages.

#include "spirv/interpreter/graphics/stage.h"
#include "spirv/interpreter/graphics/tessellator.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

Datum patch_builtin(const Port& port, const Primitive& patch) {
  if (port.builtin == BuiltIn::PrimitiveId) return Datum::exact(patch.id);
  if (port.builtin == BuiltIn::PatchVertices) return Datum::exact(patch.faces[0].size());
  refuse_builtin(port);
}

Stream run_control(StageRun& run, uint32_t size, const Stream& patches) {
  Stream stream{run.interface().outputs};
  const size_t count = patches.primitives.size() * size;
  check_stage_size(count);
  run.prepare(std::min(count, wanted_stage_lanes), &patches);
  run.run_each(
      count, size,
      [&](Lane lane, size_t index) {
        const Primitive& patch = patches.primitives[index / size];
        run.machine().global_ids[lane] = {lane % size, static_cast<uint32_t>(index / size)};
        run.fill(lane, patch.faces[0], [&](const Port& port) {
          return port.builtin == BuiltIn::InvocationId ? Datum::exact(lane % size)
                                                       : patch_builtin(port, patch);
        });
      },
      [&](Lane lane, size_t index) {
        if (lane % size == 0)
          stream.primitives.push_back(
              {.faces = {Corners()}, .id = patches.primitives[index / size].id});
        stream.primitives.back().faces[0].push_back(size32(stream.vertices));
        stream.vertices.push_back(run.outputs(run.machine().shape.home_of(lane), lane % size));
      });
  return stream;
}

TessLevels levels_of(const Stream& patches, const Primitive& patch) {
  TessLevels levels;
  for (uint32_t i = 0; i < levels.size(); ++i)
    levels[i] = patches.builtin(patch.faces[0][0],
                                i < 4 ? BuiltIn::TessLevelOuter : BuiltIn::TessLevelInner, i % 4);
  return levels;
}

// `first` is the index of the first point's vertex.
void add_primitives(Stream& stream, Tessellation made, uint32_t first, Primitive like) {
  for (Corners& corners : made.primitives)
    for (uint32_t& corner : corners) corner += first;
  for (uint32_t& corner : made.outline) corner += first;
  if (made.outline.empty()) {
    for (const Corners& corners : made.primitives)
      stream.primitives.emplace_back(like).faces = {corners};
    return;
  }
  like.faces = std::move(made.primitives);
  like.outline = std::move(made.outline);
  stream.primitives.push_back(std::move(like));
}

Stream run_evaluation(StageRun& run, const TessellationModes& modes, const Stream& patches) {
  Stream stream{run.interface().outputs};
  std::vector<std::pair<uint32_t, TessCoord>> points;  // each with its patch
  for (uint32_t i = 0; i < patches.primitives.size(); ++i) {
    const Primitive& patch = patches.primitives[i];
    Tessellation made = tessellate(modes, levels_of(patches, patch));
    const uint32_t first = size32(points);
    for (const TessCoord& point : made.points) points.emplace_back(i, point);
    check_stage_size(points.size());
    add_primitives(stream, std::move(made), first,
                   {.id = patch.id, .may_rotate = true, .batch = i + 1});
  }
  run.prepare(std::min(points.size(), wanted_stage_lanes), &patches);
  run.run_each(
      points.size(), 1,
      [&](Lane lane, size_t index) {
        const Primitive& patch = patches.primitives[points[index].first];
        run.machine().global_ids[lane] = {static_cast<uint32_t>(index), points[index].first};
        run.fill(lane, patch.faces[0], [&](const Port& port) {
          return port.builtin == BuiltIn::TessCoord
                     ? Datum::within(points[index].second.at(port.component), port.type)
                     : patch_builtin(port, patch);
        });
      },
      [&](Lane lane, size_t /*index*/) { stream.vertices.push_back(run.outputs(lane)); });
  return stream;
}

}  // namespace

Stream shade_patches(DrawState& state, const ShaderStage& control, const ShaderStage& evaluation,
                     const Stream& patches) {
  StageRun control_run(state, control);
  StageRun evaluation_run(state, evaluation);
  const TessellationModes modes =
      tessellation_modes(control_run.interface(), evaluation_run.interface());
  return run_evaluation(evaluation_run, modes,
                        run_control(control_run, modes.output_vertices, patches));
}

}  // namespace spvhunt
