// One folder, night after night, and what may befall it.

#include "tests/support/nights.h"
#include "corpus/cases/case_folder.h"

#include <sqlite3.h>

#include "corpus/store/store.h"
#include "harness/campaign/disk_cap.h"
#include "harness/campaign/shares.h"
#include "oracles/tools/tools.h"
#include "tests/support/faulty_tool.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* crash = "crash:OpIMul";

// A tool that runs the shell command on its nth call, with the campaign's process in $campaign.
std::string tool_that(const std::string& command, int call, const std::string& counter,
                      const std::string& faults) {
  return "faulty=echo >>" + counter +
         "; campaign=$(cut -d' ' -f4 /proc/$PPID/stat); if [ $(wc -l <" + counter +
         ") = " + std::to_string(call) + " ]; then " + command + "; fi; " + faulty_command(faults);
}

void run_sql(const std::string& folder, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open((folder + "/store.sqlite").c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
}

TEST_F(Nights, AFindingIsNewThenStillFailingThenFixedThenBack) {
  const Strings on_new{"--fail-on", "new"};
  const Ran first = fuzz(crash, on_new);
  EXPECT_EQ(first.status, 1) << first.err;
  const std::string id = first.json()["summary"]["new"].at(0);

  const Ran second = fuzz(crash, on_new);
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.json()["summary"]["still_failing"], ElementsAre(id));
  EXPECT_THAT(second.json()["summary"]["replaced"], IsEmpty());
  EXPECT_EQ(fuzz(crash).status, 1);

  const Ran third = fuzz("");
  EXPECT_EQ(third.status, 0);
  EXPECT_THAT(third.json()["summary"]["fixed"], ElementsAre(id));
  EXPECT_THAT(third.json()["summary"]["replaced"], ElementsAre("faulty by another build of it"));
  EXPECT_THAT(read_text(at("out/summary.txt")),
              testing::StartsWith("0 new, 0 still failing, 1 fixed, 0 back again"));
  EXPECT_THAT(findings()[0]["failed_on"], SizeIs(1));
  EXPECT_THAT(findings()[0]["passed_on"], SizeIs(1));
  EXPECT_THAT(fuzz("").json()["summary"]["fixed"], IsEmpty());

  const Ran last = fuzz(crash, {"--fail-on", "new-or-back"});
  EXPECT_EQ(last.status, 1);
  EXPECT_THAT(last.json()["summary"]["back"], ElementsAre(id));
  EXPECT_EQ(findings()[0]["state"], "new");
}

TEST_F(Nights, AFindingIsIgnoredForAsLongAsAPatternMatchesIt) {
  const Ran ignoring = fuzz(crash, {"--ignore", "faulty: crash*"});
  EXPECT_EQ(ignoring.status, 0);
  const std::string id = ignoring.json()["summary"]["ignored"].at(0);
  EXPECT_EQ(fuzz(crash, {"--ignore", id.substr(0, 4)}).status, 0);
  EXPECT_EQ(fuzz(crash, {"--ignore", "opt*"}).status, 1);
  EXPECT_EQ(findings()[0]["state"], "new");
}

TEST_F(Nights, WithoutASeedEachNightHasItsOwn) {
  const auto first_seed = [&] {
    return spvhunt_cli({"fuzz", "--json", "--route", "ref", "--count", "1", "--size", "100",
                        "--out", at("out")})
        .json()["first_seed"];
  };
  EXPECT_NE(first_seed(), first_seed());
}

TEST_F(Nights, SigtermEndsItWithItsReportAndResumeDoesTheRest) {
  const Strings words =
      campaign({"--json", "--resume", "--shard", "2/3", "--count", "10", "--tool",
                tool_that("kill -TERM $campaign $PPID; sleep 60", 5, at("calls"), "")});
  const Json cut = spvhunt_cli(words, no_drivers).json();
  EXPECT_EQ(cut["cases"], 4);
  EXPECT_EQ(cut["routes"][0]["crash"], 0);
  EXPECT_TRUE(std::filesystem::exists(at("out/index.html")));

  const Json rest = spvhunt_cli(words, no_drivers).json();
  EXPECT_EQ(rest["cases"], 6);
  const Json whole = fuzz("", {"--shard", "2/3", "--count", "10", "--out", at("whole")}).json();
  EXPECT_EQ(cut["instructions"].get<int>() + rest["instructions"].get<int>(),
            whole["instructions"]);
  const Ran again = spvhunt_cli(words, no_drivers);
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(again.json()["cases"], 0);
}

TEST_F(Nights, WhatAKilledRunHasFoundIsNewToTheNext) {
  const std::string killer = "faulty=grep -q 'New finding' " + at("log") +
                             " && kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); " +
                             faulty_command(crash);
  const Ran killed =
      shell(std::string(no_drivers) + " TMPDIR=" + at("") + " " +
            spvhunt_command(campaign({"--time", "1h", "--tool", killer})) + " 2>" + at("log"));
  ASSERT_EQ(killed.status, 128 + SIGKILL);
  const std::string id = findings().at(0)["id"];
  EXPECT_THAT(read_text(at("log")), HasSubstr("New finding " + id));
  EXPECT_EQ(shell("tar -tzf " + at("out/findings/" + id + "/bundle.tar.gz")).status, 0);

  const Ran next = fuzz(crash, {"--fail-on", "new"});
  EXPECT_EQ(next.status, 1);
  EXPECT_THAT(next.json()["summary"]["new"], ElementsAre(id));
  EXPECT_EQ(fuzz(crash, {"--fail-on", "new"}).status, 0);
}

TEST_F(Nights, ASecondCampaignIsRefused) {
  const Store running(at("out"), Store::Mode::Campaign);
  const Ran second = fuzz("");
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("another campaign is running"));
  EXPECT_THAT(running.runs(), IsEmpty());
}

// A limit on the size of files makes writes fail as a full disk does, and needs no privileges.
TEST_F(Nights, WhenWritesFailItStopsAndLosesNothing) {
  const std::string id = fuzz(crash).json()["findings"].at(0)["id"];
  const std::string faults = std::string("refuse:OpBitwiseXor ") + crash;
  const Ran full = shell(std::string("trap '' XFSZ; ulimit -f 40; ") + no_drivers + " " +
                         spvhunt_command(campaign({"--tool", "faulty=" + faulty_command(faults)})));
  EXPECT_EQ(full.status, 2) << full.err;
  EXPECT_EQ(findings().at(0)["id"], id);
  const Json next = fuzz(faults).json();
  EXPECT_EQ(next["internal_faults"], 0);
  EXPECT_THAT(findings(), SizeIs(2));
}

TEST_F(Nights, NearItsCapAFolderLosesOnlyWhatIsNoFinding) {
  const std::string megabyte(1 << 20, 'x');
  write_file(at("out/unrepeatable/old/why.txt"), megabyte);
  std::filesystem::last_write_time(
      at("out/unrepeatable/old"),
      std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  write_file(at("out/faults/young/why.txt"), megabyte);
  write_file(at("out/findings/1/original/case.json"), megabyte);
  EXPECT_TRUE(DiskCap(at("out"), 3 << 20).has_room());
  EXPECT_FALSE(std::filesystem::exists(at("out/unrepeatable/old")));
  EXPECT_TRUE(std::filesystem::exists(at("out/faults/young")));

  const Ran ran = fuzz("", {"--max-disk", "1M", "--time", "1h"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("cap of 1 MiB"));
  EXPECT_THAT(read_text(at("out/summary.txt")), HasSubstr("cap of 1 MiB"));
  EXPECT_EQ(read_text(at("out/findings/1/original/case.json")), megabyte);
}

TEST_F(Nights, ATargetThatIsReplacedUnderItEndsTheRun) {
  write_file(at("tool"), "#!/bin/sh\ncp $1 $2\ntouch -d tomorrow $0\n");
  std::filesystem::permissions(at("tool"), std::filesystem::perms::owner_all);
  const Ran ran =
      spvhunt_cli(campaign({"--time", "1h", "--tool", "faulty=" + at("tool") + " {in} {out}"}));
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("faulty was replaced"));
}

TEST_F(Nights, AWaitingFailureKeepsWhatItsWorkerHadDoneBefore) {
  reduces_ = true;
  // It crashes on a worker's second module. Once that has been repeated twice, it stops the
  // campaign.
  const std::string tool =
      "faulty=cd " + at("") +
      "; [ \"$(cat crashes)\" = xxx ] && kill -INT $(cut -d' ' -f4 /proc/$PPID/stat) && sleep 5; "
      "[ -e $PPID ] && { printf x >>crashes; kill -SEGV $$; }; "
      "touch $PPID; cp {in} {out}";
  ASSERT_EQ(spvhunt_cli(campaign({"--json", "--tool", tool})).json()["pending"], 1);
  EXPECT_EQ(load_case(Store(at("out"), Store::Mode::Existing).pending()[0].folder).prelude.size(),
            1);

  EXPECT_EQ(fuzz("", {"--route", "ref"}).json()["pending"], 1);
  const Json mended = fuzz("").json();
  EXPECT_EQ(mended["pending"], 0);
  EXPECT_EQ(mended["unrepeatable"], 1);
  EXPECT_THAT(shell("cat " + at("out/unrepeatable") + "/*/why.txt").out, HasSubstr("now a pass"));
}

TEST_F(Nights, AFailureThatNeedsALongPreludeIsFiledAsItIs) {
  reduces_ = true;
  // It crashes on a worker's tenth module.
  const std::string tool =
      "faulty=cd " + at("") +
      "; echo >>$PPID; [ $(wc -l <$PPID) = 10 ] && kill -SEGV $$; cp {in} {out}";
  const Json run =
      spvhunt_cli(campaign({"--json", "--count", "10", "--size", "1", "--tool", tool}), no_drivers)
          .json();
  const Json finding = run["findings"].at(0);
  EXPECT_EQ(finding["is_reduced"], false);
  EXPECT_EQ(load_case(finding["case"].get<std::string>()).prelude.size(), 9);
}

TEST_F(Nights, WhatDoesNotRepeatIsKeptWithWhatWasSeen) {
  const std::string tool =
      "faulty=mkdir " + at("once") + " 2>/dev/null && echo 'out of luck' && exit 1; cp {in} {out}";
  EXPECT_EQ(
      spvhunt_cli(campaign({"--json", "--count", "1", "--tool", tool})).json()["unrepeatable"], 1);
  EXPECT_THAT(shell("cat " + at("out/unrepeatable") + "/*/why.txt").out, HasSubstr("out of luck"));
}

TEST_F(Nights, AFolderOfFormat1OpensAndANewerOneIsRefusedByName) {
  const std::string id = fuzz(crash).json()["findings"].at(0)["id"];
  run_sql(at("out"), R"(
    UPDATE findings SET json = json_set(
        json_remove(json, '$.omissions', '$.builds', '$.aliases', '$.changed_at', '$.is_ignored_by_pattern'),
        '$.avoided_shapes', json('[["instruction OpFAdd f64 from f64"], ["OpPhi"]]'));
    UPDATE runs SET json = json_remove(json, '$.id', '$.targets', '$.shard', '$.rechecked', '$.routes[0].yield');
    PRAGMA user_version = 1)");
  const Json old = findings().at(0);
  EXPECT_EQ(old["omissions"].at(0)["opcode"], "OpFAdd");
  EXPECT_EQ(old["avoided_shapes"], Json::parse(R"([["OpPhi"]])"));
  EXPECT_THAT(old["failed_on"], ElementsAre("faulty"));
  for (const int runs : {1, 0})
    EXPECT_EQ(with_tool(crash, {"merge", at("out"), "--out", at("joined")}).json()["runs"], runs);
  EXPECT_THAT(fuzz(crash).json()["summary"]["still_failing"], ElementsAre(id));

  run_sql(at("out"), "PRAGMA user_version = 99");
  const Ran refused = fuzz(crash);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("store.sqlite has format 99"));
}

TEST_F(Nights, AKillBetweenAnOldCaseAndItsSuccessorIsMended) {
  const std::string place = fuzz(crash).json()["findings"].at(0)["case"];
  std::filesystem::rename(place, place + ".part");
  EXPECT_THAT(fuzz(crash).json()["summary"]["not_checked"], IsEmpty());
  EXPECT_TRUE(std::filesystem::exists(place + "/case.json"));
}

TEST_F(Nights, AWaitingFailureThatTheUserHasDeletedWaitsNoLonger) {
  Store(at("out"), Store::Mode::Campaign).add_pending("faulty+ref", case_with("OpIMul"));
  std::filesystem::remove_all(at("out/pending"));
  const Ran ran = fuzz("");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["pending"], 0);
}

TEST_F(Nights, ACrashOfTheValidatorIsItsBugAndNotOurs) {
  const auto install_validator = [&](const std::string& action) {
    write_file(at("prefix/bin/spirv-val"),
               "#!/bin/sh\n[ $1 = --version ] && echo v9999.1 && exit\n" + action);
    std::filesystem::permissions(at("prefix/bin/spirv-val"), std::filesystem::perms::owner_all);
  };
  const Strings options{"--prefix", at("prefix"), "--count", "2"};
  install_validator("kill -ABRT $$");
  const Ran crashing = fuzz("", options);
  EXPECT_EQ(crashing.status, 1) << crashing.err;
  EXPECT_EQ(findings().at(0)["blame"], "val");
  EXPECT_EQ(findings().at(0)["hits"], 2);
  install_validator("exit 1");
  EXPECT_EQ(fuzz("", options).json()["internal_faults"], 2);
}

TEST(Shares, FollowTheYieldButLeaveNothingOut) {
  // Of 40 findings each of the first two routes would have 10 by its time, and the third 20.
  const Shares shares(Yields{.routes = {{100, 37}, {100, 3}, {200, 0}},
                             .features = {{"loops", {100, 40}}, {"calls", {100, 0}}}});
  EXPECT_EQ(shares.of_route(0), 2);
  EXPECT_DOUBLE_EQ(shares.of_route(1), (3.0 + 4) / (10 + 4));
  EXPECT_EQ(shares.of_route(2), 0.25);

  int with_calls = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    with_calls += shares.features_for(seed).has(Feature::Calls) ? 1 : 0;
    ASSERT_TRUE(shares.features_for(seed).has(Feature::Loops));
  }

  EXPECT_NEAR(with_calls, 500, 50);
  EXPECT_EQ(Shares(Yields{.routes = {{1, 0}, {1000, 0}}}).of_route(1), 1);
}

TEST(Shares, KnowWhichFeaturesASeedDraws) {
  int with_int64 = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Profile profile{Features::parse("int64")};
    const bool is_used = contains(capabilities_of(generate(seed, 200, profile).shaders[0].module),
                                  spv::Capability::Int64);
    EXPECT_TRUE(!is_used || contains(drawn_features(seed, profile), "int64")) << seed;
    with_int64 += is_used ? 1 : 0;
  }
  EXPECT_GT(with_int64, 5);
}

TEST_F(Nights, EarlierYieldsCountUntilATargetIsReplaced) {
  reduces_ = true;
  const Strings routes{"--route", "faulty+ref", "--route", "ref", "--time", "50ms"};
  fuzz("", routes);
  run_sql(at("out"), R"(UPDATE runs SET json = json_set(json,
      '$.routes[0].yield', json('{"seconds": 1000, "findings": 0}'),
      '$.routes[1].yield', json('{"seconds": 1000, "findings": 100}')))");
  const Json second = fuzz("", routes).json();
  EXPECT_EQ(second["routes"][0]["share"], 0.25);
  EXPECT_NEAR(second["routes"][1]["share"], (100.0 + 4) / (50 + 4), 0.01);
  EXPECT_GT(fuzz("OpFAdd", routes).json()["routes"][0]["share"], 0.99);
}

TEST_F(Nights, AFindingThatNowFailsInAnotherWayMakesRoomForANewOne) {
  const std::string id = fuzz(crash).json()["findings"].at(0)["id"];
  const Ran ran = fuzz("refuse:OpIMul", {"--fail-on", "new"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.json()["summary"]["fixed"], ElementsAre(id));
  EXPECT_THAT(ran.json()["summary"]["new"], SizeIs(1));
}

TEST_F(Nights, AnIgnoredFindingThatWasFixedIsNotBack) {
  const std::string id = fuzz(crash).json()["findings"].at(0)["id"];
  fuzz("");
  const Ran ran = fuzz(crash, {"--ignore", id, "--no-recheck"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.json()["summary"]["back"], IsEmpty());
  EXPECT_EQ(findings().at(0)["state"], "ignored");
}

TEST_F(Nights, ADriverThatOnlyCompilesFixesNoWrongResult) {
  const Strings on_old{"--route", "lavapipe@22", "--count", "1", "--json"};
  Catalog catalog;
  Toolbox toolbox(catalog);
  Store(at("out"), Store::Mode::Campaign)
      .add_pending(catalog.find("lavapipe@22").full_name(), known_bug("lvp_long_loop", toolbox));
  ASSERT_THAT(spvhunt_cli(campaign(on_old)).json()["summary"]["new"], SizeIs(1));
  Strings compiling = on_old;
  compiling.insert(compiling.end(), {"--compile-only", "lavapipe@22"});
  EXPECT_THAT(spvhunt_cli(campaign(compiling)).json()["summary"]["not_checked"], SizeIs(1));
}

TEST_F(Nights, OutputThatNobodyTakesLosesNoSummary) {
  const std::string command =
      std::string(no_drivers) + " " + spvhunt_command(campaign({"--route", "ref", "--json"}));
  EXPECT_EQ(shell(command + " 2>/dev/full").status, 0);
  EXPECT_EQ(shell(command + " >/dev/full").status, 2);
  const Strings endless = campaign({"--route", "ref", "--time", "1h", "--out", at("piped")});
  shell(std::string(no_drivers) + " " + spvhunt_command(endless) + " 2>&1 | true");
  EXPECT_TRUE(std::filesystem::exists(at("piped/summary.txt")));
}

}  // namespace
}  // namespace spvhunt
