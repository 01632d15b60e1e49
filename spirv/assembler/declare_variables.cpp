// Module-scope variables, and the layout of the blocks that some of them hold.

#include "spirv/assembler/sections.h"

namespace spvhunt {
namespace {

using spv::Capability;
using spv::Decoration;
using spv::StorageClass;

// Sizes and alignments. `row_major` is of the member that the type is in.
class Packer {
 public:
  explicit Packer(Packing packing) : packing_(packing) {}

  bool is_row_major(Type member, uint32_t index) const {
    return holds(member, TypeKind::Matrix) && freedom(member, index + 64) % 2 != 0;
  }

  uint32_t stride_of(Type sequence, bool row_major) const {
    const uint32_t alignment = alignment_of(sequence, row_major);
    const uint32_t size = sequence->kind == TypeKind::Matrix
                              ? line_length(sequence, row_major) * sequence->element->width / 8
                              : size_of(sequence->element, row_major);
    return round_up(size, alignment) + (freedom(sequence, 0) % 8 == 1 ? alignment : 0);
  }

  // Each member's offset, and then the end of the last.
  std::vector<uint32_t> offsets_of(std::span<const Type> members) const {
    std::vector<uint32_t> offsets;
    uint32_t end = 0;
    for (const Type member : members) {
      const uint32_t index = size32(offsets);
      const bool row_major = is_row_major(member, index);
      const uint32_t alignment = alignment_of(member, row_major);
      const uint32_t gap = freedom(member, index + 1) % 16;
      offsets.push_back(round_up(end, alignment) + (gap < 4 ? gap * alignment : 0));
      end = offsets.back() + size_of(member, row_major);
    }
    offsets.push_back(end);
    return offsets;
  }

 private:
  // The same whenever it is asked about the same place.
  uint32_t freedom(Type type, uint32_t place) const {
    if (packing_.freedoms == 0) return 0;
    const uint32_t key[] = {type->id, place};
    return static_cast<uint32_t>(digest(std::as_bytes(std::span(key)), packing_.freedoms));
  }

  static uint32_t line_length(Type matrix, bool row_major) {
    return row_major ? matrix->count : matrix->element->count;
  }

  uint32_t vector_alignment(uint32_t width, uint32_t count) const {
    return width / 8 * (packing_.layout == Layout::Scalar || count == 1 ? 1 : round_up(count, 2));
  }

  uint32_t alignment_of(Type type, bool row_major) const {
    if (type->is_pointer()) return 8;
    if (type->width != 0) return vector_alignment(type->width, type->count);
    uint32_t alignment = packing_.layout == Layout::Std140 ? 16 : 1;
    if (type->kind == TypeKind::Matrix)
      return std::max(alignment,
                      vector_alignment(type->element->width, line_length(type, row_major)));
    if (type->element) return std::max(alignment, alignment_of(type->element, row_major));
    for (uint32_t i = 0; i < type->count; ++i)
      alignment = std::max(alignment, alignment_of(type->part(i), is_row_major(type->part(i), i)));
    return alignment;
  }

  uint32_t size_of(Type type, bool row_major) const {
    if (type->kind == TypeKind::Struct)
      return round_up(offsets_of(type->members).back(), alignment_of(type, false));
    if (type->is_pointer() || type->width != 0) return static_cast<uint32_t>(type->extent());
    const bool is_matrix = type->kind == TypeKind::Matrix;
    return (is_matrix ? line_length(type, !row_major) : type->count) * stride_of(type, row_major);
  }

  Packing packing_;
};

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

Type Assembler::laid_out(Type plain, Packing packing) { return laid_out(plain, packing, false); }

Type Assembler::laid_out(Type plain, Packing packing, bool row_major) {
  expect(!plain->is_boolean(), "booleans have no layout in memory");
  if (plain->kind == TypeKind::Struct) return laid_out_struct(plain->members, packing, 0, {});
  if (plain->kind != TypeKind::Array && plain->kind != TypeKind::RuntimeArray) return plain;

  Instruction instruction{
      Op::OpTypeRuntimeArray, 0, 0, {laid_out(plain->element, packing, row_major)->id}};
  if (plain->kind == TypeKind::Array) {
    instruction.op = Op::OpTypeArray;
    instruction.operands.push_back(u32(plain->count).id);
  }
  const uint32_t stride = Packer(packing).stride_of(plain, row_major);
  return intern_type(instruction, plain->count, stride,
                     {{Op::OpDecorate, 0, 0, {0, word(Decoration::ArrayStride), stride}}});
}

Type Assembler::laid_out_struct(List<Type> members, Packing packing, uint64_t variant,
                                Instructions decorations) {
  const Packer packer(packing);
  const std::vector<uint32_t> offsets = packer.offsets_of(members);
  Instruction instruction{Op::OpTypeStruct};
  for (uint32_t i = 0; i < members.size(); ++i) {
    expect(members[i]->kind != TypeKind::RuntimeArray || i + 1 == members.size(),
           "a runtime array must be the last member");
    const bool row_major = packer.is_row_major(members[i], i);
    instruction.operands.push_back(laid_out(members[i], packing, row_major)->id);
    decorations.push_back(member_decoration(i, Decoration::Offset, {offsets[i]}));
    Type inner = members[i];
    while (inner->kind == TypeKind::Array || inner->kind == TypeKind::RuntimeArray)
      inner = inner->element;
    if (inner->kind != TypeKind::Matrix) continue;
    decorations.push_back(
        member_decoration(i, row_major ? Decoration::RowMajor : Decoration::ColMajor));
    decorations.push_back(
        member_decoration(i, Decoration::MatrixStride, {packer.stride_of(inner, row_major)}));
  }
  // Structs of the same members may differ in any of these.
  for (const Instruction& each : decorations)
    variant = digest(std::as_bytes(std::span(each.operands)), variant);
  return intern_type(instruction, 0, variant, decorations);
}

Type Assembler::without_layout(Type type) {
  if (type->kind == TypeKind::Array) return array(without_layout(type->element), type->count);
  if (type->kind != TypeKind::Struct) return type;
  std::vector<Type> members = type->members;
  for (Type& member : members) member = without_layout(member);
  return structure(members);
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

Type Assembler::block_type(StorageClass storage, Decoration kind, List<Type> members, Access access,
                           Packing packing) {
  expect(!members.empty(), "a block needs a member");
  Instructions decorations{{Op::OpDecorate, 0, 0, {0, word(kind)}}};
  const bool is_storage = storage == StorageClass::StorageBuffer || kind == Decoration::BufferBlock;
  if (is_storage && access == Access::ReadOnly)
    for (uint32_t i = 0; i < members.size(); ++i)
      decorations.push_back(member_decoration(i, Decoration::NonWritable));
  // Each block gets a struct of its own.
  const Type type = laid_out_struct(members, packing, bound_, decorations);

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
  return type;
}

Type Assembler::linked_block(List<Type> members, Packing packing) {
  constexpr StorageClass storage = StorageClass::PhysicalStorageBuffer;
  declare(Op::OpMemoryModel, {},
          {spv::AddressingModel::PhysicalStorageBuffer64, spv::MemoryModel::GLSL450});
  // It points at void until there is a block.
  Instruction pointer{Op::OpTypePointer, 0, fresh_id(), {word(storage), void_type()->id}};
  append({Op::OpTypeForwardPointer, 0, 0, {pointer.result, word(storage)}});
  std::vector<Type> all{types_.add(pointer)};
  all.insert(all.end(), members.begin(), members.end());
  const Type block =
      block_type(StorageClass::StorageBuffer, Decoration::Block, all, Access::ReadWrite, packing);
  pointer.operands[1] = block->id;
  append(pointer);

  return types_.add(pointer);
}

Pointer Assembler::buffer(Slot slot, StorageClass storage, Type block, uint32_t descriptors,
                          Access access) {
  Pointer pointer = variable(storage, descriptors == 0 ? block : array(block, descriptors));
  pointer.access = access;
  decorate(pointer, Decoration::DescriptorSet, {slot.set});
  decorate(pointer, Decoration::Binding, {slot.binding});
  return pointer;
}

Pointer Assembler::storage_buffer(Slot slot, List<Type> members, Access access, Packing packing) {
  constexpr StorageClass storage = StorageClass::StorageBuffer;
  return buffer(slot, storage, block_type(storage, Decoration::Block, members, access, packing), 0,
                access);
}

Pointer Assembler::buffer_block(Slot slot, List<Type> members, Access access, Packing packing) {
  expect(version_ <= Version::V1_3, "BufferBlock is gone from SPIR-V 1.4 on");
  const Type block =
      block_type(StorageClass::Uniform, Decoration::BufferBlock, members, access, packing);
  return buffer(slot, StorageClass::Uniform, block, 0, access);
}

Pointer Assembler::uniform_buffer(Slot slot, List<Type> members, Packing packing) {
  const Type block =
      block_type(StorageClass::Uniform, Decoration::Block, members, Access::ReadOnly, packing);
  return buffer(slot, StorageClass::Uniform, block, 0, Access::ReadOnly);
}

Pointer Assembler::push_constants(List<Type> members, Packing packing) {
  constexpr StorageClass storage = StorageClass::PushConstant;
  return variable(storage,
                  block_type(storage, Decoration::Block, members, Access::ReadOnly, packing));
}

}  // namespace spvhunt
