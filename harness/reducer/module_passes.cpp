// What a module has besides its computation: other entry points, specialization and remarks.

#include "harness/reducer/passes.h"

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
          return pipeline.shader == view.shader && pipeline.entry == string_at(each, 2);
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

// Each scalar becomes the plain constant that it turned out to be, and each composite a plain one.
Edits less_specialization(const View& view) {
  Edits edits;
  for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
    const SeenValue* seen = view.seen(each.result);
    if (each.op < Op::OpSpecConstantTrue || each.op > Op::OpSpecConstantOp || seen == nullptr)
      continue;
    const Type type = view.types[each.type];
    Instruction plain = each;
    plain.op = Op::OpConstantComposite;
    if (each.op != Op::OpSpecConstantComposite) {
      plain.operands.clear();
      plain.op = type->is_scalar() ? Op::OpConstant : Op::OpConstantNull;
    }
    if (type->kind == TypeKind::Bool)
      plain.op = seen->first[0] != 0 ? Op::OpConstantTrue : Op::OpConstantFalse;
    if (plain.op == Op::OpConstant) append_literal(plain.operands, type, seen->first[0]);
    edits.emplace_back([=](Draft& draft) {
      draft.afterwards([=](Module& module) {
        std::erase_if(module.instructions, [&](const Instruction& other) {
          return other.op == Op::OpDecorate && other.operands[0] == plain.result &&
                 other.operands[1] == word(spv::Decoration::SpecId);
        });
        std::ranges::replace_if(
            module.instructions,
            [&](const Instruction& other) { return other.result == plain.result; }, plain);
      });
    });
  }
  return edits;
}

}  // namespace spvhunt
