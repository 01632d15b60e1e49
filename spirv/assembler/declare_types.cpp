#include <bit>

#include "spirv/assembler/sections.h"

namespace spvhunt {
namespace {

size_t row_of(uint32_t width, bool is_signed) {
  return width == 1 ? 8 : 2 * (std::bit_width(width) - 4) + (is_signed ? 1 : 0);
}

bool is_storable(Type type) { return type && type->kind != TypeKind::Void; }

Instruction struct_of(List<Type> members) {
  expect(std::ranges::all_of(members, is_storable), "a struct cannot hold void");
  Instruction instruction{Op::OpTypeStruct};
  for (const Type member : members) instruction.operands.push_back(member->id);
  return instruction;
}

}  // namespace

// `decorations` have 0 for their target, which is filled in if the type is new.
Type Assembler::intern_type(Instruction instruction, uint32_t array_length, uint64_t variant,
                            const Instructions& decorations) {
  instruction.result = intern(instruction, variant);
  if (const Type known = types_[instruction.result]) return known;
  for (Instruction decoration : decorations) {
    decoration.operands[0] = instruction.result;
    append(std::move(decoration));
  }
  return types_.add(instruction, array_length);
}

Type Assembler::void_type() { return intern_type({Op::OpTypeVoid}); }

Type Assembler::boolean() {
  Type& known = sections_->common_types[row_of(1, false)][1];
  if (!known) known = intern_type({Op::OpTypeBool});
  return known;
}

Type Assembler::integer(uint32_t width, Signedness signedness) {
  expect(std::has_single_bit(width) && width >= 8 && width <= 64,
         "an integer has 8, 16, 32 or 64 bits");
  Type& known = sections_->common_types[row_of(width, signedness == Signedness::Signed)][1];
  if (known) return known;
  if (width == 8) require(spv::Capability::Int8);
  if (width == 16) require(spv::Capability::Int16);
  if (width == 64) require(spv::Capability::Int64);
  return known = intern_type({.op = Op::OpTypeInt, .operands = {width, word(signedness)}});
}

Type Assembler::floating(uint32_t width) {
  expect(width == 16 || width == 32 || width == 64, "a float has 16, 32 or 64 bits");
  if (width == 16) require(spv::Capability::Float16);
  if (width == 64) require(spv::Capability::Float64);
  return intern_type({.op = Op::OpTypeFloat, .operands = {width}});
}

Type Assembler::vector(Type scalar, uint32_t components) {
  expect(scalar->is_scalar() && components >= 1 && components <= 4,
         "a vector has up to four scalars");
  if (components == 1) return scalar;
  const auto declared = [&] {
    return intern_type({.op = Op::OpTypeVector, .operands = {scalar->id, components}});
  };
  if (scalar->is_float()) return declared();
  Type& known = sections_->common_types[row_of(scalar->width, scalar->is_signed)][components];
  if (!known) known = declared();
  return known;
}

Type Assembler::matrix(Type column, uint32_t columns) {
  expect(column->is_vector() && column->is_float() && columns >= 2 && columns <= 4,
         "a matrix has two to four float vectors");
  return intern_type({.op = Op::OpTypeMatrix, .operands = {column->id, columns}});
}

Type Assembler::array(Type element, uint32_t length) {
  expect(is_storable(element) && length != 0, "an array has at least one element");
  return intern_type({.op = Op::OpTypeArray, .operands = {element->id, u32(length).id}}, length);
}

Type Assembler::array(Type element, Value length, uint32_t count) {
  expect(is_storable(element) && length.type->kind == TypeKind::Int && count != 0,
         "an array's length is a positive integer");
  return intern_type({.op = Op::OpTypeArray, .operands = {element->id, length.id}}, count);
}

Type Assembler::runtime_array(Type element) {
  expect(is_storable(element), "an array cannot hold void");
  return intern_type({.op = Op::OpTypeRuntimeArray, .operands = {element->id}});
}

Type Assembler::structure(List<Type> members) { return intern_type(struct_of(members)); }

Type Assembler::distinct_structure(List<Type> members) {
  return intern_type(struct_of(members), 0, bound_);
}

Type Assembler::pointer_to(Type pointee, spv::StorageClass storage) {
  if (storage == spv::StorageClass::StorageBuffer && version_ < Version::V1_3)
    require("SPV_KHR_storage_buffer_storage_class");
  return intern_type({.op = Op::OpTypePointer, .operands = {word(storage), pointee->id}});
}

Type Assembler::function_type(Type result, List<Type> parameters) {
  Instruction instruction{.op = Op::OpTypeFunction, .operands = {result->id}};
  for (const Type parameter : parameters) instruction.operands.push_back(parameter->id);
  return intern_type(std::move(instruction));
}

Type Assembler::type(Op op, List<Operand> operands) {
  expect(declares_type(op), "this opcode declares no type");
  return intern_type(make(op, {}, operands));
}

}  // namespace spvhunt
