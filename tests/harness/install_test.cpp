// What `cmake --install` puts in place.

#include "oracles/tools/tools.h"
#include "tests/support/nights.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;
using testing::Not;

class Installed : public Nights {
 protected:
  void install(const std::string& component) const {
    const Ran ran = shell("cmake --install " + shell_quoted(built_file(".").string()) +
                          " --component " + component + " --prefix " + at("first"));
    ASSERT_EQ(ran.status, 0) << ran.err;
    std::filesystem::rename(at("first"), at("moved"));
  }

  std::string completions(const std::string& words) const {
    return shell("bash -c " +
                 shell_quoted(
                     ". " + at("moved/share/bash-completion/completions/spvhunt") +
                     "; COMP_WORDS=(spvhunt " + words +
                     "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _spvhunt; echo -n ${COMPREPLY[*]}"))
        .out;
  }
};

TEST_F(Installed, TheProgramNeedsNothingOfTheCheckout) {
  install("program");
  const std::string program = at("moved/bin/spvhunt");
  const std::string uses = shell("ldd " + program + " && " + program + " targets").out;
  EXPECT_THAT(uses, HasSubstr("lavapipe"));
  EXPECT_THAT(uses, Not(HasSubstr(".deps")));
  EXPECT_THAT(uses, Not(HasSubstr("not found")));

  // Only with the preloaded library does a command's crash have a stack.
  const Ran ran = shell(
      std::string(no_drivers) + " " + program +
      " fuzz --json --count 1 --size 100 --no-reduce --route cross+ref --route mine+ref --out " +
      at("out") + " --tool 'mine=sh -c \"kill -SEGV \\$\\$\" {in} {out}' --seed 1 --features none");
  EXPECT_EQ(ran.json()["routes"][0]["pass"], 1) << ran.err;
  EXPECT_THAT(ran.json()["findings"].at(0)["stack"], Not(testing::IsEmpty()));

  const std::string manual = shell("gzip -dc " + at("moved/share/man/man1/spvhunt.1.gz")).out;
  EXPECT_THAT(manual, HasSubstr("\\-\\-max\\-disk"));
  EXPECT_THAT(manual, HasSubstr(".SS bisect"));
  EXPECT_EQ(completions("re"), "reduce report recheck");
  EXPECT_EQ(completions("fuzz --no-re"), "--no-reduce --no-recheck");
  EXPECT_EQ(completions("--json fuzz --fail-on new"), "new new-or-back");
  EXPECT_EQ(completions("mark nightly 3fa1 f"), "fixed");
  EXPECT_EQ(completions("mark f"), "");
}

TEST_F(Installed, NoProgramLoadsALibraryFromTheWorkingDirectory) {
  install("program");
  write_file(at("download/libxxhash.so.0"), "no library");
  for (const std::string& program : {built_file("spvhunt").string(), at("moved/bin/spvhunt")}) {
    const Ran ran = shell("cd " + at("download") + " && " + shell_quoted(program) + " --version");
    EXPECT_EQ(ran.status, 0) << ran.err;
  }
}

TEST_F(Installed, AnOutsideProjectBuildsAgainstTheLibrary) {
  install("library");
  const std::string manual = read_text(source_file("docs/assembler.md"));
  const size_t first = manual.find("```cpp") + 6;
  write_file(at("outside/main.cpp"),
             "#include <cstdio>\n#include <spirv/assembler/function_builder.h>\n"
             "#include <spirv/interpreter/interpreter.h>\nusing namespace spvhunt;\n" +
                 manual.substr(first, manual.find("```", first) - first) +
                 "int main() { for (unsigned each : run_triangle_shader()) std::printf(\"%u \", "
                 "each); }\n");
  write_file(at("outside/CMakeLists.txt"),
             "cmake_minimum_required(VERSION 3.24)\nproject(outside CXX)\n"
             "find_package(spvhunt REQUIRED)\nadd_executable(outside main.cpp)\n"
             "target_link_libraries(outside PRIVATE spvhunt::spirv)\n");
  const Ran built = shell("cd " + at("outside") +
                          " && CXX='" SPVHUNT_COMPILER "' CXXFLAGS='" SPVHUNT_FLAGS
                          "' cmake -G Ninja -B build -DCMAKE_PREFIX_PATH=" +
                          at("moved") + " && cmake --build build");
  ASSERT_EQ(built.status, 0) << built.out << built.err;
  EXPECT_EQ(shell(at("outside/build/outside")).out, "0 0 10 4950 ");
}

TEST(Targets, SaysWhatIsMissingAndHowToGetIt) {
  const Ran ran = spvhunt_cli({"targets"}, "VK_DRIVER_FILES=/nonexistent");
  EXPECT_THAT(ran.out, testing::ContainsRegex(
                           "lavapipe +on Debian: apt install [a-z1 ]*mesa-vulkan-drivers"));
  EXPECT_THAT(ran.out, HasSubstr("unset VK_DRIVER_FILES"));
  EXPECT_THAT(spvhunt_cli({"targets"}).out, Not(HasSubstr("mesa-vulkan-drivers")));
}

}  // namespace
}  // namespace spvhunt
