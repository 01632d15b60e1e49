// The binary format, the control-flow graph and the editor.

#include <gtest/gtest.h>

#include "generators/generate.h"
#include "oracles/tools/assembly.h"
#include "spirv/assembler/editor.h"
#include "spirv/module/binary.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"
#include "spirv/support/errors.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using enum spv::Op;

// Written out by word, so that nothing of ours has a part in it.
// clang-format off
const Words by_word = {
    0x07230203, 0x00010300, 0x00080001, 9, 0,
    0x00040015, 1, 64, 0,        // %1 = OpTypeInt 64 0
    0x0005002b, 1, 2, 5, 6,      // %2 = OpConstant %1 0x600000005
    0x000600fb, 2, 3, 7, 8, 4,   // OpSwitch %2 %3 0x800000007 %4
    0x0003fff0, 0xdead, 0xbeef,  // an opcode that no grammar has
};
// clang-format on

TEST(Binary, WordsAreReadAsTheSpecificationLaysThemOut) {
  const Module module = parse_module(by_word);
  EXPECT_EQ(module.version, Version::V1_3);
  EXPECT_EQ(module.bound, 9U);
  ASSERT_EQ(module.instructions.size(), 4U);
  EXPECT_EQ(module.instructions[1], (Instruction{OpConstant, 1, 2, {5, 6}}));
  EXPECT_EQ(literal_value(module.instructions[1]), 0x600000005U);
  EXPECT_EQ(cases_of(module.instructions[2]).at(0).literal, 0x800000007U);
  EXPECT_EQ(targets_of(module.instructions[2]), (std::vector<Id>{3, 4}));
  EXPECT_EQ(write_module(module), by_word);
}

TEST(Binary, EitherByteOrderGivesTheSameModule) {
  Bytes bytes = to_bytes(by_word);
  EXPECT_EQ(write_module(parse_module(bytes)), by_word);
  for (auto at = bytes.begin(); at != bytes.end(); at += 4) std::reverse(at, at + 4);
  EXPECT_EQ(write_module(parse_module(bytes)), by_word);
}

TEST(Binary, GeneratedModulesSurviveWritingAndParsing) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Module module = generate(seed, 500).shaders[0].module;
    const Words words = write_module(module);
    EXPECT_TRUE(parse_module(words) == module) << seed;
    EXPECT_EQ(write_module(parse_module(words)), words) << seed;
  }
}

TEST(Binary, LinesBetweenFunctionsStayInPlace) {
  const Module module = assemble(R"(
    OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    %file = OpString "four" %void = OpTypeVoid %procedure = OpTypeFunction %void
    %main = OpFunction %void None %procedure %a = OpLabel OpReturn OpFunctionEnd
    OpLine %file 7 1
    %other = OpFunction %void None %procedure %b = OpLabel OpReturn OpFunctionEnd)",
                                 Version::V1_0);
  const Module again = parse_module(write_module(module));
  EXPECT_EQ(validation_errors(again), "");
  EXPECT_TRUE(again == module);
  EXPECT_EQ(again.instructions.at(11).op, OpLine);
  EXPECT_EQ(string_at(again.instructions[4], 0), "four");
  EXPECT_EQ(Outline(again).functions().size(), 2U);
}

TEST(Binary, ACutAnywhereButBetweenInstructionsIsBadInput) {
  const Bytes bytes = to_bytes(by_word);
  constexpr size_t between[] = {20, 36, 56, 80};
  for (size_t size = 0; size < bytes.size(); ++size) {
    if (contains(between, size)) continue;
    EXPECT_THROW(parse_module(std::span(bytes).first(size)), BadInput) << size;
  }
}

TEST(Binary, ABrokenWordIsBadInput) {
  const auto parse_with = [](size_t index, uint32_t value) {
    Words words = by_word;
    words[index] = value;
    parse_module(words);
  };
  EXPECT_THROW(parse_with(0, 0x07230204), BadInput);
  EXPECT_THROW(parse_with(3, max_id_bound + 1), BadInput);
  EXPECT_THROW(parse_with(5, 0x00000015), BadInput);  // no length
  EXPECT_THROW(parse_with(5, 0x00010015), BadInput);  // no room for the result
  EXPECT_THROW(parse_with(6, 0), BadInput);
  EXPECT_THROW(parse_with(6, 9), BadInput);  // the bound itself
}

TEST(Binary, AFullBufferIsLeftAloneAndNotCutShort) {
  const Module module = parse_module(by_word);
  Words buffer(by_word.size() - 1);
  EXPECT_THROW(write_module(module, buffer), AssemblyError);
  EXPECT_EQ(buffer, Words(buffer.size()));
  buffer.push_back(0);
  EXPECT_EQ(write_module(module, buffer), by_word.size());
  EXPECT_EQ(buffer, by_word);
}

TEST(Binary, AnInstructionTooLongForItsWordCountIsRefused) {
  Module module{.instructions = {{.op = OpSourceExtension, .operands = Operands(0xfffe, 1)}}};
  EXPECT_EQ(write_module(module)[5] >> 16, 0xffffU);
  module.instructions[0].operands.push_back(0);
  EXPECT_THROW(write_module(module), AssemblyError);
}

// A loop round a selection, with the loop's merge block written ahead of its body.
TEST(Flow, DominatorsAndOrderFollowTheStructure) {
  const Case test = make_case({.body = R"(
    OpBranch %header
    %header = OpLabel OpLoopMerge %done %latch None OpBranchConditional %true %choose %done
    %done = OpLabel OpReturn
    %choose = OpLabel OpSelectionMerge %joined None OpBranchConditional %true %left %right
    %left = OpLabel OpBranch %joined
    %joined = OpLabel OpBranch %latch
    %latch = OpLabel OpBranch %header
    %right = OpLabel OpBranch %joined
    %dead = OpLabel)"});
  enum : uint32_t { Entry, Header, Done, Choose, Left, Joined, Latch, Right, Dead };
  const Outline outline(test.shaders[0].module);
  const Flow flow(outline, outline.functions()[0]);
  EXPECT_EQ(flow.successors(Header), (Words{Choose, Done}));
  EXPECT_EQ(flow.predecessors(Header), (Words{Entry, Latch}));
  EXPECT_FALSE(flow.is_reachable(Dead));

  const Words dominators[] = {{Entry},
                              {Entry, Header},
                              {Entry, Header, Done},
                              {Entry, Header, Choose},
                              {Entry, Header, Choose, Left},
                              {Entry, Header, Choose, Joined},
                              {Entry, Header, Choose, Joined, Latch},
                              {Entry, Header, Choose, Right},
                              {}};
  for (uint32_t below = Entry; below <= Dead; ++below)
    for (uint32_t above = Entry; above <= Dead; ++above)
      EXPECT_EQ(flow.dominates(above, below), contains(dominators[below], above))
          << above << " over " << below;

  Words order = flow.structured_order();
  ASSERT_EQ(order.size(), 8U);
  std::sort(order.begin() + 3, order.begin() + 5);  // either arm may come first
  EXPECT_EQ(order, (Words{Entry, Header, Choose, Left, Right, Joined, Latch, Done}));
}

// The shader computes (10 + 1) * 2, with a phi between the two steps.
class Editing : public testing::Test {
 protected:
  static constexpr Id sum = 500;
  static constexpr Id phi = 501;
  static constexpr Id product = 502;

  size_t at(Id id) const { return editor.outline().position_of(id); }
  Value number(uint32_t bits) { return editor.assembler().u32(bits); }
  CheckedWords result() { return outputs_of(make_case(std::move(editor).finish(), {10}, 1)); }

  Case original = make_case({.annotations = "OpName %500 \"sum\"",
                             .body = R"(
    %500 = OpIAdd %u32 %x %c1
    OpSelectionMerge %next None OpSwitch %x %next
    %next = OpLabel
    %501 = OpPhi %u32 %500 %entry
    %502 = OpIMul %u32 %501 %c2)",
                             .results = {"%502"}});
  Editor editor{original.shaders[0].module};
};

TEST_F(Editing, NoEditChangesNothing) {
  EXPECT_LT(number(1).id, original.shaders[0].module.bound);
  EXPECT_TRUE(std::move(editor).finish() == original.shaders[0].module);
}

TEST_F(Editing, AnInstructionIsChangedOrComputedAnotherWay) {
  editor.change(at(sum)).op = OpISub;
  editor.recompute(at(product), [&](Code& code) {
    return code.apply(OpIMul, {editor.value(phi), number(100)});
  });
  EXPECT_EQ(result(), CheckedWords{900});
}

TEST_F(Editing, ARemovedInstructionTakesItsNameAlong) {
  editor.replace_uses(sum, number(4).id);
  editor.remove(at(sum));
  EXPECT_EQ(result(), CheckedWords{8});
}

TEST_F(Editing, LaterWrappersSitCloserToTheResult) {
  editor.wrap_result(at(phi),
                     [&](Code& code, Value v) { return code.apply(OpIAdd, {v, number(4)}); });
  editor.wrap_result(at(phi),
                     [&](Code& code, Value v) { return code.apply(OpIMul, {v, number(3)}); });
  EXPECT_EQ(result(), CheckedWords{(11 * 3 + 4) * 2});
}

TEST_F(Editing, InsertedCodeKeepsClearOfMergesAndPhis) {
  const Pointer variable =
      editor.add_variable(editor.outline().functions()[0], editor.assembler().u32());
  const size_t branch = editor.outline().block_at(at(sum))->last;
  editor.insert_before(branch, [&](Code& code) { code.store(variable, number(7)); });
  Value loaded;
  editor.insert_before(at(phi), [&](Code& code) { loaded = code.load(variable); });
  editor.insert_after(at(product), [&](Code& code) { code.store(variable, number(0)); });
  editor.change(at(product)).operands[1] = loaded.id;
  EXPECT_EQ(result(), CheckedWords{77});
}

}  // namespace
}  // namespace spvhunt
