// The buffers and module-scope variables of a case, and their starting contents.
// Inputs and outputs are columns of words, with one word in each for every invocation.

#include "generators/core/generator.h"

namespace spvhunt {
namespace {

using spv::StorageClass;

constexpr Slot input_slot{0, 0};
constexpr Slot output_slot{0, 1};
constexpr Slot row_slot{0, 2};
constexpr Slot uniform_slot{1, 0};

Bytes input_bytes(Choices& choices, uint32_t columns, uint32_t invocations) {
  Words words;
  for (uint32_t column = 0; column < columns; ++column) {
    // Narrow types take the low bits, so edges of their widths go there.
    const uint32_t width = choices.among({32U, 32U, 32U, 16U, 8U});
    const bool uniform = choices.percent(8);
    for (uint32_t i = 0; i < invocations; ++i)
      words.push_back(uniform && i != 0 ? words.back()
                                        : static_cast<uint32_t>(choices.edgy_bits(width)));
  }
  return to_bytes(words);
}

// Bytes that no value covers get a pattern, so that a stray zero shows.
Bytes block_bytes(Choices& choices, Type element, uint32_t stride, uint32_t count) {
  Bytes bytes(size_t{stride} * count, 0xcd);
  for (uint32_t i = 0; i < count; ++i)
    for_each_leaf(element, i * stride, [&](Type leaf, uint32_t offset) {
      const uint64_t bits = choices.edgy_bits(leaf->width);
      for (uint32_t byte = 0; byte < leaf->width / 8; ++byte)
        bytes[offset + byte] = static_cast<uint8_t>(bits >> (8 * byte));
    });
  return bytes;
}

Bytes block_bytes(Choices& choices, Pointer block) {
  const auto size = static_cast<uint32_t>(block.pointee()->extent());
  return block_bytes(choices, block.pointee(), round_up(size, 16), 1);
}

}  // namespace

void Generator::declare_resources() {
  // 8-bit storage has no BufferBlock form.
  const bool old_style =
      swarm_.version <= Version::V1_3 && !has(Feature::Storage8) && choices_.coin();
  const auto storage = [&](Slot slot, Type element, Access access) {
    const Type array = assembler_.runtime_array(element);
    return old_style ? assembler_.buffer_block(slot, {array}, access)
                     : assembler_.storage_buffer(slot, {array}, access);
  };
  const auto members = [&](uint32_t most, uint32_t depth) {
    std::vector<Type> types(choices_.between(1, most));
    for (Type& type : types) type = build_type(depth, true, false);
    return types;
  };

  Resources& own = resources_;
  own.input_columns = choices_.between(6, 16);
  own.inputs = storage(input_slot, assembler_.u32(),
                       choices_.percent(70) ? Access::ReadOnly : Access::ReadWrite);
  own.outputs = storage(output_slot, assembler_.u32(), Access::ReadWrite);
  if (has(Feature::Blocks))
    own.rows = storage(row_slot, assembler_.structure(members(6, 2)), Access::ReadWrite);
  if (has(Feature::Uniforms)) own.uniforms = assembler_.uniform_buffer(uniform_slot, members(5, 2));
  // Four of the widest vectors fill the 128 bytes that every device has.
  if (has(Feature::PushConstants)) own.push_constants = assembler_.push_constants(members(4, 0));

  if (!has(Feature::Privates)) return;
  own.tally = assembler_.variable(StorageClass::Private, assembler_.u32());
  for (uint32_t count = choices_.between(1, 4); count != 0; --count) {
    const Type type = build_type(2, false, false);
    own.privates.push_back(assembler_.variable(StorageClass::Private, type, constant(type)));
  }
}

Pointer Generator::word_in_column(Pointer buffer, uint32_t column) {
  Value index = frame().invocation;
  if (column != 0)
    index = code().apply(Op::OpIAdd, {index, assembler_.u32(column * swarm_.invocations())});
  return code().access(buffer, {0U, index});
}

void Generator::begin_function() {
  Frame& current = frame();
  const Resources& own = resources_;
  const Pointer id =
      assembler_.builtin(spv::BuiltIn::GlobalInvocationId, assembler_.vector(assembler_.u32(), 3));
  current.invocation =
      choices_.coin() ? code().load(code().access(id, {0U})) : code().extract(code().load(id), {0});
  current.pool.push_back({current.invocation, false});

  // Without a variable that every function can reach, the tally is the first output.
  if (in_entry_point()) resources_.output_columns = 1;
  if (own.tally.id != 0)
    current.tally = own.tally;
  else if (in_entry_point() && has(Feature::Locals))
    current.tally = code().variable(assembler_.u32());
  else
    current.tally = word_in_column(own.outputs, 0);
  if (in_entry_point()) code().store(current.tally, current.invocation);

  for (const Pointer& variable : own.privates)
    current.places.push_back({variable, {}, variable.pointee()});
  for (const Pointer& block : {own.uniforms, own.push_constants})
    if (block.id != 0) {
      const uint32_t first = choices_.below(block.pointee()->count);
      for (uint32_t i = first; i < std::min(first + 3, block.pointee()->count); ++i)
        current.places.push_back({block, {i}, block.pointee()->members[i]});
    }
  if (own.rows.id != 0)
    current.places.push_back(
        {own.rows, {0U, current.invocation}, own.rows.pointee()->members[0]->element});
  // What a callee leaves in these is its caller's to observe.
  if (!in_entry_point()) current.scope_places = current.places.size();
}

Case Generator::finish_case(Function main) {
  assembler_.compute_entry(main, "main", {swarm_.workgroup_size});
  const Resources& own = resources_;
  const uint32_t invocations = swarm_.invocations();
  Case test;
  Pipeline& pipeline = test.pipelines.emplace_back();
  const auto bind = [&](const char* name, Slot slot, DescriptorKind kind, Bytes bytes) {
    pipeline.bindings.push_back({slot, kind, size32(test.buffers)});
    test.buffers.push_back({name, std::move(bytes)});
  };
  bind("inputs", input_slot, DescriptorKind::Storage,
       input_bytes(choices_, own.input_columns, invocations));
  bind("outputs", output_slot, DescriptorKind::Storage,
       Bytes(size_t{own.output_columns} * invocations * 4, 0xcd));
  if (own.rows.id != 0) {
    const Type array = own.rows.pointee()->members[0];
    bind("rows", row_slot, DescriptorKind::Storage,
         block_bytes(choices_, array->element, array->stride, invocations));
  }
  if (own.uniforms.id != 0)
    bind("uniforms", uniform_slot, DescriptorKind::Uniform, block_bytes(choices_, own.uniforms));
  if (own.push_constants.id != 0)
    pipeline.push_constants = block_bytes(choices_, own.push_constants);
  test.steps.emplace_back(Dispatch{0, {swarm_.groups, 1, 1}});
  test.shaders.push_back({"compute", std::move(assembler_).finish()});
  return test;
}

}  // namespace spvhunt
