#include <fmt/core.h>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "oracles/targets/installation.h"
#include "reports/text/terminal.h"

namespace spvhunt {

ExitStatus targets_command(const Arguments& arguments) {
  Catalog catalog(target_options(arguments));
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{{"NAME", "KIND", "VERSION", "FROM"}};
  for (const Target* target : catalog.all()) {
    const std::string place = !target->command.empty() ? target->command
                              : target->path.empty()   ? "built in"
                                                       : target->path.string();
    rows.push_back({target->label(), kind_of(*target), target->version, place});
    list.push_back({{"name", target->name},
                    {"kind", kind_of(*target)},
                    {"version", target->version},
                    {"path", target->path.empty() ? own_path() : target->path},
                    {"full_name", target->full_name()},
                    {"device", target->device.description},
                    {"features", target->device.features}});
  }
  if (arguments.json)
    print_json({{"targets", list}});
  else
    fmt::print("{}", table(rows));
  if (catalog.with_role(Role::Driver).empty())
    fmt::print(stderr,
               "No Vulkan driver was found. On Debian, install mesa-vulkan-drivers, or name one "
               "with --icd.\n");
  if (built_in_prefixes().empty() && arguments.prefixes.empty())
    fmt::print(stderr,
               "These are the distribution's versions, which may be old. For current ones put "
               "micromamba, mamba or\n"
               "conda on PATH and run scripts/run again, or name your own builds with --prefix or "
               "--icd.\n");
  return NothingFound;
}

}  // namespace spvhunt
