#include <fmt/core.h>

#include "harness/campaign/builds.h"
#include "harness/cli/each_input.h"
#include "harness/run/run_output.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr uint64_t default_random_inputs = 200;
constexpr size_t least_inputs_of_job = 8;

InputReport with_status(InputReport report, bool found_something, std::string why_unchecked) {
  report.status = found_something ? Found : why_unchecked.empty() ? NothingFound : WrongUsage;
  report.error = std::move(why_unchecked);
  return report;
}

InputReport run_alone(const Arguments& arguments, const Path& path, Runner& runner,
                      const std::vector<Route>& routes) {
  const Input input = read_input(path, arguments.input, runner.toolbox());
  const Examination exam = examine(runner, input, routes);
  return with_status({.json = arguments.json ? examination_json(input.test, exam) : Json::object(),
                      .text = examination_text(input.test, exam)},
                     exam.found_something(), exam.why_unchecked());
}

InputReport run_against(const Arguments& arguments, const Path& path, Runner& runner,
                        const std::vector<Route>& routes) {
  const std::array<Path, 2> paths{path, arguments.against};
  const TwinReport report = compare_twins(runner, paths, arguments.input, routes,
                                          arguments.count.value_or(default_random_inputs));
  return with_status({.json = twins_json(report, paths), .text = twins_text(report, paths)},
                     report.likeness == Likeness::Different ||
                         std::ranges::any_of(report.exams, &Examination::found_something),
                     report.compared == 0 ? "no input could be compared: " + report.why_skipped
                     : report.difference  ? "the two differ, but " + report.difference->excuse
                                          : "");
}

ExitStatus run_inputs(const Arguments& arguments) {
  Catalog catalog(target_options(arguments));
  const bool is_alone = arguments.against.empty();
  // Two shaders are compared on the reference, which needs no driver.
  std::vector<Route> routes = is_alone || !arguments.routes.empty()
                                  ? choose_routes(arguments.routes, catalog)
                                  : std::vector<Route>();
  // A bare name means the newest version, which an old commit's build is not.
  if (const std::vector<Path>& prefixes = catalog.options().prefixes;
      arguments.git_bisect && !prefixes.empty())
    for (Route& route : routes) route = route_within(route, prefixes, catalog);
  const JobLimits jobs{job_count(arguments), least_inputs_of_job};
  return for_each_input(arguments, catalog, jobs, [&](Runner& runner, const Path& path) {
    return (is_alone ? run_alone : run_against)(arguments, path, runner, routes);
  });
}

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  if (!arguments.git_bisect) return run_inputs(arguments);
  // What would be wrong at every commit ends the bisection.
  Catalog linked;
  Toolbox toolbox(linked);
  defined_input(arguments, toolbox);
  for (const auto& [name, command] : target_options(arguments).tools) check_tool(name, command);
  for (const std::string& route : arguments.routes) check_ending(route);
  try {
    return run_inputs(arguments);
  } catch (const BadInput& error) {
    fmt::print(stderr, "spvhunt: skipping this commit: {}\n", printable(error.what()));
    return SkipCommit;
  }
}

}  // namespace spvhunt
