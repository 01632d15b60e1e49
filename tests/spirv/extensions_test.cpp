#include <gtest/gtest.h>

#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

std::optional<uint32_t> packed_dot(const std::string& instruction) {
  // As bytes, %a is (255, 2, 128, 1) and %b is (3, 254, 2, 0).
  return outputs_of(
      {.declarations = "%a = OpConstant %u32 0x018002ff %b = OpConstant %u32 0x0002fe03 "
                       "%low = OpConstant %u32 0x80000005 %high = OpConstant %u32 0xffffff00",
       .body = "%r = " + instruction + " PackedVectorFormat4x8Bit",
       .results = {"%r"},
       .capabilities = "OpCapability DotProduct OpCapability DotProductInput4x8BitPacked",
       .version = Version::V1_6})[0];
}

TEST(DotProducts, TheOpcodeDecidesEachOperandsSign) {
  EXPECT_EQ(packed_dot("OpUDot %u32 %a %b"), 765U + 508 + 256);
  EXPECT_EQ(packed_dot("OpSDot %u32 %a %b"), static_cast<uint32_t>(-3 - 4 - 256));
  EXPECT_EQ(packed_dot("OpSUDot %u32 %a %b"), static_cast<uint32_t>(-3 + 508 - 256));
}

TEST(DotProducts, TheLastAdditionSaturates) {
  EXPECT_EQ(packed_dot("OpUDotAccSat %u32 %a %b %c1"), 1530U);
  EXPECT_EQ(packed_dot("OpUDotAccSat %u32 %a %b %high"), 0xffff'ffffU);
  EXPECT_EQ(packed_dot("OpSDotAccSat %u32 %a %b %low"), 0x8000'0000U);
}

TEST(DotProducts, AnEarlierOverflowLeavesTheResultOpen) {
  const ShaderText text{
      .body = "%v = OpCompositeConstruct %u32x2 %x %x %r = OpUDotAccSat %u32 %v %v %c1",
      .results = {"%r"},
      .input = {3, 0xc000},
      .capabilities = "OpCapability DotProduct OpCapability DotProductInputAll",
      .version = Version::V1_6};
  EXPECT_EQ(outputs_of(text), (CheckedWords{19, std::nullopt}));
}

TEST(Trinary, PicksByRankAndReading) {
  // -2.0 is 0xc0000000, 1.0 is 0x3f800000 and -3.0 is 0xc0400000.
  const std::pair<std::string, uint32_t> examples[] = {
      {"UMin3AMD", 0x3f80'0000}, {"UMid3AMD", 0xc000'0000}, {"UMax3AMD", 0xc040'0000},
      {"SMin3AMD", 0xc000'0000}, {"SMid3AMD", 0xc040'0000}, {"SMax3AMD", 0x3f80'0000},
      {"FMin3AMD", 0xc040'0000}, {"FMid3AMD", 0xc000'0000}, {"FMax3AMD", 0x3f80'0000}};
  for (const auto& [name, expected] : examples) {
    const bool of_floats = name[0] == 'F';
    const ShaderText text{
        .declarations =
            "%f32 = OpTypeFloat 32 %a = OpConstant %f32 -2 %b = OpConstant %f32 1 %c = OpConstant "
            "%f32 -3",
        .body = of_floats ? "%f = OpExtInst %f32 %amd " + name + " %a %b %c %r = OpBitcast %u32 %f"
                          : "%i = OpBitcast %u32 %a %j = OpBitcast %u32 %b %k = OpBitcast %u32 %c "
                            "%r = OpExtInst %u32 %amd " +
                                name + " %i %j %k",
        .results = {"%r"},
        .capabilities = "OpExtension \"SPV_AMD_shader_trinary_minmax\"",
        .imports = "%amd = OpExtInstImport \"SPV_AMD_shader_trinary_minmax\""};
    EXPECT_EQ(outputs_of(text), CheckedWords{expected}) << name;
  }
}

TEST(Assumptions, AFalseOneIsUndefined) {
  ShaderText text{
      .body =
          "%small = OpULessThan %bool %x %c5 OpAssumeTrueKHR %small %r = OpExpectKHR %u32 %x %c1",
      .results = {"%r"},
      .input = {4},
      .capabilities = "OpCapability ExpectAssumeKHR OpExtension \"SPV_KHR_expect_assume\""};
  EXPECT_EQ(outputs_of(text), CheckedWords{4});
  text.input = {5};
  EXPECT_EQ(interpret(make_case(text)).status, Status::Undefined);
}

TEST(ShaderClock, IsNeverCheckedAndNeverBranchedOn) {
  ShaderText text{
      .body = "%now = OpReadClockKHR %u32x2 %c3 %r = OpCompositeExtract %u32 %now 0 ",
      .results = {"%r"},
      .capabilities = "OpCapability ShaderClockKHR OpExtension \"SPV_KHR_shader_clock\""};
  EXPECT_EQ(outputs_of(text), CheckedWords{std::nullopt});
  text.body += "OpSelectionMerge %end None OpSwitch %r %end %end = OpLabel";
  EXPECT_EQ(interpret(make_case(text)).status, Status::Unsupported);
}

}  // namespace
}  // namespace spvhunt
