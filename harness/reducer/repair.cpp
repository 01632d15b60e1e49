// Makes a module whole again after blocks and instructions have been cut out of it.

#include "harness/reducer/draft.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

enum class Fate : uint8_t { Gone, Kept, Stub };

std::set<Id> unreachable_labels(const Outline& outline, Id function_id) {
  std::set<Id> labels;
  const FunctionRange* function = outline.function(function_id);
  if (function == nullptr) return labels;
  const Flow flow(outline, *function);
  for (uint32_t i = 0; i < function->blocks.size(); ++i)
    if (!flow.is_reachable(i)) labels.insert(function->blocks[i].label);
  return labels;
}

void copy_live_blocks(const Outline& outline, const FunctionRange& function,
                      const std::set<Id>& may_stay, Instructions& into) {
  const Flow flow(outline, function);
  const std::vector<BlockRange>& blocks = function.blocks;
  std::vector<Fate> fates(blocks.size(), Fate::Gone);
  for (uint32_t i = 0; i < blocks.size(); ++i)
    if (flow.is_reachable(i)) fates[i] = Fate::Kept;
  // Such a block stays for as long as what is before it and what it jumps to do.
  for (uint32_t i = 1; i < blocks.size(); ++i)
    if (may_stay.contains(blocks[i].label) && blocks[i].merge == 0 && fates[i - 1] == Fate::Kept &&
        std::ranges::all_of(flow.successors(i),
                            [&](uint32_t next) { return fates[next] == Fate::Kept; }))
      fates[i] = Fate::Kept;
  // A header's merge block and continue target have to exist, reachable or not.
  std::map<uint32_t, Instruction> stub_ends;
  for (uint32_t i = 0; i < blocks.size(); ++i)
    for (const Id label : {blocks[i].merge, blocks[i].continue_target}) {
      if (label == 0 || !flow.is_reachable(i) || fates[flow.index_of(label)] == Fate::Kept)
        continue;
      fates[flow.index_of(label)] = Fate::Stub;
      stub_ends[flow.index_of(label)] = label == blocks[i].merge
                                            ? Instruction{Op::OpUnreachable}
                                            : Instruction{Op::OpBranch, 0, 0, {blocks[i].label}};
    }

  const auto at = [&](size_t position) {
    return outline.module().instructions.begin() + static_cast<ptrdiff_t>(position);
  };
  into.insert(into.end(), at(function.first), at(blocks[0].first));
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    if (fates[i] == Fate::Kept)
      into.insert(into.end(), at(blocks[i].first), at(blocks[i].last + 1));
    if (fates[i] == Fate::Stub) into.insert(into.end(), {*at(blocks[i].first), stub_ends[i]});
  }
  into.push_back(*at(function.last));
}

void repair_phis(Editor& editor, const FunctionRange& function, const ModuleTrace& trace) {
  const Flow flow(editor.outline(), function);
  for (uint32_t index = 0; index < function.blocks.size(); ++index)
    for (size_t i = function.blocks[index].first; i < function.blocks[index].last; ++i) {
      const Instruction& phi = editor.at(i);
      if (phi.op != Op::OpPhi) continue;
      const auto seen = [&] {
        return seen_constant(editor.assembler(), editor.value(phi.result).type, trace, phi.result)
            .id;
      };
      std::map<Id, Id> missing;
      for (const uint32_t from : flow.predecessors(index)) missing[function.blocks[from].label] = 0;
      Operands pairs;
      for (size_t at = 0; at < phi.operands.size(); at += 2)
        if (missing.erase(phi.operands[at + 1]) != 0)
          pairs.insert(pairs.end(), {phi.operands[at], phi.operands[at + 1]});
      for (const auto& [label, unused] : missing) pairs.insert(pairs.end(), {seen(), label});
      if (pairs.empty()) {
        editor.remove(i);
        editor.replace_uses(phi.result, seen());
      } else if (pairs != phi.operands) {
        editor.change(i).operands = pairs;
      }
    }
}

}  // namespace

void remove_unreachable_blocks(Module& module, const Outline& before, const std::set<Id>& dropped) {
  const Outline outline(module);
  Instructions kept(module.instructions.begin(),
                    module.instructions.begin() + static_cast<ptrdiff_t>(outline.code_start()));
  kept.reserve(module.instructions.size());
  for (const FunctionRange& function : outline.functions()) {
    std::set<Id> may_stay = unreachable_labels(before, function.id);
    std::erase_if(may_stay, [&](Id label) { return dropped.contains(label); });
    copy_live_blocks(outline, function, may_stay, kept);
  }
  module.instructions = std::move(kept);
}

void repair_uses(Module& module, const Outline& before, const ModuleTrace& trace) {
  Editor editor(module);
  const Outline& outline = editor.outline();
  for (const FunctionRange& function : outline.functions()) repair_phis(editor, function, trace);
  for (size_t i = outline.code_start(); i < module.instructions.size(); ++i)
    for_each_id(editor.at(i), [&](Id id) {
      if (outline.definition(id) != nullptr) return;
      const Type type = editor.assembler().types()[before.type_id_of(id)];
      if (type && !type->is_pointer())
        editor.replace_uses(id, seen_constant(editor.assembler(), type, trace, id).id);
    });
  Module repaired = std::move(editor).finish();
  module = std::move(repaired);
}

}  // namespace spvhunt
