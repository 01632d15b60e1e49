#include "tests/support/cli.h"

#include <sys/wait.h>

#include "oracles/tools/tools.h"

namespace spvhunt {

Ran shell(const std::string& command) {
  const TemporaryFolder folder;
  const Path out = folder.path() / "out";
  const Path err = folder.path() / "err";
  const std::string redirected =
      "(" + command + ") >" + shell_quoted(out.string()) + " 2>" + shell_quoted(err.string());
  const int status = std::system(redirected.c_str());
  return {WEXITSTATUS(status), read_text(out), read_text(err)};
}

std::string spvhunt_command(const std::vector<std::string>& arguments) {
  std::string command = shell_quoted(built_file("spvhunt").string());
  for (const std::string& each : arguments) command += " " + shell_quoted(each);
  return command;
}

Ran spvhunt_cli(const std::vector<std::string>& arguments, const std::string& environment) {
  return shell(environment + " " + spvhunt_command(arguments));
}

Path built_file(const std::string& name) { return Path(SPVHUNT_BINARY_DIR) / name; }
Path source_file(const std::string& name) { return Path(SPVHUNT_SOURCE_DIR) / name; }

}  // namespace spvhunt
