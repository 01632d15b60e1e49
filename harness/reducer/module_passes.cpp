// What a module has besides its computation: other entry points, specialization and remarks.

#include "harness/reducer/passes.h"
#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

bool is_about_entry(const Instruction& each, Id function) {
  if (each.op == Op::OpEntryPoint) return each.operands[1] == function;
  return (each.op == Op::OpExecutionMode || each.op == Op::OpExecutionModeId) &&
         each.operands[0] == function;
}

template <class Test>
Edit erasure_of(const Test& is_doomed) {
  return [=](Draft& draft) {
    draft.afterwards([=](Module& module) { std::erase_if(module.instructions, is_doomed); });
  };
}

}  // namespace

Edits fewer_entry_points(const View& view) {
  Edits edits;
  for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
    if (each.op != Op::OpEntryPoint ||
        std::ranges::any_of(view.subject.test.pipelines, [&](const Pipeline& pipeline) {
          return contains(stages_of(pipeline), ShaderStage{static_cast<StageKind>(each.operands[0]),
                                                           view.shader, string_at(each, 2)});
        }))
      continue;
    edits.push_back(erasure_of([function = each.operands[1]](const Instruction& other) {
      return is_about_entry(other, function);
    }));
  }
  return edits;
}

// All at once, since they hold on to the values and functions that they describe.
Edits no_remarks(const View& view) {
  std::set<Id> remarks;
  for (const Instruction& each : view.all)
    if (each.op == Op::OpExtInst && view.outline.is_remark(each)) remarks.insert(each.result);
  Edits edits;
  if (!remarks.empty())
    edits.push_back(
        erasure_of([=](const Instruction& each) { return remarks.contains(each.result); }));
  if (std::ranges::count(view.all, Op::OpLine, &Instruction::op) +
          std::ranges::count(view.all, Op::OpNoLine, &Instruction::op) !=
      0)
    edits.push_back(erasure_of(
        [](const Instruction& each) { return each.op == Op::OpLine || each.op == Op::OpNoLine; }));
  return edits;
}

// Each becomes the plain constant that it turned out to be.
Edits less_specialization(const View& view) {
  Edits edits;
  for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
    const SeenValue* seen = view.seen(each.result);
    if (!is_specialization(each.op) || seen == nullptr) continue;
    if (each.op == Op::OpSpecConstantComposite)
      edits.emplace_back([id = each.result](Draft& draft) {
        draft.afterwards([=](Module& module) {
          std::ranges::find(module.instructions, id, &Instruction::result)->op =
              Op::OpConstantComposite;
        });
      });
    else if (is_data(view.types[each.type]))
      edits.emplace_back([each, leaves = seen->first](Draft& draft) {
        draft.afterwards([=](Module& module) {
          const TypeTable types(module);
          freeze(module, each.result, types[each.type], leaves);
        });
      });
  }
  return edits;
}

}  // namespace spvhunt
