#include "harness/reducer/passes.h"
#include "oracles/tools/passes.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// Edits of one batch run from the last to the first, so earlier indices stay good.
template <class Item>
Edits erase_each(const View& view, std::vector<Item> Case::* list, size_t least) {
  Edits edits;
  for (size_t i = 0; view.shader == 0 && i < (view.subject.test.*list).size(); ++i)
    edits.emplace_back([=](Draft& draft) {
      std::vector<Item>& items = draft.test.*list;
      if (items.size() > least) items.erase(items.begin() + static_cast<ptrdiff_t>(i));
    });
  return edits;
}

// What the built-in is in that invocation.
std::optional<Extent> builtin_value(uint32_t builtin, Extent id, Extent size) {
  const Extent local{id[0] % size[0], id[1] % size[1], id[2] % size[2]};
  switch (spv::BuiltIn{builtin}) {
    case spv::BuiltIn::GlobalInvocationId: return id;
    case spv::BuiltIn::LocalInvocationId: return local;
    case spv::BuiltIn::WorkgroupId:
      return Extent{id[0] / size[0], id[1] / size[1], id[2] / size[2]};
    case spv::BuiltIn::LocalInvocationIndex:
      return Extent{(local[2] * size[1] + local[1]) * size[0] + local[0]};
    default: return std::nullopt;
  }
}

// Makes the first invocation take itself for `first`. If it is the only one, by constants.
void shift_builtins(Draft& draft, Extent first, Extent size, bool alone) {
  Editor& editor = draft.editor;
  const Outline& outline = editor.outline();
  for (size_t i = outline.code_start(); i < outline.module().instructions.size(); ++i) {
    if (editor.at(i).op != Op::OpLoad) continue;
    const Instruction* pointer = outline.definition(editor.at(i).operands[0]);
    const auto builtin =
        outline.decoration(outline.root_of(pointer->result)->result, spv::Decoration::BuiltIn);
    const std::optional<Extent> value =
        builtin ? builtin_value(*builtin, first, size) : std::nullopt;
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
    if (alone) {
      editor.remove(i);
      editor.replace_uses(editor.at(i).result, offset.id);
    } else if (first != Extent{}) {
      editor.wrap_result(
          i, [&](Code& code, Value old) { return code.apply(Op::OpIAdd, {old, offset}); });
    }
  }
}

void resize_dispatch(Draft& draft, Extent size, Extent groups) {
  for (Step& step : draft.test.steps)
    if (auto& dispatch = std::get<Dispatch>(step);
        draft.test.pipelines[dispatch.pipeline].shader == draft.shader())
      dispatch.groups = groups;
  draft.afterwards([=](Module& module) {
    // A constant so decorated would override the execution mode.
    std::erase_if(module.instructions, [](const Instruction& each) {
      return each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::BuiltIn) &&
             each.operands[2] == word(spv::BuiltIn::WorkgroupSize);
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

// The access chains that pick an element of the variable's runtime array, if all do so by
// constants.
std::optional<std::map<size_t, uint32_t>> constant_elements(const View& view, Id variable) {
  std::map<size_t, uint32_t> elements;
  bool all_constant = true;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i)
    for_each_id(view.all[i], [&](Id id) {
      if (id != variable) return;
      const Instruction& use = view.all[i];
      const bool is_chain = use.op == Op::OpAccessChain || use.op == Op::OpInBoundsAccessChain;
      const Instruction* index =
          is_chain && use.operands.size() > 2 ? view.outline.definition(use.operands[2]) : nullptr;
      if (index != nullptr && index->op == Op::OpConstant)
        elements[i] = index->operands[0];
      else
        all_constant = false;
    });
  return all_constant ? std::optional(elements) : std::nullopt;
}

Edit renumber_elements(uint32_t buffer, uint32_t stride,
                       const std::map<size_t, uint32_t>& elements) {
  return [=](Draft& draft) {
    const Bytes old = std::exchange(draft.test.buffers[buffer].bytes, {});
    Bytes& bytes = draft.test.buffers[buffer].bytes;
    std::map<uint32_t, uint32_t> renumbered;
    for (const auto& [position, element] : elements) {
      if (renumbered.emplace(element, size32(renumbered)).second)
        for (size_t at = size_t{element} * stride; at < (size_t{element} + 1) * stride; ++at)
          bytes.push_back(at < old.size() ? old[at] : 0);
      draft.editor.change(position).operands[2] =
          draft.editor.assembler().u32(renumbered[element]).id;
    }
    bytes.resize(std::max(size32(bytes), stride));
  };
}

}  // namespace

Edits fewer_preludes(const View& view) { return erase_each(view, &Case::prelude, 0); }
Edits fewer_steps(const View& view) { return erase_each(view, &Case::steps, 1); }

Edits fewer_passes(const View& view) {
  Edits edits;
  const Passes& passes = view.subject.test.opt_passes;
  for (size_t i = 0; view.shader == 0 && i < passes.size(); ++i)
    edits.emplace_back([=](Draft& draft) {
      Passes rest = draft.test.opt_passes;
      rest.erase(rest.begin() + static_cast<ptrdiff_t>(i));
      if (!rest.empty() &&
          (meets_preconditions(rest) || !meets_preconditions(draft.test.opt_passes)))
        draft.test.opt_passes = std::move(rest);
    });
  return edits;
}

Edits fewer_invocations(const View& view) {
  const Case& test = view.subject.test;
  const auto pipeline = std::ranges::find(test.pipelines, view.shader, &Pipeline::shader);
  const Extent size = workgroup_size(test, *pipeline).value_or(Extent{1, 1, 1});
  const std::vector<Writer> writers = view.subject.wrong_writers();
  const Extent culprit =
      writers.empty() ? view.subject.outcome.stop.invocation : writers[0].invocation;
  constexpr Extent one{1, 1, 1};
  if (contains(size, 0U)) return {};

  Edits edits{[=](Draft& draft) {
    shift_builtins(draft, culprit, size, true);
    resize_dispatch(draft, one, one);
  }};
  // A bug may need the invocations to differ, or to fill a subgroup.
  for (uint32_t count = 1; count <= size[0];
       count = count < size[0] ? std::min(count * 2, size[0]) : count + 1)
    edits.emplace_back([=](Draft& draft) {
      shift_builtins(draft, {culprit[0] / count * count, culprit[1], culprit[2]}, size, false);
      resize_dispatch(draft, {count, 1, 1}, one);
    });
  edits.emplace_back([=](Draft& draft) { resize_dispatch(draft, size, one); });
  for (size_t axis = 0; axis < 3; ++axis) {
    Extent half = size;
    half[axis] = (half[axis] + 1) / 2;
    edits.emplace_back([=](Draft& draft) {
      resize_dispatch(draft, half, std::get<Dispatch>(draft.test.steps[0]).groups);
    });
  }
  return edits;
}

Edits compact_buffers(const View& view) {
  const Case& test = view.subject.test;
  Edits edits;
  if (test.pipelines.size() != 1) return edits;
  for (const Binding& binding : test.pipelines[0].bindings) {
    if (binding.offset != 0 || binding.range != 0) continue;
    for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
      if (each.op != Op::OpVariable ||
          view.outline.decoration(each.result, spv::Decoration::Binding) != binding.slot.binding ||
          view.outline.decoration(each.result, spv::Decoration::DescriptorSet) != binding.slot.set)
        continue;
      const Type block = view.types[each.type]->element;
      if (block->members.size() != 1 || block->members[0]->kind != TypeKind::RuntimeArray) continue;
      const uint32_t stride = block->members[0]->stride;
      const BufferTrace& touched = view.subject.outcome.buffer_traces[binding.buffer];
      uint32_t end = size32(touched.read);
      while (end > 1 && !touched.read[end - 1] && touched.writers[end - 1].position == 0) --end;
      if (const auto elements = constant_elements(view, each.result))
        edits.push_back(renumber_elements(binding.buffer, stride, *elements));
      else if (view.subject.outcome.status == Status::Defined)
        edits.emplace_back([=](Draft& draft) {
          draft.test.buffers[binding.buffer].bytes.resize(round_up(end, stride));
        });
    }
  }
  return edits;
}

Edits simpler_inputs(const View& view) {
  Edits edits;
  for (uint32_t buffer = 0; view.shader == 0 && buffer < view.subject.test.buffers.size();
       ++buffer) {
    const Bytes& bytes = view.subject.test.buffers[buffer].bytes;
    for (size_t at = 0; bytes.size() <= 64 && at + 4 <= bytes.size(); at += 4)
      if (view.subject.outcome.buffer_traces[buffer].read[at] &&
          to_words(std::span(bytes).subspan(at, 4))[0] > 1)
        edits.emplace_back([=](Draft& draft) {
          std::ranges::copy(to_bytes(Words{1}), &draft.test.buffers[buffer].bytes[at]);
        });
  }
  return edits;
}

}  // namespace spvhunt
