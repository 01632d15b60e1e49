// The geometry stage. A triangle may reach it starting at any corner, and a line from the
// tessellator in either direction, so it is run for each of those orders.

#include "spirv/interpreter/graphics/stage.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

// The corners of each primitive that an invocation has made.
using Emitted = std::vector<std::vector<Vertex>>;

class GeometryRun : public StageRun {
 public:
  GeometryRun(DrawState& state, const ShaderStage& stage)
      : StageRun(state, stage), modes_(geometry_modes(interface())) {}

  const GeometryModes& modes() const { return modes_; }

  // With the corners of each input primitive moved on by `shift`. By primitive and invocation.
  std::vector<Emitted> run_pass(uint32_t shift) {
    const std::vector<Primitive>& primitives = before_->primitives;
    std::vector<Emitted> all;
    pens_.resize(machine().lane_count());
    run_each(
        primitives.size() * modes_.invocations, 1,
        [&](Lane lane, size_t index) {
          const auto number = static_cast<uint32_t>(index / modes_.invocations);
          const auto invocation = static_cast<uint32_t>(index % modes_.invocations);
          Corners corners = primitives[number].faces[0];
          std::rotate(corners.begin(), corners.begin() + shift, corners.end());
          machine().global_ids[lane] = {invocation, number};
          pens_[lane] = {};
          fill(lane, corners, [&](const Port& port) {
            if (port.builtin == BuiltIn::InvocationId) return Datum::exact(invocation);
            if (port.builtin == BuiltIn::PrimitiveId) return Datum::exact(primitives[number].id);
            refuse_builtin(port);
          });
        },
        [&](Lane lane, size_t /*index*/) {
          end_primitive(lane);
          all.push_back(std::move(pens_[lane].made));
        });
    finish_pass();
    return all;
  }

  void emit_vertex(Lane lane) {
    Pen& pen = pens_[lane];
    if (++pen.count > modes_.most_vertices)
      throw Halt{true, "more vertices are emitted than OutputVertices allows", lane};
    pen.strip.push_back(outputs(lane));
    const Ports& ports = interface().outputs;
    for (size_t i = 0; i < ports.size(); ++i)
      Datum().write(machine(), output_cell(i), lane, ports[i].type);
  }

  void end_primitive(Lane lane) {
    constexpr Topology kinds[] = {Topology::Points, Topology::LineStrip, Topology::TriangleStrip};
    Pen& pen = pens_[lane];
    for (const Corners& corners : assemble(kinds[modes_.corners - 1], size32(pen.strip))) {
      std::vector<Vertex>& made = pen.made.emplace_back();
      for (const uint32_t corner : corners) made.push_back(pen.strip[corner]);
    }
    pen.strip.clear();
  }

 private:
  struct Pen {
    Emitted made;
    std::vector<Vertex> strip;
    uint32_t count = 0;
  };

  GeometryModes modes_;
  std::vector<Pen> pens_;  // by lane
};

void emit(Machine& machine, const Action& action) {
  auto& run = static_cast<GeometryRun&>(*machine.stage);
  for (const Lane lane : machine.active)
    if (action.source->op == Op::OpEmitVertex)
      run.emit_vertex(lane);
    else
      run.end_primitive(lane);
}

// One triangle, whose corners may each be any of the mesh's vertices, stands for all of them.
void sum_up_mesh(Stream& stream, Primitive& mesh) {
  Vertex any = stream.vertices[mesh.outline[0]];
  std::set<uint32_t> corners;
  for (const Corners& face : mesh.faces) corners.insert(face.begin(), face.end());
  for (const uint32_t corner : corners)
    for (size_t i = 0; i < any.size(); ++i)
      any[i] = either(any[i], stream.vertices[corner][i], stream.ports[i].type);
  mesh.faces = {Corners(3, size32(stream.vertices))};
  stream.vertices.push_back(std::move(any));
}

std::vector<uint32_t> shifts_of(const Primitive& primitive) {
  const size_t size = primitive.faces[0].size();
  if (size == 6) return {0, 2, 4};
  if (size == 3 && primitive.outline.empty()) return {0, 1, 2};
  if (size == 2 && primitive.may_rotate) return {0, 1};
  return {0};
}

bool is_rotation(const std::vector<Vertex>& a, std::vector<Vertex> b) {
  for (size_t i = 0; i < a.size(); ++i) {
    if (a == b) return true;
    std::ranges::rotate(b, b.begin() + 1);
  }
  return false;
}

void add_primitives(Stream& stream, Emitted emitted, const Primitive& like) {
  for (std::vector<Vertex>& corners : emitted) {
    Corners& face = stream.primitives.emplace_back(like).faces.emplace_back();
    for (Vertex& corner : corners) {
      face.push_back(size32(stream.vertices));
      stream.vertices.push_back(std::move(corner));
    }
  }
}

}  // namespace

void decode_geometry_instruction(Action& action) {
  if (action.source->op == Op::OpEmitVertex || action.source->op == Op::OpEndPrimitive)
    action.run = emit;
}

Stream shade_geometry(DrawState& state, const ShaderStage& stage, Stream primitives) {
  GeometryRun run(state, stage);
  Stream stream{run.interface().outputs};
  if (primitives.primitives.empty()) return stream;
  for (Primitive& each : primitives.primitives)
    if (!each.outline.empty()) sum_up_mesh(primitives, each);
  const Primitive& first = primitives.primitives[0];
  check_case(first.faces[0].size() == run.modes().input_vertices,
             "the geometry stage takes another primitive than it is given");
  const size_t count = primitives.primitives.size() * run.modes().invocations;
  check_stage_size(count * run.modes().most_vertices);
  run.prepare(std::min(count, wanted_stage_lanes), &primitives);

  std::vector<std::vector<Emitted>> passes;
  for (const uint32_t shift : shifts_of(first)) passes.push_back(run.run_pass(shift));
  for (size_t i = 0; i < count; ++i) {
    Primitive like{.batch = primitives.primitives[i / run.modes().invocations].batch};
    for (const std::vector<Emitted>& pass : std::span(passes).subspan(1)) {
      if (pass[i] == passes[0][i]) continue;
      like.may_rotate = true;
      if (!std::ranges::equal(pass[i], passes[0][i], is_rotation)) like.exists = Certainty::Maybe;
    }
    for (size_t pass = 0; pass < (like.exists == Certainty::Yes ? 1 : passes.size()); ++pass)
      add_primitives(stream, std::move(passes[pass][i]), like);
  }
  return stream;
}

}  // namespace spvhunt
