#include "harness/steering/traits.h"

#include <fmt/core.h>

#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

void add_type(Type type, std::string_view verb, std::set<std::string>& traits) {
  if (!type || (!type->is_scalar() && !type->is_composite())) return;
  if (type->is_vector()) traits.insert("on vectors");
  const std::string name = type->kind == TypeKind::Matrix ? "matrix" : short_name(type->scalar());
  if (name != "u32" && name != "bool") traits.insert(fmt::format("{} {}", verb, name));
  if (type->width == 64) traits.insert("has 64 bits");
  if (type->width == 8 || type->width == 16) traits.insert("has 8 or 16 bits");
}

}  // namespace

Traits shared_by(const Traits& a, const Traits& b) {
  Traits shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return shared;
}

TraitReader::TraitReader(const Case& test, uint32_t shader)
    : test_(test),
      shader_(shader),
      outline_(test.shaders[shader].module),
      types_(outline_.module()) {}

Traits TraitReader::of_types(size_t position) const {
  const Instruction& instruction = outline_.module().instructions[position];
  std::set<std::string> traits;
  add_type(types_[instruction.type], "gives", traits);
  for_each_id(instruction,
              [&](Id id) { add_type(types_[outline_.type_id_of(id)], "takes", traits); });
  return {traits.begin(), traits.end()};
}

Traits TraitReader::of_setting(size_t position) const {
  const Instruction& instruction = outline_.module().instructions[position];
  std::set<std::string> traits;
  if (instruction.op == Op::OpExtInst && outline_.opcode_of(instruction).glsl == GLSLstd450Bad)
    traits.insert(fmt::format("{} {}", outline_.set_of(instruction), instruction.operands[1]));
  walk_operands(instruction, [&](const OperandView& operand) {
    const uint32_t number = instruction.operands[operand.position];
    if (operand.form == OperandForm::ValueEnum ||
        (operand.form == OperandForm::BitEnum && number != 0))
      for_each_enumerant(*operand.kind, number,
                         [&](const Enumerant& each) { traits.emplace(each.name); });
    const Type type =
        operand.form == OperandForm::Id ? types_[outline_.type_id_of(number)] : Type();
    if (type && type->is_pointer() && type->storage != spv::StorageClass::StorageBuffer)
      traits.insert("in " + name_of("StorageClass", word(type->storage)));
  });
  return {traits.begin(), traits.end()};
}

Traits TraitReader::all_at(size_t position) const {
  Traits all;
  std::ranges::merge(of_types(position), of_setting(position), std::back_inserter(all));
  return all;
}

std::string opcode_at(const Outline& outline, size_t position) {
  return name_of(outline.opcode_of(outline.module().instructions[position]));
}

bool is_plumbing(Op op) {
  return op == Op::OpStore || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain ||
         op == Op::OpCompositeExtract || op == Op::OpBitcast || op == Op::OpUConvert ||
         op == Op::OpSelect || op == Op::OpBranchConditional || op == Op::OpReturnValue;
}

}  // namespace spvhunt
