#include "harness/reducer/draft.h"

#include "spirv/case/reflection.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

Value constant_from(Assembler& assembler, Type type, const uint64_t*& leaf) {
  if (type->is_scalar()) return assembler.constant(type, *leaf++);
  Values parts;
  for (uint32_t i = 0; i < type->count; ++i)
    parts.push_back(constant_from(assembler, type->part(i), leaf));
  return assembler.composite(type, parts);
}

bool is_block_of_words(Type block) {
  if (block->kind != TypeKind::Struct || block->count != 1 || block->offset_of(0) != 0)
    return false;
  const Type array = block->members[0];
  return array->kind == TypeKind::RuntimeArray && array->stride == 4 &&
         short_name(array->element) == "u32";
}

}  // namespace

Value seen_constant(Assembler& assembler, Type type, const ModuleTrace& trace, Id id) {
  const auto seen = trace.values.find(id);
  if (seen == trace.values.end() || !is_data(type))
    return type->is_scalar() ? assembler.constant(type, 0) : assembler.null(type);
  const uint64_t* leaf = seen->second.first.data();
  return constant_from(assembler, type, leaf);
}

// Generated cases have such buffers already, and others have them after the first edit.
Draft::WordBuffer Draft::word_buffer(const std::string& name, Access access) {
  const Outline& outline = editor.outline();
  const std::vector<uint32_t> own = pipelines_of(test, shader_);
  const auto is_bound_by_all = [&](const Binding& binding) {
    return std::ranges::all_of(
        own, [&](uint32_t each) { return contains(test.pipelines[each].bindings, binding); });
  };
  for (size_t i = 0; i < outline.code_start(); ++i) {
    const Id id = editor.at(i).result;
    if (editor.at(i).op != Op::OpVariable || !is_block_of_words(editor.value(id).type->element))
      continue;
    for (const Binding& binding : test.pipelines[own.at(0)].bindings)
      if (test.buffers[binding.buffer].name == name && binding.offset == 0 && binding.range == 0 &&
          is_bound_by_all(binding) && slot_of(outline, id) == binding.slot)
        return {{id, editor.value(id).type, access}, binding.buffer};
  }
  Assembler& assembler = editor.assembler();
  const Slot slot = free_slot(test);
  add_buffer(test, shader_, slot, DescriptorKind::Storage, {name});
  return {assembler.storage_buffer(slot, {assembler.runtime_array(assembler.u32())}, access),
          size32(test.buffers) - 1};
}

Value scalar_from_words(Code& code, Type type, uint64_t bits,
                        absl::FunctionRef<Value(uint32_t)> load) {
  Assembler& assembler = code.assembler();
  const Value low = load(static_cast<uint32_t>(bits));
  if (type->is_float() && type->width == 32) return code.bitcast(type, low);
  if (type->is_float() && type->width == 16)
    return code.extract(code.bitcast(assembler.vector(type, 2), low), {0});
  if (type->is_boolean()) return code.apply(Op::OpINotEqual, {low, assembler.u32(0)});
  if (type->is_integer() && bits >> 32 == 0) return code.convert(low, type);
  if (type->is_integer() && static_cast<int64_t>(bits) == static_cast<int32_t>(bits))
    return code.convert(low, type, Signedness::Signed);
  const Value high = load(static_cast<uint32_t>(bits >> 32));
  return code.bitcast(type, code.construct(assembler.vector(assembler.u32(), 2), {low, high}));
}

Value Draft::input_scalar(Code& code, Type type, uint64_t bits) {
  if (inputs_.variable.id == 0) inputs_ = word_buffer("inputs", Access::ReadOnly);
  return scalar_from_words(code, type, bits, [&](uint32_t value) {
    Bytes& bytes = test.buffers[inputs_.buffer].bytes;
    const uint32_t index = round_up(size32(bytes), 4) / 4;
    bytes.resize(size_t{index} * 4);
    std::ranges::copy(to_bytes(Words{value}), std::back_inserter(bytes));
    return code.load(code.access(inputs_.variable, {0U, index}));
  });
}

void Draft::edit_other(uint32_t shader, const std::function<void(Draft&)>& edit) {
  Draft other(base_, shader);
  edit(other);
  test.shaders[shader] = std::move(other).finish().shaders[shader];
}

void Draft::remove_with_users(std::span<const size_t> positions) {
  std::set<size_t> removed;
  std::set<Id> gone;
  const auto remove = [&](size_t position) {
    removed.insert(position);
    editor.remove(position);
    const Value value = editor.value(editor.at(position).result);
    if (value.type && (!is_data(value.type) || value.type->is_block)) gone.insert(value.id);
  };
  std::ranges::for_each(positions, remove);
  // A phi may come before what it uses.
  for (size_t known = 0; known != gone.size();) {
    known = gone.size();
    for (size_t i = editor.outline().code_start();
         i < editor.outline().module().instructions.size(); ++i)
      if (!removed.contains(i) && !is_terminator(editor.at(i).op))
        for_each_id(editor.at(i), [&](Id id) {
          if (gone.contains(id)) remove(i);
        });
  }
}

Value Draft::as_input(Code& code, Id id) {
  const Type type = editor.value(id).type;
  const std::vector<uint64_t>& leaves = base_.outcome.traces[shader_].values.at(id).first;
  std::map<uint64_t, Value> loaded;
  Values parts;
  for (const uint64_t bits : leaves) {
    if (!loaded.contains(bits)) loaded[bits] = input_scalar(code, type->scalar(), bits);
    parts.push_back(loaded[bits]);
  }
  return type->is_scalar() ? parts[0] : code.construct(type, parts);
}

uint32_t Draft::reserve_outputs(uint32_t count) {
  if (outputs_.variable.id == 0) outputs_ = word_buffer("outputs", Access::ReadWrite);
  Bytes& bytes = test.buffers[outputs_.buffer].bytes;
  const uint32_t first = round_up(size32(bytes), 4) / 4;
  bytes.resize((size_t{first} + count) * 4, 0xcd);
  return first;
}

Pointer Draft::output_word(Code& code, Code::Index index) {
  return code.access(outputs_.variable, {0U, index});
}

Case Draft::finish() && {
  const Outline before = editor.outline();
  Module module = std::move(editor).finish();
  remove_unreachable_blocks(module, before, dropped_blocks);
  repair_uses(module, before, base_.outcome.traces[shader_]);
  for (const auto& change : later_) change(module);
  remove_dead_code(module, pinned);
  test.shaders[shader_].module = std::move(module);
  remove_unused_resources(test);
  return std::move(test);
}

}  // namespace spvhunt
