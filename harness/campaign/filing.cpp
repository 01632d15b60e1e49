#include "harness/campaign/filing.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "harness/campaign/disk_cap.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"
#include "oracles/routes/legality.h"
#include "reports/bundle/bundle.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// Of each of faults/ and unrepeatable/, in one run.
constexpr uint64_t most_cases_set_aside = 20;
// A failure that an earlier run has left may be one that comes and goes.
constexpr uint32_t tries_to_resume = 10;

bool is_within(const Route& route, const TargetsInUse& in_use) {
  // These also serve routes that do not name them.
  constexpr Role helpers[] = {Role::Reference, Role::Validator, Role::Glslang, Role::Mutator};
  return std::ranges::all_of(route.stages, [&](const Target* stage) {
    return contains(helpers, stage->role) || in_use.contains(stage->full_name());
  });
}

}  // namespace

Filing::Filing(Knowledge& knowledge, Scheduler& scheduler, Tally& tally, Builds& builds,
               const CampaignOptions& options, const CampaignListener& listener,
               std::function<void()> save)
    : knowledge_(knowledge),
      store_(knowledge.store()),
      scheduler_(scheduler),
      tally_(tally),
      builds_(builds),
      options_(options),
      listener_(listener),
      save_(std::move(save)),
      triage_(knowledge, options.reduces),
      without_reduction_(knowledge, false) {}

void Filing::guarded(const Case& test, absl::FunctionRef<void()> action) {
  try {
    action();
  } catch (const Interrupted&) {
    throw;
  } catch (const BadInput&) {
    throw;
  } catch (const std::filesystem::filesystem_error&) {
    throw;
  } catch (const std::exception& error) {
    if (tally_.count(&RunRecord::internal_faults) <= most_cases_set_aside)
      set_aside("faults", test, fmt::format("fault in spvhunt: {}", error.what()));
  }
}

void Filing::set_aside(const char* kind, const Case& test, const std::string& why,
                       const std::string& details) {
  const Path folder = store_.folder() / kind / fmt::format("{:016x}", digest(test));
  save_case(test, folder);
  write_file(folder / "why.txt", why + "\n" + details);
  listener_.on_note(fmt::format("{} (kept in {})", why, folder.string()));
}

void Filing::note_unrepeatable(const Case& test, const std::string& why,
                               const std::string& details) {
  if (tally_.count(&RunRecord::unrepeatable) <= most_cases_set_aside)
    set_aside("unrepeatable", test, why, details);
}

// Counts the time as triage even when it is cut short.
void Filing::timed(const Origin& origin, absl::FunctionRef<void()> action) {
  const absl::Cleanup charge = [&, start = Clock::now()] {
    const Seconds time = Clock::now() - start;
    scheduler_.charge(time);
    tally_.add_triage(time);
    tally_.add_time(origin, time);
  };
  action();
}

void Filing::receive(Runner& runner, Failure failure, const Origin& origin, bool was_steered) {
  timed(origin, [&] {
    if (file_lost_gpus(runner)) return;
    bool is_leak = false;
    if (!was_steered || !is_miscompilation(failure.judgement.verdict) || !options_.reduces)
      if (const KnownFinding known = triage_.recognise(runner, failure)) {
        // Steering has something to learn, which on a driver is dear unless the bug comes often.
        is_leak = was_steered && options_.reduces &&
                  (tally_.is_frequent(known->id, origin) ||
                   (failure.judgement.blame->is_tool() && !is_runaway(failure.judgement)));
        if (!is_leak) return count_hit(*known, origin);
      }
    const PendingFailure saved = store_.add_pending(failure.route.full_name(), failure.test);
    enqueue(runner, {std::move(failure), saved, origin, {}, is_leak});
  });
}

void Filing::resume(Runner& runner, const PendingFailure& saved, const TargetsInUse& in_use) {
  Backlog backlog{.saved = saved};
  // The user has deleted it, and it would else count as waiting for good.
  if (!std::filesystem::exists(saved.folder)) return store_.remove_pending(saved);
  Failure& failure = backlog.failure;
  try {
    failure = {todays_route(saved.route, runner.catalog()), load_case(saved.folder)};
  } catch (const BadInput& error) {
    return listener_.on_note(
        fmt::format("{} has to wait: {}", saved.folder.string(), error.what()));
  }
  if (!is_within(failure.route, in_use)) return;
  bool is_done = true;
  guarded(failure.test, [&] {
    for (uint32_t left = tries_to_resume; left != 0 && failure.judgement.verdict == Verdict::Pass;
         --left) {
      runner.restart(failure.route);
      failure.judgement = try_variant(runner, failure.route, failure.test);
    }
    if (file_lost_gpus(runner)) return;
    if (failure.judgement.failed()) timed({}, [&] { enqueue(runner, backlog); });
    is_done = !failure.judgement.failed() && !is_retired(failure.route);
    if (is_done)
      note_unrepeatable(
          failure.test,
          fmt::format("an earlier run's failure on {} is now {} on {}", saved.route,
                      failure.judgement.verdict == Verdict::Pass ? "a pass" : "skipped",
                      failure.route.full_name()),
          failure.judgement.message);
  });
  if (is_done) settle(backlog);
}

void Filing::enqueue(Runner& runner, Backlog backlog) {
  check_temporary_space();
  const Clock::time_point start = Clock::now();
  std::optional<Failure> confirmed = confirm(runner, backlog.failure, 1);
  if (file_lost_gpus(runner)) return settle(backlog);
  if (confirmed) {
    backlog.repeat_time = (Clock::now() - start) / std::max(confirmed->rate.runs, 1U);
    // Without what its worker had done before, it would pass in the next run.
    if (confirmed->test.prelude.size() > backlog.failure.test.prelude.size()) {
      const PendingFailure whole =
          store_.add_pending(confirmed->route.full_name(), confirmed->test);
      settle(backlog);
      backlog.saved = whole;
    }
    backlog.failure = std::move(*confirmed);
    return scheduler_.add(std::move(backlog));
  }
  // Another job has lost the GPU, so only the next run can tell.
  if (is_retired(backlog.failure.route)) return;
  const Verdict verdict = backlog.failure.judgement.verdict;
  if (verdict == Verdict::Hang) {
    if (backlog.origin.route) tally_.retract_hang(*backlog.origin.route);
  } else {
    note_unrepeatable(
        backlog.failure.test,
        fmt::format("{} on {} did not repeat", to_string(verdict), backlog.failure.route.name),
        failure_details(backlog.failure.test, backlog.failure.judgement));
  }
  settle(backlog);
}

void Filing::settle(const Backlog& backlog) {
  store_.remove_pending(backlog.saved);
  if (!backlog.origin.route)
    tally_.edit([&](RunRecord& run) { run.settled.push_back(backlog.saved.name()); });
}

void Filing::file(Runner& runner, const Backlog& backlog) {
  if (is_retired(backlog.failure.route)) return;
  const auto is_frequent = [&](const std::string& id) {
    return tally_.is_frequent(id, backlog.origin);
  };
  Backlog rest = backlog;
  bool is_done = true;
  const auto reduce_and_group = [&] {
    // It may have become known while it waited.
    if (const KnownFinding known = triage_.recognise(runner, rest.failure);
        known && !gets_past_steering(runner, rest.failure))
      return count_hit(*known, backlog.origin);
    const std::optional<Filed> filed =
        triage_.advance(runner, rest.failure, rest.headway, scheduler_.turn(), is_frequent);
    if (filed) record(runner, *filed, backlog.origin);
    is_done = filed.has_value();
  };
  guarded(backlog.failure.test, [&] { timed(backlog.origin, reduce_and_group); });

  if (is_done)
    settle(backlog);
  else if (!is_retired(backlog.failure.route))
    scheduler_.add(std::move(rest));
}

bool Filing::file_lost_gpus(Runner& runner) {
  std::vector<LostGpu> losses = runner.take_lost_gpus();
  for (auto& [gpu, test, judgement] : losses) {
    const std::string name = gpu->full_name();
    tally_.edit([&](RunRecord& run) {
      if (!contains(run.lost_gpus, name)) run.lost_gpus.push_back(name);
    });
    // Unreduced, two of these may look alike, and a finding would keep only the first.
    set_aside("lost-gpu", test,
              fmt::format("{} is out of this run after a {}", name,
                          judgement.verdict == Verdict::Hang ? "hang" : "lost device"));
    const Failure loss{Route({gpu}), std::move(test), std::move(judgement), {0, 0}};
    record(runner, triage_.file_loss(runner, loss), {});
  }
  return !losses.empty();
}

bool Filing::file_validator_crash(Runner& runner, const Case& test) {
  Failure failure{Route({&runner.catalog().find("val")}), test};
  failure.judgement = runner.run(failure.route, test, {}, Patience::Long);
  if (failure.judgement.verdict != Verdict::Crash) return false;
  // One that it is known to refuse is our fault, whatever it does then.
  if (const auto found = find_illegality(test, runner.toolbox());
      !found || !found->validator_failure)
    return false;
  // A reduction needs another validator to vouch for its candidates.
  if (runner.why_illegal(test))
    file_unreduced(runner, std::move(failure));
  else
    receive(runner, std::move(failure), {}, false);
  return true;
}

void Filing::file_unreduced(Runner& runner, Failure failure) {
  const auto never = [](const std::string&) { return false; };
  record(runner, without_reduction_.file(runner, std::move(failure), never), {});
}

void Filing::record(Runner& runner, const Filed& filed, const Origin& origin) {
  Finding versions = *filed.finding;
  builds_.note_sightings(versions);
  const KnownFinding finding = knowledge_.update(versions.id, [&](Finding& stored) {
    for (const TriedBuild& tried : versions.builds) stored.note_build(tried);
    apply_ignore_patterns(stored, options_.ignore_patterns);
  });
  if (filed.is_new) {
    knowledge_.count_hit(finding->id);
    tally_.add_new_finding(finding->id, origin);
    save_();
  } else {
    count_hit(*finding, origin);
  }
  // One without its bundle has to wait for the summary.
  if (refresh_bundle(runner, finding->id) && filed.is_new) listener_.on_new_finding(*finding);
}

bool Filing::refresh_bundle(Runner& runner, const std::string& id) try {
  update_bundle(runner, store_, id, Refresh::IfOutdated);
  return true;
} catch (const Interrupted&) {
  return false;
} catch (const BadInput& error) {
  listener_.on_note(fmt::format("no bundle for {}: {}", id, error.what()));
  return false;
}

// With today's triggers rewritten it fails as before, and becomes that case.
bool Filing::gets_past_steering(Runner& runner, Failure& failure) const {
  if (!options_.steers || !options_.reduces || failure.route.breaks_rules() ||
      !names_its_cause(symptom_of(failure.judgement)))
    return false;
  Case steered =
      steer(failure.test, triggers_of(knowledge_.on(failure.route))).value_or(failure.test);
  const Judgement seen = try_variant(runner, failure.route, steered);
  if (!seen.failed() || signature_of(seen) != signature_of(failure.judgement)) return false;
  failure.test = std::move(steered);
  return true;
}

void Filing::count_hit(const Finding& finding, const Origin& origin) {
  if (finding.state == FindingState::Fixed) {
    const KnownFinding reopened = knowledge_.update(finding.id, [&](Finding& stored) {
      stored.reopen();
      apply_ignore_patterns(stored, options_.ignore_patterns);
    });
    if (reopened->is_open()) {
      tally_.edit([&](RunRecord& run) { run.rechecked[finding.id] = RecheckStatus::Back; });
      listener_.on_note(fmt::format("{} is back: {}", finding.id, finding.title));
    }
  }
  knowledge_.count_hit(finding.id);
  tally_.add_hit(finding.id, origin.route);
}

}  // namespace spvhunt
