#include "spirv/case/stage_interface.h"

#include "spirv/case/reflection.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::ExecutionMode;

// Far beyond any device's limits.
constexpr uint64_t max_variable_leaves = 1 << 14;

// Lays one variable's leaves out over locations and components.
class PortMaker {
 public:
  PortMaker(const Outline& outline, Ports& ports) : outline_(outline), ports_(ports) {}

  // `may_be_arrayed` says that the stage sees several vertices on this side.
  void add(Id variable, Type type, bool may_be_arrayed) {
    check_case(type->leaves <= max_variable_leaves, "an input or output is too large");
    Port port{.variable = variable};
    decorate(port, [&](Decoration wanted) { return outline_.decoration(variable, wanted); });
    const bool goes_by_vertex =
        (may_be_arrayed && !port.is_patch && !has_patch_members(type) &&
         (!port.builtin || contains(std::array{BuiltIn::Position, BuiltIn::PointSize,
                                               BuiltIn::ClipDistance, BuiltIn::CullDistance},
                                    *port.builtin))) ||
        outline_.decoration(variable, Decoration::PerVertexKHR);
    if (goes_by_vertex) {
      check_case(type->kind == TypeKind::Array, "a per-vertex input or output must be an array");
      port.vertices = type->count;
      type = type->element;
    }
    port.whole = type;
    walk(type, port);
  }

 private:
  void decorate(Port& port, absl::FunctionRef<std::optional<uint32_t>(Decoration)> find) {
    if (const auto which = find(Decoration::BuiltIn)) {
      port.builtin = BuiltIn{*which};
      builtin_start_ = leaf_;
    }
    location_ = find(Decoration::Location).value_or(location_);
    port.component = find(Decoration::Component).value_or(0);
    port.is_patch |= find(Decoration::Patch) || port.builtin == BuiltIn::TessLevelOuter ||
                     port.builtin == BuiltIn::TessLevelInner;
    port.is_flat |= find(Decoration::Flat).has_value();
    port.is_linear |= find(Decoration::NoPerspective).has_value();
    port.is_centroid |= find(Decoration::Centroid).has_value();
    port.is_per_sample |= find(Decoration::Sample).has_value();
  }

  bool has_patch_members(Type type) const {
    while (type->kind == TypeKind::Array) type = type->element;
    return type->kind == TypeKind::Struct &&
           outline_.member_decoration(type->id, 0, Decoration::Patch);
  }

  void walk(Type type, const Port& outer) {
    if (type->is_scalar() || type->is_vector()) return add_leaves(type, outer);
    check_case(type->is_composite(), "an input or output holds something other than numbers");
    for (uint32_t i = 0; i < type->count; ++i) {
      Port port = outer;
      if (type->kind == TypeKind::Struct)
        decorate(port, [&](Decoration wanted) {
          return outline_.member_decoration(type->id, i, wanted);
        });
      walk(type->part(i), port);
    }
  }

  void add_leaves(Type type, Port port) {
    port.type = type->scalar();
    uint32_t slot = port.component;
    for (uint32_t i = 0; i < type->count; ++i, slot += type->width == 64 ? 2 : 1) {
      port.leaf = leaf_++;
      port.location = port.builtin ? 0 : location_ + slot / 4;
      port.component = port.builtin ? port.leaf - builtin_start_ : slot % 4;
      ports_.push_back(port);
    }
    location_ += round_up(slot, 4) / 4;
  }

  const Outline& outline_;
  Ports& ports_;
  uint32_t leaf_ = 0;
  uint32_t location_ = 0;
  uint32_t builtin_start_ = 0;
};

// Which of those modes the stages declare; nothing when none. Throws BadInput when several.
std::optional<uint32_t> one_of(List<const StageInterface*> stages, List<ExecutionMode> modes) {
  std::optional<uint32_t> found;
  for (uint32_t i = 0; i < modes.size(); ++i)
    for (const StageInterface* stage : stages) {
      if (!stage->has(modes[i])) continue;
      check_case(found.value_or(i) == i, "execution modes contradict each other");
      found = i;
    }
  return found;
}

uint32_t needed(std::optional<uint32_t> mode, const std::string& what) {
  check_case(mode.has_value(), "no execution mode gives " + what);
  return mode.value_or(0);
}

std::optional<uint32_t> literal_of(const StageInterface& stage, ExecutionMode mode) {
  return stage.has(mode) ? std::optional(stage.modes.at(mode)) : std::nullopt;
}

}  // namespace

StageInterface stage_interface(const Outline& outline, absl::FunctionRef<Type(Id)> type_of,
                               const ShaderStage& stage) {
  const Id function = entry_function(outline.module(), stage.entry, stage.kind);
  StageInterface interface{stage.kind};
  std::set<Id> seen;
  const auto add = [&](Id variable) {
    const Type pointer = type_of(outline.type_id_of(variable));
    if (!seen.insert(variable).second) return;
    if (pointer->storage == spv::StorageClass::Input)
      PortMaker(outline, interface.inputs)
          .add(variable, pointer->element,
               stage.kind != StageKind::Vertex && stage.kind < StageKind::Fragment);
    if (pointer->storage == spv::StorageClass::Output)
      PortMaker(outline, interface.outputs)
          .add(variable, pointer->element, stage.kind == StageKind::TessControl);
  };
  for (const Instruction& each :
       std::span(outline.module().instructions).first(outline.code_start())) {
    const std::span<const uint32_t> words = each.operands;
    if (each.op == Op::OpExecutionMode && words[0] == function)
      interface.modes[ExecutionMode{words[1]}] = words.size() > 2 ? words[2] : 0;
    if (each.op == Op::OpEntryPoint && words[0] == word(stage.kind) &&
        string_at(each, 2) == stage.entry)
      std::ranges::for_each(words.subspan(2 + stage.entry.size() / 4 + 1), add);
  }
  return interface;
}

std::optional<uint32_t> find_port(const Ports& ports, const Port& wanted) {
  for (uint32_t i = 0; i < ports.size(); ++i)
    if (ports[i].meets(wanted)) return i;
  return std::nullopt;
}

std::optional<uint32_t> find_port(const Ports& ports, BuiltIn which, uint32_t leaf) {
  return find_port(ports, Port{.builtin = which, .component = leaf});
}

TessellationModes tessellation_modes(const StageInterface& control,
                                     const StageInterface& evaluation) {
  using enum ExecutionMode;
  const std::vector both{&control, &evaluation};
  TessellationModes modes;
  modes.domain = static_cast<PatchDomain>(
      needed(one_of(both, {Triangles, Quads, Isolines}), "the tessellation domain"));
  modes.spacing = static_cast<Spacing>(
      needed(one_of(both, {SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd}),
             "the tessellation spacing"));
  modes.makes_points = one_of(both, {PointMode}).has_value();
  // Compilers of GLSL leave the order out where no triangle has one.
  const std::optional<uint32_t> order = one_of(both, {VertexOrderCcw, VertexOrderCw});
  modes.is_clockwise = modes.corners() == 3 && needed(order, "the vertex order") == 1;
  const std::optional<uint32_t> late = literal_of(evaluation, OutputVertices);
  modes.output_vertices = needed(
      control.has(OutputVertices) ? literal_of(control, OutputVertices) : late, "the patch size");
  check_case(late.value_or(modes.output_vertices) == modes.output_vertices,
             "the tessellation stages disagree on the patch size");
  check_case(modes.output_vertices >= 1 && modes.output_vertices <= 32,
             "a patch has 1 to 32 vertices");
  return modes;
}

GeometryModes geometry_modes(const StageInterface& geometry) {
  using enum ExecutionMode;
  constexpr uint32_t sizes[] = {1, 2, 3, 4, 6};
  const GeometryModes modes{
      sizes[needed(one_of({&geometry}, {InputPoints, InputLines, Triangles, InputLinesAdjacency,
                                        InputTrianglesAdjacency}),
                   "the input primitive")],
      1 + needed(one_of({&geometry}, {OutputPoints, OutputLineStrip, OutputTriangleStrip}),
                 "the output primitive"),
      needed(literal_of(geometry, OutputVertices), "the number of output vertices"),
      needed(literal_of(geometry, Invocations), "the number of invocations")};
  check_case(modes.most_vertices >= 1 && modes.most_vertices <= 256 && modes.invocations >= 1 &&
                 modes.invocations <= 32,
             "a geometry stage has 1 to 256 output vertices and 1 to 32 invocations");
  return modes;
}

uint32_t vertices_per_primitive(Topology topology, uint32_t patch_points) {
  constexpr uint32_t sizes[] = {1, 2, 2, 3, 3, 3, 4, 4, 6, 6};
  return topology == Topology::Patches ? patch_points : sizes[static_cast<size_t>(topology)];
}

}  // namespace spvhunt
