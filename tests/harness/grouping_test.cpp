#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "corpus/cases/case_folder.h"
#include "harness/steering/omission.h"
#include "harness/triage/triage.h"
#include "harness/triage/twins.h"
#include "oracles/tools/assembly.h"
#include "oracles/tools/tools.h"
#include "tests/support/cli.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The titles of the findings that the failing cases end up in. A campaign reduces what gets past
// its steering, whether it recognises that or not.
std::vector<std::string> findings_from(Runner& runner, const Route& route,
                                       const std::vector<Case>& cases, bool recognises = true) {
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  Triage triage(knowledge, true);
  for (const Case& test : cases) {
    Failure failure{route, test, runner.run(route, test, interpret(test))};
    EXPECT_TRUE(failure.judgement.failed());
    if (failure.judgement.failed() && !(recognises && triage.recognise(runner, failure)))
      triage.file(runner, failure, [](const std::string&) { return false; });
  }
  std::vector<std::string> titles;
  for (const KnownFinding& each : knowledge.all()) titles.push_back(each->title);
  return titles;
}

std::vector<std::string> findings_from(const std::string& faults, const std::string& route,
                                       const std::vector<Case>& cases) {
  FaultyRig rig(faults, route);
  return findings_from(rig.runner, rig.route, cases);
}

Case computing(const std::string& body) {
  return make_case({.declarations = "%huge = OpConstant %u32 4294967294 "
                                    "%minus = OpConstant %i32 -2 %plus = OpConstant %i32 3 "
                                    "%both = OpTypeStruct %u32 %u32",
                    .body = body,
                    .results = {"%y"},
                    .input = {0xffff'fff0}});
}

TEST(Grouping, OneMistakeWithSiblingOpcodesIsOneFinding) {
  EXPECT_THAT(findings_from("", "opt@2023+ref",
                            {computing("%y = OpExtInst %u32 %glsl SMax %huge %c1"),
                             computing("%y = OpExtInst %u32 %glsl SMin %huge %c1"),
                             computing("%z = OpExtInst %i32 %glsl UMin %minus %plus "
                                       "%y = OpBitcast %u32 %z")}),
              ElementsAre(HasSubstr("SMax")));
}

TEST(Grouping, OneBugAtEachOfLavapipesWidthsIsOneFinding) {
  Catalog catalog;
  Runner runner(catalog);
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  Triage triage(knowledge, true);
  // Mesa 22.3 saturates this as if it were unsigned.
  const Case test =
      make_case({.declarations = "%most = OpConstant %u32 0x7fffffff",
                 .body = "%y = OpSDotAccSat %u32 %c1 %c1 %most PackedVectorFormat4x8Bit",
                 .results = {"%y"},
                 .capabilities = "OpCapability DotProduct OpCapability DotProductInput4x8BitPacked",
                 .version = Version::V1_6});
  for (const Target* target : catalog.all()) {
    if (target->device.driver != "lavapipe" || !target->version.starts_with("22")) continue;
    const Route route({target});
    const Failure failure{route, test, runner.run(route, test, interpret(test))};
    ASSERT_TRUE(failure.judgement.failed()) << target->full_name();
    triage.file(runner, failure, [](const std::string&) { return false; });
  }
  ASSERT_EQ(knowledge.all().size(), 1U);
  EXPECT_EQ(knowledge.all()[0]->affected.size(), 3U);
}

TEST(Grouping, SiblingsThatAreEachWrongAreTwoFindings) {
  EXPECT_THAT(findings_from("SMax SMin", "faulty+ref",
                            {computing("%y = OpExtInst %u32 %glsl SMax %huge %c1"),
                             computing("%y = OpExtInst %u32 %glsl SMin %huge %c1")}),
              ElementsAre(HasSubstr("SMax"), HasSubstr("SMin")));
}

TEST(Grouping, AValueThatGoesWrongInManyUsersIsOneFinding) {
  std::vector<Case> cases;
  for (const char* user : {"OpBitCount %u32 %sign", "OpExtInst %u32 %glsl FindUMsb %sign",
                           "OpShiftRightLogical %u32 %sign %c1"})
    cases.push_back(computing(fmt::format("%sign = OpExtInst %u32 %glsl SSign %x %y = {}", user)));
  EXPECT_THAT(findings_from("users:SSign", "faulty+ref", cases),
              ElementsAre(HasSubstr("SSign (whatever uses its result)")));
}

TEST(Grouping, OneMistakeBetweenStagesIsOneFindingWhateverIsDrawn) {
  FaultyRig rig("nested");
  EXPECT_THAT(findings_from(rig.runner, rig.route, draws_with_faulty_nested_outputs(6), false),
              ElementsAre("faulty: wrong result with a struct within a struct between stages"));
}

TEST(Grouping, RefusalsThatSayNothingGoByTheirCause) {
  EXPECT_THAT(
      findings_from("shrug:OpUMod shrug:OpBitReverse", "faulty+ref",
                    {computing("%y = OpUMod %u32 %x %c7"), computing("%y = OpBitReverse %u32 %x"),
                     computing("%z = OpNot %u32 %x %y = OpUMod %u32 %z %c3")}),
      ElementsAre(HasSubstr("OpUMod"), HasSubstr("OpBitReverse")));
}

// An optimizer whose faults are those that the shell script puts in $faults. Its flags are in $*.
struct FaultyOptimizer {
  explicit FaultyOptimizer(const std::string& script) : catalog({.prefixes = {install(script)}}) {}

  Path install(const std::string& script) const {
    const Path optimizer = prefix.path() / "bin" / "spirv-opt";
    write_file(optimizer, "#!/bin/sh\n[ $1 = --version ] && echo v1999.1 && exit\n" + script +
                              "\nshift $(($# - 3))\n" +
                              shell_quoted(built_file("faulty_tool").string()) +
                              " \"$1\" \"$3\" $faults\n");
    std::filesystem::permissions(optimizer, std::filesystem::perms::owner_all);
    return prefix.path();
  }

  TemporaryFolder prefix;
  Catalog catalog;
  Runner runner{catalog};
  Route route = parse_route("opt@1999+ref", catalog);
};

TEST(Grouping, OneComplaintAboutTwoPassesIsOneFindingOnlyIfOneHasTheOthersBug) {
  std::vector<Case> cases{computing("%y = OpUMod %u32 %x %c7"),
                          computing("%y = OpSMod %u32 %c7 %c3")};
  cases[0].opt_passes = {"--ccp"};
  cases[1].opt_passes = {"--vector-dce"};
  FaultyOptimizer apart("case $* in *ccp*) faults=garble:OpUMod;; *) faults=garble:OpSMod;; esac");
  EXPECT_THAT(findings_from(apart.runner, apart.route, cases, false),
              ElementsAre(HasSubstr("--ccp"), HasSubstr("--vector-dce")));
  FaultyOptimizer sharing("faults='garble:OpUMod garble:OpSMod'");
  EXPECT_THAT(findings_from(sharing.runner, sharing.route, cases, false), testing::SizeIs(1));
}

TEST(Grouping, AWrongResultIsNotPutDownToNamesThatNoTextCarries) {
  FaultyOptimizer optimizer(R"(eval in=\${$(($# - 2))}; grep -q victim "$in" && faults=OpUMod)");
  Case test = make_case({.annotations = R"(OpName %y "victim")",
                         .body = "%y = OpUMod %u32 %x %c7",
                         .results = {"%y"}});
  test.opt_passes = {"--ccp"};
  EXPECT_THAT(findings_from(optimizer.runner, optimizer.route, {test}),
              ElementsAre(HasSubstr("OpUMod")));
}

TEST(Grouping, AKnownTriggerThatAnEarlierPassBringsInMakesNoFalseCause) {
  // The first pass makes an OpSMod of an OpUMod, and the second crashes on that.
  FaultyOptimizer optimizer(
      "case $* in *strength*ccp*) faults=crash:OpUMod;; *strength*) faults=OpUMod=OpSMod;; "
      "*) faults=crash:OpSMod;; esac");
  Case test = computing("%y = OpUMod %u32 %c7 %c3");
  test.opt_passes = {"--strength-reduction", "--ccp"};
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  knowledge.add({.id = "0000aaaa",
                 .verdict = Verdict::InvalidOutput,
                 .affected = {optimizer.route.stages[0]->full_name()},
                 .triggers = {{"OpSMod", {}, "use other opcodes"}}},
                test, test);

  const Failure failure{optimizer.route, test,
                        optimizer.runner.run(optimizer.route, test, interpret(test))};
  ASSERT_EQ(failure.judgement.verdict, Verdict::Crash);
  const auto never = [](const std::string&) { return false; };
  EXPECT_THAT(Triage(knowledge, true).file(optimizer.runner, failure, never).finding->title,
              HasSubstr("--ccp: crash with OpSMod"));
}

TEST(Grouping, OneComplaintAboutCasesWithNothingInCommonIsTwoFindings) {
  const Case length = computing("%y = OpArrayLength %u32 %in 0");
  const Case choice = computing(
      "OpSelectionMerge %end None OpSwitch %x %end 1 %one %one = OpLabel OpStore %x_at %c1 "
      "OpBranch %end %end = OpLabel %y = OpCopyObject %u32 %x");
  FaultyRig rig("garble:OpArrayLength garble:OpSwitch");
  EXPECT_THAT(findings_from(rig.runner, rig.route, {length, choice, choice, length}, false),
              testing::SizeIs(2));
}

TEST(Grouping, OneComplaintAboutAWriteAndAReadOfA1dImageIsOneFinding) {
  const Case write = load_case(source_file("corpus/bugs/spirv-cross/gl-es-1d-array-store"));
  Case read = write;
  std::string text = disassemble(write.shaders[0].module);
  text = std::regex_replace(text, std::regex(R"(OpImageWrite (\S+ \S+) \S+)"),
                            "%texel = OpImageRead %v4int $1");
  read.shaders[0].module = assemble(text, write.shaders[0].module.version);
  FaultyRig rig("garble:OpImageWrite garble:OpImageRead");
  EXPECT_THAT(findings_from(rig.runner, rig.route, {write, read}, false), testing::SizeIs(1));
}

TEST(Grouping, TwoMistakesWithBitcastsThatDrawOneComplaintAreTwoFindings) {
  const Case words =
      make_case({.declarations = "%f64 = OpTypeFloat 64",
                 .body = "%wide = OpConvertUToF %f64 %x %both = OpBitcast %u32x2 %wide "
                         "%sum = OpIAdd %u32x2 %both %both %y = OpCompositeExtract %u32 %sum 1",
                 .results = {"%y"},
                 .capabilities = "OpCapability Float64"});
  const Case bytes = make_case({.declarations = "%u8x4 = OpTypeVector %u8 4",
                                .body = "%four = OpBitcast %u8x4 %x %packed = OpBitcast %i32 %four "
                                        "%y = OpIAdd %u32 %packed %packed",
                                .results = {"%y"}});
  const auto complaint = HasSubstr("cannot convert");
  EXPECT_THAT(findings_from("", "cross@1.3+ref", {words, bytes}),
              ElementsAre(complaint, complaint));
  EXPECT_THAT(findings_from("", "cross@1.3+ref", {bytes, words}),
              ElementsAre(complaint, complaint));
}

TEST(Grouping, FailuresThatNeedACapabilityWhichTheyDoNotUseAreOneFinding) {
  FaultyRig rig("");
  const auto are_one = [&](const std::string& more) {
    const auto with = [&](const std::string& body) {
      return make_case({.body = body + more, .capabilities = "OpCapability VariablePointers"});
    };
    const Failure failure{rig.route,
                          with("%y = OpArrayLength %u32 %in 0 "),
                          {Verdict::WrongResult, rig.route.stages[0]}};
    const Finding crash{.verdict = Verdict::Crash, .affected = {rig.route.stages[0]->full_name()}};
    return are_twins(rig.runner, failure, {}, crash,
                     with("%y = OpAtomicUMin %u32 %x_at %c1 %c0 %x "));
  };
  EXPECT_TRUE(are_one(""));
  EXPECT_FALSE(are_one("%either = OpSelect %stored %true %x_at %x_at"));
}

TEST(Grouping, WithinOnePassALoopIsRareEnough) {
  FaultyRig rig("");
  const auto looping = [](const std::string& inside) {
    return make_case({.body = "OpBranch %head %head = OpLabel " + inside +
                              " OpLoopMerge %end %head None OpBranchConditional %false %head %end "
                              "%end = OpLabel"});
  };
  const auto are_one = [&](const std::string& pass, const std::string& inside) {
    const Finding finding{.pass = pass, .affected = {rig.route.stages[0]->full_name()}};
    return are_twins(rig.runner,
                     {rig.route, looping(""), {Verdict::WrongResult, rig.route.stages[0]}}, finding,
                     finding, looping(inside));
  };
  EXPECT_TRUE(are_one("--ssa-rewrite", "%y = OpISub %u32 %x %x"));
  EXPECT_FALSE(are_one("", "%y = OpISub %u32 %x %x"));
  EXPECT_FALSE(are_one("--ssa-rewrite", "%y = OpArrayLength %u32 %in 0"));
}

TEST(Grouping, APassThatGetsAllArithmeticWrongIsOneFinding) {
  FaultyOptimizer optimizer("faults='OpIMul=OpBitwiseXor OpISub=OpBitwiseOr OpUMod'");
  std::vector<Case> cases{computing("%y = OpISub %u32 %c7 %c3"),
                          computing("%y = OpUMod %u32 %c7 %c3")};
  for (Case& each : cases) {
    // Only the body's own arithmetic stays.
    each = with_omissions(each, std::array{Trigger{"OpIMul"}}).value();
    each.opt_passes = {"--ccp"};
  }
  EXPECT_THAT(findings_from(optimizer.runner, optimizer.route, cases),
              ElementsAre(HasSubstr("any operation in --ccp")));
}

TEST(Grouping, OneComplaintAboutSiblingsIsOneFindingAndAnotherComplaintIsNot) {
  const auto specialized = [](const std::string& operation) {
    return make_case({.declarations = "%flags = OpTypeVector %bool 2 "
                                      "%s = OpSpecConstant %u32 5 "
                                      "%a = OpSpecConstantComposite %u32x2 %s %s "
                                      "%b = OpConstantComposite %u32x2 %c1 %c7 "
                                      "%less = OpSpecConstantOp %flags " +
                                      operation + " %a %b",
                      .body = "%any = OpAny %bool %less %y = OpSelect %u32 %any %c1 %c7",
                      .results = {"%y"}});
  };
  EXPECT_THAT(findings_from("", "cross@1.3+ref",
                            {specialized("ULessThan"), specialized("UGreaterThanEqual"),
                             computing("%halves = OpSMulExtended %both %x %x "
                                       "%y = OpCompositeExtract %u32 %halves 1")}),
              ElementsAre(HasSubstr("OpSpecConstantOp"), HasSubstr("OpSMulExtended")));
}

TEST(Grouping, OneVagueComplaintAboutTwoSpecializedOperationsIsTwoFindings) {
  const Case on_vectors =
      make_case({.declarations = "%flags = OpTypeVector %bool 2 %s = OpSpecConstantTrue %bool "
                                 "%a = OpSpecConstantComposite %flags %s %s "
                                 "%same = OpSpecConstantOp %flags LogicalEqual %a %a",
                 .body = "%any = OpAny %bool %same %y = OpSelect %u32 %any %c1 %c7",
                 .results = {"%y"}});
  const Case on_signs = make_case({.declarations = "%s = OpSpecConstant %u32 5 "
                                                   "%rest = OpSpecConstantOp %i32 SRem %s %c3",
                                   .body = "%y = OpBitcast %u32 %rest",
                                   .results = {"%y"}});
  EXPECT_THAT(findings_from("", "cross@1.3+ref", {on_vectors, on_signs}),
              ElementsAre(HasSubstr("OpLogicalEqual"), HasSubstr("OpSRem")));
}

TEST(Grouping, OneTriggerDoesNotJoinCrashesOfTwoPassesInTwoFunctions) {
  FaultyRig rig("crash:OpUMod");
  const Case test = computing("%y = OpUMod %u32 %x %c7");
  const Failure failure{rig.route, test, rig.run(test)};
  const auto crash = [&](const std::string& pass, const std::string& function) {
    Finding finding = describe(rig.runner, failure, true, {});
    finding.pass = pass;
    finding.stack = {{.function = function}, {.function = pass}};
    finding.signatures = {pass + function};
    return finding;
  };
  const Finding known = crash("--ccp", "fold");
  EXPECT_TRUE(
      are_twins(rig.runner, failure, crash("--simplify-instructions", "fold"), known, test));
  EXPECT_FALSE(are_twins(rig.runner, failure, crash("--vector-dce", "rewrite"), known, test));
}

TEST(Grouping, SteeringWidensToSiblingsAndToAnOddOperandAnywhere) {
  const auto after = [](const std::vector<Trigger>& triggers) {
    Finding known;
    for (const Trigger& each : triggers) absorb_knowledge(known, {.triggers = {each}});
    return std::vector(known.triggers.begin() + 2, known.triggers.end());
  };
  const std::string other = "use other opcodes";
  EXPECT_THAT(
      after({{"OpIAddCarry", {"has 64 bits"}, other}, {"OpISubBorrow", {"has 64 bits"}, other}}),
      ElementsAre(Trigger{"Any extended arithmetic", {"has 64 bits"}, other}));
  const Traits wide_constant{"has 64 bits", "operand 2 is constant"};
  EXPECT_THAT(after({{"OpUMod", wide_constant, "hide operand 2"},
                     {"OpBitwiseOr", wide_constant, "hide operand 2"}}),
              ElementsAre(Trigger{"", wide_constant, "hide operand 2"}));
  EXPECT_THAT(after({{"SMin", {}, other}, {"SMax", {}, other}}), testing::IsEmpty());
}

TEST(Grouping, AReductionGoesOnWhereItsTurnEnded) {
  FaultyRig rig("OpUMod");
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  Triage triage(knowledge, true);
  const Case test = case_with("OpUMod");
  Failure failure{rig.route, test, rig.run(test)};
  Headway headway;
  const auto advance = [&](std::optional<Seconds> turn) {
    return triage.advance(rig.runner, failure, headway, turn,
                          [](const std::string&) { return false; });
  };
  for (double turn = 0.005; count_instructions(failure.test) == count_instructions(test);
       turn *= 1.5)
    ASSERT_FALSE(advance(Seconds(turn)));
  EXPECT_TRUE(knowledge.all().empty());
  const KnownFinding finding = advance(std::nullopt).value().finding;
  EXPECT_LE(finding->instructions, 30U);
  EXPECT_EQ(finding->original_instructions, count_instructions(test));
}

TEST(Grouping, AFailureWhoseGpuIsLostIsNotFiled) {
  FaultyRig rig("OpUMod");
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  const Case test = computing("%y = OpUMod %u32 %x %c7");
  Failure failure{rig.route, test, rig.run(test)};
  *rig.route.stages[0]->retired = true;
  Headway headway;
  EXPECT_FALSE(
      Triage(knowledge, true).advance(rig.runner, failure, headway, {}, [](const std::string&) {
        return false;
      }));
  EXPECT_TRUE(knowledge.all().empty());
}

}  // namespace
}  // namespace spvhunt
