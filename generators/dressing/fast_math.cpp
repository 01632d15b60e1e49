// The same float rules, said by SPV_KHR_float_controls2.

#include "generators/dressing/dressing.h"
#include "spirv/assembler/editor.h"
#include "spirv/case/reflection.h"
#include "spirv/grammar/newer.h"

namespace spvhunt {
namespace {

using spv::Decoration;
using spv::ExecutionMode;

bool keeps_specials(const Instruction& each) {
  return each.op == Op::OpExecutionMode &&
         each.operands[1] == word(ExecutionMode::SignedZeroInfNanPreserve);
}

bool forbids_contraction(const Instruction& each) {
  return each.op == Op::OpDecorate && each.operands[1] == word(Decoration::NoContraction);
}

}  // namespace

Module with_fast_math(const Module& module, Choices& choices) {
  std::set<uint32_t> widths_with_specials;
  for (const Instruction& each : module.instructions)
    if (keeps_specials(each)) widths_with_specials.insert(each.operands[2]);
  const auto special_flags = [&](Type type) {
    return widths_with_specials.contains(type->width) ? 0 : newer::ignore_specials;
  };
  const auto some_freedoms = [&] {
    return choices.among({newer::rearrange, newer::rearrange, newer::allow_contract,
                          newer::allow_reassociation, newer::allow_reciprocal});
  };

  Editor editor(module);
  Assembler& assembler = editor.assembler();
  assembler.require(newer::float_controls2);
  const bool is_strict = choices.coin();
  const Reference main{entry_function(module, "main")};
  for (const Instruction& each : module.instructions) {
    if (each.op == Op::OpTypeFloat) {
      const Type type = assembler.types()[each.result];
      const Value flags = assembler.u32(special_flags(type) | (is_strict ? 0 : some_freedoms()));
      assembler.declare(Op::OpExecutionModeId, {}, {main, newer::fast_math_default, type, flags});
    }
    if (!contains(std::array{Op::OpFAdd, Op::OpFSub, Op::OpFMul, Op::OpFDiv, Op::OpFNegate},
                  each.op))
      continue;
    const bool is_precise =
        editor.outline().decoration(each.result, Decoration::NoContraction).has_value();
    if (is_precise ? is_strict && choices.coin() : choices.percent(80)) continue;
    const Value result = editor.value(each.result);
    const uint32_t flags = special_flags(result.type) | (is_precise ? 0 : some_freedoms());
    assembler.decorate(result, Decoration::FPFastMathMode, {flags});
  }
  // The two ways may not be mixed.
  Module dressed = std::move(editor).finish();
  std::erase_if(dressed.instructions, [](const Instruction& each) {
    return keeps_specials(each) || forbids_contraction(each);
  });
  return dressed;
}

}  // namespace spvhunt
