#include "harness/cli/each_input.h"
#include "harness/run/run_output.h"

namespace spvhunt {
namespace {

constexpr uint64_t default_random_inputs = 200;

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

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  Catalog catalog(target_options(arguments));
  Runner runner(catalog);
  const bool is_alone = arguments.against.empty();
  // Two shaders are compared on the reference, which needs no driver.
  const std::vector<Route> routes = is_alone || !arguments.routes.empty()
                                        ? choose_routes(arguments.routes, catalog)
                                        : std::vector<Route>();
  return for_each_input(arguments, [&](const Path& path) {
    return (is_alone ? run_alone : run_against)(arguments, path, runner, routes);
  });
}

}  // namespace spvhunt
