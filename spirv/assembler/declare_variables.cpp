// Module-scope variables, and the layout of the blocks that some of them hold.

#include "spirv/assembler/sections.h"

namespace spvhunt {
namespace {

using spv::Capability;
using spv::Decoration;
using spv::StorageClass;

uint32_t alignment_of(Type type, Layout layout) {
  if (type->is_pointer()) return 8;
  if (type->is_scalar()) return type->width / 8;
  if (type->is_vector())
    return type->width / 8 * (layout == Layout::Scalar ? 1 : round_up(type->count, 2));
  uint32_t alignment = layout == Layout::Std140 ? 16 : 1;
  if (type->element) return std::max(alignment, alignment_of(type->element, layout));
  for (const Type member : type->members)
    alignment = std::max(alignment, alignment_of(member, layout));
  return alignment;
}

uint32_t size_of(Type type, Layout layout);

uint32_t stride_of(Type sequence, Layout layout) {
  return round_up(size_of(sequence->element, layout), alignment_of(sequence, layout));
}

// Each member's offset, and then the end of the last.
std::vector<uint32_t> offsets_of(std::span<const Type> members, Layout layout) {
  std::vector<uint32_t> offsets;
  uint32_t end = 0;
  for (const Type member : members) {
    offsets.push_back(round_up(end, alignment_of(member, layout)));
    end = offsets.back() + size_of(member, layout);
  }
  offsets.push_back(end);
  return offsets;
}

uint32_t size_of(Type type, Layout layout) {
  if (type->kind == TypeKind::Struct)
    return round_up(offsets_of(type->members, layout).back(), alignment_of(type, layout));
  if (type->is_pointer() || type->width != 0) return static_cast<uint32_t>(type->extent());
  return type->count * stride_of(type, layout);
}

bool holds_width(Type type, uint32_t width) {
  if (type->width != 0 || type->is_pointer()) return type->width == width;
  if (type->element) return holds_width(type->element, width);
  return std::ranges::any_of(type->members, [&](Type each) { return holds_width(each, width); });
}

Instruction member_decoration(uint32_t member, Decoration decoration, Operands values = {}) {
  values.insert(values.begin(), {0, member, word(decoration)});
  return {.op = Op::OpMemberDecorate, .operands = std::move(values)};
}

}  // namespace

Type Assembler::laid_out(Type plain, Layout layout) {
  expect(!plain->is_boolean(), "booleans have no layout in memory");
  const uint64_t variant = word(layout) + 1;
  if (plain->kind == TypeKind::Struct) return laid_out_struct(plain->members, layout, variant, {});
  if (plain->kind != TypeKind::Array && plain->kind != TypeKind::RuntimeArray) return plain;

  Instruction instruction{Op::OpTypeRuntimeArray, 0, 0, {laid_out(plain->element, layout)->id}};
  if (plain->kind == TypeKind::Array) {
    instruction.op = Op::OpTypeArray;
    instruction.operands.push_back(u32(plain->count).id);
  }
  const Operands stride{0, word(Decoration::ArrayStride), stride_of(plain, layout)};
  return intern_type(instruction, plain->count, variant, {{Op::OpDecorate, 0, 0, stride}});
}

Type Assembler::laid_out_struct(List<Type> members, Layout layout, uint64_t variant,
                                Instructions decorations) {
  const std::vector<uint32_t> offsets = offsets_of(members, layout);
  Instruction instruction{Op::OpTypeStruct};
  for (uint32_t i = 0; i < members.size(); ++i) {
    expect(members[i]->kind != TypeKind::RuntimeArray || i + 1 == members.size(),
           "a runtime array must be the last member");
    instruction.operands.push_back(laid_out(members[i], layout)->id);
    decorations.push_back(member_decoration(i, Decoration::Offset, {offsets[i]}));
    Type inner = members[i];
    while (inner->kind == TypeKind::Array || inner->kind == TypeKind::RuntimeArray)
      inner = inner->element;
    if (inner->kind != TypeKind::Matrix) continue;
    decorations.push_back(member_decoration(i, Decoration::ColMajor));
    decorations.push_back(
        member_decoration(i, Decoration::MatrixStride, {stride_of(inner, layout)}));
  }
  return intern_type(instruction, 0, variant, decorations);
}

Pointer Assembler::variable(StorageClass storage, Type type, Value initializer) {
  expect(storage != StorageClass::Function, "FunctionBuilder::variable makes local variables");
  expect(initializer.id == 0 || initializer.type == type,
         "an initializer must have the variable's type");
  const Type pointer = pointer_to(type, storage);
  Instruction instruction{Op::OpVariable, pointer->id, 0, {word(storage)}};
  if (initializer.id != 0) instruction.operands.push_back(initializer.id);
  const bool read_only = storage == StorageClass::Input || storage == StorageClass::PushConstant ||
                         storage == StorageClass::UniformConstant;
  return {append(std::move(instruction)), pointer,
          read_only ? Access::ReadOnly : Access::ReadWrite};
}

Pointer Assembler::builtin(spv::BuiltIn which, Type type) {
  for (const Instruction& annotation : (*sections_)[Section::Annotations]) {
    const Operands& words = annotation.operands;
    if (annotation.op != Op::OpDecorate || words[1] != word(Decoration::BuiltIn) ||
        words[2] != word(which))
      continue;
    const Instructions& declarations = (*sections_)[Section::Declarations];
    const auto known = std::ranges::find(declarations, words[0], &Instruction::result);
    if (known != declarations.end() && known->op == Op::OpVariable)
      return {known->result, types_[known->type], Access::ReadOnly};
  }
  const Pointer input = variable(StorageClass::Input, type);
  decorate(input, Decoration::BuiltIn, {which});
  return input;
}

Pointer Assembler::block(StorageClass storage, Decoration kind, List<Type> members, Access access,
                         Layout layout) {
  expect(!members.empty(), "a block needs a member");
  Instructions decorations{{Op::OpDecorate, 0, 0, {0, word(kind)}}};
  const bool is_storage = storage == StorageClass::StorageBuffer || kind == Decoration::BufferBlock;
  if (is_storage && access == Access::ReadOnly)
    for (uint32_t i = 0; i < members.size(); ++i)
      decorations.push_back(member_decoration(i, Decoration::NonWritable));
  // Each block gets a struct of its own.
  const Type type = laid_out_struct(members, layout, uint64_t{bound_} << 8, decorations);

  const bool is_push = storage == StorageClass::PushConstant;
  if (holds_width(type, 8))
    require(is_push ? Capability::StoragePushConstant8
            : storage == StorageClass::StorageBuffer
                ? Capability::StorageBuffer8BitAccess
                : Capability::UniformAndStorageBuffer8BitAccess);
  if (holds_width(type, 16))
    require(is_push      ? Capability::StoragePushConstant16
            : is_storage ? Capability::StorageBuffer16BitAccess
                         : Capability::UniformAndStorageBuffer16BitAccess);
  Pointer pointer = variable(storage, type);
  pointer.access = access;
  return pointer;
}

Pointer Assembler::bound_at(Slot slot, Pointer variable) {
  decorate(variable, Decoration::DescriptorSet, {slot.set});
  decorate(variable, Decoration::Binding, {slot.binding});
  return variable;
}

Pointer Assembler::storage_buffer(Slot slot, List<Type> members, Access access, Layout layout) {
  return bound_at(slot,
                  block(StorageClass::StorageBuffer, Decoration::Block, members, access, layout));
}

Pointer Assembler::buffer_block(Slot slot, List<Type> members, Access access) {
  expect(version_ <= Version::V1_3, "BufferBlock is gone from SPIR-V 1.4 on");
  return bound_at(
      slot, block(StorageClass::Uniform, Decoration::BufferBlock, members, access, Layout::Std430));
}

Pointer Assembler::uniform_buffer(Slot slot, List<Type> members, Layout layout) {
  return bound_at(
      slot, block(StorageClass::Uniform, Decoration::Block, members, Access::ReadOnly, layout));
}

Pointer Assembler::push_constants(List<Type> members, Layout layout) {
  return block(StorageClass::PushConstant, Decoration::Block, members, Access::ReadOnly, layout);
}

}  // namespace spvhunt
