#include "generators/generate.h"

#include <gtest/gtest.h>

#include "spirv/module/binary.h"
#include "spirv/module/outline.h"
#include "spirv/semantics/operation.h"
#include "spirv/support/errors.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using enum spv::Op;

uint64_t invocations_of(const Case& test) {
  uint64_t total = 0;
  for (const Step& step : test.steps) {
    const auto& [pipeline, groups] = std::get<Dispatch>(step);
    const Extent size = workgroup_size(test, test.pipelines[pipeline]).value();
    total += uint64_t{size[0]} * size[1] * size[2] * groups[0] * groups[1] * groups[2];
  }
  return total;
}

// The names of the opcodes and capabilities in a case.
std::set<std::string> vocabulary_of(const Case& test) {
  std::set<std::string> names;
  for (const Shader& shader : test.shaders) {
    const Outline outline(shader.module);
    for (const Instruction& each : shader.module.instructions)
      names.insert(each.op == OpCapability ? name_of("Capability", each.operands[0])
                                           : name_of(outline.opcode_of(each)));
  }
  return names;
}

TEST(Generate, CasesAreValidAndDefined) {
  constexpr uint32_t sizes[] = {1, 30, 100, 300, 1000};
  constexpr const char* lists[] = {"all",
                                   "none",
                                   "all",
                                   "-int8,-int16,-int64",
                                   "all",
                                   "-storage8,-storage16",
                                   "loops,switches,jumps,calls,returns",
                                   "all",
                                   "vectors,arrays,structs,blocks,locals,int8"};
  for (uint64_t seed = 0; seed < 315; ++seed) {
    const Case test =
        generate(seed, sizes[seed % 5], {Features::parse(lists[seed % 9]), all_versions[seed % 7]});
    SCOPED_TRACE(test.history.back());
    check_references(test);
    for (const Shader& shader : test.shaders) {
      ASSERT_EQ(validation_errors(shader.module, test.features.contains("scalarBlockLayout")), "");
      EXPECT_LE(shader.module.version, all_versions[seed % 7]);
    }
    const Outcome outcome = interpret(test);
    ASSERT_EQ(outcome.status, Status::Defined) << describe_stop(test, outcome);
    EXPECT_FALSE(outcome.stored_poison());
    if (!test.pipelines[0].graphics && test.images.empty()) {
      EXPECT_GE(invocations_of(test), 64U);
    }
    EXPECT_FALSE(std::ranges::equal(outcome.buffers, test.buffers, {}, &ExpectedBuffer::bytes,
                                    &Buffer::bytes))
        << "nothing was written";
  }
}

// Floats must not be checked only in name.
TEST(Generate, NearlyAllThatFloatCasesWriteIsChecked) {
  size_t bounded = 0;
  size_t open = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Outcome outcome = interpret(generate(
        seed, 500, {Features::parse("floats,float16,float64,vectors,glsl,precise,inexact")}));
    ASSERT_EQ(outcome.status, Status::Defined) << seed;
    bounded += std::ranges::count(outcome.buffers[1].states, ByteState::Bounded);
    open += std::ranges::count(outcome.buffers[1].states, ByteState::Open);
  }
  EXPECT_GT(bounded, 10'000U);
  EXPECT_LT(open * 5, bounded);
}

TEST(Generate, TheSeedDecidesTheBytes) {
  std::set<uint64_t> digests;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Case first = generate(seed, 300);
    const Case second = generate(seed, 300);
    EXPECT_TRUE(first == second) << seed;
    EXPECT_EQ(write_module(first.shaders[0].module), write_module(second.shaders[0].module));
    digests.insert(digest(first));
  }
  EXPECT_EQ(digests.size(), 30U);
}

// g++ and clang order a call's arguments oppositely, and both give this. When a change to the
// generator moves it, check that they still agree.
TEST(Generate, TheBytesAreTheSameWithAnyCompilerAndHeaders) {
  // Older headers cannot spell these two.
  const Profile profile{Features::parse("-reconvergence,-fast-math")};
  uint64_t all = 0;
  for (uint64_t seed = 0; seed < 300; ++seed)
    all ^= digest(generate(seed, seed % 2 != 0 ? 2000 : 100, profile));
  EXPECT_EQ(all, 0x6bd6'b79d'08cc'6038);
}

TEST(Generate, SizeIsRoughlyKept) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const size_t count = count_instructions(generate(seed, 4000, {Features::parse("-pixels")}));
    EXPECT_GT(count, 2000U) << seed;
    EXPECT_LT(count, 8000U) << seed;
  }
}

TEST(Generate, AFeatureAppearsOnlyWhenTheProfileHasIt) {
  const std::pair<std::string, std::string> signs[] = {
      {"int8", "Int8"},
      {"int16", "Int16"},
      {"int64", "Int64"},
      {"storage8", "StorageBuffer8BitAccess"},
      {"storage16", "StorageBuffer16BitAccess"},
      {"glsl", "SMax"},
      {"extended", "OpUMulExtended"},
      {"calls", "OpFunctionCall"},
      {"switches", "OpSwitch"},
      {"loops", "OpLoopMerge"},
      {"floats", "OpTypeFloat"},
      {"float16", "Float16"},
      {"float64", "Float64"},
      {"matrices", "OpTypeMatrix"},
      {"signed-zero", "SignedZeroInfNanPreserve"},
      {"specialization", "OpSpecConstantOp"},
      {"dot-products", "DotProduct"},
      {"variable-pointers", "VariablePointers"},
      {"addresses", "PhysicalStorageBufferAddresses"},
      {"assumptions", "ExpectAssumeKHR"},
      {"clock", "ShaderClockKHR"},

      {"atomics", "OpAtomicXor"},
      {"subgroups", "GroupNonUniformBallot"},
      {"memory-model", "VulkanMemoryModel"},
  };
  std::set<std::string> with_all;
  for (uint64_t seed = 0; seed < 400; ++seed) with_all.merge(vocabulary_of(generate(seed, 400)));
  for (const auto& [feature, sign] : signs) {
    EXPECT_TRUE(with_all.contains(sign)) << sign;
    for (uint64_t seed = 0; seed < 30; ++seed) {
      const Case test =
          generate(seed, 400, {Features::parse("-images,-pixels,-graphics,-" + feature)});
      EXPECT_FALSE(vocabulary_of(test).contains(sign)) << sign << " in " << test.history.back();
    }
  }
}

TEST(Generate, SomeBranchesHaveWeightsSomeHandlesFlagsAndSomePointersCopies) {
  int weights = 0;
  int flags = 0;
  int copies = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Case test = generate(
        seed, 400, {Features::parse("-pixels,-graphics,+images,+hints,+volatile,+locals")});
    const Outline outline(test.shaders[0].module);
    for (const Instruction& each : test.shaders[0].module.instructions) {
      if (each.op == OpBranchConditional && each.operands.size() == 5) {
        // Rules that the validator does not check.
        const uint64_t sum = uint64_t{each.operands[3]} + each.operands[4];
        EXPECT_TRUE(sum != 0 && sum <= UINT32_MAX) << seed;
        ++weights;
      }
      if (each.op == OpLoad && each.operands.size() == 2 &&
          outline.definition(each.type)->op == OpTypeImage)
        ++flags;
      if (each.op == OpCopyObject && outline.definition(each.type)->op == OpTypePointer) ++copies;
    }
  }
  EXPECT_GT(weights, 0);
  EXPECT_GT(flags, 0);
  EXPECT_GT(copies, 0);
}

TEST(Generate, SomePointersLiveAcrossBlocksAndSomeBlocksAreLoadedWhole) {
  std::set<Op> far_pointers;
  int whole_blocks = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Case test = generate(
        seed, 600, {Features::parse("locals,privates,arrays,structs,uniforms,selections,loops")});
    const Outline outline(test.shaders[0].module);
    const TypeTable types(outline.module());
    for (size_t at = outline.code_start(); at < outline.module().instructions.size(); ++at) {
      const Instruction& each = outline.module().instructions[at];
      if (each.op != OpLoad) continue;
      if (types[each.type]->is_block) ++whole_blocks;
      if (outline.block_at(outline.position_of(each.operands[0])) != outline.block_at(at))
        far_pointers.insert(outline.definition(each.operands[0])->op);
    }
  }
  EXPECT_TRUE(far_pointers.contains(OpAccessChain));
  EXPECT_TRUE(far_pointers.contains(OpCopyObject));
  EXPECT_GT(whole_blocks, 0);
}

TEST(Generate, ImagesReachFunctionsOnlyByPointer) {
  int by_pointer = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Case test = generate(seed, 1000, {Features::parse("-pixels,-graphics,+sampling,+calls")});
    const TypeTable types(test.shaders[0].module);
    for (const Instruction& each : test.shaders[0].module.instructions) {
      if (each.op != OpFunctionParameter) continue;
      const Type type = types[each.type];
      EXPECT_FALSE(type->is_handle()) << seed;
      if (type->is_pointer() && type->element->is_handle()) ++by_pointer;
    }
  }
  EXPECT_GT(by_pointer, 0);
}

TEST(Generate, AFeatureAfterAPlusSignIsInEveryCase) {
  for (uint64_t seed = 0; seed < 30; ++seed)
    EXPECT_NE(generate(seed, 100, {Features::parse("+quads")}).pipelines[0].subgroup_size, 0U)
        << seed;
}

TEST(Generate, EveryOperationAndKindOfControlFlowIsExecuted) {
  std::set<std::string> missing;
  for (const Operation* operation : all_operations()) missing.insert(name_of(operation->opcode));
  for (const Op op : {OpBranch, OpBranchConditional, OpSwitch, OpSelectionMerge, OpLoopMerge, OpPhi,
                      OpFunctionCall, OpReturn, OpReturnValue, OpSelect, OpAny, OpAll, OpBitcast,
                      OpCompositeConstruct, OpCompositeExtract, OpCompositeInsert, OpVectorShuffle,
                      OpVectorExtractDynamic, OpVectorInsertDynamic})
    missing.insert(name_of(op));
  for (uint64_t seed = 0; seed < 300 && !missing.empty(); ++seed) {
    const Case test = generate(seed, 500);
    const Module& module = test.shaders[0].module;
    const Outline outline(module);
    const Outcome outcome = interpret(test);
    for (size_t i = 0; i < module.instructions.size(); ++i)
      if (outcome.traces[0].executions[i] != 0)
        missing.erase(name_of(outline.opcode_of(module.instructions[i])));
  }
  EXPECT_EQ(missing, std::set<std::string>{});
}

TEST(Features, AListAddsToNoneOrTakesFromAll) {
  Features two;
  two.set(Feature::Loops, true);
  two.set(Feature::PushConstants, true);
  EXPECT_EQ(Features::parse("loops, push-constants"), two);
  Features most = Features::all();
  most.set(Feature::Int8, false);
  EXPECT_EQ(Features::parse("-int8"), most);
  EXPECT_EQ(Features::parse("none"), Features());
  most.insist_on(Feature::Loops);
  EXPECT_EQ(Features::parse("+loops,-int8"), most);
  EXPECT_EQ(Features::parse(most.to_string()), most);
  EXPECT_THROW(Features::parse("loops,lops"), BadInput);
}

TEST(Features, TextReadsBackAsTheSameSet) {
  constexpr uint32_t count = word(Feature::Always);
  // Runs of every length and place reach both the listing and the subtracting form.
  for (uint32_t first = 0; first < count; ++first)
    for (uint32_t length = 0; length <= count; ++length) {
      Features features;
      for (uint32_t i = 0; i < length; ++i)
        features.set(static_cast<Feature>((first + i) % count), true);
      EXPECT_EQ(Features::parse(features.to_string()), features) << features.to_string();
    }
}

TEST(Features, ADeviceOffersOnlyWhatItFullySupports) {
  const Features offered = Features::offered_by({"shaderInt64", "storageBuffer8BitAccess"});
  EXPECT_TRUE(offered.has(Feature::Int64));
  EXPECT_TRUE(offered.has(Feature::Loops));
  EXPECT_FALSE(offered.has(Feature::Int16));
  EXPECT_FALSE(offered.has(Feature::Storage8));
}

}  // namespace
}  // namespace spvhunt
