#include "harness/reducer/passes.h"
#include "oracles/tools/passes.h"
#include "spirv/case/reflection.h"
#include "spirv/images/formats.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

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

bool holds_float_attribute(const Case& test, uint32_t buffer) {
  return std::ranges::any_of(test.pipelines, [&](const Pipeline& pipeline) {
    return pipeline.graphics &&
           std::ranges::any_of(pipeline.graphics->attributes, [&](const VertexAttribute& each) {
             return each.buffer == buffer && !format_info(each.format).is_integer();
           });
  });
}

}  // namespace

// Edits of one batch run from the last to the first, so earlier indices stay good.
Edits fewer_preludes(const View& view) {
  Edits edits;
  for (ptrdiff_t i = 0; view.shader == 0 && i < std::ssize(view.subject.test.prelude); ++i)
    edits.emplace_back(
        [=](Draft& draft) { draft.test.prelude.erase(draft.test.prelude.begin() + i); });
  return edits;
}

Edits fewer_steps(const View& view) {
  Edits edits;
  for (ptrdiff_t i = 0; view.shader == 0 && i < std::ssize(view.subject.test.steps); ++i)
    edits.emplace_back([=](Draft& draft) {
      std::vector<Step> rest = draft.test.steps;
      rest.erase(rest.begin() + i);
      if (std::ranges::any_of(rest, [](const Step& each) { return pipeline_of(each) != nullptr; }))
        draft.test.steps = std::move(rest);
    });
  return edits;
}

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

Edits compact_buffers(const View& view) {
  const Case& test = view.subject.test;
  Edits edits;
  if (test.pipelines.size() != 1) return edits;
  for (const Binding& binding : test.pipelines[0].bindings) {
    if (binding.offset != 0 || binding.range != 0) continue;
    for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
      if (each.op != Op::OpVariable || slot_of(view.outline, each.result) != binding.slot) continue;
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
    // As a texel or a coordinate, 1 may be a denormal.
    if (std::ranges::count(view.subject.test.images, buffer, &Image::buffer) != 0 ||
        holds_float_attribute(view.subject.test, buffer))
      continue;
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
