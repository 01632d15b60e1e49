// The reducer, the search for the first wrong instruction, and steering, on images, subgroups and
// graphics pipelines.

#include <absl/functional/function_ref.h>
#include <gmock/gmock.h>

#include "harness/steering/oddities.h"
#include "harness/steering/omission.h"
#include "harness/steering/shape.h"
#include "harness/triage/diagnosis.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/planted_faults.h"

namespace spvhunt {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Wanted = absl::FunctionRef<bool(const Case&)>;

Case first_case(const char* features, Wanted is_wanted) {
  for (uint64_t seed = 0; seed < 2000; ++seed)
    if (Case test = generate(seed, 150, {.features = Features::parse(features)}); is_wanted(test))
      return test;
  throw std::logic_error("no such case is generated");
}

Case smallest(const char* features, Wanted is_wanted) {
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const Interest interest = [&](Runner&, const Case& candidate, const Outcome&) {
    return is_wanted(candidate) ? std::optional(std::vector<Difference>()) : std::nullopt;
  };
  return reduce(first_case(features, is_wanted), {}, runners, interest).test;
}

// A case whose outputs change when that opcode of that stage does, reduced on the faulty tool.
std::pair<Case, Finding> diagnosed(const char* features, const std::string& opcode,
                                   StageKind stage) {
  FaultyRig rig(opcode);
  const Case start = first_case(features, [&](const Case& test) {
    for (uint32_t i = 0; i < test.shaders.size(); ++i)
      if (has_opcode(test.shaders[i].module, opcode) != (stage_of(test, i) == stage)) return false;
    return rig.run(test).verdict == Verdict::WrongResult;
  });
  Failure failure{rig.route, start, rig.run(start)};
  reduce_or_throw(rig.runner, failure, {});
  return {failure.test, describe(rig.runner, failure, true, {})};
}

Trigger mirrored_sampling() { return {"OpImageSampleExplicitLod", {"mirrored-repeat"}}; }

TEST(ReduceImages, OnlyTheStateThatIsNeededStays) {
  // With these, a sampler that nothing uses could match too.
  const Case result =
      smallest("+sampling,-entry-points,-recreation,-image-arrays",
               [](const Case& test) { return has_match(test, mirrored_sampling()); });
  EXPECT_THAT(oddities_in(result), ElementsAre("mirrored-repeat"));
  EXPECT_EQ(result.steps.size(), 1);
  EXPECT_EQ(result.samplers.size(), 1);
  ASSERT_EQ(result.images.size(), 1);
  EXPECT_EQ(result.images[0].extent, (Extent{1, 1, 1}));
  EXPECT_EQ(result.images[0].levels, 1);
  EXPECT_LE(count_inside_functions(result), 9);
}

TEST(ReduceImages, AnOmissionGoesByTheSamplerThatIsBound) {
  Case test = first_case("+sampling,-graphics,-pixels",
                         [](const Case& each) { return has_match(each, mirrored_sampling()); });
  const Case trimmed = with_omissions(test, std::array{mirrored_sampling()}).value();
  Catalog catalog;
  EXPECT_EQ(Runner(catalog).why_illegal(trimmed), std::nullopt);
  EXPECT_FALSE(has_match(trimmed, mirrored_sampling()));

  for_each_state(test, Overloaded{[](Sampler& each) { each.address.fill(AddressMode::Repeat); },
                                  [](auto&) {}});
  EXPECT_EQ(with_omissions(test, std::array{mirrored_sampling()}), std::nullopt);
}

TEST(ReduceSubgroups, OneSubgroupIsLeftAndTheOperationIsNamed) {
  const auto [result, finding] =
      diagnosed("+subgroups,-graphics", "OpGroupNonUniformShuffleXor", StageKind::Compute);
  const Pipeline& pipeline = result.pipelines.at(0);
  const Extent size = workgroup_size(result, pipeline).value();
  EXPECT_THAT(size, ElementsAre(testing::Le(64), 1, 1));
  EXPECT_EQ(pipeline.subgroup_size, size[0]);
  EXPECT_EQ(std::get<Dispatch>(result.steps.at(0)).groups, (Extent{1, 1, 1}));
  EXPECT_THAT(finding.first_wrong.value().text, HasSubstr("OpGroupNonUniformShuffleXor"));
  EXPECT_THAT(finding.title, HasSubstr("with OpGroupNonUniformShuffleXor"));
}

TEST(ReduceSubgroups, WhatOnlyNumberedTheInvocationsGoes) {
  const Case result = smallest("+subgroups,-graphics", [](const Case& test) {
    const Shape shape = shape_of(test, {});
    const Outcome outcome = interpret(test, {.record = true});
    return contains(shape, "OpBitCount") &&
           std::ranges::any_of(outcome.traces[0].values,
                               [](const auto& each) { return each.second.varies; });
  });
  EXPECT_THAT(shape_of(result, {}), testing::Not(Contains(HasSubstr("GroupNonUniform"))));
  EXPECT_EQ(result.pipelines.at(0).subgroup_size, 0);
}

TEST(ReduceGraphics, AFragmentBugLosesTheStagesBeforeIt) {
  const auto [result, finding] = diagnosed("+tessellation", "OpBitReverse", StageKind::Fragment);
  const Graphics& graphics = result.pipelines.at(0).graphics.value();
  EXPECT_EQ(result.shaders.size(), 2);
  EXPECT_EQ(graphics.colors.size() + (graphics.depth ? 1 : 0), 1);
  EXPECT_THAT(result.images.at(0).extent, testing::Each(testing::Le(4)));
  EXPECT_LE(count_inside_functions(result), 14);
  const Bytes& corners = result.buffers[graphics.attributes.at(0).buffer].bytes;
  EXPECT_THAT(to_words(corners), testing::Not(Contains(1)));
  const WrongInstruction& wrong = finding.first_wrong.value();
  EXPECT_EQ(stage_of(result, wrong.shader), StageKind::Fragment);
  EXPECT_THAT(wrong.text, HasSubstr("OpBitReverse"));
  EXPECT_NE(wrong.actual, "");
}

// The members of the structs that the fragment stage takes in, at any depth.
uint32_t passed_members(const Case& test) {
  const Module& module = test.shaders.back().module;
  const TypeTable types(module);
  uint32_t count = 0;
  const auto add = [&](const auto& self, Type type) -> void {
    count += size32(type->members);
    for (const Type member : type->members) self(self, member);
  };
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpVariable && each.operands[0] == word(spv::StorageClass::Input))
      add(add, types[each.type]->element);
  return count;
}

TEST(ReduceGraphics, ABugBetweenStagesLosesOtherMembersAndTheCodeForItsPosition) {
  FaultyRig rig("nested");
  for (const Case& start : draws_with_faulty_nested_outputs(6)) {
    Failure failure{rig.route, start, rig.run(start)};
    reduce_or_throw(rig.runner, failure, {});
    EXPECT_THAT(shape_of(failure.test, {}), testing::IsSubsetOf({"Fragment", "OpCompositeConstruct",
                                                                 "Vertex", "PointSize", "points"}));
    // The inner struct with one member, and the member that is read.
    EXPECT_LE(passed_members(failure.test), 3);
  }
}

TEST(ReduceGraphics, AVertexBugIsNamedInItsOwnModule) {
  const auto [result, finding] =
      diagnosed("+graphics,-tessellation,-geometry", "OpBitReverse", StageKind::Vertex);
  EXPECT_LE(std::get<Draw>(result.steps.at(0)).commands.at(0).count, 3);
  EXPECT_LE(count_inside_functions(result), 25);
  EXPECT_EQ(stage_of(result, finding.first_wrong.value().shader), StageKind::Vertex);
  EXPECT_THAT(finding.triggers, Contains(Trigger{"OpBitReverse", {}, "use other opcodes"}));
}

}  // namespace
}  // namespace spvhunt
