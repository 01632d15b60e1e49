// What a GPU is and is not given, on a mock one.

#include "corpus/cases/case_folder.h"
#include "oracles/tools/tools.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/nights.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

class FragileGpu : public Nights {
 protected:
  void SetUp() override {
    Catalog catalog;
    const Json real = Json::parse(read_text(catalog.find("lavapipe").path));
    Json manifest = real;
    manifest["ICD"]["library_path"] = built_file("libfragile_gpu.so");
    write_file(at("gpu.json"), manifest.dump());
    variables_ =
        std::string(no_drivers) + " FRAGILE_GPU_LOG=" + at("log") +
        " FRAGILE_GPU_DRIVER=" + shell_quoted(real["ICD"]["library_path"].get<std::string>());
  }

  Ran on_gpu(int life, Strings words) const {
    words.insert(words.end(), {"--json", "--icd", "gpu=" + at("gpu.json")});
    return spvhunt_cli(words, variables_ + " FRAGILE_GPU_LIFE=" + std::to_string(life));
  }
  // The mock is the only driver, and has the name of the one behind it.
  Ran audit(int life) const {
    return shell(variables_ + " FRAGILE_GPU_LIFE=" + std::to_string(life) + " VK_DRIVER_FILES=" +
                 at("gpu.json") + " SPVHUNT=" + shell_quoted(built_file("spvhunt").string()) + " " +
                 shell_quoted(source_file("bench/audit").string()) + " " + at("out") +
                 " lavapipe 30 none --size 20");
  }
  size_t submissions() const { return std::filesystem::file_size(at("log")); }
  ptrdiff_t processes() const {
    return std::distance(std::filesystem::directory_iterator(at("log.processes")), {});
  }

  std::string variables_;
};

TEST_F(FragileGpu, OnceLostItGetsNothingMoreUnlessTheUserAsks) {
  const Ran ran = on_gpu(2, campaign({"--route", "gpu", "--route", "ref"}));
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_EQ(submissions(), 3);
  const Json run = ran.json();
  EXPECT_EQ(run["routes"][1]["pass"], 8);
  EXPECT_THAT(run["summary"]["lost_gpus"], SizeIs(1));
  EXPECT_EQ(run["pending"], 0);
  const Json finding = run["findings"].at(0);
  EXPECT_EQ(finding["is_reduced"], false);
  EXPECT_THAT(read_text(finding["case"].get<std::string>() + "/case.json"), HasSubstr("--seed 3 "));
  EXPECT_THAT(
      read_text(at("out/findings/" + finding["id"].get<std::string>() + "/bundle/report.md")),
      HasSubstr("| Frequency | Seen once, and not repeated."));

  EXPECT_EQ(on_gpu(2, {"recheck", at("out")}).json()["findings"][0]["status"], "not-checked");
  on_gpu(2, {"report", at("out")});
  EXPECT_EQ(submissions(), 3);
  EXPECT_EQ(on_gpu(99, campaign({"--route", "gpu", "--count", "2", "--seed", "1"})).status, 0);
  EXPECT_EQ(submissions(), 5);

  EXPECT_EQ(on_gpu(2, {"recheck", at("out"), "--repeat-gpu-hangs"}).json()["findings"][0]["status"],
            "still-failing");
  EXPECT_GT(submissions(), 5);
}

TEST_F(FragileGpu, WhatWasNewInTheCaseThatLostItIsKeptAwayOnLaterNights) {
  variables_ += " FRAGILE_GPU_OPCODE=" + std::to_string(word(Op::OpBitReverse));
  const Strings night{"--route", "gpu",    "--seed", "1",          "--count",
                      "100",     "--size", "20",     "--features", "none"};
  const Json first = on_gpu(9999, campaign(night)).json();
  EXPECT_THAT(first["summary"]["lost_gpus"], SizeIs(1));
  EXPECT_THAT(first["findings"].at(0)["title"].get<std::string>(),
              testing::ContainsRegex("its first case with .*OpBitReverse"));

  const Json second = on_gpu(9999, campaign(night)).json();
  EXPECT_THAT(second["summary"]["lost_gpus"], SizeIs(0));
  EXPECT_GT(second["routes"][0]["avoided"], 0);
  EXPECT_GT(second["routes"][0]["pass"], 50);
}

TEST_F(FragileGpu, OfSeveralJobsNoneSubmitsBehindTheCaseThatLosesIt) {
  const Json run = on_gpu(3, campaign({"--route", "gpu", "--time", "1h", "--jobs", "4"})).json();
  EXPECT_EQ(submissions(), 4);
  EXPECT_EQ(run["routes"][0]["pass"], 3);
  EXPECT_EQ(run["routes"][0]["crash"], 1);
}

TEST_F(FragileGpu, AllJobsShareOneProcess) {
  // What a sanitizer keeps of freed memory would have the worker replaced for its growth.
  variables_ += " ASAN_OPTIONS=quarantine_size_mb=16";
  const Json run = on_gpu(999, campaign({"--route", "gpu", "--count", "40", "--jobs", "6"})).json();
  EXPECT_EQ(run["routes"][0]["pass"], 40);
  EXPECT_EQ(processes(), 1);
  EXPECT_FALSE(std::filesystem::exists(at("log.compiler")));
}

TEST_F(FragileGpu, OnRequestJobsCompileAtOnceButStartAndSubmitInTurn) {
  const Json run = on_gpu(999, campaign({"--route", "gpu", "--count", "40", "--jobs", "6",
                                         "--parallel-gpu-compiles"}))
                       .json();
  EXPECT_EQ(run["routes"][0]["pass"], 40);
  EXPECT_GT(processes(), 1);
  EXPECT_TRUE(std::filesystem::exists(at("log.compiler")));
  EXPECT_FALSE(std::filesystem::exists(at("log.device")));
}

TEST_F(FragileGpu, AFindingIsTriedOnItOnlyWhenARouteNamesIt) {
  reduces_ = true;
  const std::string tool = "faulty=" + faulty_command("crash:OpIMul");
  const auto sighted = [&](const std::string& out, Strings more) {
    more.insert(more.end(), {"--route", "faulty+ref", "--tool", tool, "--out", at(out)});
    return on_gpu(9999, campaign(more)).json()["findings"].at(0)["sightings"].dump();
  };
  write_file(at("log"), "");
  EXPECT_THAT(sighted("without", {}), testing::Not(HasSubstr("gpu")));
  EXPECT_EQ(submissions(), 0);
  EXPECT_THAT(sighted("with", {"--route", "gpu"}), HasSubstr("gpu"));
}

TEST_F(FragileGpu, ACampaignEndsWithItsLastRoute) {
  const Json run = on_gpu(0, campaign({"--route", "gpu", "--time", "1h"})).json();
  EXPECT_EQ(run["cases"], 1);
  EXPECT_EQ(submissions(), 1);
}

TEST_F(FragileGpu, AnAuditTestsItsCountAndRunsATenthTwice) {
  const Ran ran = audit(999);
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr(": 30 tested of 30 cases"));
  EXPECT_THAT(ran.out, HasSubstr(": 3 pass twice"));
  EXPECT_EQ(submissions(), 36);
}

TEST_F(FragileGpu, AnAuditEndsWhenItsCampaignLosesIt) {
  const Ran ran = audit(5);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("lost: lavapipe"));
  EXPECT_EQ(submissions(), 6);
}

TEST_F(FragileGpu, AnAuditFailsWhenARepeatLosesIt) {
  const Ran ran = audit(31);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("the GPU was lost at seed"));
  EXPECT_EQ(submissions(), 32);
}

TEST_F(FragileGpu, AReductionSaysThatItHasLostIt) {
  save_case(generate(1, 100, {Features::parse("none")}), at("case"));
  const Ran ran = on_gpu(0, {"reduce", at("case"), "--route", "gpu", "--out", at("small")});
  EXPECT_EQ(submissions(), 1);
  EXPECT_EQ(ran.json()["complete"], false);
  EXPECT_THAT(ran.err, HasSubstr("--repeat-gpu-hangs"));
  EXPECT_THAT(read_text(at("small/bundle/report.md")), HasSubstr("Seen once, and not repeated"));
}

TEST_F(FragileGpu, ItsReportOutlastsAMachineWithoutIt) {
  const std::string id = on_gpu(0, campaign({"--route", "gpu"})).json()["findings"].at(0)["id"];
  spvhunt_cli({"report", at("out")}, no_drivers);
  EXPECT_THAT(read_text(at("out/findings/" + id + "/bundle/report.md")), HasSubstr("| Device |"));
}

TEST_F(FragileGpu, ItOnlyCompilesByAnySpellingAndASlipIsRefused) {
  write_file(at("log"), "");
  const std::string version = Catalog().find("lavapipe").version;
  EXPECT_EQ(on_gpu(9, campaign({"--route", "gpu", "--compile-only", "gpu@" + version})).status, 0);
  EXPECT_EQ(on_gpu(9, campaign({"--route", "gpu", "--compile-only", "gup"})).status, 2);
  EXPECT_EQ(submissions(), 0);
}

}  // namespace
}  // namespace spvhunt
