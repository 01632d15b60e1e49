// Rewrites of names, hints, phis, variables and control flow.

#include <fmt/core.h>

#include "harness/steering/rewrites.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// The operand that holds a hint, when one is set.
std::optional<size_t> hint_place(const Instruction& instruction) {
  if (!has_plain_access(instruction)) return std::nullopt;
  size_t place = 0;
  switch (instruction.op) {
    case Op::OpLoad:
    case Op::OpSelectionMerge: place = 1; break;
    case Op::OpStore:
    case Op::OpLoopMerge: place = 2; break;
    case Op::OpFunction: break;
    default: return std::nullopt;
  }
  return place < instruction.operands.size() && instruction.operands[place] != 0
             ? std::optional(place)
             : std::nullopt;
}

Condition hint(Rewriter& r, size_t position) {
  const Instruction& instruction = r.editor().at(position);
  const std::optional<size_t> place = hint_place(instruction);
  if (!place) return std::nullopt;
  std::string text = "has";
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.position != *place) return;
    for_each_enumerant(*operand.kind, instruction.operands[*place],
                       [&](const Enumerant& bit) { text += fmt::format(" {}", bit.name); });
  });
  return text;
}

Condition phi_kind(Rewriter& r, size_t position) {
  const Instruction& phi = r.editor().at(position);
  if (phi.op != Op::OpPhi || !fits_variable(r.result_type(position))) return std::nullopt;
  const BlockRange& block = *r.outline().block_at(position);
  if (block.continue_target != 0) return "in a loop header";
  for (const BlockRange& header : r.outline().function_at(position)->blocks) {
    if (header.continue_target == block.label) return "in a continue target";
    if (header.merge != block.label) continue;
    if (header.continue_target != 0) return "after a loop";
    return r.editor().at(header.last).op == Op::OpSwitch ? "after a switch" : "after an if";
  }
  return phi.operands.size() == 2 ? "with one input" : "in no merge block";
}

void phi_to_variable(Rewriter& r, size_t position) {
  const Pointer variable =
      r.editor().add_variable(*r.outline().function_at(position), r.result_type(position));
  phi_to_memory(r, position, [&](Code&) { return variable; });
}

Condition initializer(Rewriter& r, size_t position) {
  const Instruction& variable = r.editor().at(position);
  return variable.op == Op::OpVariable && variable.operands.size() > 1
             ? Condition("has an initializer")
             : std::nullopt;
}

void initialize_by_store(Rewriter& r, size_t position) {
  const Instruction& variable = r.editor().at(position);
  r.editor().change(position).operands.pop_back();
  r.editor().insert_after(position, [&](Code& code) {
    code.store({variable.result, r.result_type(position)}, r.editor().value(variable.operands[1]));
  });
}

// Said of the module's first function, so that it is said once.
Condition names(Rewriter& r, size_t position) {
  const auto is_name = [](const Instruction& each) {
    return each.op == Op::OpName || each.op == Op::OpMemberName;
  };
  const bool applies = position == r.outline().code_start() &&
                       std::ranges::any_of(r.outline().module().instructions, is_name);
  return applies ? Condition("a name") : std::nullopt;
}

void drop_names(Rewriter& r, size_t /*position*/) {
  r.drop_all(Op::OpName);
  r.drop_all(Op::OpMemberName);
}

Condition single_target(Rewriter& r, size_t position) {
  const Instruction& branch = r.editor().at(position);
  const bool applies =
      (branch.op == Op::OpBranchConditional || branch.op == Op::OpSwitch) &&
      targets_of(branch).size() == 1 &&
      (branch.op != Op::OpSwitch || branch.operands[1] == r.outline().block_at(position)->merge);
  return applies ? Condition("has one target") : std::nullopt;
}

void jump_plainly(Rewriter& r, size_t position) {
  const BlockRange& block = *r.outline().block_at(position);
  r.editor().replace(position, {{Op::OpBranch, 0, 0, {r.editor().at(position).operands[1]}}});
  if (block.merge != 0 && block.continue_target == 0) r.editor().remove(block.merge_position);
}

bool is_named_as(const FunctionRange& function, Id label, Id BlockRange::* role) {
  return std::ranges::count(function.blocks, label, role) != 0;
}

Condition unreachable_block(Rewriter& r, size_t position) {
  if (r.editor().at(position).op != Op::OpLabel) return std::nullopt;
  const FunctionRange& function = *r.outline().function_at(position);
  const BlockRange& block = *r.outline().block_at(position);
  const Flow& flow = r.flow(function);
  const uint32_t index = flow.index_of(block.label);
  if (index == 0 || !flow.predecessors(index).empty() || block.merge != 0 ||
      is_named_as(function, block.label, &BlockRange::continue_target) ||
      !std::ranges::all_of(flow.successors(index),
                           [&](uint32_t next) { return flow.is_reachable(next); }))
    return std::nullopt;
  if (!is_named_as(function, block.label, &BlockRange::merge))
    return "a block that nothing jumps to";
  return flow.successors(index).empty() ? std::nullopt
                                        : Condition("an unreachable merge block that jumps on");
}

void cut_off_block(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const BlockRange& block = *r.outline().block_at(position);
  for (const Id label : targets_of(editor.at(block.last)))
    for (size_t i = r.outline().position_of(label); i < r.outline().block(label)->last; ++i)
      if (editor.at(i).op == Op::OpPhi) {
        Operands& pairs = editor.change(i).operands;
        auto* from = std::ranges::find(pairs, block.label);
        pairs.erase(from - 1, from + 1);
      }
  for (size_t i = block.first; i <= block.last; ++i) editor.remove(i);
  if (is_named_as(*r.outline().function_at(position), block.label, &BlockRange::merge))
    editor.replace(position, {editor.at(position), {Op::OpUnreachable}});
}

}  // namespace

void phi_to_memory(Rewriter& r, size_t position, absl::FunctionRef<Pointer(Code&)> place) {
  Editor& editor = r.editor();
  const Instruction& phi = editor.at(position);
  for (size_t i = 0; i < phi.operands.size(); i += 2)
    editor.insert_before(r.outline().block(phi.operands[i + 1])->last, [&](Code& code) {
      code.store(place(code), editor.value(phi.operands[i]));
    });
  editor.remove(position);
  editor.insert_after(
      position, [&](Code& code) { editor.replace_uses(phi.result, code.load(place(code)).id); });
}

bool has_plain_access(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op != Op::OpLoad && op != Op::OpStore && op != Op::OpCopyMemory) return true;
  constexpr uint32_t hints =
      word(spv::MemoryAccessMask::Volatile) | word(spv::MemoryAccessMask::Nontemporal);
  const size_t flags = op == Op::OpLoad ? 1 : 2;
  return std::ranges::all_of(std::span(instruction.operands).subspan(flags),
                             [](uint32_t mask) { return (mask & ~hints) == 0; });
}

bool drop_hint(Instruction& instruction) {
  const std::optional<size_t> place = hint_place(instruction);
  if (!place) return false;
  instruction.operands[*place] = 0;
  if (instruction.op != Op::OpFunction)
    instruction.operands.resize(*place + (is_merge(instruction.op) ? 1 : 0));
  return true;
}

std::vector<Rewrite> flow_rewrites() {
  return {
      {"drop the hint", hint,
       [](Rewriter& r, size_t position) { drop_hint(r.editor().change(position)); },
       Reach::OwnOpcode},
      {"drop the names", names, drop_names, Reach::AnyOpcode},
      {"jump plainly", single_target, jump_plainly, Reach::OwnOpcode},
      {"cut the block off", unreachable_block, cut_off_block, Reach::OtherInstructions},

      {"use a variable", phi_kind, phi_to_variable},
      {"initialize by a store", initializer, initialize_by_store},
  };
}

}  // namespace spvhunt
