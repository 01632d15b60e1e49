#include "harness/reducer/subject.h"
#include "harness/steering/rewrites.h"
#include "spirv/module/operands.h"
#include "spirv/semantics/floats/format.h"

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

const Flow& Rewriter::flow(const FunctionRange& function) {
  return flows_.try_emplace(function.id, outline(), function).first->second;
}

bool Rewriter::has_loops() {
  if (loops_) return !loops_->empty();
  loops_.emplace();
  for (const FunctionRange& function : outline().functions())
    for (uint32_t header = 0; header < function.blocks.size(); ++header) {
      if (function.blocks[header].continue_target == 0) continue;
      const Flow& graph = flow(function);
      const uint32_t merge = graph.index_of(function.blocks[header].merge);
      for (uint32_t block = 0; block < function.blocks.size(); ++block)
        if (graph.dominates(header, block) && !graph.dominates(merge, block))
          (*loops_)[function.blocks[block].label].push_back(function.blocks[header].label);
    }
  for (auto& [label, headers] : *loops_) std::ranges::sort(headers);
  return !loops_->empty();
}

const std::vector<Id>& Rewriter::loops_round(Id label) {
  static const std::vector<Id> none;
  return has_loops() && loops_->contains(label) ? loops_->at(label) : none;
}

void Rewriter::replace_operand(size_t position, Id old, Id with) {
  for_each_id(editor_.change(position), [&](Id& id) { id = id == old ? with : id; });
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
    for (uint32_t i = 0; i < type->count; ++i) {
      const Value part = code.extract(value, {i});
      mark_hidden(part.id);
      parts.push_back(hide(code, position, part));
    }
    value = code.construct(type, parts);
  } else if (type->is_float()) {
    // Arithmetic or a trip through its bits would loosen what the reference knows of it.
    Assembler& assembler = editor_.assembler();
    const Value never =
        zero(*outline().function_at(position), assembler.vector(assembler.boolean(), type->count));
    value = code.select(never, assembler.constant(type, encode_float(0.75, type->width)), value);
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
  const TypeTable types(frozen_.empty() ? Module() : outline().module());
  std::vector<Type> frozen_types;
  frozen_types.reserve(frozen_.size());
  for (const Id id : frozen_) frozen_types.push_back(types[outline().type_id_of(id)]);
  result.shaders[shader_].module = std::move(editor_).finish();
  Instructions& all = result.shaders[shader_].module.instructions;
  for (const auto& [global, constant] : initializers_) {
    const auto variable = std::ranges::find(all, global, &Instruction::result);
    variable->operands[1] = constant;
    // It has to come after the new constant, and before its debug information.
    const auto code = std::ranges::find(all, Op::OpFunction, &Instruction::op);
    std::rotate(variable, variable + 1, code);
    std::stable_partition(variable, code,
                          [](const Instruction& each) { return each.op != Op::OpExtInst; });
  }
  std::erase_if(all, [&](const Instruction& each) { return contains(dropped_, each.op); });
  if (!frozen_.empty()) {
    const Outcome seen = interpret(test_, {.step_budget = short_step_budget, .record = true});
    const auto& values = seen.traces[shader_].values;
    for (size_t i = 0; i < frozen_.size(); ++i)
      if (const auto found = values.find(frozen_[i]); found != values.end())
        spvhunt::freeze(result.shaders[shader_].module, frozen_[i], frozen_types[i],
                        found->second.first);
  }
  if (zero_buffer_.id != 0)
    add_buffer(result, shader_, zero_slot_, DescriptorKind::Uniform, {"zero", Bytes(16)});
  return result;
}

const std::vector<Rewrite>& all_rewrites() {
  static const std::vector<Rewrite> all = [] {
    std::vector<Rewrite> rewrites = flow_rewrites();
    for (const auto family : {access_rewrites, loop_rewrites, null_rewrites, index_rewrites,
                              interface_rewrites, value_rewrites})
      std::ranges::move(family(), std::back_inserter(rewrites));
    rewrites.push_back(freezing());
    return rewrites;
  }();
  return all;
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
