// Rewrites that take a run-time index away.

#include <fmt/core.h>

#include "harness/reducer/subject.h"
#include "harness/steering/access_path.h"
#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

// A choice among more scalars than this would swamp the case.
constexpr uint64_t most_choices = 128;

Condition descriptor_index(Rewriter& r, size_t position) {
  const Instruction& chain = r.editor().at(position);
  if (!is_chain(chain) || chain.operands.size() < 2 || r.is_hidden(chain.result) ||
      is_constant(r.outline().definition(chain.operands[1])->op))
    return std::nullopt;
  const Type base = r.editor().value(chain.operands[0]).type;
  const Type one = base->element->element;
  if (!one || !(one->is_handle() || one->is_block || one->is_buffer_block)) return std::nullopt;
  if (base->storage == spv::StorageClass::Input || base->storage == spv::StorageClass::Output)
    return std::nullopt;
  const bool is_storage_image = one->kind == TypeKind::Image && one->image.sampled == 2;
  return fmt::format("a run-time index into {}", !one->is_handle()  ? "an array of buffers"
                                                 : is_storage_image ? "storage images"
                                                                    : "textures or samplers");
}

// It takes a run to know an index, so all of one kind change at once. Most have only one value.
void use_constant_indices(Rewriter& r, size_t position) {
  const Condition kind = descriptor_index(r, position);
  if (!kind) return;
  const Instructions& all = r.outline().module().instructions;
  const Outcome run = interpret(r.test(), {.step_budget = short_step_budget, .record = true});
  const auto& values = run.traces[r.shader()].values;
  for (size_t i = position; i < all.size(); ++i) {
    if (descriptor_index(r, i) != kind) continue;
    r.mark_hidden(all[i].result);
    const auto seen = values.find(all[i].operands[1]);
    if (run.status != Status::Defined ||
        (seen != values.end() && (seen->second.varies || seen->second.poison)))
      continue;
    const auto index = static_cast<uint32_t>(seen != values.end() ? seen->second.first[0] : 0);
    // Where the chain does not run, its index may be anything.
    if (index < r.editor().value(all[i].operands[0]).type->element->count)
      r.editor().change(i).operands[1] = r.editor().assembler().u32(index).id;
  }
}

// Such a variable cannot stay in registers, and its values take two words each.
Condition index_into_wide_variable(Rewriter& r, size_t position) {
  const Instruction& access = r.editor().at(position);
  if ((access.op != Op::OpLoad && access.op != Op::OpStore) || !has_plain_access(access))
    return std::nullopt;
  const Type value = r.editor().value(access.operands[0]).type->element;
  const spv::StorageClass storage = r.editor().value(access.operands[0]).type->storage;
  const std::optional<AccessPath> path = path_of(r.editor(), access.operands[0]);
  if ((storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) || !path ||
      !holds_64_bits(path->variable.pointee()) ||
      !has_fixed_shape(r.outline(), path->variable.pointee()))
    return std::nullopt;
  uint64_t choices = value->leaves;
  bool is_indexed = false;
  Type type = path->variable.pointee();
  for (const Code::Index& step : path->steps) {
    // Code that never runs may index past the end.
    if (step.number >= type->count) return std::nullopt;
    if (step.value.id != 0) choices *= type->count;
    is_indexed |= step.value.id != 0;
    type = type->part(step.number);
  }
  return is_indexed && choices <= most_choices
             ? Condition("a run-time index into a variable with 64-bit values")
             : std::nullopt;
}

// Visits each place that the steps may lead to, with the condition under which they do.
void for_each_place(Code& code, Pointer base, std::span<const Code::Index> steps, Value is_here,
                    absl::FunctionRef<void(Pointer, Value)> visit) {
  if (steps.empty()) return visit(base, is_here);
  const Value index = steps[0].value;
  if (index.id == 0)
    return for_each_place(code, code.access(base, {steps[0]}), steps.subspan(1), is_here, visit);
  for (uint32_t i = 0; i < base.pointee()->count; ++i) {
    const Value is_it = is_index(code, index, i);
    const Value both = is_here.id == 0 ? is_it : code.apply(Op::OpLogicalAnd, {is_here, is_it});
    for_each_place(code, code.access(base, {i}), steps.subspan(1), both, visit);
  }
}

void select_among_places(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const Instruction& access = editor.at(position);
  const AccessPath path = path_of(editor, access.operands[0]).value();
  if (access.op == Op::OpLoad)
    return editor.recompute(position, [&](Code& code) {
      Value picked;
      for_each_place(code, path.variable, path.steps, {}, [&](Pointer place, Value is_here) {
        const Value there = code.load(place);
        picked = picked.id == 0 ? there : select_by_parts(code, is_here, there, picked);
      });
      return picked;
    });
  const Value stored = editor.value(access.operands[1]);
  editor.remove(position);
  editor.insert_before(position, [&](Code& code) {
    for_each_place(code, path.variable, path.steps, {}, [&](Pointer place, Value is_here) {
      code.store(place, select_by_parts(code, is_here, stored, code.load(place)));
    });
  });
}

}  // namespace

std::vector<Rewrite> index_rewrites() {
  return {{"use a constant index", descriptor_index, use_constant_indices, Reach::AnyOpcode},
          {"select among the elements", index_into_wide_variable, select_among_places,
           Reach::AnyOpcode}};
}

}  // namespace spvhunt
