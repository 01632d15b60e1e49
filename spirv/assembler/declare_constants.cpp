#include <bit>

#include "spirv/assembler/sections.h"
#include "spirv/semantics/integer.h"

namespace spvhunt {
namespace {

Instruction scalar_constant(Type type, uint64_t bits, Op number, Op yes, Op no) {
  expect(type->is_scalar(), "this constant must be a scalar");
  if (type->is_boolean()) return {(bits & 1) != 0 ? yes : no, type->id};
  Instruction instruction{number, type->id};
  append_literal(instruction.operands, type, bits);
  return instruction;
}

}  // namespace

void append_literal(Operands& operands, Type type, uint64_t bits) {
  const Int value{bits & low_bits(type->width), type->width};
  // The specification wants narrow literals sign-extended for signed types only.
  const uint64_t literal = type->is_signed ? static_cast<uint64_t>(value.as_signed()) : value.bits;
  operands.push_back(static_cast<uint32_t>(literal));
  if (type->width == 64) operands.push_back(static_cast<uint32_t>(literal >> 32));
}

bool are_parts_of(Type whole, List<Value> parts) {
  if (!whole->is_composite() || parts.size() != whole->count) return false;
  for (uint32_t i = 0; i < parts.size(); ++i)
    if (parts[i].type != whole->part(i)) return false;
  return true;
}

Value Assembler::constant(Type type, uint64_t bits) {
  if (type->is_vector()) return composite(type, Values(type->count, constant(type->element, bits)));
  return {
      intern(scalar_constant(type, bits, Op::OpConstant, Op::OpConstantTrue, Op::OpConstantFalse)),
      type};
}

Value Assembler::f32(float number) {
  return constant(floating(32), std::bit_cast<uint32_t>(number));
}

Value Assembler::f64(double number) {
  return constant(floating(64), std::bit_cast<uint64_t>(number));
}

Value Assembler::composite(Type type, List<Value> parts) {
  expect(are_parts_of(type, parts), "a composite constant needs one constant for each part");
  Instruction instruction{Op::OpConstantComposite, type->id};
  for (const Value& part : parts) instruction.operands.push_back(part.id);
  return {intern(std::move(instruction)), type};
}

Value Assembler::null(Type type) { return {intern({Op::OpConstantNull, type->id}), type}; }

Value Assembler::undefined(Type type) { return {intern({Op::OpUndef, type->id}), type}; }

Value Assembler::spec_constant(Type type, uint32_t spec_id, uint64_t default_bits) {
  const Value value{append(scalar_constant(type, default_bits, Op::OpSpecConstant,
                                           Op::OpSpecConstantTrue, Op::OpSpecConstantFalse)),
                    type};
  decorate(value, spv::Decoration::SpecId, {spec_id});
  return value;
}

}  // namespace spvhunt
