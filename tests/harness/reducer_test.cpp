#include <gmock/gmock.h>

#include <numeric>

#include "harness/reducer/halving.h"
#include "harness/steering/steer.h"
#include "harness/triage/diagnosis.h"
#include "harness/triage/symptom.h"
#include "oracles/tools/assembly.h"
#include "spirv/assembler/editor.h"
#include "spirv/images/formats.h"
#include "spirv/support/errors.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/planted_faults.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

Failure reduced(Runner& runner, const Route& route, const Case& test,
                std::span<const Trigger> known = {}) {
  Failure failure{route, test, runner.run(route, test, interpret(test))};
  failure = confirm(runner, failure).value();
  Runner* const runners[] = {&runner};
  EXPECT_TRUE(reduce_failure(runners, failure, known).complete);
  EXPECT_EQ(runner.why_illegal(failure.test), std::nullopt);
  EXPECT_EQ(interpret(failure.test).status, Status::Defined);
  return failure;
}

TEST(Halving, FindsTheFewItemsThatMatter) {
  for (const size_t width : {1, 3}) {
    std::vector<int> items(200);
    std::iota(items.begin(), items.end(), 0);
    try_halves([&] { return items.size(); }, 1, width,
               [&](std::span<const Chunk> chunks) -> std::optional<size_t> {
                 for (size_t i = 0; i < chunks.size(); ++i) {
                   std::vector<int> rest = items;
                   rest.erase(rest.begin() + static_cast<int>(chunks[i].first),
                              rest.begin() + static_cast<int>(chunks[i].end));
                   if (!contains(rest, 0) || !contains(rest, 77) || !contains(rest, 199)) continue;
                   items = rest;
                   return i;
                 }
                 return std::nullopt;
               });
    EXPECT_THAT(items, testing::ElementsAre(0, 77, 199));
  }
}

TEST(Reducer, ShrinksAWrongResultAndNamesItsInstruction) {
  FaultyRig rig("OpUMod");
  const Failure failure = reduced(rig.runner, rig.route, case_with("OpUMod", 1500));
  EXPECT_LE(count_inside_functions(failure.test), 6);
  EXPECT_LE(count_instructions(failure.test), 30);
  EXPECT_THAT(disassemble(failure.test.shaders[0].module), HasSubstr("%umod = OpUMod"));

  const Finding finding = describe(rig.runner, failure, true, {});
  ASSERT_TRUE(finding.first_wrong);
  EXPECT_THAT(finding.first_wrong->text, HasSubstr("OpUMod"));
  EXPECT_EQ(finding.first_wrong->operands.size(), 2);
  EXPECT_EQ(std::stoul(finding.first_wrong->actual), std::stoul(finding.first_wrong->expected) ^ 1);
  EXPECT_THAT(finding.triggers, testing::ElementsAre(Trigger{"OpUMod", {}, "use other opcodes"}));
}

TEST(Refusals, ARefusedChangeIsKnownAgainAfterAChangeElsewhere) {
  const auto with = [](const std::string& first, const std::string& second) {
    return make_case({.body = "%a = " + first + " %u32 %x %c1 %b = " + second + " %u32 %x %c7",
                      .results = {"%a", "%b"}});
  };
  Refusals refusals;
  refusals.add({with("OpIAdd", "OpIMul"), with("OpISub", "OpIMul")});
  EXPECT_TRUE(refusals.has({with("OpIAdd", "OpUMod"), with("OpISub", "OpUMod")}, false));
  EXPECT_FALSE(refusals.has({with("OpIAdd", "OpIMul"), with("OpUDiv", "OpIMul")}, false));
  const Change both(with("OpIAdd", "OpIMul"), with("OpISub", "OpUMod"));
  EXPECT_TRUE(refusals.has(both, true));
  EXPECT_FALSE(refusals.has(both, false));
}

TEST(Reducer, EveryCandidateIsLegalAndDefined) {
  Catalog catalog;
  Runner first(catalog);
  Runner second(catalog);
  Runner* const runners[] = {&first, &second};
  for (const char* opcode : {"OpPhi", "OpFunctionCall", "OpSDiv", "OpVectorShuffle"}) {
    const Case start = case_with(opcode == std::string("OpFunctionCall") ? "OpPhi" : opcode, 600);
    if (!has_opcode(start, opcode)) continue;
    const Reduction result =
        reduce(start, {}, runners, [&](Runner& runner, const Case& candidate, const Outcome&) {
          EXPECT_EQ(runner.why_illegal(candidate), std::nullopt);
          EXPECT_EQ(interpret(candidate).status, Status::Defined);
          return has_opcode(candidate, opcode) ? std::optional(std::vector<Difference>())
                                               : std::nullopt;
        });
    EXPECT_TRUE(has_opcode(result.test, opcode));
    EXPECT_LE(count_inside_functions(result.test), 14)
        << disassemble(result.test.shaders[0].module);
  }
}

TEST(Reducer, DoesNotDriftIntoAKnownBug) {
  FaultyRig rig("OpIAdd OpUMod");
  const Trigger known[] = {{"OpIAdd", {}, "use other opcodes"}};
  const Failure failure =
      reduced(rig.runner, rig.route, steer(case_with("OpUMod"), known).value(), known);
  EXPECT_TRUE(has_opcode(failure.test, "OpUMod"));
}

TEST(Reducer, ShrinksAHang) {
  FaultyRig rig("hang:OpSDiv");
  Case test = known_bug("opt_negate_udiv", rig.runner.toolbox());
  for (Instruction& each : test.shaders[0].module.instructions)
    if (each.op == Op::OpUDiv) each.op = Op::OpSDiv;
  Failure failure{rig.route, test, rig.run(test, Patience::Short)};
  Runner* const runners[] = {&rig.runner};
  reduce_failure(runners, failure, {});
  EXPECT_EQ(failure.judgement.verdict, Verdict::Hang);
  EXPECT_LT(count_instructions(failure.test), count_instructions(test));
}

TEST(Reducer, ShrinksTheRouteAndThePassList) {
  Catalog catalog;
  Runner runner(catalog);
  const Failure failure = reduced(runner, parse_route("opt@2023+cross+lavapipe", catalog),
                                  known_bug("opt_smax_on_unsigned_constants", runner.toolbox()));
  EXPECT_EQ(failure.route.stages, parse_route("opt@2023+ref", catalog).stages);
  ASSERT_EQ(failure.test.opt_passes.size(), 1);

  Finding finding = describe(runner, failure, true, {});
  EXPECT_EQ(finding.pass, failure.test.opt_passes[0]);
  EXPECT_THAT(finding.triggers.at(0).conditions,
              testing::IsSupersetOf({"has an unsigned type", "operand 1 is constant"}));
  add_sightings(runner, failure, finding);
  const auto lavapipe =
      std::ranges::find(finding.sightings, catalog.find("lavapipe").full_name(), &Sighting::target);
  EXPECT_EQ(lavapipe->verdict, "pass");
}

TEST(Reducer, ShrinksACrashThatTheReferenceCannotRun) {
  FaultyRig rig("crash:OpReadClockKHR");
  Case test = generate(
      3, 400, {.features = Features::parse("-graphics,-pixels,-images"), .newest = Version::V1_3});
  Editor editor(test.shaders[0].module);
  editor.insert_before(editor.outline().functions().back().blocks[0].last, [](Code& code) {
    Assembler& assembler = code.assembler();
    assembler.require("SPV_KHR_shader_clock");
    (void)code.emit(Op::OpReadClockKHR, assembler.vector(assembler.u32(), 2), {assembler.u32(3)});
    (void)code.load(assembler.builtin(spv::BuiltIn::DeviceIndex, assembler.u32()));
  });
  Module module = std::move(editor).finish();
  test.shaders[0].module = std::move(module);
  ASSERT_EQ(interpret(test).status, Status::Unsupported);
  Failure failure{rig.route, test, rig.run(test)};
  ASSERT_EQ(failure.judgement.verdict, Verdict::Crash);
  Runner* const runners[] = {&rig.runner};
  reduce_failure(runners, failure, {});
  EXPECT_LE(count_inside_functions(failure.test), 3);
}

// The case that is left when all that has this in its text is interesting.
Case smallest_with(const Case& start, const std::string& text) {
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const Interest has_text = [&](Runner&, const Case& candidate, const Outcome&) {
    return disassemble(candidate.shaders[0].module).find(text) != std::string::npos
               ? std::optional(std::vector<Difference>())
               : std::nullopt;
  };
  return spvhunt::reduce(start, {}, runners, has_text).test;
}

// To make types plainer is trusted at first, and takes away what this failure needs.
TEST(Reducer, WhereverItIsInterruptedTheResultHasBeenSeenToFail) {
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const Case start = make_case({.body = "%a = OpUConvert %u8 %x %b = OpSConvert %i16 %a "
                                        "%c = OpSConvert %i64 %b %d = OpUConvert %u16 %c "
                                        "%y = OpUConvert %u32 %d",
                                .results = {"%y"}});
  const auto has_16_bits = [](const Case& test) {
    return disassemble(test.shaders[0].module).find("OpUConvert %ushort") != std::string::npos;
  };
  for (size_t allowed = 0;; ++allowed) {
    std::set<uint64_t> failing{digest(start)};
    size_t tests = 0;
    const Interest interest = [&](Runner&, const Case& test,
                                  const Outcome&) -> std::optional<std::vector<Difference>> {
      if (tests++ == allowed) throw Interrupted();
      if (!has_16_bits(test)) return std::nullopt;
      failing.insert(digest(test));
      return std::vector<Difference>();
    };
    const auto check = [&](const Case& test) {
      EXPECT_TRUE(failing.contains(digest(test))) << allowed;
    };
    const Reduction result = spvhunt::reduce(start, {}, runners, interest, {.on_progress = check});
    check(result.test);
    if (!result.complete) continue;
    EXPECT_THAT(capabilities_of(result.test.shaders[0].module),
                testing::UnorderedElementsAre(spv::Capability::Shader, spv::Capability::Int16));
    break;
  }
}

TEST(Reducer, KeepsCapabilitiesThatTheValidatorWouldNotMiss) {
  const std::pair<std::string, std::string> needs[] = {{"Cube 0 1 0 1", "SampledCubeArray"},
                                                       {"Cube 0 1 0 2", "ImageCubeArray"},
                                                       {"1D 0 0 0 2", "Image1D"}};
  for (const auto& [shape, capability] : needs) {
    const Case start =
        make_case({.declarations = "%image = OpTypeImage %u32 " + shape + " R32ui",
                   .capabilities = "OpCapability ImageQuery OpCapability " + capability});
    const std::string text = disassemble(smallest_with(start, "OpTypeImage").shaders[0].module);
    EXPECT_THAT(text, HasSubstr("OpCapability " + capability));
    EXPECT_THAT(text, testing::Not(HasSubstr("ImageQuery")));
  }
}

// Two views of one image are bound to %images, which the input word indexes, and one to %unused.
Case with_indexed_images() {
  Case test = make_case(
      {.annotations = "OpDecorate %images DescriptorSet 0 OpDecorate %images Binding 2 "
                      "OpDecorate %unused DescriptorSet 0 OpDecorate %unused Binding 3",
       .declarations = "%image = OpTypeImage %u32 2D 0 0 0 1 Unknown %two = OpTypeArray %image %c2 "
                       "%one_at = OpTypePointer UniformConstant %image %two_at = OpTypePointer "
                       "UniformConstant %two "
                       "%images = OpVariable %two_at UniformConstant %unused = OpVariable %one_at "
                       "UniformConstant",
       .body = "%at = OpAccessChain %one_at %images %x %picked = OpLoad %image %at "
               "%y = OpImageQueryLevels %u32 %picked",
       .results = {"%y"},
       .input = {1},
       .capabilities = "OpCapability ImageQuery OpCapability SampledImageArrayDynamicIndexing"});
  test.buffers.push_back({"texels", Bytes(4)});
  test.images.push_back({.buffer = 2, .format = plain_format(Numeric::UInt, 32, 1)});
  test.views.emplace_back();
  test.pipelines[0].image_bindings = {{.slot = {0, 2}, .use = ImageUse::Sampled},
                                      {.slot = {0, 2}, .use = ImageUse::Sampled, .element = 1},
                                      {.slot = {0, 3}, .use = ImageUse::Sampled}};
  return test;
}

TEST(Reducer, KeepsARunTimeIndexLegalAndAnUnusedImageBound) {
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const Trigger index[] = {
      {"", {"a run-time index into textures or samplers"}, "use a constant index"}};
  const Case start = with_indexed_images();
  EXPECT_THAT(disassemble(steer(start, index).value().shaders[0].module),
              testing::ContainsRegex("OpAccessChain %_ptr_UniformConstant[_0-9]* %[0-9]+ %uint_1"));
  const Interest needs_both = [&](Runner&, const Case& test, const Outcome&) {
    return test.pipelines[0].image_bindings.size() == 3 && steer(test, index)
               ? std::optional(std::vector<Difference>())
               : std::nullopt;
  };
  const Case small = spvhunt::reduce(start, {}, runners, needs_both).test;
  EXPECT_LT(count_instructions(small), count_instructions(start) - 20);
  EXPECT_THAT(capabilities_of(small.shaders[0].module),
              testing::Contains(spv::Capability::SampledImageArrayDynamicIndexing));
}

TEST(Reducer, ADeclarationCanStayWithoutTheCodeThatUsedIt) {
  const Case start =
      make_case({.annotations = R"(OpMemberName %buffer 0 "needed")", .results = {"%x"}});
  EXPECT_EQ(count_inside_functions(smallest_with(start, "needed")), 1);
}

TEST(Reducer, SimplifiesTheConstantsOfCodeThatHasNoOutput) {
  const Case start =
      make_case({.declarations = "%parts = OpConstantComposite %u32x4 %c2 %c3 %c4 %c5",
                 .body = "%unused = OpBitReverse %u32x4 %parts"});
  const Module module = smallest_with(start, "OpBitReverse %v4uint").shaders[0].module;
  EXPECT_EQ(std::ranges::count(module.instructions, Op::OpConstant, &Instruction::op), 1);
}

TEST(Reducer, DropsTheMembersThatNothingReaches) {
  const Case start = make_case({.declarations = "%three = OpTypeStruct %u64 %u16 %u32 "
                                                "%whole = OpTypePointer Function %three",
                                .variables = "%kept = OpVariable %whole Function",
                                .body = "%at = OpInBoundsAccessChain %local %kept %c2 "
                                        "OpStore %at %x %back = OpLoad %u32 %at",
                                .results = {"%back"}});
  EXPECT_THAT(disassemble(smallest_with(start, "OpInBoundsAccessChain").shaders[0].module),
              HasSubstr("OpTypeStruct %uint\n"));
}

TEST(Reducer, ACallThatIsNeededKeepsOnlyTheParametersThatAre) {
  const Case start = make_case(
      {.declarations = "%signature = OpTypeFunction %u32 %u32x3 %stored %u32",
       .body = "%y = OpFunctionCall %u32 %callee %ids %x_at %x",
       .results = {"%y"},
       .functions = "%callee = OpFunction %u32 None %signature %idle = OpFunctionParameter %u32x3 "
                    "%to = OpFunctionParameter %stored %given = OpFunctionParameter %u32 "
                    "%start = OpLabel OpStore %to %given OpReturnValue %given OpFunctionEnd",
       .capabilities = "OpCapability VariablePointersStorageBuffer"});
  const auto signature_with = [&](const std::string& needed) {
    const Module module = smallest_with(start, needed).shaders[0].module;
    return std::pair(
        std::ranges::count(module.instructions, Op::OpFunctionParameter, &Instruction::op),
        std::ranges::count(module.instructions, Op::OpReturnValue, &Instruction::op));
  };
  EXPECT_THAT(signature_with("OpFunctionCall"), testing::Pair(0, 0));
  EXPECT_THAT(signature_with("OpReturnValue"), testing::Pair(0, 1));
}

TEST(Reducer, OfAConstantAggregateOnlyThePartThatIsNeededIsStored) {
  const Case start = make_case(
      {.declarations = "%four = OpTypeArray %u32 %c4 %pair = OpTypeStruct %four %four "
                       "%rows = OpTypeArray %pair %c2 %to_rows = OpTypePointer Function %rows "
                       "%to_pair = OpTypePointer Function %pair %needed = OpConstant %u32 12345 "
                       "%left = OpConstantComposite %four %c2 %c3 %c4 %c5 "
                       "%right = OpConstantComposite %four %c6 %c7 %needed %c8 "
                       "%both = OpConstantComposite %pair %left %right",
       .variables = "%kept = OpVariable %to_rows Function",
       .body = "%first = OpAccessChain %to_pair %kept %c0 OpStore %first %both "
               "%at = OpAccessChain %local %kept %c0 %c1 %c2 %y = OpLoad %u32 %at",
       .results = {"%y"}});
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const Interest goes_through_memory = [&](Runner&, const Case& test, const Outcome& outcome) {
    return !outcome.buffers.empty() && outcome.buffers.back().word_at(0) == 12345U &&
                   disassemble(test.shaders[0].module).find("Function_uint") != std::string::npos &&
                   has_opcode(test.shaders[0].module, "OpLoad")
               ? std::optional(std::vector<Difference>())
               : std::nullopt;
  };
  const Case small = spvhunt::reduce(start, {}, runners, goes_through_memory).test;
  EXPECT_THAT(disassemble(small.shaders[0].module), testing::Not(HasSubstr("OpConstantComposite")));
}

TEST(Reducer, AFailureThatNeedsHistoryKeepsJustEnoughOfIt) {
  const TemporaryFolder folder;
  FaultyRig rig("aged:" + (folder.path() / "runs").string() + " OpIMul");
  for (uint64_t seed = 0; seed < 6; ++seed) rig.run(generate(seed, 60, {.features = Features()}));
  const Failure failure = reduced(rig.runner, rig.route, case_with("OpIMul", 100));
  ASSERT_EQ(failure.test.prelude.size(), 2);
  for (const Case& earlier : failure.test.prelude) EXPECT_LE(count_inside_functions(earlier), 2);
  EXPECT_TRUE(rig.run(failure.test).failed());
}

TEST(Reducer, ALongPreludeTakesNoTestsOnceTheTimeIsUp) {
  Catalog catalog;
  Runner runner(catalog);
  Runner* const runners[] = {&runner};
  const auto tests_with = [&](size_t earlier) {
    Case start = case_with("OpIMul", 100);
    start.prelude.assign(earlier, Case(start));
    uint64_t tests = 0;
    const Interest counted = [&](Runner&, const Case&, const Outcome&) {
      ++tests;
      return std::optional(std::vector<Difference>());
    };
    const Reduction result = reduce(start, {}, runners, counted, {.enough_time = Seconds(0)});
    EXPECT_EQ(result.test.prelude.size(), earlier);
    return tests;
  };
  EXPECT_EQ(tests_with(20), tests_with(0));
}

TEST(Reducer, GoesOnInFreshWorkersWhenAWarmOneHasLedItAstray) {
  const TemporaryFolder folder;
  FaultyRig rig("OpUMod aged:" + (folder.path() / "runs").string() + " OpIMul");
  const Case start =
      make_case({.body = "%a = OpIMul %u32 %x %c3 %b = OpNot %u32 %x %c = OpBitReverse %u32 %b "
                         "%d = OpUMod %u32 %c %c7 %e = OpBitCount %u32 %d",
                 .results = {"%a", "%d", "%e"}});
  const Failure failure = reduced(rig.runner, rig.route, start);
  EXPECT_TRUE(has_opcode(failure.test, "OpUMod"));
  EXPECT_LE(count_inside_functions(failure.test), 6);
}

TEST(Reducer, ShrinksACrashThatSaysSomethingElseEachTime) {
  const TemporaryFolder folder;
  const std::string runs = (folder.path() / "runs").string();
  FaultyRig rig("refuse:OpUMod 2>>" + runs + " || { echo Assertion $(wc -l <" + runs +
                " | tr 0-9 a-j) >&2; kill -ABRT $$; }");
  const Failure failure = reduced(rig.runner, rig.route, case_with("OpUMod", 100));
  EXPECT_EQ(failure.judgement.verdict, Verdict::Crash);
  EXPECT_LE(count_inside_functions(failure.test), 4);
}

TEST(Symptoms, IdsAndNumbersDoNotCountButTheRuleDoes) {
  const auto symptom = [](const char* message) {
    return symptom_of({.verdict = Verdict::InvalidOutput, .message = message});
  };
  EXPECT_EQ(symptom("ID '12[%12]' has not been defined\n  %3 = OpIAdd"),
            symptom("ID '7[%x]' has not been defined\n  %9 = OpIMul"));
  EXPECT_EQ(symptom("ERROR: 0:12: '_44' : undeclared identifier"),
            symptom("ERROR: 0:3: '_9' : undeclared identifier"));
  EXPECT_NE(symptom("ERROR: 0:3: 'min' : no matching function"),
            symptom("ERROR: 0:3: 'max' : no matching function"));
}

TEST(Symptoms, ACrashGoesByItsAssertionOrElseItsOwnFrames) {
  Judgement crash{.verdict = Verdict::Crash,
                  .signal = 6,
                  .stack = {{"libc.so.6", 1, "abort"}, {"lib.so", 2, "fold"}, {"lib.so", 16, ""}}};
  EXPECT_EQ(symptom_of(crash), "SIGABRT in fold < lib.so+0x10");
  crash.message = "noise\n/src/a/fold.c:120: Assertion `n < 4' failed.";
  EXPECT_EQ(symptom_of(crash), "fold.c:#: Assertion `n < #' failed.");
}

}  // namespace
}  // namespace spvhunt
