// The page in headless Chromium, JUnit under xmllint, and the commands that write them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "corpus/cases/case_folder.h"
#include "oracles/tools/tools.h"
#include "reports/bundle/bundle.h"
#include "reports/campaign/coverage.h"
#include "reports/campaign/summaries.h"
#include "tests/support/cli.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string markup = "</script><img src=x><!-- & \" ]]> {{title}} \x01";

class CampaignReports : public testing::Test {
 protected:
  // The last of them is new in the second of two runs.
  void add_findings(uint32_t count) const {
    Store store(campaign_, Store::Mode::Campaign);
    const Case test = make_case({.body = "%sum = OpIAdd %u32 %x %c3", .results = {"%sum"}});
    const Instructions& all = test.shaders[0].module.instructions;
    const auto sum =
        static_cast<size_t>(std::ranges::find(all, Op::OpIAdd, &Instruction::op) - all.begin());
    RunRecord run{.seconds = 2, .routes = {{"opt+ref", {{"pass", 7}}, {{markup, 2}}}}};
    run.routes[0].opcodes["OpIAdd"] = 7;
    run.samples = {{1, 3, 500, 0}, {2, 7, 900, 1}};
    store.save_run(0, run);
    for (uint32_t i = 0; i < count; ++i) {
      const Finding finding{.id = fmt::format("{:08x}", i),
                            .title = fmt::format("bug{} {}", i, markup),
                            .route = "opt@0.1+ref",
                            .blame = i % 5 == 0 ? "cross" : "opt",
                            .message = markup,
                            .first_wrong = WrongInstruction{0, sum, markup, {}, "3", "4"},
                            .sightings = {{"opt@0.1", "wrong-result"}, {markup, "pass"}},
                            .state = i == 1   ? FindingState::Ignored
                                     : i == 2 ? FindingState::Fixed
                                              : FindingState::New,
                            .link = "javascript:void(0)",
                            .hits = 2 * (count - i)};
      save_case(test, store.case_of(finding));
      save_case(test, store.original_of(finding));
      store.add(finding);
      run.new_findings = {finding.id};
    }
    store.save_run(0, run);
    write_page(store);
    write_junit(store);
  }

  // Runs the statements at the end of the page, and gives what they return.
  Json in_browser(const std::string& statements) const {
    const Path page = folder_.path() / "probe.html";
    write_file(page, read_text(campaign_ / "index.html") + R"(<script>
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((each) => each.textContent);
      const enter = (node, value) => {
        node.value = value;
        node.dispatchEvent(new Event("input", {bubbles: true}));
      };
      const answer = JSON.stringify((() => {)" +
                         statements + R"(})());
      document.documentElement.textContent =
          answer.replace(/[<>&]/g, (letter) => "\\u00" + letter.charCodeAt().toString(16));
      </script>)");
    const Ran ran = shell(
        fmt::format("cd {} && HOME=$PWD chromium --headless --no-sandbox --disable-gpu "
                    "--disable-background-networking --enable-logging=stderr --dump-dom probe.html",
                    shell_quoted(folder_.path().string())));
    EXPECT_THAT(ran.err, Not(HasSubstr("CONSOLE")));
    const size_t first = ran.out.find('>', ran.out.find("<html")) + 1;
    return Json::parse(ran.out.substr(first, ran.out.find("</html>") - first));
  }

  std::string junit(const std::string& xpath) const {
    const Ran ran = shell(fmt::format("xmllint --xpath {} {}", shell_quoted(xpath),
                                      shell_quoted((campaign_ / "junit.xml").string())));
    EXPECT_EQ(ran.err, "");
    return ran.out.substr(0, ran.out.find_last_not_of('\n') + 1);
  }

  TemporaryFolder folder_;
  Path campaign_ = folder_.path() / "campaign";
};

TEST_F(CampaignReports, PageWithNoFindingsStillShowsWhatRan) {
  add_findings(0);
  EXPECT_EQ(
      in_browser(R"(return [texts("#findings p"), texts("#coverage td"), texts("#routes .prose"),
                                  all("polyline").length];)"),
      Json::array({{"No findings."}, Json::array({"OpIAdd", "14"}), {markup}, 2}));
  EXPECT_EQ(junit("string(//testsuite/@failures)"), "0");
}

TEST_F(CampaignReports, PageShowsOthersTextAsText) {
  add_findings(5);
  const Json seen = in_browser(R"(
    all("tr.finding")[0].click();
    return {title: texts("tr.finding .prose")[0], message: texts(".message").at(-1),
            marked: texts(".marked")[0], opcode: texts(".marked .opcode")[0],
            foreign: all("img, [href^=javascript]").length, fresh: texts("#latest li a"),
            failing: all("#matrix td.bad").length};)");
  EXPECT_EQ(seen["title"], "bug0 " + markup);
  EXPECT_EQ(seen["message"], markup);
  EXPECT_THAT(seen["marked"].get<std::string>(), HasSubstr("expected 3, actual 4"));
  EXPECT_EQ(seen["opcode"], "OpIAdd");
  EXPECT_EQ(seen["foreign"], 0);
  EXPECT_EQ(seen["fresh"], Json::array({"00000004"}));
  EXPECT_EQ(seen["failing"], 5);
}

TEST_F(CampaignReports, PageSortsAndFilters500Findings) {
  add_findings(500);
  const Json seen = in_browser(R"(
    const ids = () => texts("tr.finding td:first-child");
    const seen = [ids().length];
    const hits = all("#findings th").find((each) => each.textContent === "Hits");
    for (const _ of [1, 2]) hits.click(), seen.push(ids()[0]);
    enter(all("select")[0], "cross");
    seen.push(ids().length);
    enter(all("[type=search]")[0], "BUG49");
    return [...seen, ids().join()];)");
  EXPECT_EQ(seen, Json::array({500, "000001f3", "00000000", 100, "000001ea,000001ef"}));
}

TEST_F(CampaignReports, JunitFailsOpenFindingsOnly) {
  add_findings(5);
  EXPECT_EQ(junit("concat(count(//failure), //@failures, count(//skipped), //@skipped)"), "3311");
  EXPECT_EQ(junit("count(//testcase) = //@tests"), "true");
  EXPECT_EQ(junit("string(//testcase/@name)"),
            "00000000 bug0 " + markup.substr(0, markup.size() - 1) + "?");
}

TEST_F(CampaignReports, ReportGoesOnPastADamagedFinding) {
  add_findings(2);
  write_file(campaign_ / "findings/00000000/case/compute.spv", "cut");
  const Ran ran = spvhunt_cli({"report", campaign_, "--json"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("no bundle for 00000000"));
  const Json second = ran.json()["findings"][1];
  EXPECT_TRUE(fs::exists(second["archive"].get<std::string>()));
  EXPECT_EQ(second["why_not_replayed"], "opt 0.1 is not installed");

  EXPECT_THAT(spvhunt_cli({"report", folder_.path()}).err, HasSubstr("is no campaign folder"));
  EXPECT_EQ(spvhunt_cli({"report", campaign_, "ffff"}).status, 2);
}

TEST_F(CampaignReports, FuzzWritesThemAllAndReportKeepsWhatItCannotReplay) {
  const std::string tool =
      "mine=spirv-dis {in} | sed s/OpIAdd/OpISub/ | spirv-as --target-env spv1.0 -o {out} -";
  const Ran fuzzed = spvhunt_cli({"fuzz", "--count", "2", "--seed", "1", "--size", "60", "--spirv",
                                  "1.0", "--jobs", "1", "--no-reduce", "--tool", tool, "--route",
                                  "mine+ref", "--out", campaign_, "--json"});
  ASSERT_EQ(fuzzed.status, 1) << fuzzed.err;
  const Bundle bundle(campaign_ / "findings" /
                      fuzzed.json()["findings"][0]["id"].get<std::string>());
  const std::string report = read_text(bundle.report());
  EXPECT_THAT(report, HasSubstr("sh -c 'spirv-dis compute.spv | sed"));
  EXPECT_TRUE(fs::exists(bundle.archive));
  EXPECT_NE(junit("count(//failure)"), "0");
  EXPECT_THAT(read_text(campaign_ / "index.html"),
              AllOf(HasSubstr(R"("OpStore":2)"), HasSubstr(R"("SPIR-V 1.0":2)")));

  EXPECT_EQ(spvhunt_cli({"report", campaign_}).status, 1);
  EXPECT_EQ(read_text(bundle.report()), report);
}

TEST_F(CampaignReports, PageShowsTheValuesOfAReplay) {
  add_findings(1);
  write_file(Bundle(campaign_ / "findings/00000000").folder / "bundle.json",
             R"({"differences": [{"buffer": "0:1", "word": 0, "expected": 19, "actual": 20}]})");
  write_page(Store(campaign_, Store::Mode::Existing));
  EXPECT_EQ(in_browser(R"(all("tr.finding")[0].click(); return texts(".details b").join();)"),
            "3,4");
}

TEST(Coverage, LeavesOutWhatNeverRan) {
  const Case test = make_case({.body = R"(
    %most = OpExtInst %u32 %glsl UMax %x %c1
    OpSelectionMerge %join None
    OpBranchConditional %false %dead %join
    %dead = OpLabel
    %unused = OpNot %u32 %x
    OpBranch %join
    %join = OpLabel)"});
  const Coverage coverage = coverage_of(test, interpret(test));
  EXPECT_THAT(coverage.opcodes, AllOf(Contains("UMax"), Contains("OpTypeInt").Times(1),
                                      Contains("OpSelectionMerge"), Not(Contains("OpNot"))));
  EXPECT_THAT(coverage.features, AllOf(Contains("shaderInt8"), Contains("SPIR-V 1.3")));
}

}  // namespace
}  // namespace spvhunt
