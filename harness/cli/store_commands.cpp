// findings, mark and recheck.

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/triage/diagnosis.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

bool is_open(const Finding& finding) {
  return finding.state == FindingState::New || finding.state == FindingState::Reported;
}

// The versions that it was found on, and for each that is gone, today's newest.
Route todays_route(const Finding& finding, Catalog& catalog) {
  std::vector<const Target*> stages;
  std::istringstream names(finding.route);
  for (std::string name; std::getline(names, name, '+');) {
    const Target* exact = catalog.lookup(name);
    stages.push_back(exact != nullptr ? exact : &catalog.find(name.substr(0, name.find('@'))));
  }
  return Route(stages);
}

struct Recheck {
  std::string status;  // "still-failing", "fixed", "back" or "not-checked"
  std::string detail;
};

Recheck recheck(Runner& runner, Store& store, Finding& finding) {
  Failure failure{todays_route(finding, runner.catalog()), load_case(store.case_of(finding))};
  const bool hangs_gpu =
      finding.verdict == Verdict::Hang && failure.route.last().device.is_hardware;
  if (hangs_gpu) return {"not-checked", "it would hang a GPU; replay it with spvhunt run"};
  const Outcome outcome = interpret(failure.test);
  if (const auto complaint = runner.why_illegal(failure.test)) return {"not-checked", *complaint};
  // One that comes and goes gets several chances.
  for (uint32_t tries = finding.repeats_failed == finding.repeats_run ? 1 : 30;
       tries != 0 && !failure.judgement.failed(); --tries)
    failure.judgement = runner.run(failure.route, failure.test, outcome, Patience::Long);
  if (failure.judgement.verdict == Verdict::Unsupported)
    return {"not-checked", failure.judgement.message};

  const bool fails = failure.judgement.failed();
  const bool is_back = fails && finding.state == FindingState::Fixed;
  Finding seen = finding;
  seen.sightings.clear();
  seen.affected.clear();
  seen.verdict = failure.judgement.verdict;
  add_sightings(runner, failure, seen);
  finding = store.update(finding.id, [&](Finding& stored) {
    stored.sightings = seen.sightings;
    for (const std::string& target : seen.affected)
      if (!contains(stored.affected, target)) stored.affected.push_back(target);
    if (is_back) stored.state = stored.link.empty() ? FindingState::New : FindingState::Reported;
    if (!fails && is_open(stored)) stored.state = FindingState::Fixed;
  });
  return {is_back ? "back" : fails ? "still-failing" : "fixed", failure.route.full_name()};
}

}  // namespace

std::vector<Finding> chosen_findings(const Store& store, const Arguments& arguments) {
  return arguments.id.empty() ? store.findings() : std::vector{store.find(arguments.id)};
}

ExitStatus status_for(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, is_open) ? Found : NothingFound;
}

ExitStatus findings_command(const Arguments& arguments) {
  const Store store(arguments.path, Store::Mode::Existing);
  const std::vector<Finding> findings = chosen_findings(store, arguments);
  const size_t pending = store.pending().size();
  if (arguments.json) {
    Json list = Json::array();
    for (const Finding& finding : findings) list.push_back(finding_json(finding, store));
    print_json({{"findings", list}, {"pending", pending}});
  } else {
    fmt::print("{}", findings_table(findings));
    if (!arguments.id.empty())
      fmt::print("  route: {}\n  case: {}\n{}", findings[0].route,
                 store.case_of(findings[0]).string(), blame_text(findings[0]));
    else if (pending != 0)
      fmt::print("Failures not yet reduced: {}.\n", pending);
  }
  return status_for(findings);
}

ExitStatus mark_command(const Arguments& arguments) {
  Store store(arguments.path, Store::Mode::Existing);
  const FindingState state = parse_state(arguments.state);
  const Finding marked = store.update(arguments.id, [&](Finding& finding) {
    finding.state = state;
    if (!arguments.link.empty()) finding.link = arguments.link;
  });
  if (arguments.json)
    print_json({{"findings", {finding_json(marked, store)}}});
  else
    fmt::print("{}", findings_table({marked}));
  return NothingFound;
}

ExitStatus recheck_command(const Arguments& arguments) {
  Store store(arguments.path, Store::Mode::Existing);
  Catalog catalog(target_options(arguments));
  Runner runner(catalog);
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{{"ID", "STATUS", "ON", "TITLE"}};
  bool any_fails = false;
  bool any_checked = false;
  for (Finding& finding : store.findings()) {
    Recheck result;
    try {
      result = recheck(runner, store, finding);
    } catch (const BadInput& error) {
      result = {"not-checked", error.what()};
    }
    any_checked |= result.status != "not-checked";
    any_fails |= result.status != "not-checked" && is_open(finding);
    rows.push_back({finding.id, result.status,
                    result.detail.substr(0, result.detail.find_first_of(";\n")), finding.title});
    list.push_back(finding_json(finding, store));
    list.back().update({{"status", result.status}, {"detail", result.detail}});
  }
  if (arguments.json)
    print_json({{"findings", list}});
  else
    fmt::print("{}", list.empty() ? findings_table({}) : table(rows));
  if (any_fails) return Found;
  return any_checked || list.empty() ? NothingFound : WrongUsage;
}

}  // namespace spvhunt
