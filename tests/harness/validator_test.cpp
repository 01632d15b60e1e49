// Routes that break rules, and validators that crash, through the built program.

#include <gmock/gmock.h>

#include "corpus/cases/case_folder.h"
#include "oracles/routes/legality.h"
#include "oracles/routes/runner.h"
#include "oracles/tools/tools.h"
#include "spirv/module/binary.h"
#include "tests/support/cli.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Strings = std::vector<std::string>;

class Validators : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return folder_.path() / name; }

  void install(const std::string& version, const std::string& script) const {
    write_file(at("bin/spirv-val"), "#!/bin/sh\n[ \"$1\" = --version ] && exec echo SPIRV-Tools v" +
                                        version + "\nfor file; do :; done\n" + script + "\n");
    std::filesystem::permissions(at("bin/spirv-val"), std::filesystem::perms::owner_all);
  }
  Ran cli(Strings words) const {
    words.insert(words.end(), {"--json", "--prefix", at("")});
    return spvhunt_cli(words);
  }
  Ran fuzz(const std::string& route, const std::string& count, Strings more = {}) const {
    more.insert(more.begin(), {"fuzz", "--route", route, "--count", count, "--seed", "1", "--jobs",
                               "1", "--size", "40", "--features", "none", "--out", at("out")});
    return cli(more);
  }
  Path bundle_of(const Json& finding) const {
    return Path(at("out")) / "findings" / finding["id"].get<std::string>() / "bundle";
  }
  int reproduce(const Json& finding, const std::string& variables) const {
    return shell(variables + " " + shell_quoted((bundle_of(finding) / "reproduce.sh").string()))
        .status;
  }
  std::string with_own_validator() const { return "PATH=" + shell_quoted(at("bin")) + ":$PATH"; }

 private:
  TemporaryFolder folder_;
};

TEST_F(Validators, AMissingCheckIsOneSmallFindingThatItsBundleShows) {
  install("2000.1", "exit 0");
  const Ran ran = fuzz("invalid@integer-operand+val@2000", "6");
  ASSERT_EQ(ran.status, 1) << ran.err;
  ASSERT_EQ(ran.json()["findings"].size(), 1);
  const Json finding = ran.json()["findings"][0];
  EXPECT_EQ(finding["verdict"], "accepted-invalid");
  EXPECT_EQ(finding["route"], "invalid@integer-operand+val@2000.1");
  EXPECT_THAT(finding["title"], HasSubstr("integer-operand: operands must be integers"));
  EXPECT_THAT(finding["message"], HasSubstr("SPIR-V 3.3.13"));
  EXPECT_LT(finding["instructions"], 30);

  const Path bundle = bundle_of(finding);
  EXPECT_EQ(validation_errors(load_case(bundle).shaders[0].module), "");
  EXPECT_THAT(validation_errors(parse_module(read_bytes(bundle / "stages/1-invalid.compute.spv"))),
              HasSubstr("operand"));
  EXPECT_THAT(read_text(bundle / "report.md"), HasSubstr("; <-- breaks the rule integer-operand"));
  EXPECT_THAT(read_text(at("out/index.html")), HasSubstr("breaks the rule integer-operand"));
  EXPECT_EQ(reproduce(finding, with_own_validator()), 1);
  EXPECT_EQ(reproduce(finding, ""), 0);

  EXPECT_EQ(cli({"recheck", at("out")}).status, 1);
  install("2000.1", "exit 1");
  EXPECT_EQ(cli({"recheck", at("out")}).json()["findings"][0]["state"], "fixed");
}

TEST_F(Validators, ARuleWhoseFindingIsKnownGivesWayToTheOthers) {
  install("2000.1", "exit 0");
  const Json findings = fuzz("invalid+val@2000", "12", {"--no-reduce"}).json()["findings"];
  EXPECT_EQ(findings.size(), 12);
}

TEST_F(Validators, ACrashOnAnInvalidModuleNamesTheRule) {
  install("2000.1", "spirv-val \"$@\" || kill -SEGV $$");
  const Json findings =
      fuzz("invalid@store-object+val@2000", "2", {"--no-reduce"}).json()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["verdict"], "crash");
  EXPECT_THAT(findings[0]["message"], StartsWith("store-object: "));
  EXPECT_EQ(reproduce(findings[0], ""), 0);
}

TEST_F(Validators, ACrashOnMutantsIsSteeredRoundByWhatItNeeds) {
  install(
      "2000.1",
      R"(spirv-dis "$file" | grep -q DebugSource || exit 1; spirv-val "$file" || kill -SEGV $$)");
  const Json run = cli({"fuzz", "--route", "invalid@store-object+val@2000", "--count", "12",
                        "--seed", "1", "--jobs", "1", "--size", "40", "--features",
                        "debug-info,+debug-info", "--out", at("out")})
                       .json();
  ASSERT_EQ(run["findings"].size(), 1);
  EXPECT_EQ(run["findings"][0]["verdict"], "crash");
  EXPECT_GE(run["routes"][0]["avoided"], 9);
}

TEST_F(Validators, ACrashOfTheNewestOnAValidCaseIsReducedAndBundled) {
  // The first word of an OpStore without memory operands.
  install("2999.1", R"(LC_ALL=C grep -qaP '\x3e\x00\x03\x00' "$file" && kill -SEGV $$; exit 0)");
  const Ran ran = fuzz("ref", "2");
  ASSERT_EQ(ran.status, 1) << ran.err;
  ASSERT_EQ(ran.json()["findings"].size(), 1);
  const Json finding = ran.json()["findings"][0];
  EXPECT_EQ(finding["route"], "val@2999.1");
  EXPECT_EQ(finding["is_reduced"], true);
  EXPECT_LT(finding["instructions"], 25);
  EXPECT_EQ(validation_errors(load_case(bundle_of(finding)).shaders[0].module), "");
  EXPECT_EQ(reproduce(finding, with_own_validator()), 1);
  EXPECT_EQ(reproduce(finding, ""), 0);
}

// As version 2026.4 does when it quotes a source that has no text.
constexpr const char* crash_in_refusal =
    R"(spirv-val "$@" && exit; grep -q NonSemantic "$file" && kill -ABRT $$; exit 1)";

Case with_debug_information() {
  return make_case({.annotations = R"(%file = OpString "a.comp" OpName %source "source")",
                    .declarations = "%source = OpExtInst %void %debug DebugSource %file",
                    .body = "%y = OpIMul %u32 %x %c7",
                    .results = {"%y"},
                    .capabilities = R"(OpExtension "SPV_KHR_non_semantic_info")",
                    .imports = R"(%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100")"});
}

Case made_invalid(Case test) {
  std::ranges::find(test.shaders[0].module.instructions, Op::OpIMul, &Instruction::op)->op =
      Op::OpFMul;
  return test;
}

TEST_F(Validators, ACrashInARefusalDoesNotHideThatAToolsOutputIsInvalid) {
  install("2999.1", crash_in_refusal);
  save_case(with_debug_information(), at("valid"));
  save_case(made_invalid(with_debug_information()), at("invalid"));
  const Json result = cli({"run", at("valid"), "--route", "bad+ref", "--tool",
                           "bad=true {in}; cp " + at("invalid/compute.spv") + " {out}"})
                          .json()["results"][0];
  EXPECT_EQ(result["verdict"], "invalid-output");
  EXPECT_EQ(result["blame"], "bad");
  EXPECT_THAT(result["message"], HasSubstr("FMul"));
}

TEST_F(Validators, AfterACrashInARefusalAnOlderOneCannotVouchForTheCase) {
  // Only this one knows the rule.
  install("2999.1", R"(spirv-dis "$file" | grep -q OpIMul || exit 0
      grep -q NonSemantic "$file" && kill -ABRT $$; echo no products; exit 1)");
  Catalog catalog({.prefixes = {at("")}});
  EXPECT_THAT(Runner(catalog).why_illegal(with_debug_information()),
              testing::Optional(HasSubstr("no products")));
}

TEST_F(Validators, ACrashOnValidDebugInformationIsStillItsOwn) {
  install("2999.1", R"(grep -q NonSemantic "$file" && kill -ABRT $$; exec spirv-val "$@")");
  Catalog catalog({.prefixes = {at("")}});
  Toolbox toolbox(catalog);
  const std::optional<Illegality> found = find_illegality(with_debug_information(), toolbox);
  EXPECT_TRUE(found && found->validator_failure && !found->is_invalid);
}

TEST_F(Validators, ACrashInTheRefusalOfAGeneratedCaseIsOurFault) {
  install("2999.1", R"(grep -q NonSemantic "$file" && kill -ABRT $$; exit 1)");
  const Json run = cli({"fuzz", "--route", "ref", "--count", "3", "--seed", "1", "--size", "40",
                        "--features", "debug-info,+debug-info", "--out", at("out")})
                       .json();
  EXPECT_EQ(run["internal_faults"], 3);
  EXPECT_THAT(run["findings"], testing::IsEmpty());
}

TEST_F(Validators, InvalidModulesReachNoToolAndNoGpu) {
  const Json real = Json::parse(read_text(Catalog().find("lavapipe").path));
  Json manifest = real;
  manifest["ICD"]["library_path"] = built_file("libfragile_gpu.so");
  write_file(at("gpu.json"), manifest.dump());
  for (const char* route : {"invalid+gpu", "invalid+cross+ref", "invalid+opt+val",
                            "opt+invalid+val", "invalid+ref", "invalid+invalid+val"}) {
    const Ran ran = spvhunt_cli(
        {"fuzz", "--count", "1", "--route", route, "--icd", "gpu=" + at("gpu.json"), "--out",
         at("out")},
        "FRAGILE_GPU_LIFE=9 FRAGILE_GPU_LOG=" + at("log") +
            " FRAGILE_GPU_DRIVER=" + shell_quoted(real["ICD"]["library_path"].get<std::string>()));
    EXPECT_EQ(ran.status, 2) << route;
    EXPECT_THAT(ran.err, HasSubstr("invalid modules go only to a validator")) << route;
  }
  EXPECT_THAT(fuzz("invalid@switch+val", "1").err, HasSubstr(" switch-selector"));
}

TEST_F(Validators, ADriversCrashOnAnInvalidModuleIsKeptApart) {
  const Ran ran = fuzz("invalid+swiftshader", "1", {"--no-reduce", "--fail-on", "new"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  const Json findings = ran.json()["findings"];
  ASSERT_FALSE(findings.empty());
  EXPECT_THAT(findings[0]["title"], StartsWith("robustness: swiftshader: crash"));
  EXPECT_THAT(read_text(at("out/summary.txt")), StartsWith("0 new"));
  EXPECT_THAT(read_text(at("out/summary.txt")), HasSubstr("Robustness, on invalid modules:"));
  EXPECT_THAT(read_text(at("out/junit.xml")), HasSubstr("classname=\"robustness.swiftshader\""));
  EXPECT_THAT(read_text(at("out/junit.xml")), Not(HasSubstr("classname=\"findings.")));
  EXPECT_THAT(read_text(bundle_of(findings[0]) / "report.md"), HasSubstr("--compile-only stages/"));
}

}  // namespace
}  // namespace spvhunt
