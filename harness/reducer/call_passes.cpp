// Calls are inlined or, where a failure needs them, made plainer.

#include "harness/reducer/passes.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

std::map<Id, std::vector<size_t>> calls_by_callee(const View& view) {
  std::map<Id, std::vector<size_t>> calls;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i)
    if (view.all[i].op == Op::OpFunctionCall) calls[view.all[i].operands[0]].push_back(i);
  return calls;
}

// The function keeps only the parameters with those numbers, and its result if `gives_value`.
Edit shorter_signature(const FunctionRange& function, const std::vector<size_t>& calls,
                       const std::vector<size_t>& kept, bool gives_value) {
  return [=](Draft& draft) {
    Editor& editor = draft.editor;
    Assembler& assembler = editor.assembler();
    std::vector<Type> parameters;
    for (size_t i = 0; i < function.parameters.size(); ++i)
      if (contains(kept, i))
        parameters.push_back(editor.value(function.parameters[i]).type);
      else
        editor.remove(editor.outline().position_of(function.parameters[i]));
    const Type result =
        gives_value ? assembler.types()[editor.at(function.first).type] : assembler.void_type();
    Instruction& head = editor.change(function.first);
    head.type = result->id;
    head.operands[1] = assembler.function_type(result, parameters)->id;
    for (const BlockRange& block : function.blocks)
      if (!gives_value && editor.at(block.last).op == Op::OpReturnValue)
        editor.replace(block.last, {{Op::OpReturn}});
    for (const size_t position : calls) {
      Instruction& call = editor.change(position);
      call.type = result->id;
      call.operands.resize(1);
      for (const size_t i : kept) call.operands.push_back(editor.at(position).operands[i + 1]);
    }
  };
}

}  // namespace

void inline_call(Editor& editor, size_t position, const FunctionRange& callee) {
  const Instruction& call = editor.at(position);
  const BlockRange& block = *editor.outline().block_at(position);
  const FunctionRange& caller = *editor.outline().function_at(position);
  const BlockRange& last = callee.blocks.back();
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    editor.replace_uses(callee.parameters[i], call.operands[i + 1]);
  if (editor.at(last.last).op == Op::OpReturnValue)
    editor.replace_uses(call.result, editor.at(last.last).operands[0]);
  editor.replace_uses(callee.blocks[0].label, block.label);

  Instructions variables{editor.at(caller.blocks[0].first)};
  Instructions body;
  for (size_t i = callee.blocks[0].first + 1; i < last.last; ++i)
    (editor.at(i).op == Op::OpVariable ? variables : body).push_back(editor.at(i));
  for (size_t i = callee.first; i <= callee.last; ++i) editor.remove(i);
  editor.replace(caller.blocks[0].first, variables);
  editor.replace(position, body);
  // The rest of the caller's block now ends the callee's last.
  for (size_t i = caller.first; i < caller.last; ++i)
    if (editor.at(i).op == Op::OpPhi)
      std::ranges::replace(editor.change(i).operands, block.label, last.label);
}

Edits inline_calls(const View& view) {
  Edits edits;
  for (const auto& [id, positions] : calls_by_callee(view)) {
    const FunctionRange& callee = *view.outline.function(id);
    const auto returns = [&](const BlockRange& block) {
      return view.all[block.last].op == Op::OpReturn ||
             view.all[block.last].op == Op::OpReturnValue;
    };
    if (positions.size() == 1 && std::ranges::count_if(callee.blocks, returns) == 1 &&
        returns(callee.blocks.back()))
      edits.emplace_back([callee, position = positions[0]](Draft& draft) {
        inline_call(draft.editor, position, callee);
      });
  }
  return edits;
}

Edits shorter_signatures(const View& view) {
  std::set<Id> used;
  for (const Instruction& each : std::span(view.all).subspan(view.outline.code_start()))
    for_each_id(each, [&](Id id) { used.insert(id); });
  Edits edits;
  for (const auto& [id, calls] : calls_by_callee(view)) {
    const FunctionRange& function = *view.outline.function(id);
    std::vector<size_t> all;
    std::vector<size_t> needed;
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      all.push_back(i);
      if (used.contains(function.parameters[i])) needed.push_back(i);
    }
    if (needed != all) edits.push_back(shorter_signature(function, calls, needed, true));
    // Its uses get the value that it first had.
    for (const size_t i : needed)
      if (is_data(view.type_of(function.parameters[i]))) {
        std::vector<size_t> others = all;
        std::erase(others, i);
        edits.push_back(shorter_signature(function, calls, others, true));
      }
    if (view.type_of(id)->kind != TypeKind::Void &&
        std::ranges::none_of(calls, [&](size_t at) { return used.contains(view.all[at].result); }))
      edits.push_back(shorter_signature(function, calls, all, false));
  }
  return edits;
}

}  // namespace spvhunt
