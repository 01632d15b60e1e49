#include <gmock/gmock.h>

#include "corpus/import/numbers.h"
#include "harness/campaign/campaign.h"
#include "oracles/targets/support.h"
#include "oracles/tools/assembly.h"
#include "oracles/tools/glsl_text.h"
#include "oracles/tools/tools.h"
#include "spirv/module/binary.h"
#include "spirv/semantics/operation.h"
#include "spirv/support/errors.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/planted_faults.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

struct KnownBug {
  std::string file;
  std::string route;
  Verdict verdict;
};

// GoogleTest would put the struct's bytes into the test's name.
// NOLINTNEXTLINE(readability-identifier-naming)
void PrintTo(const KnownBug& bug, std::ostream* out) { *out << bug.route; }

class KnownBugs : public testing::TestWithParam<KnownBug> {};

TEST_P(KnownBugs, ReferenceIsRightAndTheListedTargetFails) {
  Catalog catalog;
  Runner runner(catalog);
  const auto& [file, spelling, verdict] = GetParam();
  const Case test = known_bug(file, runner.toolbox());
  const Outcome reference = interpret(test);
  ASSERT_EQ(reference.status, Status::Defined) << describe_stop(test, reference);
  const Words wanted = to_words(parse_values("u32:" + header_field(file, "output")));
  const auto output = std::ranges::find(test.pipelines[0].bindings, Slot{0, 1}, &Binding::slot);
  for (size_t i = 0; i < wanted.size(); ++i)
    ASSERT_EQ(reference.buffers[output->buffer].word_at(i), wanted[i]) << i;

  const Route route = parse_route(spelling, catalog);
  const Judgement seen = runner.run(route, test, reference);
  EXPECT_EQ(seen.verdict, verdict) << seen.message;
  EXPECT_EQ(seen.blame, seen.failed() ? route.stages[0] : nullptr);
}

INSTANTIATE_TEST_SUITE_P(
    Debian12, KnownBugs,
    testing::Values(KnownBug{"opt_smax_on_unsigned_constants", "opt@2023+ref",
                             Verdict::WrongResult},
                    KnownBug{"opt_negate_udiv", "opt@2023+lavapipe", Verdict::WrongResult},
                    KnownBug{"opt_licm_hoists_load", "opt@2023+ref", Verdict::WrongResult},
                    KnownBug{"opt_bitcast_i16_to_u16", "opt@2023+ref", Verdict::InvalidOutput},
                    KnownBug{"opt_pointer_phi_load", "opt@2023+ref", Verdict::InvalidOutput},
                    KnownBug{"opt_unroll_body_phi", "opt@2023+ref", Verdict::InvalidOutput},
                    KnownBug{"opt_null_matrix_times_vector", "opt@2023+ref", Verdict::Crash},
                    KnownBug{"cross_relaxed_phi_scope", "cross@1.3+ref", Verdict::InvalidOutput},
                    KnownBug{"cross_loop_exit_phi", "cross@1.3+ref", Verdict::WrongResult},
                    KnownBug{"cross_switch_on_spec_op", "cross@1.3+ref", Verdict::Rejected},
                    KnownBug{"lvp_long_loop", "lavapipe@22", Verdict::WrongResult},
                    KnownBug{"lvp_wide_vectors_abort", "lavapipe@22", Verdict::Pass},
                    KnownBug{"gpu_int16_sign_lost", "lavapipe", Verdict::Pass}),
    [](const auto& each) { return each.param.file; });

TEST(Routes, AnOldToolIsNotBlamedForWhatCameAfterIt) {
  Catalog catalog;
  const Case test = make_case(
      {.body = "%time = OpReadClockKHR %u32x2 %c3",
       .results = {"%x"},
       .capabilities = R"(OpCapability ShaderClockKHR OpExtension "SPV_KHR_shader_clock")"});
  const Judgement seen =
      Runner(catalog).run(parse_route("cross@1.3+ref", catalog), test, interpret(test));
  EXPECT_EQ(seen.verdict, Verdict::Unsupported);
  EXPECT_THAT(seen.message, testing::HasSubstr("came before shaderSubgroupClock"));
}

TEST(Routes, CrashOfAStockCommandHasItsSignalAndStack) {
  Catalog catalog;
  Runner runner(catalog);
  const Case test = known_bug("opt_null_matrix_times_vector", runner.toolbox());
  const Judgement seen = runner.run(parse_route("opt@2023+ref", catalog), test, interpret(test));
  EXPECT_EQ(seen.verdict, Verdict::Crash);
  EXPECT_NE(seen.signal, 0);
  EXPECT_FALSE(seen.stack.empty());
}

TEST(Routes, EveryDriverIsCleanUnderTheValidationLayer) {
  Catalog catalog({.validation_layer = true});
  Runner runner(catalog);
  ASSERT_NE(catalog.lookup("lavapipe"), nullptr);
  ASSERT_NE(catalog.lookup("swiftshader"), nullptr);
  for (const Target* driver : catalog.with_role(Role::Driver)) {
    const std::vector routes{Route({driver})};
    int passed = 0;
    for (uint64_t seed = 0; seed < 12; ++seed) {
      const Case test = campaign_case(seed, routes, {.size = 120});
      // A complaint of the layer is thrown.
      const Verdict verdict = runner.run(routes[0], test, interpret(test)).verdict;
      EXPECT_NE(verdict, Verdict::Unsupported) << driver->full_name();
      passed += verdict == Verdict::Pass ? 1 : 0;
    }
    EXPECT_GE(passed, 6) << driver->full_name();
  }
}

TEST(Routes, TheValidationLayerIsListenedTo) {
  Catalog catalog({.validation_layer = true});
  Toolbox toolbox(catalog);
  Case test = generate(1, 60, {.features = Features(), .newest = Version::V1_3});
  for (Binding& binding : test.pipelines[0].bindings) binding.kind = DescriptorKind::Uniform;
  test.steps.clear();
  EXPECT_THAT([&] { toolbox.execute(catalog.find("lavapipe"), test, {}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("validation layer")));
}

TEST(Routes, ADeviceIsNotGivenWhatItLacks) {
  Catalog catalog;
  Case test = generate(1, 60, {.features = Features()});
  EXPECT_EQ(why_unsupported(catalog.find("swiftshader"), test), std::nullopt);
  Instructions& all = test.shaders[0].module.instructions;
  all.insert(all.begin(), {Op::OpCapability, 0, 0, {word(spv::Capability::Int64)}});
  EXPECT_EQ(why_unsupported(catalog.find("swiftshader"), test), "lacks shaderInt64");
  test.pipelines[0].push_constants.resize(1 << 16);
  EXPECT_THAT(why_unsupported(catalog.find("lavapipe"), test).value_or(""),
              HasSubstr("maxPushConstantsSize"));
}

// The descriptor is made to reach two bytes into the guard.
TEST(Routes, WritesPastABufferAreSeen) {
  Catalog catalog;
  Toolbox toolbox(catalog);
  Case test = known_bug("opt_negate_udiv", toolbox);
  const auto output = std::ranges::find(test.pipelines[0].bindings, Slot{0, 1}, &Binding::slot);
  test.buffers[output->buffer].bytes.resize(2);
  output->range = 4;
  const Reply reply = toolbox.execute(catalog.find("lavapipe"), test, {});
  ASSERT_TRUE(std::holds_alternative<Finished>(reply));
  ASSERT_EQ(std::get<Finished>(reply).stray_writes.size(), 1);
  EXPECT_EQ(std::get<Finished>(reply).stray_writes[0].buffer, output->buffer);
}

TEST(Routes, TheFirstBadStageTakesTheBlame) {
  FaultyRig rig("OpIMul", "opt+faulty+lavapipe");
  Case test = case_with("OpIMul");
  test.opt_passes = {"--compact-ids"};
  const Judgement seen = rig.run(test);
  EXPECT_EQ(seen.verdict, Verdict::WrongResult);
  EXPECT_EQ(seen.blame->name, "faulty");
  EXPECT_EQ(seen.blamed_stage, 1);
  EXPECT_TRUE(seen.blamed_input.has_value());
  EXPECT_FALSE(seen.differences.empty());
}

TEST(Routes, EachWayOfFailingGetsItsVerdict) {
  const Case test = case_with("OpIMul");
  EXPECT_EQ(FaultyRig("").run(test).verdict, Verdict::Pass);
  EXPECT_EQ(FaultyRig("garble:OpIMul").run(test).verdict, Verdict::InvalidOutput);
  EXPECT_EQ(FaultyRig("hang:OpIMul").run(test, Patience::Short).verdict, Verdict::Hang);
  EXPECT_EQ(FaultyRig("sleep:OpIMul").run(test, Patience::Short).verdict, Verdict::Hang);
  const Judgement refusal = FaultyRig("refuse:OpIMul").run(test);
  EXPECT_EQ(refusal.verdict, Verdict::Rejected);
  EXPECT_THAT(refusal.message, HasSubstr("cannot handle"));
}

TEST(Routes, BadSpellingsAreRefused) {
  Catalog catalog;
  for (const char* spelling : {"", "opt", "opt+", "ref+opt", "ref+ref", "nowhere", "opt@1999+ref",
                               "gl", "opt+gles", "cross+gl+ref"})
    EXPECT_THROW(parse_route(spelling, catalog), BadInput) << spelling;
  EXPECT_EQ(catalog.lookup("lavapipe@2"), nullptr);
  EXPECT_EQ(catalog.find("lavapipe@22").version.substr(0, 3), "22.");
  EXPECT_THROW(Catalog({.tools = {{"opt", "cp {in} {out}"}}}), BadInput);
  EXPECT_THROW(Catalog({.tools = {{"mine", "cp {in}"}}}), BadInput);
}

TEST(Routes, UsersOwnBuildsAreFound) {
  const Path manifest = Catalog().find("lavapipe@22").path;
  Catalog catalog({.icds = {{"mine", manifest}}, .prefixes = {"/usr"}});
  EXPECT_EQ(catalog.find("mine").device.driver, "lavapipe");
  EXPECT_EQ(catalog.find("opt@2023").path, "/usr/bin/spirv-opt");
}

TEST(Oracle, SeesAFaultInEachOperationWithin200Cases) {
  std::set<std::string> unseen{"OpBitcast", "OpSelect"};
  for (const Operation* operation : all_operations()) unseen.insert(name_of(operation->opcode));
  for (uint64_t seed = 0; seed < 200 && !unseen.empty(); ++seed) {
    const Case test = generate(seed);
    const Outcome reference = interpret(test);
    std::erase_if(unseen, [&](const std::string& opcode) {
      Case changed = test;
      changed.shaders[0].module = with_faults(test.shaders[0].module, {opcode});
      return changed.shaders[0].module.bound != test.shaders[0].module.bound &&
             judge_translation(changed, reference).failed();
    });
  }
  EXPECT_THAT(unseen, testing::IsEmpty());
}

Case storing(const std::string& code) {
  const std::string text = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%u = OpTypeInt 32 0
%block = OpTypeStruct %u
%pblock = OpTypePointer StorageBuffer %block
%pu = OpTypePointer StorageBuffer %u
%out = OpVariable %pblock StorageBuffer
%zero = OpConstant %u 0
%one = OpConstant %u 1
%undef = OpUndef %u
%main = OpFunction %void None %fn
%entry = OpLabel
%to = OpAccessChain %pu %out %zero
)" + code + "\nOpStore %to %r\nOpReturn\nOpFunctionEnd\n";
  return {{{"out", Bytes(4, 9)}},
          {{"compute", assemble(text, Version::V1_3)}},
          {{.bindings = {{}}}},
          {Dispatch()}};
}

TEST(Oracle, BlamesAToolForPoisonOnlyWhereItCanMatter) {
  const Outcome zero = interpret(storing("%r = OpCopyObject %u %zero"));
  const auto verdict = [&](const char* code) {
    return judge_translation(storing(code), zero).verdict;
  };
  EXPECT_EQ(verdict("%r = OpISub %u %one %one"), Verdict::Pass);
  EXPECT_EQ(verdict("%r = OpIAdd %u %undef %zero"), Verdict::WrongResult);
  EXPECT_EQ(verdict("%r = OpBitwiseAnd %u %undef %zero"), Verdict::Unsupported);
  EXPECT_EQ(verdict("%r = OpUDiv %u %zero %zero"), Verdict::IntroducedUb);
  EXPECT_EQ(verdict("%r = OpUDiv %u %zero %undef"), Verdict::IntroducedUb);
  EXPECT_EQ(
      verdict("%a = OpBitwiseAnd %u %undef %zero\n%b = OpIAdd %u %a %one\n%r = OpUDiv %u %zero %b"),
      Verdict::Unsupported);
}

TEST(Passes, EveryDrawnListIsKnownToEachOptimizer) {
  Catalog catalog;
  Toolbox toolbox(catalog);
  std::set<std::string> flags;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Passes passes = draw_passes(seed);
    EXPECT_TRUE(meets_preconditions(passes));
    flags.insert(passes.begin(), passes.end());
  }
  Case test = storing("%r = OpISub %u %one %one");
  for (const Target* optimizer : catalog.with_role(Role::Optimizer)) {
    test.opt_passes = toolbox.expand(*optimizer, {flags.begin(), flags.end()});
    EXPECT_GT(test.opt_passes.size(), flags.size() + 40);
    EXPECT_TRUE(std::holds_alternative<Finished>(
        toolbox.transform(*optimizer, write_module(test.shaders[0].module), test, {})));
  }
}

TEST(GlslText, HidesOnlyNumbersInStatements) {
  EXPECT_EQ(with_literals_hidden(
                "const int a = 1;\n    _12 = b[3] + 1.5e-3 * u16vec2(7us).x;\n    case 2:\n"),
            "const int a = 1;\n    _12 = b[3] + (0, 1.5e-3) * u16vec2((0, 7us)).x;\n    case 2:\n");
}

TEST(Catalog, AUsersDriverTakesTheNameOfANewerOne) {
  const Path old = Catalog().find("lavapipe@22").path;
  EXPECT_EQ(Catalog({.icds = {{"lavapipe", old}}}).find("lavapipe").path, old);
}

}  // namespace
}  // namespace spvhunt
