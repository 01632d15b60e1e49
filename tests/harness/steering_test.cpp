#include <gmock/gmock.h>

#include "harness/campaign/steering_plan.h"
#include "harness/steering/gpu_safety.h"
#include "harness/steering/kinship.h"
#include "harness/steering/omission.h"
#include "harness/steering/rewrites.h"
#include "harness/steering/shape.h"
#include "harness/steering/steer.h"
#include "harness/triage/remedy.h"
#include "oracles/tools/assembly.h"
#include "spirv/case/stage_interface.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/planted_faults.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string text_of(const Case& test) {
  EXPECT_EQ(validation_errors(test.shaders[0].module), "");
  return disassemble(test.shaders[0].module);
}

// On every instruction of the shader that it applies to at once. False if there is none.
bool apply_throughout(const Rewrite& rewrite, Case& test, uint32_t shader,
                      const std::set<std::string>& shunned) {
  std::set<Id> hidden;
  Rewriter rewriter(test, shader, hidden, shunned);
  bool has_applied = false;
  for (size_t i = 0; i < test.shaders[shader].module.instructions.size(); ++i)
    if (suits(rewrite, rewriter.outline(), i) && rewrite.condition(rewriter, i)) {
      rewrite.apply(rewriter, i);
      has_applied = true;
    }
  test = std::move(rewriter).finish();
  return has_applied;
}

void expect_same_meaning(Runner& runner, const Case& rewritten, const Outcome& reference) {
  ASSERT_EQ(runner.why_illegal(rewritten), std::nullopt);
  const Judgement seen = judge_translation(rewritten, reference);
  ASSERT_EQ(seen.verdict, Verdict::Pass) << seen.message;
}

TEST(Steering, EveryRewriteKeepsTheMeaning) {
  Catalog catalog;
  Runner runner(catalog);
  std::set<std::string> unused;
  for (const Rewrite& rewrite : all_rewrites()) unused.insert(rewrite.name);
  // Later seeds are only for the rewrites that seldom apply.
  constexpr uint64_t seeds_for_all = 40;
  for (uint64_t seed = 0; seed < (unused.empty() ? seeds_for_all : 1000); ++seed) {
    const Case test = generate(seed, 700);
    const Outcome reference = interpret(test);
    const std::set<std::string> shunned =
        seed % 2 == 0 ? std::set<std::string>()
                      : std::set<std::string>{"OpISub", "OpNot", "OpLogicalNot", "OpBitwiseXor"};
    for (const Rewrite& rewrite : all_rewrites()) {
      if (seed >= seeds_for_all && !unused.contains(rewrite.name)) continue;
      SCOPED_TRACE(rewrite.name + ", seed " + std::to_string(seed));
      Case rewritten = test;
      for (uint32_t shader = 0; shader < test.shaders.size(); ++shader)
        if ((rewrite.reach == Reach::Interface || shader == seed % test.shaders.size()) &&
            apply_throughout(rewrite, rewritten, shader, shunned))
          unused.erase(rewrite.name);
      ASSERT_NO_FATAL_FAILURE(expect_same_meaning(runner, rewritten, reference));
    }
  }
  EXPECT_THAT(unused, testing::IsEmpty());
}

bool has_aggregate_between_stages(const Case& test) {
  for (const ShaderStage& stage : stages_of(test.pipelines[0])) {
    const Module& module = test.shaders[stage.shader].module;
    const TypeTable types(module);
    const StageInterface interface =
        stage_interface(Outline(module), [&](Id id) { return types[id]; }, stage);
    for (const Port& port : interface.outputs)
      if (!port.builtin && port.whole->width == 0) return true;
  }
  return false;
}

TEST(Steering, SplitsWhatGoesBetweenAnyTwoStages) {
  Catalog catalog;
  Runner runner(catalog);
  std::vector<Trigger> triggers{{"OpLoad", {}, "hide the result"},
                                {"", {}, "use a constant index"},
                                {"OpSpecConstantOp", {}, "freeze the constant"}};
  for (const Rewrite& rewrite : interface_rewrites()) triggers.push_back({"", {}, rewrite.name});
  int with_aggregates = 0;
  for (const char* features : {"+graphics,-pixels", "+tessellation", "+geometry"})
    for (uint64_t seed = 0; seed < 30; ++seed) {
      SCOPED_TRACE(std::string(features) + ", seed " + std::to_string(seed));
      const Case test = generate(seed, 600, {Features::parse(features)});
      with_aggregates += has_aggregate_between_stages(test) ? 1 : 0;
      const Case steered = steer(test, triggers).value();
      EXPECT_FALSE(has_aggregate_between_stages(steered));
      ASSERT_NO_FATAL_FAILURE(expect_same_meaning(runner, steered, interpret(test)));
    }
  EXPECT_GE(with_aggregates, 30);
}

TEST(Steering, SpellsOutDotProductsWithTheirSignsAndSaturation) {
  // The bytes of %x are -128, 2, -1 and 127, and those of %y are 2, -1, -128 and 3.
  const Case test = make_case(
      {.declarations = "%y = OpConstant %u32 0x0380ff02 %high = OpConstant %u32 0x7fffff80 "
                       "%low = OpConstant %u32 0x80000001 %top = OpConstant %u32 0xffffff00 "
                       "%minus = OpConstant %u32 0xff",
       .body = "%s = OpSDot %u32 %x %y PackedVectorFormat4x8Bit "
               "%u = OpUDot %u32 %x %y PackedVectorFormat4x8Bit "
               "%m = OpSUDot %u32 %x %y PackedVectorFormat4x8Bit "
               "%up = OpSDotAccSat %u32 %x %y %high PackedVectorFormat4x8Bit "
               "%down = OpSUDotAccSat %u32 %x %minus %low PackedVectorFormat4x8Bit "
               "%full = OpUDotAccSat %u32 %x %y %top PackedVectorFormat4x8Bit "
               "%within = OpSDotAccSat %u32 %x %y %low PackedVectorFormat4x8Bit",
       .results = {"%s", "%u", "%m", "%up", "%down", "%full", "%within"},
       .input = {0x7fff'0280},
       .capabilities = "OpCapability DotProduct OpCapability DotProductInput4x8BitPacked "
                       "OpExtension \"SPV_KHR_integer_dot_product\""});
  const Trigger dots[] = {{family_of("OpSDot"), {}, "use other opcodes"}};
  const Case steered = steer(test, dots).value();
  EXPECT_THAT(text_of(steered), Not(HasSubstr("PackedVectorFormat")));
  EXPECT_THAT(outputs_of(steered),
              ElementsAre(251, 33'787, 507, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff, 0x8000'00fc));
}

TEST(Steering, TwoOpcodesThatStandInForEachOtherCanBothGo) {
  const Trigger triggers[] = {{"OpIAdd", {}, "use other opcodes"},
                              {"OpISub", {}, "use other opcodes"}};
  const Case steered = steer(case_with("OpISub"), triggers).value();
  EXPECT_FALSE(has_opcode(steered, "OpIAdd"));
  EXPECT_FALSE(has_opcode(steered, "OpISub"));
}

TEST(Steering, TouchesOnlyWhatTheTriggerNames) {
  Catalog catalog;
  Toolbox toolbox(catalog);
  const Case test = known_bug("opt_smax_on_unsigned_constants", toolbox);
  const Trigger other[] = {{"SMax", {"on vectors"}, "hide operand 1"}};
  EXPECT_EQ(steer(test, other), std::nullopt);
  const Trigger own[] = {
      {"SMax", {"has an unsigned type", "operand 1 is constant"}, "hide operand 1"}};
  const std::string text = disassemble(steer(test, own).value().shaders[0].module);
  EXPECT_THAT(text, HasSubstr("SMax %int_n2 %int_1"));
  EXPECT_THAT(text, testing::Not(HasSubstr("SMax %uint_4294967294")));
}

TEST(Steering, AnIndexThatIsAlsoTheComponentKeepsItsTypeThere) {
  const Case test = make_case({.declarations = "%u16x2 = OpTypeVector %u16 2 "
                                               "%zeros = OpConstantNull %u16x2",
                               .body = "%one = OpUConvert %u16 %x "
                                       "%pair = OpVectorInsertDynamic %u16x2 %zeros %one %one "
                                       "%both = OpBitcast %u32 %pair",
                               .results = {"%both"},
                               .input = {1}});
  const Trigger narrow[] = {{"", {"an index of 8 or 16 bits"}, "use a 32-bit index"}};
  const Case steered = steer(test, narrow).value();
  EXPECT_THAT(text_of(steered), HasSubstr("OpVectorInsertDynamic"));
  EXPECT_THAT(outputs_of(steered), ElementsAre(0x1'0000));
  EXPECT_EQ(steer(steered, narrow), std::nullopt);
}

TEST(Steering, SelectsAmongTheElementsOfAVariableWith64BitValues) {
  const auto with_elements = [](const std::string& type, const std::string& last) {
    return make_case(
        {.declarations = "%three = OpTypeArray " + type + " %c3 %zeros = OpConstantNull %three " +
                         "%to_three = OpTypePointer Function %three %nine = OpConstant " + type +
                         " 9 %to_one = OpTypePointer Function " + type,
         .variables = "%array = OpVariable %to_three Function %zeros",
         .body = "%written = OpAccessChain %to_one %array %x OpStore %written %nine "
                 "%read = OpAccessChain %to_one %array %id %value = OpLoad " +
                 type + " %read %y = " + last + " %u32 %value",
         .results = {"%y"},
         .input = {0, 2, 2}});
  };
  const Trigger wide[] = {
      {"", {"a run-time index into a variable with 64-bit values"}, "select among the elements"}};
  const Case steered = steer(with_elements("%u64", "OpUConvert"), wide).value();
  EXPECT_THAT(text_of(steered), HasSubstr("OpSelect"));
  EXPECT_THAT(outputs_of(steered), ElementsAre(9, 0, 9));
  EXPECT_EQ(steer(steered, wide), std::nullopt);
  EXPECT_EQ(steer(with_elements("%u32", "OpCopyObject"), wide), std::nullopt);
}

TEST(Steering, PicksABufferOfAnArrayByAConstant) {
  Case test =
      make_case({.annotations = "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 "
                                "OpDecorate %pair DescriptorSet 0 OpDecorate %pair Binding 2",
                 .declarations = "%block = OpTypeStruct %u32 %two = OpTypeArray %block %c2 "
                                 "%to_two = OpTypePointer StorageBuffer %two "
                                 "%pair = OpVariable %to_two StorageBuffer",
                 .body = "%place = OpAccessChain %stored %pair %x %c0 %y = OpLoad %u32 %place",
                 .results = {"%y"},
                 .input = {1},
                 .capabilities = "OpCapability StorageBufferArrayDynamicIndexing"});
  for (const uint32_t element : {0U, 1U}) {
    test.buffers.push_back({"element" + std::to_string(element), to_bytes(Words{5 + element})});
    test.pipelines[0].bindings.push_back(
        {.slot = {0, 2}, .buffer = 2 + element, .element = element});
  }
  const Trigger buffers[] = {
      {"", {"a run-time index into an array of buffers"}, "use a constant index"}};
  const Case steered = steer(test, buffers).value();
  EXPECT_THAT(text_of(steered),
              testing::ContainsRegex("OpAccessChain [^ ]+ [^ ]+ %uint_1 %uint_0"));
  EXPECT_THAT(outputs_of(steered), ElementsAre(6));
  EXPECT_EQ(steer(steered, buffers), std::nullopt);
}

TEST(Steering, FreezesOneKindOfConstantAtItsSpecializedValue) {
  Case test = make_case({.annotations = "OpDecorate %given SpecId 7",
                         .declarations = "%given = OpSpecConstant %u32 1 "
                                         "%pair = OpTypeStruct %u32 %u32 "
                                         "%members = OpSpecConstantComposite %pair %c2 %given "
                                         "%parts = OpSpecConstantComposite %u32x2 %given %c3",
                         .body = "%a = OpCompositeExtract %u32 %members 1 "
                                 "%b = OpCompositeExtract %u32 %parts 0",
                         .results = {"%a", "%b"}});
  test.pipelines[0].specialization[7] = 40;
  const Trigger structs[] = {{"OpSpecConstantComposite", {"struct"}, "freeze the constant"}};
  Case steered = steer(test, structs).value();
  EXPECT_THAT(text_of(steered), HasSubstr("OpConstantComposite %_struct"));
  steered.pipelines[0].specialization[7] = 5;
  EXPECT_THAT(outputs_of(steered), ElementsAre(40, 5));
}

TEST(Steering, ANullVectorsTriggerLeavesNullMatricesUnderTest) {
  Catalog catalog;
  Toolbox toolbox(catalog);
  const Case test = known_bug("opt_null_matrix_times_vector", toolbox);
  const Trigger plain[] = {{"", {"an OpConstantNull operand"}, "spell out nulls"}};
  EXPECT_EQ(steer(test, plain), std::nullopt);
  const Trigger matrices[] = {{"", {"a null matrix"}, "spell out null matrices"}};
  EXPECT_NE(steer(test, matrices), std::nullopt);
}

TEST(Steering, ANullIsOfItsOwnKindWhateverHoldsIt) {
  const Case test =
      make_case({.declarations = "%null = OpConstantNull %u32 %two = OpTypeArray %u32 %c2 "
                                 "%both = OpConstantComposite %two %null %c1",
                 .body = "%y = OpCompositeExtract %u32 %both 0",
                 .results = {"%y"}});
  const Trigger plain[] = {{"", {"a constant with an OpConstantNull part"}, "spell out nulls"}};
  EXPECT_NE(steer(test, plain), std::nullopt);
  const Trigger aggregates[] = {{"", {}, "spell out null aggregates"}};
  EXPECT_EQ(steer(test, aggregates), std::nullopt);
}

Case subtracting_floats() {
  return make_case({.declarations = "%f32 = OpTypeFloat 32 %f64 = OpTypeFloat 64 "
                                    "%one = OpConstant %f32 1 %two = OpConstant %f64 2",
                    .body = "%a = OpConvertUToF %f32 %x %b = OpFSub %f32 %a %one "
                            "%c = OpConvertUToF %f64 %x %d = OpFSub %f64 %c %two "
                            "%e = OpConvertFToU %u32 %b %f = OpConvertFToU %u32 %d",
                    .results = {"%e", "%f"},
                    .input = {10, 20},
                    .capabilities = "OpCapability Float64"});
}

TEST(Omissions, TheFirstValueStandsInForOneOpcodeOnOneType) {
  const Trigger doubles[] = {{"OpFSub", {"gives f64"}}};
  const Case trimmed = with_omissions(subtracting_floats(), doubles).value();
  EXPECT_THAT(text_of(trimmed), Not(HasSubstr("OpFSub %double")));
  EXPECT_THAT(outputs_of(trimmed), ElementsAre(9, 8, 19, 8));
  EXPECT_EQ(with_omissions(trimmed, doubles), std::nullopt);
}

TEST(Omissions, WhatUsesAPointerGoesWithIt) {
  const Case test = make_case({.declarations = "%four = OpTypeArray %u32 %c4 "
                                               "%whole = OpTypePointer Function %four",
                               .variables = "%array = OpVariable %whole Function",
                               .body = "%at = OpInBoundsAccessChain %local %array %c1 "
                                       "OpStore %at %x %back = OpLoad %u32 %at",
                               .results = {"%back", "%x"},
                               .input = {6, 7}});
  const Trigger chains[] = {{"OpInBoundsAccessChain", {"in Function"}}};
  const Case trimmed = with_omissions(test, chains).value();
  EXPECT_THAT(text_of(trimmed), Not(HasSubstr("OpTypeArray")));
  EXPECT_THAT(outputs_of(trimmed), ElementsAre(6, 6, 6, 7));
}

Case looping_while(const std::string& condition) {
  return make_case({.body = "OpBranch %head %head = OpLabel %i = OpPhi %u32 %c0 %entry %next %head "
                            "%next = OpIAdd %u32 %i %c1 %counted = OpULessThan %bool %next %x "
                            "%fixed = OpULessThan %bool %c1 %x OpLoopMerge %end %head None "
                            "OpBranchConditional " +
                            condition + " %head %end %end = OpLabel"});
}

TEST(GpuSafety, ALoopWhoseExitNeverChangesIsKeptFromHardware) {
  EXPECT_FALSE(has_fragile_loop(looping_while("%counted")));
  EXPECT_FALSE(has_fragile_loop(looping_while("%false")));
  EXPECT_TRUE(has_fragile_loop(looping_while("%fixed")));

  Target driver;
  const Route route({&driver});
  EXPECT_FALSE(endangers(route, looping_while("%fixed"), looping_while("%counted")));
  driver.device.is_hardware = true;
  EXPECT_TRUE(endangers(route, looping_while("%fixed"), looping_while("%counted")));
  EXPECT_FALSE(endangers(route, looping_while("%fixed"), looping_while("%fixed")));
}

TEST(GpuSafety, NoVariantIsTheFirstToLeaveThePatchSizeToTheEvaluationStage) {
  const Case early = generate(1, 100, {Features::parse("+tessellation,-late-patch-size")});
  const Case late = generate(1, 100, {Features::parse("+late-patch-size")});
  Target driver;
  const Route route({&driver});
  EXPECT_FALSE(endangers(route, late, early));
  driver.device.is_hardware = true;
  EXPECT_TRUE(endangers(route, late, early));
  EXPECT_FALSE(endangers(route, late, late));
}

// Otherwise their variants would go unguarded.
TEST(GpuSafety, GeneratedLoopsAreNotFragile) {
  for (uint64_t seed = 0; seed < 100; ++seed)
    EXPECT_FALSE(has_fragile_loop(generate(seed))) << seed;
}

TEST(Steering, ATriggerMayNameAFamilyOfOpcodes) {
  const Trigger trigger{family_of("SMin"), {"operand 1 is constant"}, "hide operand 1"};
  const auto is_steered = [&](const std::string& operation) {
    return steer(make_case({.body = "%y = " + operation + " %c1 %c7", .results = {"%y"}}),
                 {&trigger, 1})
        .has_value();
  };
  EXPECT_TRUE(is_steered("OpExtInst %u32 %glsl UMax"));
  EXPECT_FALSE(is_steered("OpUMod %u32"));
}

struct Remedies : testing::Test {
  Finding remedy(const std::string& faults, const Case& failing, const Case& passing) {
    FaultyRig rig(faults);
    const Failure failure{rig.route, failing, rig.run(failing)};
    EXPECT_TRUE(failure.judgement.failed());
    const std::vector passed(20, std::make_shared<const Case>(passing));
    Finding again;
    add_remedy(rig.runner, failure, {}, *rig.route.stages[0], passed, again);
    return again;
  }

  const Case branching = make_case({.body = "%odd = OpULessThan %bool %x %c1 "
                                            "OpSelectionMerge %end None "
                                            "OpBranchConditional %odd %then %end "
                                            "%then = OpLabel OpBranch %end %end = OpLabel"});
};

TEST_F(Remedies, AnOmissionNamesWhatPassingCasesLack) {
  const Trigger singles[] = {{"OpFSub", {"gives f32"}}};
  const Trigger doubles[] = {{"OpFSub", {"gives f64"}}};
  const Finding narrow =
      remedy("crash:OpFSub", with_omissions(subtracting_floats(), singles).value(),
             with_omissions(subtracting_floats(), doubles).value());
  EXPECT_THAT(narrow.omissions,
              ElementsAre(Trigger{"OpFSub", {"gives f64", "has 64 bits", "takes f64"}}));
  EXPECT_THAT(narrow.avoided_shapes, testing::IsEmpty());
}

TEST_F(Remedies, AnOmissionKeepsToTheFeaturesOfItsCase) {
  const Trigger singles[] = {{"OpFSub", {"gives f32"}}};
  const Case plain = with_omissions(subtracting_floats(), singles).value();
  Case robust = plain;
  robust.features = {"robustBufferAccess"};
  const Finding found = remedy("crash:OpFSub", robust, make_case({}));
  ASSERT_THAT(found.omissions, testing::SizeIs(1));
  EXPECT_TRUE(has_match(robust, found.omissions[0]));
  EXPECT_FALSE(has_match(plain, found.omissions[0]));
}

TEST(Omissions, OneOfBufferStoresLeavesADrawItsPosition) {
  const Case draw = generate(1, 100, {Features::parse("none,+graphics")});
  const Trigger of_buffers{"OpStore", {"on vectors", "takes f32"}};
  const Trigger of_outputs{"OpStore", {"in Output", "on vectors", "takes f32"}};
  EXPECT_FALSE(has_match(draw, of_buffers));
  EXPECT_TRUE(has_match(draw, of_outputs));
}

TEST(Omissions, OneFromADrawWithAnInputAttachmentLeavesOtherDrawsTheirOutputs) {
  const Case reading =
      generate(1, 100, {Features::parse("none,+graphics,+images,+input-attachments")});
  Case plain = generate(1, 100, {Features::parse("none,+graphics")});
  plain.features = reading.features;
  const Trigger omission = within_modes_of(reading, {"OpStore", {"in Output"}});
  EXPECT_TRUE(has_match(reading, omission));
  EXPECT_FALSE(has_match(plain, omission));
}

TEST_F(Remedies, AShapeThatPassingCasesHaveIsRefused) {
  EXPECT_THAT(remedy("crash:OpSelectionMerge", branching, make_case({})).avoided_shapes,
              ElementsAre(testing::Contains("OpSelectionMerge")));
  EXPECT_THAT(remedy("crash:OpSelectionMerge", branching, branching).avoided_shapes,
              testing::IsEmpty());
}

TEST_F(Remedies, AShapeWithAPassCostsACaseOnlyThatPass) {
  Catalog catalog;
  Toolbox toolbox(catalog);
  Case test = branching;
  test.opt_passes = {"--ccp", "--merge-blocks"};
  const auto known = std::make_shared<const Finding>(
      Finding{.avoided_shapes = {{"--merge-blocks", "OpSelectionMerge"}}});
  const SteeredCase plan =
      steer_for_route(test, 1, parse_route("opt+ref", catalog), {known}, toolbox);
  EXPECT_THAT(plan.rewritten.value().opt_passes, ElementsAre("--ccp"));
}

}  // namespace
}  // namespace spvhunt
