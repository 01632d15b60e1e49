#include "harness/steering/access_path.h"

#include "spirv/module/operands.h"

namespace spvhunt {

std::optional<AccessPath> path_of(const Editor& editor, Id pointer) {
  const Instruction& source = *editor.outline().definition(pointer);
  if (source.op == Op::OpVariable) return AccessPath{{pointer, editor.value(pointer).type}, {}};
  std::optional<AccessPath> path =
      is_chain(source) ? path_of(editor, source.operands[0]) : std::nullopt;
  if (!path) return std::nullopt;
  for (const Id id : std::span(source.operands).subspan(1))
    if (const Instruction& index = *editor.outline().definition(id); index.op == Op::OpConstant)
      path->steps.emplace_back(static_cast<uint32_t>(literal_value(index)));
    else if (index.op == Op::OpConstantNull)
      path->steps.emplace_back(0);
    else
      path->steps.emplace_back(editor.value(id));
  return path;
}

std::vector<size_t> users_of(const Outline& outline, size_t position) {
  const Instructions& all = outline.module().instructions;
  const FunctionRange& function = *outline.function_at(position);
  std::vector<size_t> users;
  for (size_t i = function.first; i < function.last; ++i)
    for_each_id(all[i], [&](Id id) {
      if (id == all[position].result) users.push_back(i);
    });
  return users;
}

bool is_only_taken_apart(const Outline& outline, size_t position) {
  return std::ranges::all_of(users_of(outline, position), [&](size_t at) {
    return outline.module().instructions[at].op == Op::OpCompositeExtract;
  });
}

}  // namespace spvhunt
