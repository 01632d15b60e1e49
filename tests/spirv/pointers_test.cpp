#include <gmock/gmock.h>

#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

// %x_at points at the invocation's own input word.
ShaderText with_pointers(std::string body, std::vector<std::string> results, Words input) {
  return {.annotations = "OpDecorate %stored ArrayStride 4",
          .body = std::move(body),
          .results = std::move(results),
          .input = std::move(input),
          .capabilities = "OpCapability VariablePointers",
          .version = Version::V1_4};
}

const std::string move_by_input =
    "%moved = OpPtrAccessChain %stored %x_at %x %there = OpLoad %u32 %moved ";

TEST(Pointers, MoveEitherWayWithinTheirArray) {
  const ShaderText text = with_pointers(
      move_by_input +
          "%apart = OpPtrDiff %u32 %moved %x_at %same = OpPtrEqual %bool %moved %x_at "
          "%flag = OpSelect %u32 %same %c1 %c0",
      {"%there", "%apart", "%flag"}, {2, 0, 0xffff'ffff});
  EXPECT_EQ(outputs_of(text), (CheckedWords{0xffff'ffff, 2, 0, 0, 0, 1, 0, 0xffff'ffff, 0}));
}

TEST(Pointers, LeavingTheArrayIsUndefined) {
  for (const uint32_t steps : {5U, 0xffff'ffffU})
    EXPECT_EQ(interpret(make_case(with_pointers(move_by_input, {"%there"}, {steps, 0}))).status,
              Status::Undefined);
}

TEST(Pointers, AChoiceBetweenBuffersNeedsTheFullCapability) {
  ShaderText text = with_pointers(
      "%own = OpAccessChain %stored %out %c0 %id %zero = OpIEqual %bool %x %c0 "
      "%chosen = OpSelect %stored %zero %own %x_at %r = OpLoad %u32 %chosen",
      {"%r"}, {0, 7});
  Case test = make_case(text);
  EXPECT_EQ(outputs_of(test), (CheckedWords{untouched, 7}));
  for (Instruction& each : test.shaders[0].module.instructions)
    if (each.op == Op::OpCapability && each.operands[0] == word(spv::Capability::VariablePointers))
      each.operands[0] = word(spv::Capability::VariablePointersStorageBuffer);
  EXPECT_THAT(interpret(test).stop.reason, HasSubstr("between buffers"));
}

TEST(Pointers, IntoTwoBindingsAreNeitherEqualNorUnequal) {
  const ShaderText text = with_pointers(
      "%own = OpAccessChain %stored %out %c0 %id %same = OpPtrEqual %bool %own %x_at "
      "%flag = OpSelect %u32 %same %c1 %c0",
      {"%flag"}, {0});
  EXPECT_EQ(outputs_of(text), CheckedWords{std::nullopt});
}

TEST(Pointers, AParameterMayNotReachWhatTheCalleeAlsoNames) {
  ShaderText text = with_pointers("%r = OpFunctionCall %u32 %read %x_at", {"%r"}, {9});
  text.declarations = "%reader = OpTypeFunction %u32 %stored";
  const std::string start =
      "%read = OpFunction %u32 None %reader %p = OpFunctionParameter %stored %l = OpLabel ";
  const std::string end = "%v = OpLoad %u32 %p OpReturnValue %v OpFunctionEnd";
  text.functions = start + end;
  EXPECT_EQ(outputs_of(text), CheckedWords{9});
  text.functions = start + "%q = OpAccessChain %stored %in %c0 %c0 OpStore %q %c1 " + end;
  EXPECT_THAT(interpret(make_case(text)).stop.reason, HasSubstr("may alias a global"));
}

}  // namespace
}  // namespace spvhunt
