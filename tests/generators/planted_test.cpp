// Small miscompilations must change something that is compared, within 500 cases.

#include <gtest/gtest.h>

#include "generators/generate.h"
#include "spirv/assembler/editor.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {
namespace {

using enum spv::Op;
// It is called for each instruction in a function.
using Fault = void (*)(Editor&, size_t position);

bool is_caught(const char* features, Fault plant) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Case test = generate(seed, 300, {Features::parse(features)});
    Case faulty = test;
    for (size_t i = 0; i < test.shaders.size(); ++i) {
      const Module& module = test.shaders[i].module;
      Editor editor(module);
      for (size_t at = editor.outline().code_start(); at < module.instructions.size(); ++at)
        plant(editor, at);
      faulty.shaders[i].module = std::move(editor).finish();
    }
    if (faulty == test) continue;
    const Outcome actual = interpret(faulty);
    std::vector<Bytes> outputs;
    outputs.reserve(actual.buffers.size());
    for (const ExpectedBuffer& each : actual.buffers) outputs.push_back(each.bytes);
    if (actual.status == Status::Defined && !compare(interpret(test).buffers, outputs).empty())
      return true;
  }
  return false;
}

TEST(PlantedFaults, NoneIsNotCaught) {
  EXPECT_FALSE(is_caught("+subgroups,+atomics,+shared", [](Editor& editor, size_t at) {
    if (editor.at(at).op == OpAtomicUMax && at % 16 == 0)
      editor.wrap_result(at, [](Code& code, Value result) { return code.copy(result); });
  }));
}

TEST(PlantedFaults, AReduceTurnedIntoAScan) {
  EXPECT_TRUE(is_caught("all", [](Editor& editor, size_t at) {
    if (editor.at(at).op == OpGroupNonUniformIAdd &&
        editor.at(at).operands[1] == word(spv::GroupOperation::Reduce))
      editor.change(at).operands[1] = word(spv::GroupOperation::InclusiveScan);
  }));
}

TEST(PlantedFaults, AWrongShuffleLane) {
  EXPECT_TRUE(is_caught("all", [](Editor& editor, size_t at) {
    if (editor.at(at).op != OpGroupNonUniformShuffle) return;
    const Operands& words = editor.at(at).operands;
    editor.recompute(at, [&](Code& code) {
      const Value lane =
          code.apply(OpBitwiseXor, {editor.value(words[2]), code.assembler().u32(1)});
      const Value value = editor.value(words[1]);
      return code.emit(OpGroupNonUniformShuffle, value.type, {editor.value(words[0]), value, lane});
    });
  }));
}

TEST(PlantedFaults, ASignedAtomicMadeUnsigned) {
  EXPECT_TRUE(is_caught("all", [](Editor& editor, size_t at) {
    if (editor.at(at).op == OpAtomicSMin) editor.change(at).op = OpAtomicUMin;
  }));
}

template <Op Of>
void add_three_ulp(Editor& editor, size_t at) {
  if (editor.at(at).op != Of || editor.value(editor.at(at).result).type->width != 32) return;
  editor.wrap_result(at, [](Code& code, Value result) {
    const Type words = code.assembler().vector(code.assembler().u32(), result.type->count);
    const Value bits = code.bitcast(words, result);
    return code.bitcast(result.type,
                        code.apply(OpIAdd, {bits, code.assembler().constant(words, 3)}));
  });
}

TEST(PlantedFaults, AFewUlpInAnExactOperation) {
  for (const Fault fault : {add_three_ulp<OpFAdd>, add_three_ulp<OpFSub>, add_three_ulp<OpFMul>,
                            add_three_ulp<OpFNegate>, add_three_ulp<OpConvertSToF>})
    EXPECT_TRUE(is_caught("all", fault));
}

}  // namespace
}  // namespace spvhunt
