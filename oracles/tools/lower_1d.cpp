#include "oracles/tools/lower_1d.h"

#include "oracles/tools/tools.h"
#include "oracles/worker/crash_handler.h"
#include "spirv/assembler/editor.h"
#include "spirv/module/binary.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// Among OpTypeImage's operands.
constexpr size_t dim = 1;
constexpr size_t arrayed = 3;
constexpr size_t sampled = 5;

bool is_1d_image(const Instruction& each) {
  return each.op == Op::OpTypeImage && each.operands[dim] == word(spv::Dim::Dim1D);
}

bool is_to_be_lowered(const Instruction& each) {
  return is_1d_image(each) && each.operands[arrayed] == 1 && each.operands[sampled] == 2;
}

void lower_access(Editor& editor, size_t position) {
  const Instruction& access = editor.at(position);
  const bool has_coordinate = access.op == Op::OpImageRead || access.op == Op::OpImageSparseRead ||
                              access.op == Op::OpImageWrite || access.op == Op::OpImageTexelPointer;
  if (!has_coordinate && access.op != Op::OpImageQuerySize) return;
  const Value image = editor.value(access.operands[0]);
  const Type type = image.type->is_pointer() ? image.type->element : image.type;
  if (!is_to_be_lowered(*editor.outline().definition(type->id))) return;

  Assembler& assembler = editor.assembler();
  if (!has_coordinate)
    return editor.recompute(position, [&](Code& code) {
      const Type triple = assembler.vector(assembler.types()[access.type]->scalar(), 3);
      const Value size = code.emit(Op::OpImageQuerySize, triple, {image});
      return code.shuffle(size, size, {0U, 2U});
    });
  editor.insert_before(position, [&](Code& code) {
    const Value coordinate = editor.value(access.operands[1]);
    const Type integer = coordinate.type->scalar();
    const Value u = code.extract(coordinate, {0U});
    const Value layer = code.extract(coordinate, {1U});
    const Value zero = assembler.constant(integer, 0);
    editor.change(position).operands[1] =
        code.construct(assembler.vector(integer, 3), {u, zero, layer}).id;
  });
}

// The type at `position` has changed. An equal one that the module has takes its place, where the
// earlier of the two stood. False when there is none.
bool reuse_equal_type(Instructions& all, size_t position) {
  const Instruction changed = all[position];
  const auto equal = std::ranges::find_if(all, [&](const Instruction& each) {
    return each.op == changed.op && each.operands == changed.operands &&
           each.result != changed.result;
  });
  if (equal == all.end()) return false;
  const Id kept = equal->result;
  const auto place = all.begin() + static_cast<ptrdiff_t>(position);
  place->result = kept;
  all.erase(std::max(place, equal));
  for (Instruction& each : all)
    for_each_id(each, [&](Id& id) { id = id == changed.result ? kept : id; });
  return true;
}

void lower_types(Instructions& all) {
  for (size_t i = 0; i < all.size();) {
    const bool is_lowered = is_to_be_lowered(all[i]);
    if (is_lowered) all[i].operands[dim] = word(spv::Dim::Dim2D);
    // Of the types that can hold an image, only those of functions may not be declared twice.
    const bool must_be_unique = is_lowered || all[i].op == Op::OpTypeFunction;
    if (!must_be_unique || !reuse_equal_type(all, i)) ++i;
  }
}

}  // namespace

bool has_1d_array_storage_image(const Module& module) {
  return std::ranges::any_of(module.instructions, is_to_be_lowered);
}

Module lower_1d(const Module& module) {
  if (!has_1d_array_storage_image(module)) return module;
  Editor editor(module);
  for (size_t i = editor.outline().code_start(); i < module.instructions.size(); ++i)
    lower_access(editor, i);
  Module lowered = std::move(editor).finish();
  lower_types(lowered.instructions);
  if (std::ranges::none_of(lowered.instructions, is_1d_image))
    std::erase_if(lowered.instructions, [](const Instruction& each) {
      return each.op == Op::OpCapability && (each.operands[0] == word(spv::Capability::Image1D) ||
                                             each.operands[0] == word(spv::Capability::Sampled1D));
    });
  return lowered;
}

Reply run_tool(const Lower1d& job) {
  enter_stage("lower");
  return Finished{{to_bytes(write_module(lower_1d(parse_module(job.module))))}};
}

}  // namespace spvhunt
