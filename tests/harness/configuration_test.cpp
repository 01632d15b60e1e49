#include "harness/cli/configuration.h"

#include "spirv/support/errors.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/nights.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Configuration : public Nights {
 protected:
  Arguments read(const std::string& text) const {
    write_file(at("c.toml"), text);
    Arguments arguments;
    apply_configuration(at("c.toml"), arguments, [](const std::string&) { return true; });
    return arguments;
  }

  std::string complaint(const std::string& text) const {
    try {
      read(text);
    } catch (const BadInput& error) {
      return std::string(error.what()).substr(at("c.toml, ").size());
    }
    return "none";
  }
};

TEST_F(Configuration, HoldsTargetsRoutesFeaturesBudgetsAndIgnoredFindings) {
  const Arguments got = read(
      "\xef\xbb\xbfout = 'night'\r\nroutes = ['wide', 'mine+ref']\r\nfeatures = ['-loops', "
      "'-int8']\r\n"
      "spirv = 1.0\r\nsteer = false\r\nignore = 'cross*'\r\nprefixes = ['/opt/a', 'b']\r\n"
      "[budget]\r\ntime = '8 h'\r\njobs = 3\r\ndisk = '1.5GiB'\r\n"
      "[targets.wide]\r\nicd = 'lvp.json'\r\nenv = { WIDTH = 512, DEBUG = 'a=b' }\r\n"
      "[targets.mine]\r\ncommand = 'pass {in} -o {out}'\r\n");
  EXPECT_EQ(got.out, at("night"));
  EXPECT_THAT(got.routes, ElementsAre("wide", "mine+ref"));
  EXPECT_EQ(wanted_profile(got), (Profile{Features::parse("-loops,-int8"), Version::V1_0}));
  EXPECT_TRUE(got.no_steer);
  EXPECT_THAT(got.ignore_patterns, ElementsAre("cross*"));
  EXPECT_EQ(time_limit(got), Seconds(8 * 3600));
  EXPECT_EQ(got.jobs, 3);
  EXPECT_EQ(parse_bytes(got.max_disk), 1'610'612'736);
  const TargetOptions targets = target_options(got);
  EXPECT_THAT(targets.prefixes, ElementsAre("/opt/a", at("b")));
  EXPECT_EQ(targets.icds.at(0).second, at("lvp.json"));
  EXPECT_EQ(targets.tools.at(0).second, "pass {in} -o {out}");
  EXPECT_EQ(targets.environments.at("wide"), (Environment{{"WIDTH", "512"}, {"DEBUG", "a=b"}}));
}

TEST_F(Configuration, AMistakeNamesItsLineAndTheNearestKey) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"\nrotues = []", "line 2: unknown key \"rotues\"; did you mean \"routes\"?"},
      {"fail-on = 'new'", "line 1: unknown key \"fail-on\"; did you mean \"fail_on\"?"},
      {"[budgets]", "line 1: unknown key \"budgets\"; did you mean \"budget\"?"},
      {"[budget]\n\nTIME = 1", "line 3: unknown key \"TIME\"; did you mean \"time\"?"},
      {"time = '8h'", "line 1: unknown key \"time\"; did you mean \"time\" in [budget]?"},
      {"[budget]\nroutes = []",
       "line 2: unknown key \"routes\"; did you mean \"routes\" before the first table?"},
      {"[targets.a]\ncomand = ''", "line 2: unknown key \"comand\"; did you mean \"command\"?"},
      {"[[targets]]", "line 1: \"targets\" must be a table; write [targets.NAME]"},
      {"[budget]\ntime = 'soon'", "line 2: time: \"soon\" is no length of time"},
      {"[budget]\njobs = -1", "line 2: jobs: it must be a whole number from 1 to 1024"},
      {"[targets.a]\ncommand = 'cp'", "line 2: command: the command of tool \"a\" must hold {in}"},
      {"steer = 'no'", "line 1: steer: it must be true or false"},
      {"routes = []", "line 1: routes: it is empty"},
      {"features = ['lopps']", "line 1: features: unknown feature \"lopps\""},
      {"\n\nout = night", "line 3: this is not TOML"},
  };
  for (const auto& [text, expected] : mistakes)
    EXPECT_THAT(complaint(text), testing::StartsWith(expected));
}

TEST_F(Configuration, DrivesACampaignAndOptionsHaveTheLastWord) {
  write_file(at("c.toml"),
             "out = 'out'\nroutes = 'faulty+ref'\nsize = 150\nfeatures = 'none'\nfail_on = "
             "'never'\nreduce = false\n"
             "budget = { count = 5, jobs = 1 }\n[targets.fautly.env]\nA = 1\n"
             "[targets.faulty]\nenv.FAULT = 'crash:OpIMul'\ncommand = '''" +
                 faulty_command("$FAULT") + "'''\n");
  const Ran ran =
      spvhunt_cli({"fuzz", "--config", at("c.toml"), "--seed", "1", "--json"}, no_drivers);
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("\"fautly\", but no such target"));
  EXPECT_EQ(ran.json()["cases"], 5);
  const Strings replay{"run", findings().at(0)["case"], "--config", at("c.toml")};
  EXPECT_EQ(spvhunt_cli(replay, no_drivers).status, 1);
  EXPECT_EQ(with_tool("", replay).status, 0);
  EXPECT_EQ(with_tool("", {"fuzz", "--config", at("c.toml"), "--count", "2"}).json()["cases"], 2);
}

TEST_F(Configuration, TheShippedSampleIsRightWithItsCommentsTakenIn) {
  const Ran uncommented = shell("sed -E 's/^# (\\[|[a-z]+ = )/\\1/' '" +
                                source_file("deploy/nightly.toml").string() + "'");
  const Arguments got = read(uncommented.out);
  EXPECT_EQ(got.fail_on, "new");
  EXPECT_THAT(got.variables, ElementsAre("wide:LP_NATIVE_VECTOR_WIDTH=512"));
}

}  // namespace
}  // namespace spvhunt
