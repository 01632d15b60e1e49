// Rewrites of unusual ways to reach memory.

#include "harness/steering/access_path.h"
#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

Condition copied_pointer(Rewriter& r, size_t position) {
  const Outline& outline = r.outline();
  const Instruction& copy = r.editor().at(position);
  if (copy.op != Op::OpCopyObject || !r.result_type(position)->is_pointer() ||
      outline.decoration(copy.result, spv::Decoration::NonUniform))
    return std::nullopt;
  const bool is_of_variable = outline.definition(copy.operands[0])->op == Op::OpVariable;
  return is_of_variable ? "a copy of a variable's pointer" : "a copy of a derived pointer";
}

void use_original_pointer(Rewriter& r, size_t position) {
  const Instruction& copy = r.editor().at(position);
  r.editor().replace_uses(copy.result, copy.operands[0]);
  r.editor().remove(position);
}

// Nothing writes to it, so its parts can be loaded later.
Condition whole_block(Rewriter& r, size_t position) {
  const Instruction& load = r.editor().at(position);
  if (load.op != Op::OpLoad || !has_plain_access(load) || !r.result_type(position)->is_block)
    return std::nullopt;
  const spv::StorageClass storage = r.editor().value(load.operands[0]).type->storage;
  return (storage == spv::StorageClass::Uniform || storage == spv::StorageClass::PushConstant) &&
                 is_only_taken_apart(r.outline(), position)
             ? Condition("a block that is loaded whole")
             : std::nullopt;
}

void load_parts(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const Value block = editor.value(editor.at(position).operands[0]);
  editor.remove(position);
  for (const size_t user : users_of(r.outline(), position))
    editor.recompute(user, [&](Code& code) {
      Pointer part{block.id, block.type};
      for (const uint32_t index : std::span(editor.at(user).operands).subspan(1))
        part = code.access(part, {index});
      return code.load(part);
    });
}

}  // namespace

std::vector<Rewrite> access_rewrites() {
  return {{"use the pointer itself", copied_pointer, use_original_pointer, Reach::AnyOpcode},
          {"load only the parts", whole_block, load_parts, Reach::OtherInstructions}};
}

}  // namespace spvhunt
