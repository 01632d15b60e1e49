// merge, --known and bisect.

#include <thread>

#include "corpus/cases/case_folder.h"
#include "corpus/store/store.h"
#include "oracles/tools/tools.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/nights.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* crash = "crash:OpIMul";

class Merging : public Nights {
 protected:
  Ran merge(const std::string& faults, const Strings& folders,
            const std::string& out = "all") const {
    Strings words{"merge", "--fail-on", "new", "--out", at(out)};
    for (const std::string& each : folders) words.push_back(at(each));
    return with_tool(faults, words);
  }
  int hits(const std::string& folder) const { return findings(folder).at(0)["hits"]; }
};

TEST_F(Merging, HitsAreCountedOnceHoweverOftenAndByWhateverWayTheyCome) {
  for (const std::string shard : {"1", "2"})
    fuzz(crash, {"--no-steer", "--shard", shard + "/2", "--out", at(shard)});
  const Ran first = merge(crash, {"1", "2"});
  EXPECT_EQ(first.status, 1) << first.err;
  EXPECT_THAT(first.json()["summary"]["new"], SizeIs(1));
  EXPECT_EQ(hits("all"), hits("1") + hits("2"));

  const Json before = findings("all");
  EXPECT_EQ(merge(crash, {"2", "1", "all"}).status, 0);
  merge(crash, {"1"}, "detour");
  EXPECT_EQ(merge(crash, {"detour"}).json()["runs"], 0);
  EXPECT_EQ(findings("all"), before);

  fuzz(crash, {"--no-steer", "--seed", "100", "--out", at("1")});
  EXPECT_EQ(merge(crash, {"1", "2"}).json()["runs"], 1);
  EXPECT_GT(hits("all"), before[0]["hits"]);
  EXPECT_EQ(hits("all"), hits("1") + hits("2"));

  for (const char* gone : {"1", "2", "detour"}) std::filesystem::remove_all(at(gone));
  EXPECT_EQ(with_tool(crash, {"run", before[0]["case"], "--route", "faulty+ref"}).status, 1);
}

TEST_F(Merging, OneBugUnderTwoIdsIsGroupedAndAnotherBugIsNot) {
  reduces_ = true;
  const std::string faults = "OpIMul OpISub";
  fuzz("OpIMul", {"--out", at("1")});
  fuzz(faults, {"--out", at("2"), "--seed", "50"});
  {
    // As if it had come about in another way.
    Store store(at("2"), Store::Mode::Existing);
    Store renamed(at("3"), Store::Mode::Campaign);
    for (Finding finding : store.findings()) {
      const Path folder = store.folder_of(finding);
      finding.id += "0";
      finding.signatures = {"another " + finding.id};
      std::filesystem::create_directories(at("3/findings"));
      std::filesystem::rename(folder, renamed.folder_of(finding));
      renamed.add(finding);
    }
  }
  ASSERT_THAT(findings("3"), SizeIs(2));
  const Json merged = merge(faults, {"1", "3"}).json();
  EXPECT_EQ(merged["grouped"], 1);
  ASSERT_THAT(merged["findings"], SizeIs(2));
  EXPECT_THAT(merged["findings"][1]["title"].get<std::string>(), HasSubstr("OpISub"));

  // The other id still leads to it, and it stays grouped without the tool.
  const std::string alias = merged["findings"][0]["aliases"].at(0);
  EXPECT_EQ(spvhunt_cli({"findings", at("all"), alias, "--json"}).json()["findings"][0]["id"],
            findings("1")[0]["id"]);
  spvhunt_cli({"merge", at("3"), "--out", at("all")}, no_drivers);
  EXPECT_EQ(findings("all"), merged["findings"]);
}

TEST_F(Merging, ShardsStartFromWhatIsKnownAndTheLaterStateWins) {
  const std::string id = fuzz(crash, {"--out", at("all")}).json()["findings"].at(0)["id"];
  const int first_hits = hits("all");
  const Json shard = fuzz(crash, {"--known", at("all"), "--no-steer", "--out", at("1")}).json();
  EXPECT_THAT(shard["new_findings"], IsEmpty());
  spvhunt_cli({"mark", at("all"), id, "reported", "--link", "https://example.org/1"});
  const Ran merged = merge(crash, {"1"});
  EXPECT_EQ(merged.status, 0);
  EXPECT_THAT(merged.json()["summary"]["still_failing"], ElementsAre(id));
  EXPECT_EQ(hits("all"), first_hits + shard["routes"][0]["crash"].get<int>());
  EXPECT_EQ(findings("all")[0]["state"], "reported");

  fuzz("", {"--known", at("all"), "--out", at("2")});
  EXPECT_THAT(merge("", {"2"}).json()["summary"]["fixed"], ElementsAre(id));
  merge("", {"1"});
  EXPECT_EQ(findings("all")[0]["state"], "fixed");
  EXPECT_EQ(findings("all")[0]["link"], "https://example.org/1");
}

TEST_F(Merging, GuidedCorporaAreJoinedAndHandedToShards) {
  for (const std::string shard : {"1", "2"}) {
    fuzz("", {"--count", "1", "--shard", shard + "/2", "--out", at(shard)});
    const Path corpus = at(shard + "/corpus/opt+ref");
    write_file(corpus / ("own" + shard), shard);
    write_file(corpus / "both", "both");
  }
  EXPECT_EQ(merge("", {"1", "2"}).status, 0);
  fuzz("", {"--count", "1", "--known", at("all"), "--out", at("3")});
  EXPECT_EQ(shell("cat " + at("3/corpus/opt+ref") + "/*").out, "both12");
}

TEST_F(Merging, AWaitingFailureGoesToOneShardAndIsThenDone) {
  // The campaigns' own cases have no floats.
  Store(at("all"), Store::Mode::Campaign).add_pending("faulty+ref", case_with("OpFAdd"));
  size_t found = 0;
  for (const std::string shard : {"1", "2"})
    found +=
        fuzz("crash:OpFAdd", {"--known", at("all"), "--shard", shard + "/2", "--out", at(shard)})
            .json()["new_findings"]
            .size();
  EXPECT_EQ(found, 1);
  EXPECT_EQ(merge("crash:OpFAdd", {"1", "2"}).json()["pending"], 0);
}

TEST_F(Merging, AFixedFindingThatAShardHitsIsBack) {
  fuzz(crash, {"--out", at("all")});
  fuzz("", {"--out", at("all")});
  // Hits are dated to the second.
  std::this_thread::sleep_for(std::chrono::seconds(1));
  fuzz(crash, {"--out", at("1")});
  EXPECT_THAT(merge(crash, {"1"}).json()["summary"]["back"], SizeIs(1));
}

TEST_F(Merging, WhatIsDamagedIsNamedAndTheRestIsMerged) {
  const std::string good = fuzz(crash, {"--out", at("1")}).json()["findings"].at(0)["id"];
  const Json bad = fuzz("refuse:OpIMul", {"--out", at("2")}).json()["findings"].at(0);
  write_file(bad["case"].get<std::string>() + "/case.json", "{");
  Store(at("3"), Store::Mode::Campaign).add({.id = "../../1", .signatures = {"x"}});
  const Ran ran = merge(crash, {"nowhere", "2", "3", "1"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.json()["errors"], SizeIs(3));
  ASSERT_THAT(findings("all"), SizeIs(1));
  EXPECT_EQ(findings("all")[0]["id"], good);
}

TEST_F(Merging, StopsAtTheDiskCap) {
  fuzz(crash, {"--out", at("1")});
  write_file(at("all/findings/0/original/case.json"), std::string(1 << 20, 'x'));
  const Ran ran = spvhunt_cli({"merge", at("1"), "--out", at("all"), "--max-disk", "1M"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("cap of 1 MiB"));
  EXPECT_THAT(findings("all"), IsEmpty());
}

class Bisecting : public Nights {
 protected:
  void SetUp() override { save_case(case_with("OpUMod", 150), at("case")); }

  // A folder with a spirv-opt that is good (g), bad (b) or broken (x).
  void build(const std::string& name, char kind) const {
    const Path program = at(name + "/bin/spirv-opt");
    write_file(program,
               kind == 'x'
                   ? "#!/bin/sh\nexit 1\n"
                   : "#!/bin/bash\n[ $1 = --version ] && echo SPIRV-Tools v2019.1 && exit\nexec " +
                         shell_quoted(built_file("faulty_tool").string()) +
                         " \"${@: -3:1}\" \"${@: -1}\" " + (kind == 'b' ? "OpUMod" : "") + "\n");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  }

  Ran bisect(const std::string& kinds) const {
    Strings words{"bisect", at("case"), "--route", "opt+ref", "--json"};
    for (size_t i = 0; i < kinds.size(); ++i) {
      build(std::to_string(i), kinds[i]);
      words.push_back(at(std::to_string(i)));
    }
    return spvhunt_cli(words, no_drivers);
  }
};

TEST_F(Bisecting, FindsTheFirstFailingBuildWithoutTryingThemAll) {
  const Ran ran = bisect("gggggbbbb");
  EXPECT_EQ(ran.status, 1) << ran.err;
  const Json found = ran.json();
  EXPECT_EQ(found["first_failing"], at("5"));
  EXPECT_EQ(found["last_passing"], at("4"));
  EXPECT_EQ(found["builds"][2]["result"], "not-tried");

  const Json skipping = bisect("xgxbx").json();
  EXPECT_EQ(skipping["first_failing"], at("3"));
  EXPECT_THAT(skipping["skipped_between"], ElementsAre(at("2")));
  EXPECT_EQ(bisect("bgg").json()["fixed_in"], at("1"));
  EXPECT_EQ(bisect("gg").status, 0);
  EXPECT_EQ(bisect("xx").status, 2);
}

TEST_F(Bisecting, TakesTargetsByName) {
  const Ran ran = with_tool(
      "OpUMod", {"bisect", at("case"), "sound", "faulty", "--tool", "sound=cp {in} {out}"});
  EXPECT_EQ(ran.json()["first_failing"], "faulty");
  EXPECT_EQ(with_tool("OpUMod", {"bisect", at("case"), "sonud", "faulty"}).status, 2);
  const Ran chained =
      with_tool("OpUMod", {"bisect", at("case"), "sound", "faulty", "--tool", "sound=cp {in} {out}",
                           "--tool", "first=cp {in} {out}", "--route", "first+faulty+ref"});
  EXPECT_EQ(chained.json()["last_passing"], "sound");
}

TEST_F(Bisecting, RunServesGitBisect) {
  const std::string git =
      "cd " + at("tree") +
      " && git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false ";
  ASSERT_EQ(shell("git init -q " + at("tree")).status, 0);
  const std::string kinds = "gggxxgbb";
  for (size_t i = 0; i < kinds.size(); ++i) {
    build("tree", kinds[i]);
    ASSERT_EQ(shell(git + "add .").status, 0);
    ASSERT_EQ(shell(git + "commit -q --allow-empty -m change-" + std::to_string(i)).status, 0);
  }
  const Strings run{"run",      at("case"), "--git-bisect", "--prefix",
                    at("tree"), "--route",  "opt+ref"};
  const Ran ran = shell(git + "bisect start HEAD HEAD~7 && " + git + "bisect run " +
                        spvhunt_command(run) + " && " + git + "bisect log");
  EXPECT_THAT(ran.out, testing::ContainsRegex("# first bad commit: [^ ]* change-6")) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("# skip: "));

  build("tree", 'x');
  EXPECT_EQ(spvhunt_cli(run).status, 125);
  EXPECT_EQ(spvhunt_cli({"run", at("no-case"), "--git-bisect"}).status, 128);
  EXPECT_EQ(spvhunt_cli({"run", at("case"), "--git-bisect", "--route", "opt"}).status, 128);
  EXPECT_EQ(spvhunt_cli({"run", at("case"), "--git-bisect", "--tool", "mine=cp"}).status, 128);
}

}  // namespace
}  // namespace spvhunt
