// The libFuzzer programs, alone and under a campaign.

#include <gmock/gmock.h>

#include "harness/guided/fuzz_input.h"
#include "tests/support/cli.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;
using testing::Not;

// With tests/programs/toy_optimizer.cpp as opt@toy.
class Guided : public testing::Test {
 protected:
  Guided() {
    const Path library = built_file("libtoy_optimizer.so");
    const Json toy{{"name", "opt"},   {"version", "1.0"},   {"label", "toy"},
                   {"path", library}, {"library", library}, {"fuzzer", true}};
    write_file(at("targets/toy/target.json"), Json{{"targets", {toy}}}.dump());
  }

  std::string at(const std::string& name) const { return folder_.path() / name; }
  std::string variables(const std::string& fault = "") const {
    return "SPVHUNT_TARGETS=" + at("targets") + " TOY_FAULT=" + fault + " ";
  }

  std::vector<std::string> arguments(std::vector<std::string> more) const {
    more.insert(more.begin(), {"fuzz", "--json", "--size", "200"});
    for (const auto& [flag, value] : {std::pair<std::string, std::string>{"--out", at("out")},
                                      {"--route", "opt@toy+ref"},
                                      {"--features", "none"},
                                      {"--jobs", "1"},
                                      {"--seed", "1"}})
      if (!contains(more, flag)) more.insert(more.end(), {flag, value});
    return more;
  }
  Ran fuzz(const std::vector<std::string>& more, const std::string& fault = "") const {
    return spvhunt_cli(arguments(more), variables(fault));
  }
  Ran entry_point(const std::string& subject, const std::string& flags,
                  const std::string& before = "") const {
    return shell("cd " + at("") + " && " + variables() + "SPVHUNT_FUZZ_FEATURES=none " + before +
                 " " + built_file("spvhunt-fuzz-" + subject).string() + " -seed=1 " + flags);
  }

  Path corpus() const { return std::filesystem::directory_iterator(at("out/corpus"))->path(); }
  size_t corpus_size() const {
    return static_cast<size_t>(std::distance(std::filesystem::directory_iterator(corpus()), {}));
  }

  TemporaryFolder folder_;
};

TEST_F(Guided, AnUnguidedRunCountsEdgesToo) {
  const Json route = fuzz({"--count", "50"}).json()["routes"][0];
  EXPECT_GT(route["edges"], 40);
  EXPECT_EQ(route["corpus"], 0);
}

// A fresh case of this size has some 20 recipes, and few have even one copy among them.
TEST_F(Guided, ClimbsAStairThatChanceDoesNot) {
  const Ran ran = fuzz({"--guided", "--count", "2000"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, Not(HasSubstr("no fuzzer coverage")));
  const Json route = ran.json()["routes"][0];
  EXPECT_EQ(route["pass"], 2000);
  EXPECT_EQ(route["corpus"], corpus_size());
  ptrdiff_t top_step = 0;
  for (const auto& file : std::filesystem::directory_iterator(corpus())) {
    const Case test = case_of(read_text(file), {{Features()}, 200});
    top_step = std::max(top_step, std::ranges::count(test.shaders[0].module.instructions,
                                                     Op::OpCopyObject, &Instruction::op));
  }
  EXPECT_GE(top_step, 9);
}

TEST_F(Guided, TheNextRunStartsFromTheCorpusAndDropsWhatAddsNothing) {
  const Json first = fuzz({"--guided", "--count", "150", "--jobs", "2"}).json()["routes"][0];
  const size_t kept = corpus_size();
  // The same program, whose passes the toy ignores.
  const Path one = std::filesystem::directory_iterator(corpus())->path();
  write_file(corpus() / "twin", "passes 1 2 3\n" + read_text(one));
  const Json second =
      fuzz({"--guided", "--count", std::to_string(2 * kept + 2), "--seed", "999"}).json();
  EXPECT_GE(second["routes"][0]["edges"], first["edges"]);
  EXPECT_FALSE(std::filesystem::exists(corpus() / "twin"));
}

TEST_F(Guided, ReducesABugAndGoesOnRoundIt) {
  for (const auto& [fault, verdict] : {std::pair{"crash", "crash"}, {"wrong", "wrong-result"}}) {
    const Ran ran = fuzz({"--guided", "--count", "100", "--out", at(fault)}, fault);
    EXPECT_EQ(ran.status, 1) << ran.err;
    const Json run = ran.json();
    ASSERT_EQ(run["findings"].size(), 1U) << ran.err;
    EXPECT_EQ(run["findings"][0]["verdict"], verdict);
    EXPECT_LE(run["findings"][0]["instructions"], 30);
    EXPECT_GT(run["routes"][0]["pass"], 85);
  }
}

TEST_F(Guided, SaysSoWhenATargetHasNoCoverage) {
  const Ran ran = fuzz({"--guided", "--count", "30", "--route", "val"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("has no fuzzer coverage"));
  EXPECT_EQ(ran.json()["routes"][0]["edges"], 0);
  EXPECT_GT(corpus_size(), 5U);
}

TEST_F(Guided, ASignalEndsItWithItsSummaryAndItsFuzzers) {
  const Ran ran = shell(
      variables() + spvhunt_command(arguments({"--guided", "--time", "10m", "--jobs", "2"})) +
      " & p=$!; while kill -0 $p && [ ! -d " + at("out/corpus") + " ]; do sleep 0.1; done; " +
      "children=$(cat /proc/$p/task/*/children); kill $p; wait $p || exit 8; " +
      "[ -n \"$children\" ] || exit 7; for c in $children; do [ -d /proc/$c ] && exit 9; done; :");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_GT(ran.json()["cases"], 0);
}

TEST_F(Guided, EachEntryPointRunsAlone) {
  for (const std::string subject : {"val", "cross", "vulkan"}) {
    // lavapipe leaks an LLVM listener for each shader, and here it is in the sanitized process.
    const std::string leaks = subject == "vulkan" ? " ASAN_OPTIONS=detect_leaks=0" : "";
    const Ran ran = entry_point(subject, "-runs=4", "SPVHUNT_FUZZ_SIZE=40" + leaks);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr("Done 4 runs"));
    EXPECT_THAT(ran.err, HasSubstr("has no fuzzer coverage"));
  }
  const Ran mistaken = entry_point("opt", "-runs=1", "SPVHUNT_FUZZ_TARGET=val");
  EXPECT_EQ(mistaken.status, 2);
  EXPECT_THAT(mistaken.err, HasSubstr("val is no target for spvhunt-fuzz-opt"));
}

TEST_F(Guided, AnEntryPointSeesWrongCodeAndItsInputBecomesACase) {
  const Ran sound = entry_point("opt", "-runs=30");
  EXPECT_EQ(sound.status, 0) << sound.err;
  EXPECT_THAT(sound.err, HasSubstr("1024 inline 8-bit counters"));

  const Ran wrong = entry_point("opt", "-runs=300 -exact_artifact_path=bad", "TOY_FAULT=wrong");
  EXPECT_EQ(wrong.status, 77);
  EXPECT_THAT(wrong.err, HasSubstr("wrong-result on opt@1.0-toy+ref"));
  EXPECT_EQ(entry_point("opt", "bad").status, 0);
  EXPECT_EQ(entry_point("opt", "bad", "TOY_FAULT=wrong SPVHUNT_FUZZ_SAVE=case").status, 77);
  EXPECT_EQ(spvhunt_cli({"run", at("case"), "--route", "opt@toy+ref"}, variables("wrong")).status,
            1);

  ASSERT_EQ(fuzz({"--count", "10"}, "wrong").status, 1);
  const Ran steered = entry_point("opt", "-runs=60", "TOY_FAULT=wrong SPVHUNT_FUZZ_KNOWN=out");
  EXPECT_EQ(steered.status, 0) << steered.err;
}

}  // namespace
}  // namespace spvhunt
