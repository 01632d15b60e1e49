// Fewer workgroups, and smaller ones.

#include "harness/reducer/passes.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

constexpr Extent one{1, 1, 1};

struct Grid {
  Extent size;
  Extent groups;
  uint32_t subgroup_size;  // 0 when the device chooses
};

// What the built-in is in that invocation.
std::optional<Extent> builtin_value(BuiltIn builtin, Extent id, const Grid& grid) {
  const auto& [size, groups, lanes] = grid;
  const Extent local{id[0] % size[0], id[1] % size[1], id[2] % size[2]};
  const uint32_t index = (local[2] * size[1] + local[1]) * size[0] + local[0];
  switch (builtin) {
    case BuiltIn::GlobalInvocationId: return id;
    case BuiltIn::LocalInvocationId: return local;
    case BuiltIn::WorkgroupId: return Extent{id[0] / size[0], id[1] / size[1], id[2] / size[2]};
    case BuiltIn::LocalInvocationIndex: return Extent{index};
    case BuiltIn::NumWorkgroups: return groups;
    default: break;
  }
  if (lanes == 0) return std::nullopt;
  switch (builtin) {
    case BuiltIn::SubgroupId: return Extent{index / lanes};
    case BuiltIn::SubgroupLocalInvocationId: return Extent{index % lanes};
    case BuiltIn::NumSubgroups: return Extent{size[0] * size[1] * size[2] / lanes};
    default: return std::nullopt;
  }
}

// Makes the first invocation take itself for `first`. If it is the only one, by constants.
void shift_builtins(Draft& draft, Extent first, const Grid& grid, bool alone) {
  Editor& editor = draft.editor;
  const Outline& outline = editor.outline();
  for (size_t i = outline.code_start(); i < outline.module().instructions.size(); ++i) {
    if (editor.at(i).op != Op::OpLoad) continue;
    const Instruction* pointer = outline.definition(editor.at(i).operands[0]);
    const auto builtin =
        outline.decoration(outline.root_of(pointer->result)->result, spv::Decoration::BuiltIn);
    const std::optional<Extent> value =
        builtin ? builtin_value(BuiltIn{*builtin}, first, grid) : std::nullopt;
    if (!value) continue;
    const Type type = editor.value(editor.at(i).result).type;
    const Instruction* index =
        pointer->op == Op::OpVariable ? nullptr : outline.definition(pointer->operands.back());
    const uint32_t from =
        index != nullptr && index->op == Op::OpConstant ? index->operands[0] % 3 : 0;
    Values parts;
    for (uint32_t at = 0; at < type->count; ++at)
      parts.push_back(editor.assembler().constant(type->scalar(), (*value)[from + at]));
    const Value offset = type->is_vector() ? editor.assembler().composite(type, parts) : parts[0];
    if (alone || builtin == word(BuiltIn::NumWorkgroups) ||
        builtin == word(BuiltIn::NumSubgroups)) {
      editor.remove(i);
      editor.replace_uses(editor.at(i).result, offset.id);
    } else if (*value != Extent{}) {
      editor.wrap_result(
          i, [&](Code& code, Value old) { return code.apply(Op::OpIAdd, {old, offset}); });
    }
  }
}

// A row that full subgroups would not fill leaves their size to the device.
void resize_dispatch(Draft& draft, const Grid& grid) {
  for (Step& step : draft.test.steps) {
    auto* dispatch = std::get_if<Dispatch>(&step);
    if (dispatch == nullptr) continue;
    Pipeline& pipeline = draft.test.pipelines[dispatch->pipeline];
    if (pipeline.shader != draft.shader()) continue;
    dispatch->groups = grid.groups;
    pipeline.subgroup_size =
        grid.subgroup_size != 0 && grid.size[0] % grid.subgroup_size == 0 ? grid.subgroup_size : 0;
  }
  draft.afterwards([size = grid.size](Module& module) {
    // A constant so decorated would override the execution mode.
    std::erase_if(module.instructions, [](const Instruction& each) {
      return each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::BuiltIn) &&
             each.operands[2] == word(BuiltIn::WorkgroupSize);
    });
    for (Instruction& each : module.instructions)
      if ((each.op == Op::OpExecutionMode &&
           each.operands[1] == word(spv::ExecutionMode::LocalSize)) ||
          (each.op == Op::OpExecutionModeId &&
           each.operands[1] == word(spv::ExecutionMode::LocalSizeId)))
        each = {Op::OpExecutionMode,
                0,
                0,
                {each.operands[0], word(spv::ExecutionMode::LocalSize), size[0], size[1], size[2]}};
  });
}

std::optional<Grid> grid_of(const Case& test, uint32_t shader) {
  for (const Step& step : test.steps)
    if (const auto* dispatch = std::get_if<Dispatch>(&step))
      if (const Pipeline& pipeline = test.pipelines[dispatch->pipeline]; pipeline.shader == shader)
        return Grid{workgroup_size(test, pipeline).value_or(one), dispatch->groups,
                    pipeline.subgroup_size};
  return std::nullopt;
}

}  // namespace

Edits fewer_invocations(const View& view) {
  const std::optional<Grid> found = grid_of(view.subject.test, view.shader);
  if (!found || contains(found->size, 0U)) return {};
  const Grid grid = *found;
  const Extent size = grid.size;
  const std::vector<Writer> writers = view.subject.wrong_writers();
  const Extent culprit =
      writers.empty() ? view.subject.outcome.stop.invocation : writers[0].invocation;

  Edits edits;
  // Keeps the box of that size that has the culprit.
  const auto keep = [&](Extent box, bool alone) {
    Extent first = culprit;
    for (size_t axis = 0; axis < 3; ++axis) first[axis] -= first[axis] % size[axis] % box[axis];
    edits.emplace_back([=](Draft& draft) {
      shift_builtins(draft, first, grid, alone);
      resize_dispatch(draft, {box, one, grid.subgroup_size});
    });
  };
  keep(one, true);
  // A bug may need the invocations to differ, or to fill a subgroup.
  for (uint32_t count = 1; count < size[0]; count *= 2) keep({count, 1, 1}, false);
  keep({size[0], 1, 1}, false);
  keep(size, false);

  const auto resize = [&](const Grid& smaller) {
    edits.emplace_back([=](Draft& draft) { resize_dispatch(draft, smaller); });
  };
  resize({size, one, grid.subgroup_size});
  for (Extent Grid::* extent : {&Grid::groups, &Grid::size})
    for (size_t axis = 0; axis < 3; ++axis) {
      Grid half = grid;
      (half.*extent)[axis] = ((half.*extent)[axis] + 1) / 2;
      resize(half);
    }
  resize({size, grid.groups, 0});
  return edits;
}

}  // namespace spvhunt
