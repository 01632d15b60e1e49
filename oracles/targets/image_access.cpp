#include "oracles/targets/image_access.h"

namespace spvhunt {
namespace {

const Instruction* source_of(const Outline& outline, Id handle) {
  const Instruction* current = outline.root_of(handle);
  while (current != nullptr && (current->op == Op::OpLoad || current->op == Op::OpImage ||
                                current->op == Op::OpSampledImage))
    current = outline.root_of(current->operands[0]);
  return current;
}

// What a pointer or an array holds.
Type handle_in(Type type) {
  while (type && !type->is_handle()) type = type->element;
  return type;
}

}  // namespace

bool ImageAccess::is_named(std::string_view part) const {
  return find_spec(instruction->op)->name.find(part) != std::string_view::npos;
}

std::vector<ImageAccess> image_accesses(const Outline& outline, const TypeTable& types) {
  std::vector<ImageAccess> accesses;
  for (const Instruction& each :
       std::span(outline.module().instructions).subspan(outline.code_start())) {
    const InstructionSpec* spec = find_spec(each.op);
    if (spec == nullptr || each.op == Op::OpImage || !spec->name.starts_with("OpImage")) continue;
    const Type handle = handle_in(types[outline.type_id_of(each.operands[0])]);
    if (!handle) continue;
    const Instruction* source = source_of(outline, each.operands[0]);
    const Type held = source != nullptr ? handle_in(types[source->type]) : handle;
    accesses.push_back({&each, source, handle->kind == TypeKind::Image ? handle : handle->element,
                        held && held->kind == TypeKind::SampledImage});
  }
  return accesses;
}

}  // namespace spvhunt
