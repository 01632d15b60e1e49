// Runs that are defined, and what they leave in the buffers.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

constexpr std::nullopt_t unchecked = std::nullopt;

TEST(Interpreter, CompositesAreTakenApartAndRebuilt) {
  const ShaderText text{.declarations = R"(
    %pairs = OpTypeArray %u32x2 %c2
    %whole = OpTypeStruct %u8 %pairs %u32
    %null = OpConstantNull %whole)",
                        .body = R"(
    %pair = OpCompositeConstruct %u32x2 %x %c1
    %quad = OpCompositeConstruct %u32x4 %c2 %pair %c3
    %picked = OpVectorShuffle %u32x2 %pair %quad 5 0
    %filled = OpCompositeInsert %whole %picked %null 1 1
    %a = OpCompositeExtract %u32 %filled 1 1 0
    %b = OpCompositeExtract %u32 %filled 1 1 1
    %c = OpCompositeExtract %u32 %filled 2
    %changed = OpVectorInsertDynamic %u32x4 %quad %c9 %id
    %d = OpVectorExtractDynamic %u32 %changed %c1)",
                        .results = {"%a", "%b", "%c", "%d"},
                        .input = {40, 50}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{3, 40, 0, 40, 3, 50, 0, 9}));
}

TEST(Interpreter, BitcastsPutLowBitsInLowComponents) {
  const ShaderText text{.declarations = "%u8x4 = OpTypeVector %u8 4 %u16x4 = OpTypeVector %u16 4",
                        .body = R"(
    %bytes = OpBitcast %u8x4 %x
    %turned = OpVectorShuffle %u8x4 %bytes %bytes 1 2 3 0
    %a = OpBitcast %u32 %turned
    %pair = OpCompositeConstruct %u32x2 %c7 %x
    %long = OpBitcast %u64 %pair
    %b = OpUConvert %u32 %long
    %shorts = OpBitcast %u16x4 %pair
    %last = OpCompositeExtract %u16 %shorts 3
    %c = OpUConvert %u32 %last)",
                        .results = {"%a", "%b", "%c"},
                        .input = {0x11223344}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{0x44112233, 7, 0x1122}));
}

TEST(Interpreter, SelectAnyAndAllLookAtEachComponent) {
  const ShaderText text{.declarations = R"(
    %boolx2 = OpTypeVector %bool 2
    %limits = OpConstantComposite %u32x2 %c1 %c2)",
                        .body = R"(
    %both = OpCompositeConstruct %u32x2 %x %x
    %below = OpULessThan %boolx2 %both %limits
    %any = OpAny %bool %below %a = OpSelect %u32 %any %c1 %c0
    %all = OpAll %bool %below %b = OpSelect %u32 %all %c1 %c0
    %larger = OpSelect %u32x2 %below %limits %both
    %c = OpCompositeExtract %u32 %larger 1)",
                        .results = {"%a", "%b", "%c"},
                        .input = {0, 1, 5}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{1, 1, 2, 1, 0, 2, 0, 0, 5}));
}

TEST(Interpreter, PhisSwapAtOnceAndLanesLoopTheirOwnNumberOfTimes) {
  const ShaderText text{.body = R"(
    OpBranch %loop
    %loop = OpLabel
    %a = OpPhi %u32 %c7 %entry %b %loop
    %b = OpPhi %u32 %c9 %entry %a %loop
    %i = OpPhi %u32 %c0 %entry %next %loop
    %next = OpIAdd %u32 %i %c1
    %more = OpULessThan %bool %i %x
    OpLoopMerge %done %loop None
    OpBranchConditional %more %loop %done
    %done = OpLabel)",
                        .results = {"%a", "%b", "%i"},
                        .input = {3, 0, 100, 1}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{9, 7, 3, 7, 9, 0, 7, 9, 100, 9, 7, 1}));
}

// Sums the even numbers below x, and returns early when x is 9.
TEST(Interpreter, LanesBreakContinueAndReturnApart) {
  const ShaderText text{.body = R"(
    %quits = OpIEqual %bool %x %c9
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %u32 %c0 %entry %next %latch
    %sum = OpPhi %u32 %c0 %entry %new_sum %latch
    %at_end = OpIEqual %bool %i %x
    OpLoopMerge %done %latch None
    OpBranchConditional %at_end %done %test
    %test = OpLabel
    %bit = OpBitwiseAnd %u32 %i %c1 %odd = OpIEqual %bool %bit %c1
    OpBranchConditional %odd %latch %even
    %even = OpLabel
    OpSelectionMerge %add None
    OpBranchConditional %quits %quit %add
    %quit = OpLabel OpReturn
    %add = OpLabel %added = OpIAdd %u32 %sum %i OpBranch %latch
    %latch = OpLabel
    %new_sum = OpPhi %u32 %sum %test %added %add
    %next = OpIAdd %u32 %i %c1
    OpBranch %loop
    %done = OpLabel)",
                        .results = {"%sum"},
                        .input = {7, 9, 0, 4}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{12, untouched, 0, 2}));
}

// The selector has the input in its top byte.
ShaderText switch_with_fallthrough(std::string_view type, uint32_t shift, const char* cases) {
  return {.declarations = fmt::format("%shift = OpConstant %u32 {}", shift),
          .body = fmt::format(R"(
    %sized = OpSConvert {0} %x
    %selector = OpShiftLeftLogical {0} %sized %shift
    OpSelectionMerge %done None
    OpSwitch %selector %other {1}
    %first = OpLabel OpBranch %second
    %second = OpLabel %from = OpPhi %u32 %c1 %first %c2 %entry OpBranch %done
    %other = OpLabel OpBranch %done
    %done = OpLabel %result = OpPhi %u32 %from %second %c3 %other)",
                              type, cases),
          .results = {"%result"},
          .input = {0, 1, 0xff, 2}};
}

TEST(Interpreter, SwitchesFallThroughAndReadLiteralsOfAnyWidth) {
  const CheckedWords expected{3, 1, 2, 3};
  EXPECT_EQ(outputs_of(switch_with_fallthrough("%i8", 0, "1 %first -1 %second")), expected);
  EXPECT_EQ(outputs_of(switch_with_fallthrough("%u16", 8, "0x100 %first 0xff00 %second")),
            expected);
  EXPECT_EQ(outputs_of(switch_with_fallthrough(
                "%u64", 56, "0x0100000000000000 %first 0xff00000000000000 %second")),
            expected);
}

TEST(Interpreter, CallsShareVariablesByPointerAndStartTheirOwnAfresh) {
  const ShaderText text{.declarations = R"(
    %signature = OpTypeFunction %u32 %local %u32
    %private = OpTypePointer Private %u32
    %calls = OpVariable %private Private %c0)",
                        .variables = "%total = OpVariable %local Function %c1",
                        .body = R"(
    %first = OpFunctionCall %u32 %add_to %total %x
    %second = OpFunctionCall %u32 %add_to %total %c2
    %sum = OpLoad %u32 %total
    %count = OpLoad %u32 %calls)",
                        .results = {"%second", "%sum", "%count"},
                        .functions = R"(
    %add_to = OpFunction %u32 None %signature
    %target = OpFunctionParameter %local %amount = OpFunctionParameter %u32
    %start = OpLabel
    %own = OpVariable %local Function %c5
    %initial = OpLoad %u32 %own OpStore %own %c0
    %old = OpLoad %u32 %target %new = OpIAdd %u32 %old %amount OpStore %target %new
    %seen = OpLoad %u32 %calls %one_more = OpIAdd %u32 %seen %c1 OpStore %calls %one_more
    OpReturnValue %initial
    OpFunctionEnd)",
                        .input = {10, 20}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{5, 13, 2, 5, 23, 2}));
}

TEST(Interpreter, EachLaneIndexesItsOwnCopyOfALocalArray) {
  const ShaderText text{.declarations = R"(
    %three = OpTypeArray %u32 %c3 %to_three = OpTypePointer Function %three
    %start = OpConstantComposite %three %c4 %c5 %c6)",
                        .variables = "%array = OpVariable %to_three Function %start",
                        .body = R"(
    %at = OpAccessChain %local %array %x OpStore %at %c9
    %all = OpLoad %three %array
    %a = OpCompositeExtract %u32 %all 0 %b = OpCompositeExtract %u32 %all 2)",
                        .results = {"%a", "%b"},
                        .input = {2, 0, 1}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{4, 9, 9, 6, 4, 6}));
}

// Rebinds the output as a struct with gaps: a word, then two more at offsets 8 and 16.
CheckedWords stored_with_gaps(const std::string& body) {
  Case test = make_case({.annotations = R"(
    OpDecorate %spaced ArrayStride 8
    OpMemberDecorate %record 0 Offset 0 OpMemberDecorate %record 1 Offset 8
    OpDecorate %block Block OpMemberDecorate %block 0 Offset 4
    OpDecorate %view DescriptorSet 0 OpDecorate %view Binding 1)",
                         .declarations = R"(
    %spaced = OpTypeArray %u32 %c2 %record = OpTypeStruct %u32 %spaced %block = OpTypeStruct %record
    %to_record = OpTypePointer StorageBuffer %record %to_block = OpTypePointer StorageBuffer %block
    %view = OpVariable %to_block StorageBuffer
    %two = OpConstantComposite %spaced %c2 %c3 %value = OpConstantComposite %record %c1 %two)",
                         .body = body});
  test.buffers[1].bytes = to_bytes(Words(7, untouched));
  return outputs_of(test);
}

TEST(Interpreter, PaddingIsUncheckedOnlyInsideAnAggregateStoredWhole) {
  EXPECT_EQ(stored_with_gaps("%at = OpAccessChain %to_record %view %c0 OpStore %at %value"),
            (CheckedWords{untouched, 1, unchecked, 2, unchecked, 3, untouched}));
  EXPECT_EQ(stored_with_gaps("%at = OpAccessChain %stored %view %c0 %c1 %c1 OpStore %at %c9"),
            (CheckedWords{untouched, untouched, untouched, untouched, untouched, 9, untouched}));
}

TEST(Interpreter, ABindingsOffsetAndRangeSetWhatTheShaderSees) {
  Case test =
      make_case({.body = "%length = OpArrayLength %u32 %in 0", .results = {"%x", "%length"}});
  test.buffers[0].bytes = to_bytes(Words{1, 2, 3, 4, 5, 6});
  test.pipelines[0].bindings[0] = {.slot = {0, 0}, .offset = 8, .range = 14};
  EXPECT_EQ(outputs_of(test), (CheckedWords{3, 3}));
}

TEST(Interpreter, PoisonStaysInItsComponent) {
  const ShaderText text{.declarations = "%amounts = OpConstantComposite %u32x2 %c1 %c2",
                        .body = R"(
    %counts = OpCompositeConstruct %u32x2 %c1 %x
    %shifted = OpShiftLeftLogical %u32x2 %amounts %counts
    %a = OpCompositeExtract %u32 %shifted 0
    %b = OpCompositeExtract %u32 %shifted 1
    %times_zero = OpIMul %u32 %b %c0
    %passed_over = OpSelect %u32 %true %c7 %b
    %long = OpBitcast %u64 %shifted %low = OpUConvert %u32 %long)",
                        .results = {"%a", "%b", "%times_zero", "%passed_over", "%low"},
                        .input = {32, 3}};
  EXPECT_EQ(outputs_of(text),
            (CheckedWords{2, unchecked, unchecked, 7, unchecked, 2, 16, 0, 7, 2}));
}

TEST(Interpreter, UndefinedValuesArePoison) {
  const ShaderText text{.variables = "%fresh = OpVariable %local Function",
                        .body = R"(
    %a = OpUndef %u32
    %b = OpLoad %u32 %fresh
    %pair = OpCompositeConstruct %u32x2 %c1 %c2
    %holed = OpVectorShuffle %u32x2 %pair %pair 0xffffffff 1
    %c = OpCompositeExtract %u32 %holed 0 %d = OpCompositeExtract %u32 %holed 1
    OpStore %x_at %a %e = OpLoad %u32 %x_at)",
                        .results = {"%a", "%b", "%c", "%d", "%e"}};
  EXPECT_EQ(outputs_of(text), (CheckedWords{unchecked, unchecked, unchecked, 2, unchecked}));
}

TEST(Interpreter, SpecializationReachesExpressionsAndArrayLengths) {
  Case test = make_case({.annotations = "OpDecorate %n SpecId 3 OpDecorate %flag SpecId 4",
                         .declarations = R"(
    %n = OpSpecConstant %u32 2 %flag = OpSpecConstantFalse %bool
    %twice = OpSpecConstantOp %u32 IMul %n %c2
    %chosen = OpSpecConstantOp %u32 Select %flag %twice %c1
    %sized = OpTypeArray %u32 %twice %to_sized = OpTypePointer Function %sized)",
                         .variables = "%array = OpVariable %to_sized Function",
                         .body = "%at = OpAccessChain %local %array %c3",
                         .results = {"%twice", "%chosen"}});
  EXPECT_EQ(outputs_of(test), (CheckedWords{4, 1}));
  test.pipelines[0].specialization = {{3, 10}, {4, 1}, {99, 0}};
  EXPECT_EQ(outputs_of(test), (CheckedWords{20, 20}));
  test.pipelines[0].specialization = {{3, 1}};
  EXPECT_EQ(interpret(test).status, Status::Undefined);
}

TEST(Interpreter, AnArrayOfDescriptorsReachesEachBuffer) {
  Case test =
      make_case({.annotations = "OpDecorate %many DescriptorSet 1 OpDecorate %many Binding 0",
                 .declarations = R"(
    %buffers = OpTypeArray %buffer %c2 %to_buffers = OpTypePointer StorageBuffer %buffers
    %many = OpVariable %to_buffers StorageBuffer)",
                 .body = "%at = OpAccessChain %stored %many %x %c0 %c1 %a = OpLoad %u32 %at",
                 .results = {"%a"}});
  for (const uint32_t element : {0U, 1U}) {
    test.pipelines[0].bindings.push_back(
        {.slot = {1, 0}, .buffer = size32(test.buffers), .element = element});
    test.buffers.push_back({"element", to_bytes(Words{0, 70 + element})});
  }
  EXPECT_EQ(outputs_of(test), CheckedWords{70});
  test.buffers[0].bytes = to_bytes(Words{1});
  EXPECT_EQ(outputs_of(test), CheckedWords{71});
  test.buffers[0].bytes = to_bytes(Words{2});
  EXPECT_EQ(interpret(test).status, Status::Undefined);
}

TEST(Interpreter, EveryWorkgroupRunsAndLaterStepsSeeEarlierOnes) {
  Case test = make_case({.body = "%sum = OpIAdd %u32 %x %id OpStore %x_at %sum",
                         .results = {"%sum"},
                         .input = {0, 0, 0}});
  test.buffers[0].bytes = test.buffers[1].bytes = to_bytes(Words(300, 1));
  test.steps.assign(2, Dispatch{.groups = {100, 1, 1}});
  CheckedWords expected;
  for (uint32_t id = 0; id < 300; ++id) expected.emplace_back(1 + 2 * id);
  EXPECT_EQ(outputs_of(test), expected);
}

}  // namespace
}  // namespace spvhunt
