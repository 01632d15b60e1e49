#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/triage/triage.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The titles of the findings that the failing cases end up in.
std::vector<std::string> findings_from(const std::string& faults, const std::string& route,
                                       const std::vector<Case>& cases) {
  FaultyRig rig(faults, route);
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  Knowledge knowledge(store);
  Triage triage(knowledge, true);
  for (const Case& test : cases) {
    Failure failure{rig.route, test, rig.run(test)};
    EXPECT_TRUE(failure.judgement.failed());
    if (failure.judgement.failed() && !triage.recognise(rig.runner, failure))
      triage.file(rig.runner, failure, [](const std::string&) { return false; });
  }
  std::vector<std::string> titles;
  for (const KnownFinding& each : knowledge.all()) titles.push_back(each->title);
  return titles;
}

Case computing(const std::string& body) {
  return make_case({.declarations = "%huge = OpConstant %u32 4294967294 "
                                    "%minus = OpConstant %i32 -2 %plus = OpConstant %i32 3",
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

TEST(Grouping, RefusalsThatSayNothingGoByTheirCause) {
  EXPECT_THAT(
      findings_from("shrug:OpUMod shrug:OpBitReverse", "faulty+ref",
                    {computing("%y = OpUMod %u32 %x %c7"), computing("%y = OpBitReverse %u32 %x"),
                     computing("%z = OpNot %u32 %x %y = OpUMod %u32 %z %c3")}),
      ElementsAre(HasSubstr("OpUMod"), HasSubstr("OpBitReverse")));
}

}  // namespace
}  // namespace spvhunt
