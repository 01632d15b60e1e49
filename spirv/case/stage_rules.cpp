#include "spirv/case/stage_rules.h"

#include <fmt/core.h>

#include "spirv/case/reflection.h"
#include "spirv/case/stage_interface.h"
#include "spirv/images/formats.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

struct Stage {
  Stage(const Module& module, const ShaderStage& stage)
      : outline(module),
        types(module),
        interface(stage_interface(
            outline, [&](Id id) { return types[id]; }, stage)),
        function(entry_function(module, stage.entry, stage.kind)) {}

  Outline outline;
  TypeTable types;
  StageInterface interface;
  Id function;
};

void check_port(bool holds, const Stage& stage, const Port& port, const char* complaint) {
  if (holds) return;
  throw BadInput(fmt::format(
      "{} of the {} stage {}",
      port.builtin ? name_of("BuiltIn", word(*port.builtin))
                   : fmt::format("location {}, component {}", port.location, port.component),
      spelling(stage.interface.kind), complaint));
}

bool are_equivalent(Type a, Type b) {
  if (a->kind != b->kind || a->count != b->count || a->width != b->width ||
      a->is_signed != b->is_signed || a->is_block != b->is_block)
    return false;
  if (a->kind != TypeKind::Struct) return !a->element || are_equivalent(a->element, b->element);
  return std::ranges::equal(a->members, b->members, are_equivalent);
}

bool is_passed_on(const Port& input, StageKind kind) {
  return !input.builtin || (input.vertices != 0 && kind != StageKind::Fragment);
}

void check_link(const Stage& from, const Stage& to) {
  const Ports& outputs = from.interface.outputs;
  for (const Port& input : to.interface.inputs) {
    if (!is_passed_on(input, to.interface.kind)) continue;
    const std::optional<uint32_t> found = find_port(outputs, input);
    check_port(found.has_value(), to, input, "is no output of the stage before");
    const Port& output = outputs[found.value_or(0)];
    check_port(output.leaf == input.leaf && output.is_patch == input.is_patch &&
                   are_equivalent(output.whole, input.whole),
               to, input, "is declared otherwise in the stage before");
  }
}

void check_array_lengths(const Stage& stage, const Ports& ports, uint32_t least, uint32_t most) {
  for (const Port& port : ports)
    check_port(port.vertices == 0 || (port.vertices >= least && port.vertices <= most), stage, port,
               "is an array for another number of vertices");
}

bool fits(Type scalar, const FormatInfo& format) {
  if (scalar->width > 32 || scalar->is_float() == format.is_integer()) return false;
  return scalar->is_float() || scalar->is_signed == (format.numeric == Numeric::SInt);
}

void check_attributes(const Stage& vertex, const Graphics& graphics) {
  for (const Port& input : vertex.interface.inputs) {
    if (input.builtin) continue;
    const auto attribute =
        std::ranges::find(graphics.attributes, input.location, &VertexAttribute::location);
    check_port(attribute != graphics.attributes.end(), vertex, input, "has no attribute");
    check_port(fits(input.type, format_info(attribute->format)), vertex, input,
               "has another type than its attribute");
  }
}

void check_fragment(const Case& test, const Stage& fragment, const Graphics& graphics) {
  for (const Port& input : fragment.interface.inputs)
    check_port(input.builtin || input.is_flat || input.vertices != 0 ||
                   (input.type->is_float() && input.type->width != 64),
               fragment, input, "must be Flat");
  const auto manner = [](const Port& of) {
    return std::tuple(of.vertices != 0, of.is_flat, of.is_linear, of.is_centroid, of.is_per_sample);
  };
  for (const Port& input : fragment.interface.inputs)
    for (const Port& other : fragment.interface.inputs)
      check_port(input.builtin || other.builtin || input.location != other.location ||
                     manner(input) == manner(other),
                 fragment, input, "is interpolated otherwise than the rest of its location");
  check_array_lengths(fragment, fragment.interface.inputs, 1, 3);
  for (const Port& output : fragment.interface.outputs) {
    if (output.builtin || output.location >= graphics.colors.size()) continue;
    const Image& image = test.images[test.views[graphics.colors[output.location]].image];
    check_port(fits(output.type, format_info(image.format)), fragment, output,
               "has another type than its attachment");
  }
}

// Every device has 16 locations between stages, of which built-ins may take two.
void check_locations(const Stage& stage) {
  const bool is_last = stage.interface.kind == StageKind::Fragment;
  for (const Port& output : stage.interface.outputs)
    check_port(output.location < (is_last           ? 4
                                  : output.is_patch ? 30
                                                    : 14),
               stage, output, "is past the locations that every device has");
}

// Whether some store of the entry point's may reach that built-in.
bool writes(const Stage& stage, BuiltIn which) {
  const std::optional<uint32_t> found = find_port(stage.interface.outputs, which);
  if (!found) return false;
  const Port& port = stage.interface.outputs[*found];
  const Outline& outline = stage.outline;
  if (outline.definition(port.variable)->operands.size() > 1) return true;
  const auto reaches = [&](Id pointer) {
    if (outline.root_of(pointer)->result != port.variable) return false;
    const Type target = stage.types[outline.type_id_of(pointer)]->element;
    const Instruction& chain = *outline.definition(pointer);
    if (target == port.whole || chain.operands.size() < 2 || chain.operands[0] != port.variable)
      return true;
    return port.whole->kind != TypeKind::Struct ||
           port.whole->leaves_before(outline.definition(chain.operands[1])->operands.at(0)) ==
               port.leaf;
  };
  for (const FunctionRange* function : outline.call_tree(stage.function))
    for (size_t i = function->first; i < function->last; ++i) {
      const Instruction& each = outline.module().instructions[i];
      if ((each.op == Op::OpStore || each.op == Op::OpCopyMemory) && reaches(each.operands[0]))
        return true;
    }
  return false;
}

}  // namespace

void check_stage_rules(const Case& test, const Pipeline& pipeline) {
  if (!pipeline.graphics) return;
  const Graphics& graphics = *pipeline.graphics;
  std::deque<Stage> stages;
  for (const ShaderStage& stage : stages_of(pipeline))
    check_locations(stages.emplace_back(test.shaders[stage.shader].module, stage));
  check_attributes(stages.front(), graphics);
  check_fragment(test, stages.back(), graphics);

  uint32_t vertices = vertices_per_primitive(graphics.topology, graphics.patch_points);
  for (size_t i = 1; i < stages.size(); ++i) {
    const Stage& before = stages[i - 1];
    const Stage& stage = stages[i];
    check_link(before, stage);
    if (stage.interface.kind == StageKind::TessEvaluation) {
      const TessellationModes modes = tessellation_modes(before.interface, stage.interface);
      check_array_lengths(before, before.interface.inputs, vertices, 32);
      check_array_lengths(before, before.interface.outputs, modes.output_vertices, 32);
      check_array_lengths(stage, stage.interface.inputs, modes.output_vertices, 32);
      vertices = modes.corners();
    } else if (stage.interface.kind == StageKind::Geometry) {
      const GeometryModes modes = geometry_modes(stage.interface);
      check_case(modes.input_vertices == vertices,
                 "the geometry stage takes another primitive than it is given");
      check_array_lengths(stage, stage.interface.inputs, vertices, vertices);
      check_case(modes.most_vertices * stage.interface.outputs.size() <= 1024,
                 "the geometry stage may emit more than every device holds");
      vertices = modes.corners;
    }
  }
  const Stage& last = stages[stages.size() - 2];
  check_case(vertices != 1 || writes(last, BuiltIn::PointSize),
             "points are drawn, and their last stage does not write PointSize");
  check_case(last.interface.kind != StageKind::Geometry || writes(last, BuiltIn::PrimitiveId) ||
                 !find_port(stages.back().interface.inputs, BuiltIn::PrimitiveId),
             "the fragment stage reads a PrimitiveId that the geometry stage does not write");
}

}  // namespace spvhunt
