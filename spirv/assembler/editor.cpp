#include "spirv/assembler/editor.h"

#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

void extend(Instructions& list, const Instructions& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Gives the code's result the id that the rest of the module knows.
Instructions defining(Id id, Value result, Instructions code) {
  if (!code.empty() && code.back().result == result.id)
    code.back().result = id;
  else
    code.push_back({Op::OpCopyObject, result.type->id, id, {result.id}});
  return code;
}

// These describe an operation and not its result, so they follow the instruction.
void move_operation_decorations(Module& module, const std::unordered_map<Id, Id>& renamed) {
  using enum spv::Decoration;
  for (Instruction& each : module.instructions) {
    if (each.op == Op::OpFunction) break;
    if (each.op != Op::OpDecorate ||
        !contains(std::array{NoSignedWrap, NoUnsignedWrap, NoContraction, FPRoundingMode,
                             RelaxedPrecision},
                  spv::Decoration{each.operands[1]}))
      continue;
    if (const auto found = renamed.find(each.operands[0]); found != renamed.end())
      each.operands[0] = found->second;
  }
}

// Names, decorations and debug information of what is gone would make the module invalid.
void drop_orphan_annotations(Module& module) {
  std::vector<bool> defined(module.bound);
  std::vector<Id> remark_sets;
  for (const Instruction& each : module.instructions) {
    defined[each.result] = each.result != 0;
    if (each.op == Op::OpExtInstImport && string_at(each, 0).starts_with("NonSemantic."))
      remark_sets.push_back(each.result);
  }
  std::erase_if(module.instructions, [&](const Instruction& each) {
    if (each.op == Op::OpExtInst && contains(remark_sets, each.operands[0]))
      return std::ranges::any_of(std::span(each.operands).subspan(2),
                                 [&](Id id) { return id >= defined.size() || !defined[id]; });
    return (each.op == Op::OpName || each.op == Op::OpDecorate) && !defined[each.operands[0]];
  });
}

}  // namespace

Instruction& Editor::change(size_t position) {
  return replacements_.try_emplace(position, Instructions{at(position)}).first->second.back();
}

size_t Editor::insertion_point(size_t position) const {
  for (size_t i = position;; ++i) {
    const Op op = at(i).op;
    if (op == Op::OpPhi || op == Op::OpVariable || op == Op::OpLabel ||
        op == Op::OpFunctionParameter)
      position = i + 1;
    else if (!is_debug(op))
      return is_merge(at(position - 1).op) ? position - 1 : position;
  }
}

void Editor::insert_before(size_t position, absl::FunctionRef<void(Code&)> build) {
  Code code(assembler_);
  build(code);
  extend(leaders_[insertion_point(position)], code.instructions());
}

void Editor::insert_after(size_t position, absl::FunctionRef<void(Code&)> build) {
  Code code(assembler_);
  build(code);
  extend(followers_[insertion_point(position + 1)], code.instructions());
}

void Editor::recompute(size_t position, absl::FunctionRef<Value(Code&)> build) {
  Code code(assembler_);
  const Value result = build(code);
  renamed_[at(position).result] = 0;
  replace(position, defining(at(position).result, result, code.instructions()));
}

void Editor::wrap_result(size_t position, absl::FunctionRef<Value(Code&, Value)> wrap) {
  Instruction& original = change(position);
  const Id known = original.result;
  original.result = assembler_.fresh_id();
  renamed_.try_emplace(known, original.result);
  Code code(assembler_);
  const Value wrapped = wrap(code, {original.result, assembler_.types()[original.type]});
  // Ahead of earlier wrappers and other followers, which use the known id.
  Instructions& followers = followers_[insertion_point(position + 1)];
  const Instructions added = defining(known, wrapped, code.instructions());
  followers.insert(followers.begin(), added.begin(), added.end());
}

Pointer Editor::add_variable(const FunctionRange& function, Type type) {
  const Pointer variable{assembler_.fresh_id(),
                         assembler_.pointer_to(type, spv::StorageClass::Function)};
  variables_[function.blocks.at(0).first + 1].push_back(
      {Op::OpVariable, variable.type->id, variable.id, {word(spv::StorageClass::Function)}});
  return variable;
}

Id Editor::resolve(Id id) const {
  // Bounded, since edits that were proposed apart can form a cycle.
  for (size_t steps = 0; steps < aliases_.size(); ++steps) {
    const auto found = aliases_.find(id);
    if (found == aliases_.end()) break;
    id = found->second;
  }
  return id;
}

Module Editor::finish() && {
  const Module& original = outline_.module();
  Instructions code;
  code.reserve(original.instructions.size());
  const auto take = [&](std::map<size_t, Instructions>& edits, size_t position) {
    if (edits.empty() || edits.begin()->first != position) return false;
    extend(code, edits.begin()->second);
    edits.erase(edits.begin());
    return true;
  };
  for (size_t i = outline_.code_start(); i < original.instructions.size(); ++i) {
    take(variables_, i);
    take(followers_, i);
    take(leaders_, i);
    if (!take(replacements_, i)) code.push_back(at(i));
  }
  if (!aliases_.empty())
    for (Instruction& each : code) for_each_id(each, [&](Id& id) { id = resolve(id); });
  assembler_.add_code(std::move(code));
  Module module = std::move(assembler_).finish();
  module.generator = original.generator;
  std::erase_if(module.instructions,
                [&](const Instruction& each) { return contains(removed_globals_, each.result); });
  move_operation_decorations(module, renamed_);
  drop_orphan_annotations(module);
  return module;
}

}  // namespace spvhunt
