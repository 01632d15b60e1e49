#include <gtest/gtest.h>

#include "generators/generate.h"
#include "oracles/routes/runner.h"
#include "spirv/case/stage_rules.h"
#include "spirv/module/outline.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using spv::ExecutionMode;

Case graphics_case(uint64_t seed, const char* features = "+graphics") {
  return generate(seed, 300, {Features::parse(features)});
}

bool declares(const Module& module, ExecutionMode mode) {
  return std::ranges::any_of(module.instructions, [&](const Instruction& each) {
    return each.op == Op::OpExecutionMode && each.operands[1] == word(mode);
  });
}

TEST(GraphicsCases, EveryStageIsSpecializedUnderIdsOfItsOwn) {
  std::set<std::string> with_expressions;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::set<uint32_t> ids;
    for (const auto& [name, module] :
         generate(seed, 1000, {Features::parse("+tessellation,+geometry,+specialization")}).shaders)
      for (const Instruction& each : module.instructions) {
        if (each.op == Op::OpSpecConstantOp) with_expressions.insert(name);
        if (each.op != Op::OpDecorate || each.operands[1] != word(spv::Decoration::SpecId))
          continue;
        EXPECT_TRUE(ids.insert(each.operands[2]).second) << seed;
        EXPECT_LT(each.operands[2], 2047U) << "GLSL's limit; " << seed;
      }
  }
  EXPECT_EQ(with_expressions.size(), 5U);
}

TEST(GraphicsCases, TheControlStageLacksThePatchSizeOnlyWithThatFeature) {
  const auto lacking = [](const char* features) {
    int count = 0;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      const Case test = generate(seed, 100, {Features::parse(features)});
      const auto control = std::ranges::find(test.shaders, "tess-control", &Shader::name);
      count += declares(control->module, ExecutionMode::OutputVertices) ? 0 : 1;
    }
    return count;
  };
  EXPECT_GT(lacking("+tessellation"), 0);
  EXPECT_EQ(lacking("+tessellation,-late-patch-size"), 0);
  EXPECT_EQ(lacking("+late-patch-size"), 40);
}

TEST(GraphicsCases, AreLegalDefinedAndMostlyChecked) {
  constexpr const char* lists[] = {
      "+graphics",      "+graphics",    "+tessellation", "+geometry", "+tessellation,+geometry",
      "none,+graphics", "+stage-stores"};
  int mostly_checked = 0;

  for (uint64_t seed = 0; seed < 140; ++seed) {
    const Case test = generate(seed, seed % 3 == 0 ? 1500 : 200,
                               {Features::parse(lists[seed % 7]), all_versions[seed / 7 % 7]});
    SCOPED_TRACE(test.history.back());
    ASSERT_TRUE(test.pipelines[0].graphics.has_value());
    check_references(test);
    for (const Shader& shader : test.shaders)
      ASSERT_EQ(validation_errors(shader.module, test.features.contains("scalarBlockLayout")), "");
    check_stage_rules(test, test.pipelines[0]);
    const Outcome outcome = interpret(test);
    ASSERT_EQ(outcome.status, Status::Defined) << describe_stop(test, outcome);
    EXPECT_FALSE(outcome.stored_poison());
    size_t changed = 0;
    size_t open = 0;
    for (size_t i = 0; i < test.buffers.size(); ++i)
      for (size_t at = 0; at < test.buffers[i].bytes.size(); ++at) {
        const bool is_open = outcome.buffers[i].states[at] == ByteState::Open;
        open += is_open ? 1 : 0;
        changed += !is_open && outcome.buffers[i].bytes[at] != test.buffers[i].bytes[at] ? 1 : 0;
      }
    mostly_checked += changed > open ? 1 : 0;
  }
  RecordProperty("mostly_checked", mostly_checked);
  EXPECT_GT(mostly_checked, 100);
}

// lavapipe needs the patch size in the control stage, and gives a patch's fragments PrimitiveId 0.
TEST(GraphicsCases, PassOnLavapipe) {
  Catalog catalog;
  Runner runner(catalog);
  const Route route = parse_route("lavapipe", catalog);
  std::array<int, 2> passes{};
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const Case test = graphics_case(
        seed, seed % 2 == 0
                  ? "none,+graphics,vectors,arrays,structs,floats,indirect,draw-parameters"
                  : "none,graphics,+tessellation");
    if (seed % 2 != 0 && !declares(test.shaders[1].module, ExecutionMode::OutputVertices)) continue;
    const Judgement judgement = runner.run(route, test, interpret(test));
    EXPECT_EQ(judgement.verdict, Verdict::Pass) << test.history.back() << judgement.message;
    ++passes[seed % 2];
  }
  EXPECT_GE(std::ranges::min(passes), 6);
}

TEST(GraphicsCases, AreAboutAFifthOfAll) {
  int count = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    count += generate(seed, 30).pipelines[0].graphics ? 1 : 0;
    EXPECT_FALSE(generate(seed, 30, {Features::parse("-graphics")}).pipelines[0].graphics);
  }
  EXPECT_NEAR(count, 60, 20);
}

// Stands for a driver with a fault: it computes what the reference makes of the changed case.
// `plant` says whether it found anything to change. Gives the number of default cases tried.
uint64_t cases_until_caught(bool (*plant)(Case&)) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Case test = generate(seed, 100);
    Case faulty = test;
    if (!test.pipelines[0].graphics || !plant(faulty)) continue;
    const Outcome actual = interpret(faulty);
    if (actual.status != Status::Defined) continue;
    std::vector<Bytes> outputs;
    for (const ExpectedBuffer& buffer : actual.buffers) outputs.push_back(buffer.bytes);
    // Only a word that the faulty run is sure of counts.
    for (const Difference& each : compare(interpret(test).buffers, outputs))
      if (actual.buffers[each.buffer].word_at(static_cast<size_t>(each.word))) return seed + 1;
  }
  return UINT64_MAX;
}

bool swap_modes(Case& test, ExecutionMode a, ExecutionMode b) {
  bool found = false;
  for (Shader& shader : test.shaders)
    for (Instruction& each : shader.module.instructions)
      if (each.op == Op::OpExecutionMode &&
          (each.operands[1] == word(a) || each.operands[1] == word(b))) {
        each.operands[1] ^= word(a) ^ word(b);
        found = true;
      }
  return found;
}

// Two outputs of the vertex stage that have one type.
bool swap_locations(Case& test) {
  Module& module = test.shaders[0].module;
  const Outline outline(module);
  std::map<Id, uint32_t*> by_type;
  for (Instruction& each : module.instructions) {
    if (each.op != Op::OpDecorate || each.operands[1] != word(spv::Decoration::Location)) continue;
    const Instruction& variable = *outline.definition(each.operands[0]);
    if (variable.operands[0] != word(spv::StorageClass::Output) ||
        outline.decoration(variable.result, spv::Decoration::Component))
      continue;
    const auto [first, is_new] = by_type.try_emplace(variable.type, &each.operands[2]);
    if (is_new) continue;
    std::swap(*first->second, each.operands[2]);
    return true;
  }
  return false;
}

bool drop_base_instance(Case& test) {
  for (Step& step : test.steps)
    for (DrawCommand& command : std::get<Draw>(step).commands) command.first_instance = 0;
  return true;
}

TEST(GraphicsCases, CatchPlantedFaultsWithin500Cases) {
  using enum ExecutionMode;
  const std::pair<const char*, bool (*)(Case&)> faults[] = {
      {"swapped_locations", swap_locations},
      {"dropped_base_instance", drop_base_instance},
      {"flipped_winding",
       [](Case& test) { return swap_modes(test, VertexOrderCw, VertexOrderCcw); }},
      {"equal_for_even",
       [](Case& test) { return swap_modes(test, SpacingEqual, SpacingFractionalEven); }},
      {"even_for_odd",
       [](Case& test) { return swap_modes(test, SpacingFractionalEven, SpacingFractionalOdd); }},
  };
  for (const auto& [name, plant] : faults) {
    const uint64_t count = cases_until_caught(plant);
    RecordProperty(name, std::to_string(count));
    EXPECT_LE(count, 500U) << name;
  }
}

TEST(GraphicsCases, ExecuteEveryInstructionOfTheStages) {
  std::set<std::string> missing{"OpEmitVertex",
                                "OpEndPrimitive",
                                "OpControlBarrier",
                                "OpKill",
                                "OpTerminateInvocation",
                                "OpDemoteToHelperInvocation",
                                "OpIsHelperInvocationEXT",
                                "OpDPdx",
                                "OpDPdyFine",
                                "OpFwidthCoarse",
                                "InterpolateAtCentroid",
                                "InterpolateAtSample",
                                "InterpolateAtOffset",
                                "OpImageSampleImplicitLod",
                                "OpImageSampleProjDrefImplicitLod",
                                "OpImageRead"};
  for (uint64_t seed = 0; seed < 400 && !missing.empty(); ++seed) {
    const Case test = graphics_case(seed);
    const Outcome outcome = interpret(test);
    for (size_t shader = 0; shader < test.shaders.size(); ++shader) {
      const Outline outline(test.shaders[shader].module);
      for (size_t i = 0; i < outline.module().instructions.size(); ++i)
        if (outcome.traces[shader].executions[i] != 0)
          missing.erase(name_of(outline.opcode_of(outline.module().instructions[i])));
    }
  }
  EXPECT_EQ(missing, std::set<std::string>{});
}

}  // namespace
}  // namespace spvhunt
