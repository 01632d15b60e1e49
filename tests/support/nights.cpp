#include "tests/support/nights.h"

#include "tests/support/faulty_tool.h"

namespace spvhunt {

Ran Nights::with_tool(const std::string& faults, Strings arguments) {
  arguments.insert(arguments.end(), {"--json", "--tool", "faulty=" + faulty_command(faults)});
  return spvhunt_cli(arguments, no_drivers);
}

Nights::Strings Nights::campaign(Strings more) const {
  const std::pair<std::string, std::string> defaults[] = {
      {"--route", "faulty+ref"}, {"--size", "150"}, {"--jobs", "1"},
      {"--features", "none"},    {"--seed", "1"},   {"--out", at("out")}};
  for (const auto& [option, value] : defaults)
    if (!contains(more, option)) more.insert(more.end(), {option, value});
  if (!contains(more, "--time") && !contains(more, "--count"))
    more.insert(more.end(), {"--count", "8"});
  if (!reduces_) more.emplace_back("--no-reduce");
  more.insert(more.begin(), "fuzz");
  return more;
}

Json Nights::findings(const std::string& folder) const {
  return spvhunt_cli({"findings", at(folder), "--json"}).json()["findings"];
}

}  // namespace spvhunt
