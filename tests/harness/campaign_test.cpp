// The commands that make and use a campaign's folder, through the built program.

#include <gmock/gmock.h>

#include "corpus/cases/case_folder.h"
#include "oracles/tools/tools.h"
#include "spirv/module/binary.h"
#include "tests/support/cli.h"
#include "tests/support/faulty_tool.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

class Commands : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return folder_.path() / name; }

  // With the faulty tool installed.
  static Ran with_tool(const std::string& faults, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--json", "--tool", "faulty=" + faulty_command(faults)});
    return spvhunt_cli(arguments);
  }

  Ran fuzz(const std::string& faults, std::vector<std::string> more = {}) const {
    more.insert(more.begin(),
                {"fuzz", "--route", "faulty+ref", "--size", "400", "--out", at("out")});
    for (const auto& [flag, value] : {std::pair{"--count", "30"}, {"--seed", "1"}})
      if (!contains(more, flag)) more.insert(more.end(), {flag, value});
    return with_tool(faults, more);
  }

  TemporaryFolder folder_;
};

TEST_F(Commands, TargetsListsDriversWithTheirManifests) {
  std::map<std::string, Json> by_name;
  const Json listed = spvhunt_cli({"targets", "--json"}).json();
  for (const Json& target : listed["targets"]) by_name[target["name"]] = target;
  EXPECT_EQ(by_name.at("val")["kind"], "check");
  EXPECT_EQ(by_name.at("cross")["kind"], "tool");
  EXPECT_EQ(by_name.at("swiftshader")["kind"], "executor");
  EXPECT_THAT(read_text(by_name.at("lavapipe")["path"].get<std::string>()),
              HasSubstr("libvulkan_lvp"));
}

TEST_F(Commands, GenWritesConsecutiveSeedsThatItsHistoryMakesAgain) {
  ASSERT_EQ(spvhunt_cli({"gen", "--seed", "7", "--count", "2", "--size", "200", "--features",
                         "-loops", "--out", at("a")})
                .status,
            0);
  const Case second = load_case(at("a/8"));
  EXPECT_EQ(second, generate(8, 200, {Features::parse("-loops")}));
  const std::string again = second.history.at(0).substr(std::string("spvhunt").size());
  ASSERT_EQ(shell(spvhunt_command({}) + again + " --out " + at("b")).status, 0);
  EXPECT_EQ(load_case(at("b/8")), second);
}

TEST_F(Commands, ASoundToolGivesNoFinding) {
  const Ran ran = fuzz("");
  EXPECT_EQ(ran.status, 0) << ran.err;
  const Json run = ran.json();
  EXPECT_EQ(run["cases"], 30);
  EXPECT_EQ(run["routes"][0]["pass"], 30);
  EXPECT_EQ(run["internal_faults"], 0);
  EXPECT_GT(run["instructions"], 30 * 250);
  EXPECT_GT(run["cpu_seconds"], run["target_cpu_seconds"]);
  EXPECT_EQ(spvhunt_cli({"findings", at("out")}).status, 0);
}

TEST_F(Commands, EachPlantedFaultIsOneFindingAndIsSteeredRound) {
  const std::string faults = "OpIAdd OpSLessThan crash:OpUMod";
  const Ran ran = fuzz(faults, {"--count", "60", "--jobs", "2"});
  EXPECT_EQ(ran.status, 1) << ran.err;
  std::vector<std::string> titles;
  const Json stored = spvhunt_cli({"findings", at("out"), "--json"}).json();
  for (const Json& finding : stored["findings"]) {
    titles.push_back(finding["title"]);
    EXPECT_EQ(finding["blame"], "faulty");
    EXPECT_LE(finding["instructions"], 40);
    EXPECT_EQ(with_tool(faults, {"run", finding["case"], "--route", finding["route"]})
                  .json()["results"][0]["verdict"],
              finding["verdict"]);
  }
  EXPECT_THAT(titles, testing::UnorderedElementsAre(HasSubstr("OpIAdd"), HasSubstr("OpSLessThan"),
                                                    HasSubstr("crash with OpUMod")));

  // The next night starts from what is known.
  const Json next = fuzz(faults, {"--seed", "1000"}).json();
  EXPECT_GE(next["routes"][0]["pass"], 27);
  EXPECT_THAT(next["new_findings"], testing::IsEmpty());
  const Json unsteered = fuzz(faults, {"--seed", "1000", "--no-steer"}).json();
  EXPECT_LE(unsteered["routes"][0]["pass"], 3);
  EXPECT_THAT(unsteered["new_findings"], testing::IsEmpty());
}

TEST_F(Commands, ShardsSplitTheSeeds) {
  const auto instructions = [&](const char* shard, const char* count) {
    return fuzz("", {"--shard", shard, "--count", count, "--seed", "5"})
        .json()["instructions"]
        .get<int>();
  };
  EXPECT_EQ(instructions("1/2", "4") + instructions("2/2", "4"), instructions("1/1", "8"));
  EXPECT_EQ(fuzz("", {"--shard", "0/2"}).status, 2);
}

TEST_F(Commands, WithoutReductionFailuresAreStillKept) {
  const Json run = fuzz("OpIMul", {"--no-reduce", "--count", "10", "--features", "none"}).json();
  ASSERT_EQ(run["findings"].size(), 1);
  EXPECT_GT(run["findings"][0]["instructions"], 200);
  EXPECT_EQ(run["findings"][0]["hits"],
            10 - run["routes"][0]["pass"].get<int>() - run["routes"][0]["unsupported"].get<int>());
}

TEST_F(Commands, RecheckSaysWhatIsFixedAndWhatIsBack) {
  const std::string id = fuzz("OpUMod").json()["findings"].at(0)["id"];
  const auto recheck = [&](const char* faults) {
    return with_tool(faults, {"recheck", at("out")}).json()["findings"].at(0);
  };
  EXPECT_EQ(spvhunt_cli(
                {"mark", at("out"), id.substr(0, 4), "reported", "--link", "https://example.org/1"})
                .status,
            0);
  EXPECT_EQ(recheck("OpUMod")["status"], "still-failing");
  EXPECT_EQ(recheck("")["state"], "fixed");
  const Json back = recheck("OpUMod");
  EXPECT_EQ(back["status"], "back");
  EXPECT_EQ(back["state"], "reported");
  EXPECT_EQ(back["link"], "https://example.org/1");
  EXPECT_EQ(spvhunt_cli({"recheck", at("out"), "--json"}).json()["findings"][0]["status"],
            "not-checked");

  EXPECT_EQ(spvhunt_cli({"mark", at("out"), id, "ignored"}).status, 0);
  EXPECT_EQ(fuzz("OpUMod", {"--no-steer"}).status, 0);
  EXPECT_EQ(spvhunt_cli({"mark", at("out"), "zz", "fixed"}).status, 2);
}

TEST_F(Commands, AFailureThatIsInterruptedWaitsForTheNextRun) {
  // The tool stops the campaign when the failure is repeated.
  const std::string stop = "[ -e " + at("seen") +
                           " ] && kill -INT $(cut -d' ' -f4 /proc/$PPID/stat) && sleep 5; touch " +
                           at("seen") + "; ";
  const Ran cut = spvhunt_cli({"fuzz", "--json", "--count", "1", "--seed", "1", "--size", "100",
                               "--route", "faulty+ref", "--out", at("out"), "--tool",
                               "faulty=" + stop + faulty_command("crash:OpIAdd")});
  EXPECT_EQ(cut.status, 1) << cut.err;
  EXPECT_EQ(cut.json()["pending"], 1);
  const Json next = fuzz("crash:OpIAdd", {"--count", "1"}).json();
  EXPECT_EQ(next["pending"], 0);
  EXPECT_EQ(next["findings"].size(), 1);
}

TEST_F(Commands, ReduceWritesACaseThatStillFails) {
  save_case(case_with("OpUMod", 1000), at("big"));
  const Ran ran =
      with_tool("OpUMod", {"reduce", at("big"), "--route", "faulty+ref", "--out", at("small")});
  const Json result = ran.json();
  EXPECT_GT(result["instructions_before"], 900);
  EXPECT_LE(result["instructions_after"], 30);
  EXPECT_GT(result["tests"], 3);
  EXPECT_EQ(with_tool("OpUMod", {"run", result["case"], "--route", "faulty+ref"}).status, 1);

  const Ran passing =
      with_tool("", {"reduce", at("big"), "--route", "faulty+ref", "--out", at("other")});
  EXPECT_EQ(passing.status, 2);
  EXPECT_THAT(passing.err, HasSubstr("nothing to reduce"));
  EXPECT_EQ(
      with_tool("OpUMod", {"reduce", result["case"], "--route", "faulty+ref", "--out", at("small")})
          .status,
      2);
}

TEST_F(Commands, ReduceByScriptLeavesItsBestOnDiskWhenStopped) {
  // The distribution's spirv-dis does not know every feature.
  save_case(generate(2, 1000, {.features = Features()}), at("big"));
  write_file(at("test.sh"), "echo >>" + at("runs") + "\n[ $(wc -l <" + at("runs") +
                                ") = 12 ] && kill -INT $(cat " + at("pid") +
                                ") && sleep 5\nspirv-dis \"$1\" | grep -q OpIMul\n");
  const Ran ran = shell("sh -c 'echo $$ >" + at("pid") + "; exec \"$@\"' sh " +
                        spvhunt_command({"reduce", at("big"), "--json", "--jobs", "1", "--test",
                                         "sh " + at("test.sh"), "--out", at("small")}));
  const Json result = ran.json();
  EXPECT_EQ(result["complete"], false);
  EXPECT_LT(result["instructions_after"], result["instructions_before"]);
  EXPECT_EQ(count_instructions(load_case(at("small/case"))), result["instructions_after"]);
}

TEST_F(Commands, ReduceByScriptTakesAnInvalidModule) {
  Module module =
      generate(2, 100, {.features = Features(), .newest = Version::V1_3}).shaders[0].module;
  Instruction& add = *std::ranges::find(module.instructions, Op::OpIAdd, &Instruction::op);
  add.op = Op::OpFAdd;
  write_file(at("bad.spv"), to_bytes(write_module(module)));
  write_file(at("test.sh"), "spirv-val \"$1\" 2>&1 | grep -q 'Expected floating'\n");
  const Json result = spvhunt_cli({"reduce", at("bad.spv"), "--json", "--test",
                                   "sh " + at("test.sh"), "--out", at("small")})
                          .json();
  EXPECT_LT(result["instructions_after"], 35);
  EXPECT_EQ(shell("sh " + at("test.sh") + " " + at("small/case/compute.spv")).status, 0);
}

TEST_F(Commands, WrongUsageIsOneLineAndStatus2) {
  const std::vector<std::vector<std::string>> mistakes = {
      {},
      {"fuzz", "--time", "soon", "--out", at("x")},
      {"fuzz", "--count", "-3", "--out", at("x")},
      {"fuzz", "--route", "nowhere", "--out", at("x")},
      {"fuzz", "--features", "lopps", "--out", at("x")},
      {"fuzz", "--icd", "mine=" + at("missing.json"), "--out", at("x")},
      {"gen", "--seed", "1", "--out", "/proc/nowhere"},
      {"findings", at("nothing")},
  };
  for (const auto& arguments : mistakes) {
    const Ran ran = spvhunt_cli(arguments);
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1) << ran.err;
  }
  const Ran driverless = spvhunt_cli({"fuzz", "--out", at("x")}, "VK_DRIVER_FILES=/nonexistent");
  EXPECT_EQ(driverless.status, 2);
  EXPECT_THAT(driverless.err, HasSubstr("no Vulkan driver"));
  EXPECT_FALSE(std::filesystem::exists(at("x")));
}

}  // namespace
}  // namespace spvhunt
