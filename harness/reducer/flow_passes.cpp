#include "harness/reducer/passes.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

void jump_to(Editor& editor, const BlockRange& block, Id target) {
  editor.replace(block.last, {{Op::OpBranch, 0, 0, {target}}});
  if (block.merge != 0 && block.continue_target == 0) editor.remove(block.merge_position);
}

// Whether code inside the switch leaves it from a nested construct or by a conditional.
bool has_inner_break(const View& view, const FunctionRange& function, const BlockRange& header) {
  if (view.all[header.last].op != Op::OpSwitch) return false;
  std::vector<Id> open;
  for (const BlockRange& block : function.blocks) {
    if (block.first <= header.first || block.label == header.merge) continue;
    std::erase(open, block.label);
    const std::vector<Id> targets = targets_of(view.all[block.last]);
    if (contains(targets, header.merge) && (!open.empty() || targets.size() > 1)) return true;
    if (block.merge != 0) open.push_back(block.merge);
  }
  return false;
}

Edit only_way(const View& view, const FunctionRange& function, const BlockRange& block, Id target) {
  if (!has_inner_break(view, function, block) || target == block.merge)
    return [=](Draft& draft) { jump_to(draft.editor, block, target); };
  return [=](Draft& draft) {
    Operands& operands = draft.editor.change(block.last).operands;
    operands = {operands[0], target};
  };
}

// `propose(function, block, targets)` for each block that ends in a choice.
template <class Propose>
void for_each_choice(const View& view, const Propose& propose) {
  for (const FunctionRange& function : view.outline.functions())
    for (const BlockRange& block : function.blocks)
      if (const Op op = view.all[block.last].op;
          op == Op::OpBranchConditional || op == Op::OpSwitch)
        propose(function, block, targets_of(view.all[block.last]));
}

// The body runs once: exits from the middle are not taken, and the back edge leaves the loop.
void unwrap(Draft& draft, const FunctionRange& function, const BlockRange& header) {
  Editor& editor = draft.editor;
  editor.remove(header.merge_position);
  for (const BlockRange& block : function.blocks) {
    if (block.first < header.first) continue;
    const std::vector<Id> targets = targets_of(editor.at(block.last));
    const auto is_exit = [&](Id label) {
      return label == header.merge || label == header.continue_target;
    };
    if (contains(targets, header.label))
      editor.replace(block.last, {{Op::OpBranch, 0, 0, {header.merge}}});
    else if (targets.size() == 2 && (block.merge == 0 || block.label == header.label) &&
             std::ranges::any_of(targets, is_exit))
      editor.replace(block.last,
                     {{Op::OpBranch,
                       0,
                       0,
                       {targets[targets[0] == header.merge || !is_exit(targets[1]) ? 1 : 0]}}});
  }
}

}  // namespace

Edits keep_branch_taken(const View& view) {
  Edits edits;
  if (view.subject.outcome.status != Status::Defined) return edits;
  for_each_choice(
      view, [&](const FunctionRange& function, const BlockRange& block, std::vector<Id> targets) {
        std::erase_if(targets,
                      [&](Id target) { return !view.trace.edges.contains({block.label, target}); });
        if (targets.size() == 1) edits.push_back(only_way(view, function, block, targets[0]));
      });
  return edits;
}

Edits skip_constructs(const View& view) {
  Edits edits;
  for (const FunctionRange& function : view.outline.functions())
    for (const BlockRange& block : function.blocks)
      if (block.merge != 0)
        edits.emplace_back([=](Draft& draft) {
          draft.editor.remove(block.merge_position);
          jump_to(draft.editor, block, block.merge);
        });
  return edits;
}

Edits keep_one_arm(const View& view) {
  Edits edits;
  for_each_choice(view, [&](const FunctionRange& function, const BlockRange& block,
                            const std::vector<Id>& targets) {
    for (const Id target : targets) edits.push_back(only_way(view, function, block, target));
    const Instruction& end = view.all[block.last];
    const size_t size = end.wide_literals ? 3 : 2;
    for (size_t at = 2; end.op == Op::OpSwitch && at < end.operands.size(); at += size)
      edits.emplace_back([=](Draft& draft) {
        Instruction& branch = draft.editor.change(block.last);
        if (branch.op == Op::OpSwitch && at < branch.operands.size())
          branch.operands.erase(branch.operands.data() + at, branch.operands.data() + at + size);
      });
  });
  return edits;
}

Edits unwrap_loops(const View& view) {
  Edits edits;
  for (const FunctionRange& function : view.outline.functions())
    for (const BlockRange& block : function.blocks)
      if (block.continue_target != 0)
        edits.emplace_back([=](Draft& draft) {
          unwrap(draft, *draft.editor.outline().function_at(block.first), block);
        });
  return edits;
}

Edits join_blocks(const View& view) {
  Edits edits;
  for (const FunctionRange& function : view.outline.functions()) {
    const Flow flow(view.outline, function);
    std::set<Id> named;
    for (const BlockRange& block : function.blocks)
      named.insert({block.merge, block.continue_target});
    for (uint32_t i = 1; i < function.blocks.size(); ++i) {
      const BlockRange& first = function.blocks[i - 1];
      const BlockRange& second = function.blocks[i];
      if (view.all[first.last].op != Op::OpBranch || first.merge != 0 ||
          named.contains(second.label) || flow.predecessors(i) != std::vector{i - 1})
        continue;
      edits.emplace_back([=](Draft& draft) {
        Editor& editor = draft.editor;
        editor.remove(first.last);
        editor.remove(second.first);
        editor.replace_uses(second.label, first.label);
        for (size_t at = second.first + 1; editor.at(at).op == Op::OpPhi; ++at) {
          editor.remove(at);
          editor.replace_uses(editor.at(at).result, editor.at(at).operands[0]);
        }
      });
    }
  }
  return edits;
}

}  // namespace spvhunt
