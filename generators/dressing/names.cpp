#include "generators/dressing/dressing.h"
#include "spirv/assembler/editor.h"

namespace spvhunt {
namespace {

// Keywords, built-in functions, reserved forms, what translators make up themselves, and worse.
constexpr std::string_view names[] = {
    "x",
    "x",
    "x_1",
    "value",
    "value",
    "main",
    "input",
    "output",
    "buffer",
    "shared",
    "sample",
    "float",
    "uint",
    "vec3",
    "uvec2",
    "int64_t",
    "if",
    "switch",
    "true",
    "precise",
    "common",
    "min",
    "max",
    "abs",
    "clamp",
    "mix",
    "any",
    "all",
    "length",
    "bitCount",
    "floatBitsToUint",
    "gl_Position",
    "gl_x",
    "GL_ES",
    "a__b",
    "_",
    "_1",
    "_20",
    "_m0",
    "_m1",
    "spvTemp",
    "1st",
    "a b",
    "a.b",
    "f(u1;",
    "type.Block",
    "",
    "größe",
    "数",
};

bool takes_name(const Instruction& each) {
  return each.type != 0 || each.op == Op::OpTypeStruct || each.op == Op::OpLabel;
}

}  // namespace

Module with_names(const Module& module, Choices& choices) {
  Editor editor(module);
  Assembler& assembler = editor.assembler();
  const Reference file =
      assembler.declare(Op::OpString, {}, {choices.among({"a.comp", "C:\\a b\\\"c\".hlsl"})});
  if (choices.coin())
    assembler.declare(
        Op::OpSource, {},
        {choices.among({spv::SourceLanguage::GLSL, spv::SourceLanguage::HLSL}), 450U, file});
  const uint32_t chance = choices.among({2U, 10U});
  for (size_t i = 0; i < module.instructions.size(); ++i) {
    const Instruction& each = module.instructions[i];
    const bool is_prominent = each.op == Op::OpVariable || each.op == Op::OpFunction ||
                              each.op == Op::OpFunctionParameter || each.op == Op::OpTypeStruct;
    if (takes_name(each) && choices.percent(is_prominent ? 70 : chance))
      assembler.name(Reference{each.result}, choices.among(names));
    for (uint32_t member = 0; each.op == Op::OpTypeStruct && member < each.operands.size();
         ++member)
      if (choices.coin())
        assembler.declare(Op::OpMemberName, {},
                          {Reference{each.result}, member, choices.among(names)});
    if (choices.percent(chance / 2) && each.op != Op::OpLabel &&
        editor.outline().block_at(i) != nullptr)
      editor.insert_before(i, [&](Code& code) {
        if (choices.percent(20))
          code.emit(Op::OpNoLine, {});
        else
          code.emit(Op::OpLine, {file, choices.below(500), choices.below(80)});
      });
  }
  return std::move(editor).finish();
}

}  // namespace spvhunt
