// Other ways to the same memory. Front ends make a pointer just where they use it, so translators
// seldom meet one that lives across blocks.

#include "generators/dressing/dressing.h"
#include "spirv/assembler/editor.h"
#include "spirv/module/flow.h"

namespace spvhunt {
namespace {

using spv::StorageClass;

struct Site {
  const FunctionRange& function;
  const Flow& flow;
  uint32_t block;
  size_t position;
};

Module edit_each(const Module& module, absl::FunctionRef<void(Editor&, const Site&)> edit) {
  Editor editor(module);
  for (const FunctionRange& function : editor.outline().functions()) {
    const Flow flow(editor.outline(), function);
    for (uint32_t block = 0; block < function.blocks.size(); ++block)
      for (size_t at = function.blocks[block].first; at < function.blocks[block].last; ++at)
        edit(editor, {function, flow, block, at});
  }
  return std::move(editor).finish();
}

// The end of some block between the pointer's definition and the site, or else the site itself.
size_t earlier_place(const Outline& outline, const Site& site, Id pointer, Choices& choices) {
  const BlockRange* home = outline.block_at(outline.position_of(pointer));
  const uint32_t first = home != nullptr ? site.flow.index_of(home->label) : 0;
  std::vector<size_t> places;
  for (uint32_t i = 0; i < site.function.blocks.size(); ++i)
    if (i != site.block && site.flow.dominates(i, site.block) && site.flow.dominates(first, i))
      places.push_back(site.function.blocks[i].last);
  return places.empty() ? site.position : choices.among(places);
}

// Nothing unless it is an access chain whose indices are all plain constants.
std::optional<Words> fixed_path(const Outline& outline, const Instruction& chain) {
  if (chain.op != Op::OpAccessChain || chain.operands.size() == 1) return std::nullopt;
  Words path;
  for (const Id index : std::span(chain.operands).subspan(1)) {
    if (outline.definition(index)->op != Op::OpConstant) return std::nullopt;
    path.push_back(outline.definition(index)->operands[0]);
  }
  return path;
}

bool is_outside_buffers(Value pointer) {
  return contains(
      std::array{StorageClass::Function, StorageClass::Private, StorageClass::Workgroup},
      pointer.type->storage);
}

// Narrow types may be there for storage alone, and can then be loaded only one by one.
bool can_be_a_value(Type block) {
  if (!is_data(block) || block->leaves > 100) return false;
  bool is_wide = true;
  for_each_leaf(block, 0, [&](Type leaf, uint32_t /*offset*/) { is_wide &= leaf->width >= 32; });
  return is_wide;
}

}  // namespace

Module with_copied_pointers(const Module& module, Choices& choices) {
  return edit_each(module, [&](Editor& editor, const Site& site) {
    const Instruction& use = editor.at(site.position);
    if (use.op != Op::OpLoad && use.op != Op::OpStore && use.op != Op::OpAccessChain) return;
    const Value pointer = editor.value(use.operands[0]);
    const bool is_in_buffer = pointer.type->storage == StorageClass::StorageBuffer ||
                              pointer.type->storage == StorageClass::Uniform;
    if ((!is_in_buffer && !is_outside_buffers(pointer)) ||
        editor.outline().decoration(pointer.id, spv::Decoration::NonUniform) ||
        !choices.percent(is_in_buffer ? 1 : 5))
      return;
    const size_t place =
        choices.coin() ? site.position : earlier_place(editor.outline(), site, pointer.id, choices);
    editor.insert_before(place, [&](Code& code) {
      const Value copy = code.emit(Op::OpCopyObject, pointer.type, {pointer});
      editor.change(site.position).operands[0] = copy.id;
    });
  });
}

Module with_early_pointers(const Module& module, Choices& choices) {
  return edit_each(module, [&](Editor& editor, const Site& site) {
    const Instruction& chain = editor.at(site.position);
    if (!fixed_path(editor.outline(), chain)) return;
    const Value base = editor.value(chain.operands[0]);
    // A fixed index into a buffer may be out of bounds, and kept from running for that reason.
    if (editor.outline().definition(base.id)->op != Op::OpVariable || !is_outside_buffers(base) ||
        !choices.percent(40))
      return;
    std::vector<Operand> operands;
    for (const Id each : chain.operands) operands.emplace_back(editor.value(each));
    editor.insert_before(earlier_place(editor.outline(), site, base.id, choices), [&](Code& code) {
      const Value moved = code.emit(chain.op, editor.value(chain.result).type, operands);
      editor.replace_uses(chain.result, moved.id);
    });
    editor.remove(site.position);
  });
}

Module with_whole_blocks(const Module& module, Choices& choices) {
  return edit_each(module, [&](Editor& editor, const Site& site) {
    const Instruction& load = editor.at(site.position);
    if (load.op != Op::OpLoad || load.operands.size() != 1) return;
    const Instruction& chain = *editor.outline().definition(load.operands[0]);
    const std::optional<Words> path = fixed_path(editor.outline(), chain);
    if (!path) return;
    const Value base = editor.value(chain.operands[0]);
    const bool is_read_only = base.type->storage == StorageClass::Uniform ||
                              base.type->storage == StorageClass::PushConstant;
    if (!is_read_only || !base.type->element->is_block || !can_be_a_value(base.type->element) ||
        !choices.percent(30))
      return;
    editor.recompute(site.position, [&](Code& code) {
      return code.extract(code.load({base.id, base.type}), *path);
    });
  });
}

}  // namespace spvhunt
