// Stages, their outputs, attachments, attributes and what is drawn.

#include <bit>

#include "harness/reducer/passes.h"
#include "spirv/assembler/function_builder.h"
#include "spirv/images/formats.h"

namespace spvhunt {
namespace {

using spv::Decoration;
using spv::StorageClass;

// The graphics pipeline that has the module as that stage, if it is the module's only pipeline.
std::optional<uint32_t> pipeline_with(const View& view, StageKind kind) {
  const Case& test = view.subject.test;
  const std::vector<uint32_t> own = pipelines_of(test, view.shader);
  if (own.size() != 1 || stage_of(test, view.shader) != kind) return std::nullopt;
  return own[0];
}

std::vector<size_t> variables_in(const View& view, StorageClass storage) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < view.outline.code_start(); ++i)
    if (view.all[i].op == Op::OpVariable && view.all[i].operands[0] == word(storage))
      positions.push_back(i);
  return positions;
}

std::vector<size_t> stores_to(const View& view, Id variable) {
  std::vector<size_t> positions;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i)
    if (view.all[i].op == Op::OpStore || view.all[i].op == Op::OpCopyMemory)
      if (const Instruction* root = view.outline.root_of(view.all[i].operands[0]);
          root != nullptr && root->result == variable)
        positions.push_back(i);
  return positions;
}

Pointer declare_corner(Assembler& assembler, uint32_t location) {
  const Pointer attribute =
      assembler.variable(StorageClass::Input, assembler.vector(assembler.floating(32), 4));
  assembler.decorate(attribute, Decoration::Location, {location});
  return attribute;
}

Module position_from_attribute() {
  Assembler assembler(Version::V1_3);
  const Pointer attribute = declare_corner(assembler, 0);
  const Pointer position = assembler.variable(StorageClass::Output, attribute.pointee());
  assembler.decorate(position, Decoration::BuiltIn, {spv::BuiltIn::Position});
  FunctionBuilder code(assembler, assembler.void_type());
  code.store(position, code.load(attribute));
  const Function main = std::move(code).finish();
  assembler.declare(Op::OpEntryPoint, {}, {spv::ExecutionModel::Vertex, main, "main"});
  return std::move(assembler).finish();
}

// One that covers the attachments, with its corners in a new attribute.
void draw_one_triangle(Case& test, uint32_t index, uint32_t location) {
  Graphics& graphics = *test.pipelines[index].graphics;
  Words corners;
  for (const float each : {-1.F, -1.F, .5F, 1.F, 3.5F, -1.F, .5F, 1.F, -1.F, 3.5F, .5F, 1.F})
    corners.push_back(std::bit_cast<uint32_t>(each));
  graphics.attributes.push_back({location, formats::rgba32_float, size32(test.buffers), 0, 16});
  test.buffers.push_back({"corners", to_bytes(corners)});
  graphics.topology = Topology::Triangles;
  graphics.cull = Cull::None;
  std::erase_if(test.steps, [&](const Step& step) {
    return std::holds_alternative<Draw>(step) && *pipeline_of(step) == index;
  });
  test.steps.emplace_back(Draw{index, {DrawCommand()}});
}

// A triangle takes the place of all that comes before the fragments.
void keep_only_fragment_stage(Case& test, uint32_t index) {
  Pipeline& pipeline = test.pipelines[index];
  Graphics& graphics = *pipeline.graphics;
  graphics.attributes.clear();
  graphics.later_stages = {graphics.later_stages.back()};
  graphics.patch_points = 0;
  test.shaders[pipeline.shader].module = position_from_attribute();
  pipeline.entry = "main";
  draw_one_triangle(test, index, 0);
}

// Of the built-in outputs, only the position is a vector.
std::vector<size_t> stores_to_position(const View& view) {
  std::vector<size_t> stores;
  for (const size_t position : variables_in(view, StorageClass::Output)) {
    const Instruction& variable = view.all[position];
    if (view.outline.decoration(variable.result, Decoration::BuiltIn) ||
        view.outline.member_decoration(view.types[variable.type]->element->id, 0,
                                       Decoration::BuiltIn))
      std::ranges::copy_if(stores_to(view, variable.result), std::back_inserter(stores),
                           [&](size_t at) {
                             return view.all[at].op == Op::OpStore &&
                                    view.type_of(view.all[at].operands[1])->is_vector();
                           });
  }
  return stores;
}

void keep_interpolated_depth(Module& module) {
  std::erase_if(module.instructions, [](const Instruction& each) {
    return each.op == Op::OpExecutionMode &&
           each.operands[1] == word(spv::ExecutionMode::DepthReplacing);
  });
}

// How many vertices make a primitive, and how many more the next one.
std::pair<uint32_t, uint32_t> corners_and_stride(const Graphics& graphics) {
  constexpr std::pair<uint32_t, uint32_t> by_topology[] = {{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1},
                                                           {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};
  return graphics.topology == Topology::Patches
             ? std::pair(graphics.patch_points, graphics.patch_points)
             : by_topology[word(graphics.topology)];
}

// Each draws about half of what the command does, or one primitive fewer.
std::vector<DrawCommand> parts_of(DrawCommand command, const Graphics& graphics) {
  const auto [corners, stride] = corners_and_stride(graphics);
  const uint32_t primitives = command.count < corners ? 0 : (command.count - corners) / stride + 1;
  std::vector<DrawCommand> parts;
  // Another topology may have left vertices over.
  if (primitives != 0 && (command.count - corners) % stride != 0)
    parts.emplace_back(command).count = corners + (primitives - 1) * stride;
  for (const uint32_t dropped : {primitives / 2, 1U}) {
    if (dropped == 0 || dropped >= primitives) continue;
    DrawCommand part = command;
    part.count = corners + (primitives - dropped - 1) * stride;
    parts.push_back(part);
    part.first += dropped * stride;
    parts.push_back(part);
  }
  if (const uint32_t dropped = command.instances / 2; dropped != 0) {
    command.instances -= dropped;
    parts.push_back(command);
    command.first_instance += dropped;
    parts.push_back(command);
  }
  return parts;
}

}  // namespace

Edits fewer_stages(const View& view) {
  const std::optional<uint32_t> index = pipeline_with(view, StageKind::Fragment);
  if (!index) return {};
  Edits edits;
  const Case& test = view.subject.test;
  const uint32_t vertex_shader = test.pipelines[*index].shader;
  if (vertex_shader != view.shader && pipelines_of(test, vertex_shader).size() == 1)
    edits.emplace_back([=](Draft& draft) { keep_only_fragment_stage(draft.test, *index); });
  const std::vector<ShaderStage>& stages = test.pipelines[*index].graphics->later_stages;
  const auto without = [&](StageKind first, StageKind last) {
    const auto is_doomed = [=](const ShaderStage& each) {
      return each.kind >= first && each.kind <= last;
    };
    if (std::ranges::none_of(stages, is_doomed)) return;
    for (const Topology topology : {Topology::Triangles, Topology::Lines, Topology::Points})
      edits.emplace_back([=](Draft& draft) {
        Graphics& graphics = *draft.test.pipelines[*index].graphics;
        std::erase_if(graphics.later_stages, is_doomed);
        if (graphics.later_stages[0].kind == StageKind::TessControl) return;
        graphics.topology = topology;
        graphics.patch_points = 0;
      });
  };
  without(StageKind::TessControl, StageKind::Geometry);
  without(StageKind::Geometry, StageKind::Geometry);
  without(StageKind::TessControl, StageKind::TessEvaluation);
  return edits;
}

// What the vertex stage computes stays, but no longer decides what is drawn, or where.
Edits plainer_position(const View& view) {
  const std::optional<uint32_t> index = pipeline_with(view, StageKind::Vertex);
  if (!index) return {};
  const Graphics& graphics = *view.subject.test.pipelines[*index].graphics;
  const std::vector<size_t> stores = stores_to_position(view);
  if (graphics.later_stages.size() != 1 || stores.empty()) return {};
  uint32_t location = 0;
  while (std::ranges::count(graphics.attributes, location, &VertexAttribute::location) != 0)
    ++location;
  return {[=](Draft& draft) {
    const Pointer corner = declare_corner(draft.editor.assembler(), location);
    for (const size_t at : stores)
      draft.editor.insert_before(
          at, [&](Code& code) { draft.editor.change(at).operands[1] = code.load(corner).id; });
    draw_one_triangle(draft.test, *index, location);
  }};
}

// Either stage may declare a mode, and the two have to agree.
Edits plainer_tessellation(const View& view) {
  using enum spv::ExecutionMode;
  Edits edits;
  const std::optional<uint32_t> index = pipeline_with(view, StageKind::TessEvaluation);
  if (!index) return edits;
  // The control stage is where a patch's size is usually declared.
  if (const auto size = std::ranges::find_if(view.all, is_patch_size); size != view.all.end())
    edits.emplace_back([index, mode = *size](Draft& draft) {
      const uint32_t control = draft.test.pipelines[*index].graphics->later_stages[0].shader;
      Instructions& all = draft.test.shaders[control].module.instructions;
      std::erase_if(all, is_patch_size);
      const auto entry = std::ranges::find(all, Op::OpEntryPoint, &Instruction::op);
      Instruction moved = mode;
      moved.operands[0] = entry->operands[1];
      all.insert(entry + 1, moved);
      draft.afterwards([](Module& module) { std::erase_if(module.instructions, is_patch_size); });
    });
  for (const auto& change :
       {std::pair(SpacingFractionalEven, SpacingEqual),
        std::pair(SpacingFractionalOdd, SpacingEqual), std::pair(VertexOrderCw, VertexOrderCcw)}) {
    const auto redeclare = [change](Module& module) {
      for (Instruction& each : module.instructions)
        if (each.op == Op::OpExecutionMode && each.operands[1] == word(change.first))
          each.operands[1] = word(change.second);
    };
    edits.emplace_back([=](Draft& draft) {
      for (Shader& shader : draft.test.shaders) redeclare(shader.module);
      draft.afterwards(redeclare);
    });
  }
  return edits;
}

// A variable is written whole or not at all.
Edits fewer_outputs(const View& view) {
  Edits edits;
  for (const size_t position : variables_in(view, StorageClass::Output)) {
    const Id variable = view.all[position].result;
    const bool is_depth =
        view.outline.decoration(variable, Decoration::BuiltIn) == word(spv::BuiltIn::FragDepth);
    edits.emplace_back([is_depth, stores = stores_to(view, variable)](Draft& draft) {
      draft.remove_with_users(stores);
      if (is_depth) draft.afterwards(keep_interpolated_depth);
    });
  }
  return edits;
}

Edits fewer_attachments(const View& view) {
  const std::optional<uint32_t> index = pipeline_with(view, StageKind::Fragment);
  Edits edits;
  for (uint32_t location = 0;
       index && location < view.subject.test.pipelines[*index].graphics->colors.size();
       ++location) {
    std::vector<size_t> stores;
    std::set<Id> later;
    for (const size_t position : variables_in(view, StorageClass::Output)) {
      const Id variable = view.all[position].result;
      const std::optional<uint32_t> own = view.outline.decoration(variable, Decoration::Location);
      if (own == location) std::ranges::copy(stores_to(view, variable), std::back_inserter(stores));
      if (own > location) later.insert(variable);
    }
    edits.emplace_back([=](Draft& draft) {
      std::vector<uint32_t>& colors = draft.test.pipelines[*index].graphics->colors;
      colors.erase(colors.begin() + location);
      draft.remove_with_users(stores);
      draft.afterwards([=](Module& module) {
        for (Instruction& each : module.instructions)
          if (each.op == Op::OpDecorate && later.contains(each.operands[0]) &&
              each.operands[1] == word(Decoration::Location))
            --each.operands[2];
      });
    });
  }
  return edits;
}

Edits fewer_attributes(const View& view) {
  const std::optional<uint32_t> index = pipeline_with(view, StageKind::Vertex);
  Edits edits;
  for (ptrdiff_t i = 0;
       index && i < std::ssize(view.subject.test.pipelines[*index].graphics->attributes); ++i)
    edits.emplace_back([=](Draft& draft) {
      std::vector<VertexAttribute>& attributes = draft.test.pipelines[*index].graphics->attributes;
      attributes.erase(attributes.begin() + i);
    });
  return edits;
}

Edits smaller_draws(const View& view) {
  const Case& test = view.subject.test;
  Edits edits;
  for (size_t step = 0; view.shader == 0 && step < test.steps.size(); ++step) {
    const auto* draw = std::get_if<Draw>(&test.steps[step]);
    for (size_t i = 0; draw != nullptr && i < draw->commands.size(); ++i) {
      const auto propose = [&](const std::vector<DrawCommand>& commands) {
        edits.emplace_back(
            [=](Draft& draft) { std::get<Draw>(draft.test.steps[step]).commands = commands; });
      };
      std::vector<DrawCommand> commands = draw->commands;
      commands.erase(commands.begin() + static_cast<ptrdiff_t>(i));
      if (!commands.empty()) propose(commands);
      for (const DrawCommand& part :
           parts_of(draw->commands[i], *test.pipelines[draw->pipeline].graphics)) {
        commands = draw->commands;
        commands[i] = part;
        propose(commands);
      }
    }
  }
  return edits;
}

// The reference says when a draw reads past the new end.
Edits shorter_vertex_buffers(const View& view) {
  const Case& test = view.subject.test;
  std::set<uint32_t> buffers;
  if (const std::optional<uint32_t> index = pipeline_with(view, StageKind::Vertex))
    for (const VertexAttribute& each : test.pipelines[*index].graphics->attributes)
      buffers.insert(each.buffer);
  for (const Step& step : test.steps)
    if (const auto* draw = std::get_if<Draw>(&step);
        view.shader == 0 && draw != nullptr && draw->indices)
      buffers.insert(*draw->indices);
  Edits edits;
  for (const uint32_t buffer : buffers)
    edits.emplace_back([=](Draft& draft) {
      Bytes& bytes = draft.test.buffers[buffer].bytes;
      bytes.resize(std::min(size32(bytes), round_up(size32(bytes) / 2, 4)));
    });
  return edits;
}

}  // namespace spvhunt
