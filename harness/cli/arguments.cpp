#include <fmt/format.h>
#include <sched.h>

#include <charconv>
#include <cmath>

#include "corpus/import/numbers.h"
#include "corpus/import/place.h"
#include "harness/cli/commands.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// A positive number and one of the units.
std::optional<double> parse_quantity(const std::string& text,
                                     const std::map<std::string, double>& units) {
  double number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(*rest == ' ' ? rest + 1 : rest);
  if (unit == units.end() || !std::isnormal(number) || number < 0) return std::nullopt;
  return number * unit->second;
}

}  // namespace

TargetOptions target_options(const Arguments& arguments) {
  TargetOptions options{
      .prefixes = {arguments.prefixes.begin(), arguments.prefixes.end()},
      .compile_only = {arguments.compile_only.begin(), arguments.compile_only.end()},
      .validation_layer = arguments.validation_layer,
      .repeats_gpu_hangs = arguments.repeat_gpu_hangs,
      .compiles_for_gpus_at_once = arguments.parallel_gpu_compiles};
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

Input defined_input(const Arguments& arguments, Toolbox& toolbox) {
  Input input = read_input(arguments.path, arguments.input, toolbox);
  if (const Outcome outcome = interpret(input.test); outcome.status == Status::Undefined)
    throw BadInput("the shader's behaviour is undefined: " + explain_stop(input, outcome, toolbox));
  return input;
}

Profile wanted_profile(const Arguments& arguments) {
  for (const Version version : all_versions)
    if (to_string(version) == arguments.spirv)
      return {Features::parse(arguments.features), version};
  throw BadInput(fmt::format("\"{}\" is no SPIR-V version; use 1.0 to 1.6", arguments.spirv));
}

std::optional<Seconds> time_limit(const Arguments& arguments) {
  if (arguments.time.empty()) return std::nullopt;
  const std::optional<double> seconds = parse_quantity(
      arguments.time,
      {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
  if (!seconds || *seconds > 1e9)
    throw BadInput(
        fmt::format("\"{}\" is no length of time; write 90s, 10m or 8h", arguments.time));
  return Seconds(*seconds);
}

uint64_t parse_bytes(const std::string& text) {
  std::map<std::string, double> units{{"", 1}};
  double factor = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    factor *= 1024;
    for (const char* ending : {"", "B", "iB"}) units[prefix + ending] = factor;
  }
  const std::optional<double> bytes = parse_quantity(text, units);
  if (!bytes || *bytes < 0x1p20 || *bytes > 0x1p62)
    throw BadInput(fmt::format("\"{}\" is no size of 1M or more; write 500M or 10G", text));
  return static_cast<uint64_t>(*bytes);
}

FailOn parse_fail_on(const std::string& name) {
  const auto* found = std::ranges::find(fail_on_names, name);
  if (found == fail_on_names.end())
    throw BadInput(fmt::format("\"{}\" is none of {}", name, fmt::join(fail_on_names, ", ")));
  return static_cast<FailOn>(found - fail_on_names.begin());
}

std::vector<std::string> unused_environments(Catalog& catalog) {
  std::vector<std::string> warnings;
  for (const auto& [target, variables] : catalog.options().environments)
    if (catalog.lookup(target) == nullptr)
      warnings.push_back(
          fmt::format("Variables are set for \"{}\", but no such target is installed.", target));
  return warnings;
}

uint32_t job_count(const Arguments& arguments) {
  if (arguments.jobs != 0) return arguments.jobs;
  // A batch system gives a job only some of the machine's cores.
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<uint32_t>(CPU_COUNT(&cores))
                                                         : 1;
}

}  // namespace spvhunt
