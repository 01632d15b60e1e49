#include "harness/steering/rewrites.h"
#include "spirv/module/operands.h"

namespace spvhunt {

Rewriter::Rewriter(const Case& test, uint32_t shader, std::set<Id>& hidden,
                   const std::set<std::string>& shunned)
    : test_(test),
      shader_(shader),
      hidden_(hidden),
      shunned_(shunned),
      editor_(test.shaders[shader].module) {}

const Foldability& Rewriter::foldability() {
  if (!foldability_) foldability_.emplace(outline());
  return *foldability_;
}

Value Rewriter::zero(const FunctionRange& function, Type type) {
  if (const auto known = zeros_.find({function.id, type->id}); known != zeros_.end())
    return known->second;
  Assembler& assembler = editor_.assembler();
  if (zero_buffer_.id == 0) {
    zero_slot_ = free_slot(test_);
    zero_buffer_ = assembler.uniform_buffer(zero_slot_, {assembler.u32()});
  }
  const Value word = type == assembler.u32()
                         ? Value()
                         : zero(function, type->is_vector() ? type->element : assembler.u32());
  Value made;
  editor_.insert_after(function.blocks[0].first, [&](Code& code) {
    if (word.id == 0)
      made = code.load(code.access(zero_buffer_, {0U}));
    else if (type->is_vector())
      made = code.splat(word, type->count);
    else if (type->is_boolean())
      made = code.apply(Op::OpINotEqual, {word, assembler.u32(0)});
    else
      made = code.convert(word, type);
  });
  return zeros_[{function.id, type->id}] = made;
}

Value Rewriter::hide(Code& code, size_t position, Value value) {
  const Type type = value.type;
  if (type->width == 0) {
    Values parts;
    for (uint32_t i = 0; i < type->count; ++i)
      parts.push_back(hide(code, position, code.extract(value, {i})));
    value = code.construct(type, parts);
  } else {
    const Op keeps = type->is_boolean()                  ? Op::OpLogicalNotEqual
                     : shunned_.contains("OpBitwiseXor") ? Op::OpBitwiseOr
                                                         : Op::OpBitwiseXor;
    value = code.apply(keeps, {value, zero(*outline().function_at(position), type)});
  }
  hidden_.insert(value.id);
  return value;
}

Case Rewriter::finish() && {
  Case result = test_;
  result.shaders[shader_].module = std::move(editor_).finish();
  if (zero_buffer_.id != 0)
    add_buffer(result, shader_, zero_slot_, DescriptorKind::Uniform, {"zero", Bytes(16)});
  return result;
}

Values value_operands(const Editor& editor, size_t position) {
  Values values;
  const Instruction& instruction = editor.at(position);
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.form != OperandForm::Id) return;
    const Value value = editor.value(instruction.operands[operand.position]);
    if (value.type) values.push_back(value);
  });
  return values;
}

}  // namespace spvhunt
