#include <gmock/gmock.h>

#include "spirv/assembler/function_builder.h"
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

// Follows two links from the root, and copies that node's word to the output.
Case list_walk(uint32_t alignment) {
  Assembler assembler(Version::V1_5);
  assembler.require(spv::Capability::Shader);
  const Type address = assembler.linked_block({assembler.u32()});
  const Pointer root = assembler.storage_buffer({0, 0}, {address}, Access::ReadOnly);
  const Pointer out = assembler.storage_buffer({0, 1}, {assembler.u32()}, Access::ReadWrite);
  FunctionBuilder code(assembler, assembler.void_type());
  const auto member = [&](Value node, uint32_t index) {
    const Pointer at = code.access({node.id, node.type}, {index});
    return code.emit(Op::OpLoad, at.pointee(), {at, spv::MemoryAccessMask::Aligned, alignment});
  };
  const Value first = code.load(code.access(root, {0U}));
  const Value value = member(member(member(first, 0), 0), 1);
  code.store(code.access(out, {0U}), value);
  assembler.compute_entry(std::move(code).finish(), "main", {});
  // The root leads to the node at 32, that to the one at 16, and that back.
  Case test =
      make_case(std::move(assembler).finish(), {32, 0, 0, 0, 32, 0, 111, 0, 16, 0, 222, 0}, 1);
  test.buffers[0].addresses = {0, 16, 32};
  return test;
}

TEST(DeviceAddresses, LeadThroughLinkedNodes) {
  EXPECT_EQ(outputs_of(list_walk(8)), CheckedWords{222});
}

TEST(DeviceAddresses, MustBeDeclaredAlignedAndInside) {
  EXPECT_EQ(interpret(list_walk(16)).status, Status::Undefined);
  Case test = list_walk(8);
  test.buffers[0].bytes.resize(40);
  EXPECT_EQ(interpret(test).status, Status::Undefined);
  test.buffers[0].addresses = {0};
  EXPECT_EQ(interpret(test).status, Status::Unsupported);
}

}  // namespace
}  // namespace spvhunt
