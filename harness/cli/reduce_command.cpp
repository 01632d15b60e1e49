#include <fmt/core.h>

#include <deque>

#include "corpus/cases/case_folder.h"
#include "harness/cli/each_input.h"
#include "harness/cli/output.h"
#include "harness/cli/progress.h"
#include "harness/triage/diagnosis.h"
#include "reports/bundle/bundle.h"
#include "reports/text/terminal.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// A script may start a driver, a debugger or a build.
constexpr Seconds script_limit{300};

class ReduceCommand {
 public:
  ReduceCommand(const Arguments& arguments, Catalog& catalog)
      : arguments_(arguments), catalog_(catalog), folder_(Path(arguments.out) / "case") {
    for (uint32_t job = 0; job < job_count(arguments); ++job)
      runners_.push_back(&all_runners_.emplace_back(catalog_));
    options_.on_progress = [&](const Case& smaller) {
      replace_case(smaller, folder_);
      progress_.status(fmt::format("{} instructions", count_instructions(smaller)));
    };
    std::error_code missing;
    const Path input = std::filesystem::weakly_canonical(arguments.path, missing);
    for (const Path& written : {folder_, Bundle(arguments.out).folder}) {
      const Path output = std::filesystem::weakly_canonical(written, missing);
      if (std::ranges::mismatch(output, input).in1 == output.end())
        throw BadInput(fmt::format(
            "the result would overwrite the input in {}; choose another --out", written.string()));
    }
    if (std::filesystem::exists(folder_) && !std::filesystem::exists(folder_ / "case.json"))
      throw BadInput(
          fmt::format("{} is in the way and is no case; choose another --out", folder_.string()));
  }

  InputReport on_route() {
    const Bundle bundle(arguments_.out);
    bundle.check_place();
    Runner& runner = *runners_[0];
    const Input input = defined_input(arguments_, runner.toolbox());
    Failure failure{parse_route(arguments_.routes[0], catalog_), input.test};
    catalog_.spare_other_gpus({&failure.route.last()});
    failure.judgement = runner.run(failure.route, failure.test, interpret(failure.test));
    if (failure.judgement.verdict == Verdict::Unsupported)
      throw BadInput("the route cannot check this input: " + failure.judgement.message);
    const std::optional<Failure> confirmed =
        failure.judgement.failed() ? confirm(runner, failure) : std::nullopt;
    if (!confirmed)
      throw BadInput(
          fmt::format("the input passes on {}, so there is nothing to reduce", failure.route.name));

    const Case original = failure.test;
    failure = *confirmed;
    begin(failure.test);
    const std::atomic<bool>& is_lost = *failure.route.last().retired;
    Reduction result =
        is_lost ? Reduction{failure.test} : reduce_failure(runners_, failure, {}, options_);
    if (is_lost) {
      result.complete = false;
      progress_.say(
          "The GPU has hung or been lost, and gets no more work without --repeat-gpu-hangs.");
    }
    std::optional<Finding> finding;
    try {
      if (result.complete) finding = describe(runner, failure, true, {});
      if (finding) add_sightings(runner, failure, *finding);
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the case matters most
    }
    // What was reached by the time limit is worth reporting too.
    runner.set_deadline(Clock::time_point::max());
    try {
      write_bundle(runner, finding ? *finding : describe(runner, failure, false, {}), result.test,
                   original, bundle);
      bug_report_ = std::filesystem::absolute(bundle.report());
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): Ctrl-C waits for no replay
    }
    return finish(count_instructions(original), std::move(result), &failure, finding);
  }

  InputReport by_script() {
    const Interest interest = [&](Runner& runner, const Case& test,
                                  const Outcome&) -> std::optional<std::vector<Difference>> {
      const Reply reply =
          runner.toolbox().transform(script_, write_module(test.shaders[0].module), test,
                                     {.time = script_limit, .deadline = deadline_});
      return std::holds_alternative<Finished>(reply) ? std::optional(std::vector<Difference>())
                                                     : std::nullopt;
    };
    if (const Bundle other(arguments_.out); !other.manifest().empty())
      throw BadInput(
          fmt::format("{} is about another case; choose another --out", other.folder.string()));
    const auto [start, is_legal] = load_for_script();
    if (start.shaders.size() > 1)
      throw BadInput("--test takes one module, and this case has several; give its .spv file");
    if (!interest(*runners_[0], start, {}))
      throw BadInput("the test does not exit with 0 on the input, so there is nothing to reduce");
    begin(start);
    options_.module_only = true;
    Reduction result = is_legal ? reduce(start, {}, runners_, interest, options_)
                                : reduce_invalid(start, runners_, interest, options_);
    return finish(count_instructions(start), std::move(result), nullptr, std::nullopt);
  }

 private:
  std::pair<Case, bool> load_for_script() {
    Toolbox& toolbox = runners_[0]->toolbox();
    const Path path = arguments_.path;
    if (is_module_file(path) && arguments_.input.buffers.empty()) {
      Case bare{.shaders = {{"compute", load_module(path, toolbox)}},
                .pipelines = {{}},
                .steps = {Dispatch()}};
      // Nor can a pipeline be built round a graphics shader, or one with images.
      try {
        return {load_input(path, arguments_.input, toolbox), true};
      } catch (const BadInput& error) {
        progress_.say(
            fmt::format("Only whole instructions will be removed, since {}", error.what()));
        return {std::move(bare), false};
      }
    }
    return {load_input(path, arguments_.input, toolbox), true};
  }

  void begin(const Case& start) {
    replace_case(start, folder_);
    if (const std::optional<Seconds> limit = time_limit(arguments_))
      deadline_ = started_ + std::chrono::duration_cast<Clock::duration>(*limit);
    for (Runner* runner : runners_) runner->set_deadline(deadline_);
  }

  InputReport finish(size_t before, Reduction result, const Failure* failure,
                     const std::optional<Finding>& finding) {
    progress_.clear();
    result.test.history.push_back(failure != nullptr ? "reduced on " + failure->route.full_name()
                                                     : "reduced by a script");
    replace_case(result.test, folder_);
    const size_t after = count_instructions(result.test);
    InputReport report{Found};
    report.json = {{"instructions_before", before},
                   {"instructions_after", after},
                   {"instructions_in_functions", count_inside_functions(result.test)},
                   {"tests", result.tests},
                   {"complete", result.complete},
                   {"case", std::filesystem::absolute(folder_)},
                   {"report", bug_report_ ? Json(*bug_report_) : Json()},
                   {"route", failure != nullptr ? Json(failure->route.name) : Json()},
                   {"opt_passes", result.test.opt_passes},
                   {"finding", finding ? Json(*finding) : Json()}};
    report.text = fmt::format("{} from {} to {} instructions in {} tests: {}\n",
                              result.complete ? "Reduced" : "Stopped early, having gone", before,
                              after, result.tests, folder_.string());
    if (finding)
      report.text +=
          fmt::format("{}\n{}{}", printable(finding->title),
                      failure_details(failure->test, failure->judgement), blame_text(*finding));
    if (bug_report_) report.text += fmt::format("Bug report: {}\n", bug_report_->string());
    return report;
  }

  const Arguments& arguments_;
  Catalog& catalog_;
  Path folder_;
  std::optional<Path> bug_report_;
  Target script_{
      .name = "test", .role = Role::UserTool, .command = arguments_.test_command + " {in}"};
  std::deque<Runner> all_runners_;
  std::vector<Runner*> runners_;
  ReduceOptions options_;
  Progress progress_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace

ExitStatus reduce_command(const Arguments& arguments) {
  if (arguments.routes.size() + (arguments.test_command.empty() ? 0 : 1) != 1)
    throw BadInput("reduce needs either one --route or --test");
  time_limit(arguments);  // a slip shows at once, and not after the first runs
  Catalog catalog(target_options(arguments));
  // One input at a time, with all the jobs and fresh workers for each.
  return for_each_input(arguments, catalog, {}, [&](Runner& /*shared*/, const Path& path) {
    Arguments own = arguments;
    own.path = path;
    if (path != arguments.path) own.out = arguments.out / path.lexically_relative(arguments.path);
    ReduceCommand command(own, catalog);
    return own.routes.empty() ? command.by_script() : command.on_route();
  });
}

}  // namespace spvhunt
