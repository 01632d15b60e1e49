#include "tests/support/planted_faults.h"

#include "spirv/assembler/editor.h"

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

}  // namespace

Module with_faults(const Module& module, const std::vector<std::string>& opcodes) {
  Editor editor(module);
  for (size_t i = editor.outline().code_start(); i < module.instructions.size(); ++i)
    if (contains(opcodes, name_of(editor.outline().opcode_of(editor.at(i)))))
      editor.wrap_result(i, [](Code& code, Value value) {
        return flipped(code, value, [](uint32_t) { return 0U; });
      });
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
