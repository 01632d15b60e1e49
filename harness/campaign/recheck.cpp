#include "harness/campaign/recheck.h"

#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "corpus/cases/case_folder.h"
#include "harness/triage/twins.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr uint32_t tries_if_unsteady = 30;
constexpr size_t shortest_id_pattern = 4;

// After SPIRV-Cross, glslang is a part of that stage.
std::string blamed_name(const Finding& finding) {
  const bool is_within_cross =
      finding.blame == "glslang" && finding.route.find("glslang") == std::string::npos;
  return is_within_cross ? "cross" : finding.blame;
}

std::set<std::string> names_that_had(const Finding& finding) {
  std::set<std::string> names{blamed_name(finding)};
  for (const std::string& target : finding.affected) names.insert(name_in(target));
  for (const TriedBuild& tried : finding.builds) names.insert(name_in(tried.target));
  return names;
}

// Unlike Catalog::all(), this probes no driver for the finding of a tool.
std::vector<const Target*> versions_of(const std::set<std::string>& names, Catalog& catalog) {
  std::vector<const Target*> targets;
  for (const std::string& name : names)
    if (const Target* newest = catalog.lookup(name); newest && newest->role != Role::Mutator)
      std::ranges::copy_if(catalog.with_role(newest->role), std::back_inserter(targets),
                           [&](const Target* each) { return each->name == name; });
  return targets;
}

// Some drivers compile only at the first dispatch.
bool needs_a_run(const Finding& finding) {
  return finding.verdict == Verdict::WrongResult || finding.activity == "dispatch";
}

Recheck replay(Runner& runner, Builds& builds, const Finding& finding, const Case& test,
               const TargetsInUse& in_use) {
  Catalog& catalog = runner.catalog();
  const Route own = todays_route(finding.route, catalog);
  if (endangers_gpu(finding, own, catalog))
    return {.detail = "it could take the GPU down; --repeat-gpu-hangs allows that"};
  // The validator cannot vouch for what crashes it.
  if (own.last().role != Role::Validator)
    if (const auto complaint = runner.why_illegal(test)) return {.detail = *complaint};
  const Outcome outcome = interpret(test);
  if (outcome.status == Status::Undefined) return {.detail = describe_stop(test, outcome)};

  Recheck result{RecheckStatus::Fixed, own.full_name()};
  const auto try_on = [&](const Route& route, const Target& target, bool decides) {
    Judgement seen;
    for (uint32_t left = finding.repeats_failed == finding.repeats_run ? 1 : tries_if_unsteady;
         left != 0 && seen.verdict == Verdict::Pass; --left)
      seen = runner.run(route, test, outcome, Patience::Long);
    if (target.is_compile_only && !seen.failed() && needs_a_run(finding))
      seen = {.verdict = Verdict::Unsupported, .message = target.full_name() + " only compiles"};
    if (seen.verdict == Verdict::Unsupported) return seen;
    const bool is_other_bug = seen.failed() && route.stages == own.stages &&
                              !may_be_one(seen.verdict, finding.verdict) &&
                              seen.verdict != Verdict::Hang && finding.verdict != Verdict::Hang;
    if (is_other_bug) {
      result.detail += ", where it now gives " + to_string(seen.verdict);
      result.other_failure = {route, test, seen};
    }
    const bool fails = seen.failed() && !is_other_bug;
    result.builds.push_back({target.full_name(), builds.of(target), fails});
    result.sightings.push_back({target.full_name(), to_string(seen.verdict)});
    if (decides && fails && result.status == RecheckStatus::Fixed) {
      result.status =
          finding.state == FindingState::Fixed ? RecheckStatus::Back : RecheckStatus::StillFailing;
      result.detail = route.full_name();
    }
    return seen;
  };
  const auto named = std::ranges::find(own.stages, blamed_name(finding), &Target::name);
  const Target* blamed = named != own.stages.end() ? *named : own.stages[0];
  if (const Judgement seen = try_on(own, *blamed, true); seen.verdict == Verdict::Unsupported)
    return {.detail = seen.message};

  for (const Target* other : versions_of(names_that_had(finding), catalog)) {
    if (other == blamed) continue;
    const bool is_in_use = in_use.contains(other->full_name());
    const bool was_tried = std::ranges::any_of(finding.builds, [&](const TriedBuild& each) {
      return each.target == other->full_name() && each.build == builds.of(*other);
    });
    std::vector<const Target*> stages = own.stages;
    std::ranges::replace(stages, blamed, other);
    const Route route = other->name == blamed->name ? Route(stages) : route_for(*other, catalog);
    if ((is_in_use || !was_tried) && !endangers_gpu(finding, route, catalog))
      try_on(route, *other, is_in_use);
  }
  return result;
}

}  // namespace

Route todays_route(const std::string& full_name, Catalog& catalog) {
  const std::vector<std::string> names = absl::StrSplit(full_name, '+');
  std::vector<const Target*> stages;
  for (const std::string& name : names) {
    const Target* exact = installed(name, catalog);
    stages.push_back(exact != nullptr ? exact : &catalog.find(name_in(name)));
  }
  return Route(stages);
}

bool endangers_gpu(const Finding& finding, const Route& route, const Catalog& catalog) {
  if (!route.last().device.is_hardware || catalog.options().repeats_gpu_hangs) return false;
  if (finding.verdict == Verdict::Crash) return finding.activity == "dispatch";
  return finding.verdict == Verdict::Hang ||
         std::ranges::any_of(finding.sightings, [&](const Sighting& seen) {
           return seen.target == route.last().full_name() &&
                  (seen.verdict == to_string(Verdict::Hang) ||
                   seen.verdict == to_string(Verdict::Crash));
         });
}

bool Recheck::apply_to(Finding& finding) const {
  const std::tuple before{finding.state, finding.builds, finding.affected};
  if (status == RecheckStatus::Back && finding.state == FindingState::Fixed) finding.reopen();
  if (status == RecheckStatus::Fixed && finding.is_open()) finding.state = FindingState::Fixed;
  for (const TriedBuild& tried : builds) {
    // An entry without a build dates from format 1.
    std::erase_if(finding.builds, [&](const TriedBuild& old) {
      return old.build.empty() && !tried.build.empty() && old.target == tried.target &&
             old.fails == tried.fails;
    });
    finding.note_build(tried);
    if (tried.fails && !contains(finding.affected, tried.target))
      finding.affected.push_back(tried.target);
    if (!tried.fails && status != RecheckStatus::Fixed) std::erase(finding.affected, tried.target);
  }
  bool is_news = false;
  for (const Sighting& seen : sightings) {
    const auto old = std::ranges::find(finding.sightings, seen.target, &Sighting::target);
    Sighting& kept = old != finding.sightings.end() ? *old : finding.sightings.emplace_back();
    is_news |= std::exchange(kept, seen).verdict != seen.verdict;
  }
  return is_news || before != std::tie(finding.state, finding.builds, finding.affected);
}

bool is_about(const Finding& finding, const TargetsInUse& in_use) {
  const std::set<std::string> names = names_that_had(finding);
  return std::ranges::any_of(in_use,
                             [&](const auto& each) { return names.contains(name_in(each.first)); });
}

Recheck recheck(Runner& runner, Builds& builds, const Store& store, const Finding& finding,
                const TargetsInUse& in_use) try {
  return replay(runner, builds, finding, load_case(store.case_of(finding)), in_use);
} catch (const BadInput& error) {
  return {.detail = error.what()};
}

bool apply_ignore_patterns(Finding& finding, std::span<const std::string> patterns) {
  const bool is_matched = std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const auto is_named = [&](const std::string& id) {
      return pattern.size() >= shortest_id_pattern && id.starts_with(pattern);
    };
    return is_named(finding.id) || std::ranges::any_of(finding.aliases, is_named) ||
           fnmatch(pattern.c_str(), finding.title.c_str(), 0) == 0;
  });
  if (is_matched ? !finding.is_open() : !finding.is_ignored_by_pattern) return false;
  finding.is_ignored_by_pattern = is_matched;
  if (is_matched)
    finding.state = FindingState::Ignored;
  else
    finding.reopen();
  return true;
}

}  // namespace spvhunt
