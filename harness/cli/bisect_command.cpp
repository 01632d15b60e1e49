#include <fmt/format.h>

#include "harness/campaign/builds.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/progress.h"
#include "harness/run/examination.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

enum class Result : uint8_t { Untried, Passes, Fails, Skipped };
constexpr const char* result_names[] = {"not-tried", "pass", "fail", "skipped"};

struct Build {
  std::string name;  // as it was given
  Result result = Result::Untried;
  std::string route;
  std::string detail;  // the verdict, or why it was skipped
};

bool is_manifest(const std::string& build) { return build.ends_with(".json"); }

class Bisection {
 public:
  explicit Bisection(const Arguments& arguments)
      : arguments_(arguments), catalog_(target_options(arguments)) {
    if (arguments.routes.size() > 1) throw BadInput("bisect takes one --route");
    Toolbox toolbox(catalog_);
    input_ = defined_input(arguments, toolbox);
    // A slip of the hand must not pass for a broken build.
    for (const std::string& name : arguments.paths) {
      if (std::filesystem::is_directory(name)) {
        if (arguments.routes.empty())
          throw BadInput(fmt::format("say with --route what to test of {}, such as opt+ref", name));
      } else if (is_manifest(name)) {
        read_text(name);
      } else {
        catalog_.find(name);
      }
      builds_.push_back({name});
    }
  }

  ExitStatus run() {
    std::vector<Build*> left;
    left.reserve(builds_.size());
    for (Build& build : builds_) left.push_back(&build);
    while (!left.empty() && test(*left.back()) == Result::Skipped) left.pop_back();
    while (!left.empty() && test(*left.front()) == Result::Skipped) left.erase(left.begin());
    // The two ends differ, and so they stay.
    while (left.size() > 2 && left.front()->result != left.back()->result) {
      const auto middle = left.begin() + std::ssize(left) / 2;
      if (const Result result = test(**middle); result == Result::Skipped)
        left.erase(middle);
      else if (result == left.front()->result)
        left.erase(left.begin(), middle);
      else
        left.erase(middle + 1, left.end());
    }
    progress_.clear();
    if (left.empty()) throw BadInput("no build could run the input: " + builds_.back().detail);
    return conclude(*left.front(), *left.back());
  }

 private:
  Route route_on(const std::string& build, Catalog& catalog) const {
    const std::string spelling = arguments_.routes.empty() ? "" : arguments_.routes[0];
    if (std::filesystem::is_directory(build))
      return route_within(parse_route(spelling, catalog), std::array{Path(build)}, catalog);
    const Target& target = catalog.find(is_manifest(build) ? "build" : build);
    if (spelling.empty()) return route_for(target, catalog);
    std::vector<const Target*> stages = parse_route(spelling, catalog).stages;
    // Of several stages of its kind, the one that is among the builds.
    auto place = std::ranges::find_if(stages, [&](const Target* each) {
      return each->role == target.role && contains(arguments_.paths, each->name);
    });
    if (place == stages.end()) place = std::ranges::find(stages, target.role, &Target::role);
    if (place == stages.end())
      throw BadInput(fmt::format("the route {} has no stage of its kind", spelling));
    *place = &target;
    return Route(stages);
  }

  Result test(Build& build) {
    if (build.result != Result::Untried) return build.result;
    progress_.status("Trying " + build.name);
    build.result = Result::Skipped;
    try {
      // Two builds of one version cannot be in one catalog.
      TargetOptions options = catalog_.options();
      if (std::filesystem::is_directory(build.name))
        options.prefixes.insert(options.prefixes.begin(), build.name);
      else if (is_manifest(build.name))
        options.icds.emplace_back("build", build.name);
      Catalog catalog(options);
      Runner runner(catalog);
      const Route route = route_on(build.name, catalog);
      build.route = route.full_name();
      const Examination exam = examine(runner, input_, {route});
      if (exam.found_something())
        build.result = Result::Fails;
      else if (exam.why_unchecked().empty())
        build.result = Result::Passes;
      build.detail = build.result == Result::Skipped
                         ? exam.why_unchecked()
                         : to_string(exam.results.at(0).judgement.verdict);
    } catch (const BadInput& error) {
      build.detail = error.what();
    }
    return build.result;
  }

  // The change, if there is one, lies between these two.
  ExitStatus conclude(const Build& older, const Build& newer) const {
    const auto first_failing = std::ranges::find(builds_, Result::Fails, &Build::result);
    const bool any_fails = first_failing != builds_.end();
    const bool is_fixed = any_fails && newer.result == Result::Passes;
    const bool is_regression = any_fails && older.result == Result::Passes;
    std::vector<std::string> unclear;
    for (const Build* each = &older + 1; each < &newer; ++each)
      if (is_fixed || is_regression) unclear.push_back(each->name);

    Json list = Json::array();
    std::vector<std::vector<std::string>> rows{{"BUILD", "RESULT", "ROUTE", "DETAIL"}};
    for (const auto& [name, result, route, detail] : builds_) {
      list.push_back({{"build", name},
                      {"result", result_names[word(result)]},
                      {"route", route},
                      {"detail", detail}});
      rows.push_back(
          {name, result_names[word(result)], route, detail.substr(0, detail.find('\n'))});
    }
    if (arguments_.json) {
      print_json({{"builds", list},
                  {"first_failing", any_fails ? Json(first_failing->name) : Json()},
                  {"last_passing", is_regression ? Json(older.name) : Json()},
                  {"fixed_in", is_fixed ? Json(newer.name) : Json()},
                  {"skipped_between", unclear}});
    } else {
      std::string text = is_fixed || is_regression
                             ? "The first failing build is " + first_failing->name + ".\n"
                             : fmt::format("It {} on the first and the last build.\n",
                                           any_fails ? "fails" : "passes");
      if (is_regression) text += "The last passing one is " + older.name + ".\n";
      if (is_fixed) text += "It passes from " + newer.name + " on.\n";
      if (!unclear.empty())
        text +=
            fmt::format("The change may also be in a skipped one: {}.\n", fmt::join(unclear, ", "));
      fmt::print("{}\n{}", table(rows), printable(text));
    }
    return any_fails ? Found : NothingFound;
  }

  const Arguments& arguments_;
  Catalog catalog_;
  Input input_;
  std::vector<Build> builds_;
  Progress progress_;
};

}  // namespace

ExitStatus bisect_command(const Arguments& arguments) { return Bisection(arguments).run(); }

}  // namespace spvhunt
