// What `spvhunt reduce` takes, and what it leaves in its folder.

#include "corpus/cases/case_folder.h"
#include "oracles/tools/tools.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/nights.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

class ReduceCommand : public Nights {
 protected:
  void SetUp() override { save_case(case_with("OpIMul", 100), at("case")); }

  Ran by_script(const std::string& input, Strings more = {}) const {
    more.insert(more.begin(), {"reduce", input, "--test", "true", "--out", at("small")});
    return spvhunt_cli(more, no_drivers);
  }
};

TEST_F(ReduceCommand, LeavesABundleToItsOwnCase) {
  const auto reduce = [&](const std::string& input) {
    return with_tool("crash:OpIMul",
                     {"reduce", input, "--route", "faulty+ref", "--out", at("small")});
  };
  ASSERT_EQ(reduce(at("case")).status, 1);
  EXPECT_THAT(reduce(at("small/bundle")).err, HasSubstr("would overwrite the input"));
  EXPECT_THAT(by_script(at("case")).err, HasSubstr("is about another case"));
}

TEST_F(ReduceCommand, AScriptGetsOneModuleByAnyName) {
  save_case(generate(1, 100, {Features::parse("+graphics,-pixels")}), at("draw"));
  EXPECT_THAT(by_script(at("draw")).err, HasSubstr("--test takes one module"));
  EXPECT_EQ(by_script(at("case/compute.spv"), {"--buffer", "0:0=u33:1"}).status, 2);
  std::filesystem::copy_file(at("draw/fragment.spv"), at("DUMP.bin"));
  EXPECT_EQ(by_script(at("DUMP.bin")).status, 1);
}

TEST_F(ReduceCommand, AReproducerFindsWhatLiesInTheHomeFolder) {
  std::filesystem::create_directories(at("my tools"));
  write_file(at("my tools/tool"), "test -d \"$PLUGINS\" || exec cp \"$1\" \"$2\"; echo no; exit 1");
  const std::string home = "HOME=" + shell_quoted(folder_.path().string());
  const std::string tool = "mine=sh " + shell_quoted(at("my tools/tool")) + " {in} {out}";
  const Ran ran =
      spvhunt_cli({"reduce", at("case"), "--tool", tool, "--env", "mine:PLUGINS=" + at("my tools"),
                   "--route", "mine+ref", "--out", at("small")},
                  home + " " + no_drivers);
  ASSERT_EQ(ran.status, 1) << ran.err;
  EXPECT_THAT(read_text(at("small/bundle/reproduce.sh")), testing::Not(HasSubstr(folder_.path())));
  EXPECT_EQ(shell(home + " " + shell_quoted(at("small/bundle/reproduce.sh"))).status, 1);
}

TEST_F(ReduceCommand, AReproducerSetsTheVariablesOfItsVersion) {
  spvhunt_cli({"reduce", source_file("corpus/known-bugs/opt_null_matrix_times_vector.spvasm"),
               "--route", "opt@2023+ref", "--env", "opt@2023:OWN=1", "--env", "opt@1999:OTHER=1",
               "--out", at("small")},
              no_drivers);
  const std::string script = read_text(at("small/bundle/reproduce.sh"));
  EXPECT_THAT(script, HasSubstr("OWN=1"));
  EXPECT_THAT(script, testing::Not(HasSubstr("OTHER=1")));
}

}  // namespace
}  // namespace spvhunt
