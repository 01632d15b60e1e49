#include "harness/steering/omission.h"

#include <fmt/core.h>

#include "harness/steering/rewrites.h"
#include "spirv/semantics/floats/format.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// Such as "instruction OpFAdd f64 from f64". Empty for one that only moves data or has another
// form.
std::string trait_at(const Editor& editor, size_t position) {
  const Instruction& instruction = editor.at(position);
  const InstructionSpec* spec = find_spec(instruction.op);
  const Opcode opcode = editor.outline().opcode_of(instruction);
  const bool computes =
      spec != nullptr &&
      (spec->family == "Arithmetic" || spec->family == "Conversion" ||
       spec->family == "Relational_and_Logical" || instruction.op == Op::OpExtInst);
  if (!computes || instruction.op == Op::OpSelect || instruction.op == Op::OpBitcast ||
      find_operation(opcode) != nullptr)
    return "";
  const Type result = editor.value(instruction.result).type;
  const Values operands = value_operands(editor, position);
  if (!is_data(result) || operands.empty()) return "";
  return fmt::format("instruction {} {} from {}", name_of(opcode), short_name(result->scalar()),
                     short_name(operands[0].type->scalar()));
}

Value stand_in(Assembler& assembler, Type type) {
  if (type->width == 0) return assembler.null(type);
  return assembler.constant(type, type->is_float() ? encode_float(1, type->width) : 1);
}

}  // namespace

std::optional<Shape> omission_for(const Case& reduced) {
  const Editor reader(reduced.shaders[0].module);
  const std::vector<FunctionRange>& functions = reader.outline().functions();
  if (reduced.shaders.size() != 1 || functions.size() != 1 || functions[0].blocks.size() != 1)
    return std::nullopt;
  for (size_t i = functions[0].first; i < functions[0].last; ++i)
    if (std::string trait = trait_at(reader, i); !trait.empty()) return Shape{std::move(trait)};
  return std::nullopt;
}

std::optional<Case> with_omissions(const Case& test, std::span<const Shape> shapes) {
  if (std::ranges::none_of(shapes,
                           [](const Shape& each) { return each[0].starts_with("instruction "); }))
    return std::nullopt;
  Editor editor(test.shaders[0].module);
  bool found = false;
  for (size_t i = editor.outline().code_start(); i < test.shaders[0].module.instructions.size();
       ++i) {
    std::string trait = trait_at(editor, i);
    if (trait.empty() || !contains(shapes, Shape{std::move(trait)})) continue;
    found = true;
    editor.recompute(i, [&](Code& code) {
      return stand_in(code.assembler(), editor.value(editor.at(i).result).type);
    });
  }
  if (!found) return std::nullopt;
  Case changed = test;
  changed.shaders[0].module = std::move(editor).finish();
  return changed;
}

}  // namespace spvhunt
