#include <fmt/core.h>
#include <sched.h>

#include <charconv>
#include <cmath>

#include "corpus/import/numbers.h"
#include "harness/cli/commands.h"
#include "spirv/support/errors.h"

namespace spvhunt {

TargetOptions target_options(const Arguments& arguments) {
  TargetOptions options{.prefixes = {arguments.prefixes.begin(), arguments.prefixes.end()},
                        .validation_layer = arguments.validation_layer};
  for (const std::string& each : arguments.icds)
    options.icds.emplace_back(split_at(each, '=', "NAME=FILE.json"));
  for (const std::string& each : arguments.tools)
    options.tools.push_back(split_at(each, '=', "NAME='COMMAND {in} {out}'"));
  for (const std::string& each : arguments.variables) {
    constexpr std::string_view form = "TARGET:VARIABLE=VALUE";
    const auto [where, value] = split_at(each, '=', form);
    const auto [target, variable] = split_at(where, ':', form);
    options.environments[target][variable] = value;
  }
  return options;
}

Profile wanted_profile(const Arguments& arguments) {
  for (const Version version : all_versions)
    if (to_string(version) == arguments.spirv)
      return {Features::parse(arguments.features), version};
  throw BadInput(fmt::format("\"{}\" is no SPIR-V version; use 1.0 to 1.6", arguments.spirv));
}

std::optional<Seconds> time_limit(const Arguments& arguments) {
  const std::string& text = arguments.time;
  if (text.empty()) return std::nullopt;
  const std::map<std::string, double> units = {{"", 1},     {"ms", 0.001}, {"s", 1},    {"m", 60},
                                               {"min", 60}, {"h", 3600},   {"d", 86400}};
  double number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(rest);
  if (unit == units.end() || !std::isnormal(number) || number < 0 || number * unit->second > 1e9)
    throw BadInput(fmt::format("\"{}\" is no length of time; write 90s, 10m or 8h", text));
  return Seconds(number * unit->second);
}

uint32_t job_count(const Arguments& arguments) {
  if (arguments.jobs != 0) return arguments.jobs;
  // A batch system gives a job only some of the machine's cores.
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<uint32_t>(CPU_COUNT(&cores))
                                                         : 1;
}

}  // namespace spvhunt
