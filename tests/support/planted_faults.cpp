#include "tests/support/planted_faults.h"

#include "spirv/assembler/editor.h"
#include "spirv/module/operands.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// `pick(n)` gives a number below n.
Value flipped(Code& code, Value value, absl::FunctionRef<uint32_t(uint32_t)> pick) {
  Assembler& assembler = code.assembler();
  const Type type = value.type;
  if (type->is_boolean() && type->is_scalar()) return code.apply(Op::OpLogicalNot, {value});
  if (type->is_scalar()) {
    const Type bits =
        type->is_float() ? assembler.integer(type->width, Signedness::Unsigned) : type;
    const Value mask = assembler.constant(bits, uint64_t{1} << pick(type->width));
    return code.bitcast(type, code.apply(Op::OpBitwiseXor, {code.bitcast(bits, value), mask}));
  }
  const uint32_t index = pick(type->count);
  return code.insert(value, {index}, flipped(code, code.extract(value, {index}), pick));
}

Module flipped_where(const Module& module,
                     absl::FunctionRef<bool(const Outline&, const Instruction&)> is_faulty) {
  Editor editor(module);
  for (size_t i = editor.outline().code_start(); i < module.instructions.size(); ++i)
    if (is_faulty(editor.outline(), editor.at(i)))
      editor.wrap_result(i, [](Code& code, Value value) {
        return flipped(code, value, [](uint32_t) { return 0U; });
      });
  return std::move(editor).finish();
}

}  // namespace

bool has_opcode(const Module& module, const std::string& name) {
  const Outline outline(module);
  return std::ranges::any_of(module.instructions, [&](const Instruction& each) {
    return name_of(outline.opcode_of(each)) == name;
  });
}

bool has_opcode(const Case& test, const std::string& name) {
  return std::ranges::any_of(test.shaders,
                             [&](const Shader& each) { return has_opcode(each.module, name); });
}

Module with_faults(const Module& module, const std::vector<std::string>& opcodes) {
  return flipped_where(module, [&](const Outline& outline, const Instruction& each) {
    return contains(opcodes, name_of(outline.opcode_of(each)));
  });
}

Module with_faulty_users(const Module& module, const std::string& opcode) {
  return flipped_where(module, [&](const Outline& outline, const Instruction& each) {
    bool uses_it = false;
    for_each_id(each, [&](Id id) {
      uses_it |= name_of(outline.opcode_of(*outline.definition(id))) == opcode;
    });
    return uses_it && each.op != Op::OpBitwiseXor &&
           find_operation(outline.opcode_of(each)) != nullptr;
  });
}

Module with_faulty_nested_outputs(const Module& module) {
  Editor editor(module);
  for (size_t i = editor.outline().code_start(); i < module.instructions.size(); ++i) {
    const Instruction& store = editor.at(i);
    const Instruction* root =
        store.op == Op::OpStore ? editor.outline().root_of(store.operands[0]) : nullptr;
    if (root == nullptr) continue;
    const Type variable = editor.value(root->result).type;
    if (variable->storage == spv::StorageClass::Output &&
        std::ranges::any_of(variable->element->members,
                            [](Type each) { return each->kind == TypeKind::Struct; }))
      editor.insert_before(i, [&](Code& code) {
        editor.change(i).operands[1] =
            flipped(code, editor.value(store.operands[1]), [](uint32_t) { return 0U; }).id;
      });
  }
  return std::move(editor).finish();
}

Case with_one_changed_result(const Case& test, const Outcome& outcome, Choices& choices) {
  Editor editor(test.shaders[0].module);
  std::vector<size_t> positions;
  for (size_t i = editor.outline().code_start(); i < outcome.traces[0].executions.size(); ++i) {
    const Type type = editor.value(editor.at(i).result).type;
    if (outcome.traces[0].executions[i] != 0 && type &&
        (type->is_scalar() || type->is_composite()) && editor.at(i).op != Op::OpFunction &&
        editor.at(i).op != Op::OpFunctionParameter)
      positions.push_back(i);
  }
  editor.wrap_result(choices.among(positions), [&](Code& code, Value value) {
    return flipped(code, value, [&](uint32_t limit) { return choices.below(limit); });
  });
  Case changed = test;
  changed.shaders[0].module = std::move(editor).finish();
  return changed;
}

}  // namespace spvhunt
