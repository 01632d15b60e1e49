#include "harness/campaign/campaign.h"

#include <fmt/core.h>

#include <future>

#include "corpus/cases/case_folder.h"
#include "harness/campaign/scheduler.h"
#include "harness/campaign/steering_plan.h"
#include "harness/campaign/tally.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"
#include "harness/triage/triage.h"
#include "oracles/targets/support.h"
#include "reports/bundle/bundle.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr std::chrono::milliseconds tick{250};
constexpr uint32_t ticks_between_saves = 20;
// Of each of faults/ and unrepeatable/, in one run.
constexpr uint64_t most_cases_set_aside = 20;

// Of a case that spvhunt made, and is at fault for.
Outcome sound_outcome(Runner& runner, const Case& test) {
  if (const auto complaint = runner.why_illegal(test))
    throw std::logic_error("it is not legal: " + *complaint);
  Outcome outcome = interpret(test);
  if (outcome.status != Status::Defined) throw std::logic_error(describe_stop(test, outcome));
  if (outcome.stored_poison()) throw std::logic_error("it stores an undefined value");
  return outcome;
}

// By a hash, so that no shard is left with only some of the routes.
const Route& lead_route(uint64_t seed, const std::vector<Route>& routes) {
  return routes[digest("lead", seed) % routes.size()];
}

class Campaign {
 public:
  Campaign(Catalog& catalog, const std::vector<Route>& routes, Store& store,
           const CampaignOptions& options, const CampaignListener& listener)
      : catalog_(catalog),
        routes_(routes),
        store_(store),
        options_(options),
        listener_(listener),
        deadline_(options.time
                      ? Clock::now() + std::chrono::duration_cast<Clock::duration>(*options.time)
                      : Clock::time_point::max()),
        knowledge_(store),
        triage_(knowledge_, options.reduces),
        scheduler_(routes, options, deadline_),
        tally_(routes, options) {}

  RunRecord run() && {
    std::vector<std::future<void>> jobs;
    jobs.reserve(options_.jobs);
    for (uint32_t job = 0; job < options_.jobs; ++job)
      jobs.push_back(std::async(std::launch::async, [this, job] { work(job); }));
    try {
      uint32_t ticks = 0;
      for (const std::future<void>& job : jobs)
        while (job.wait_for(tick) != std::future_status::ready) {
          tell(listener_.on_progress, tally_.snapshot());
          if (++ticks % ticks_between_saves == 0) save();
        }
    } catch (...) {
      request_stop();
      throw;
    }
    RunRecord record = save();
    for (std::future<void>& job : jobs) job.get();
    // The deadline may have cut a bundle short.
    Runner runner(catalog_);
    for (const auto& [id, hits] : record.hits) refresh_bundle(runner, id);
    return record;
  }

 private:
  template <class Callback, class Argument>
  void tell(const Callback& callback, const Argument& argument) {
    const std::scoped_lock lock(listener_mutex_);
    if (callback) callback(argument);
  }

  RunRecord save() {
    knowledge_.flush();
    RunRecord record = tally_.snapshot();
    run_number_ = store_.save_run(run_number_, record);
    return record;
  }

  void work(uint32_t job) {
    Runner runner(catalog_);
    runner.set_deadline(deadline_);
    try {
      if (job == 0) resume_pending(runner);
      while (const auto next = scheduler_.next()) {
        std::visit([&](auto task) { perform(runner, task); }, *next);
        tally_.note_cpu(job, runner.toolbox());
      }
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): what is unfinished is on disk
    } catch (...) {
      request_stop();
      throw;
    }
    runner.toolbox().stop_workers();
    tally_.note_cpu(job, runner.toolbox());
  }

  // A fault of ours costs one case, which is kept.
  void guarded(const Case& test, absl::FunctionRef<void()> action) {
    try {
      action();
    } catch (const Interrupted&) {
      throw;
    } catch (const BadInput&) {
      throw;
    } catch (const std::exception& error) {
      set_aside("faults", test, tally_.count(&RunRecord::internal_faults),
                fmt::format("fault in spvhunt: {}", error.what()));
    }
  }

  void set_aside(const char* kind, const Case& test, uint64_t number, const std::string& why) {
    if (number > most_cases_set_aside) return;
    const Path folder = store_.folder() / kind / fmt::format("{:016x}", digest(test));
    save_case(test, folder);
    write_file(folder / "why.txt", why + "\n");
    tell(listener_.on_note, fmt::format("{} (kept in {})", why, folder.string()));
  }

  // Counts the time as triage even when it is cut short.
  void timed(absl::FunctionRef<void()> action) {
    const Clock::time_point start = Clock::now();
    const std::shared_ptr<void> at_exit(nullptr, [&](void*) {
      scheduler_.charge(Clock::now() - start);
      tally_.add_triage(Clock::now() - start);
    });
    action();
  }

  void resume_pending(Runner& runner) {
    for (const PendingFailure& saved : store_.pending()) {
      Failure failure;
      try {
        failure = {parse_route(saved.route, catalog_), load_case(saved.folder)};
      } catch (const BadInput& error) {
        tell(listener_.on_note,
             fmt::format("{} has to wait: {}", saved.folder.string(), error.what()));
        continue;
      }
      guarded(failure.test, [&] {
        failure.judgement = try_variant(runner, failure.route, failure.test);
        if (failure.judgement.failed())
          timed([&] { enqueue(runner, {failure, saved}); });
        else
          store_.remove_pending(saved);
      });
    }
  }

  void perform(Runner& runner, uint64_t seed) {
    // Its turn passes: a case made for it may suit no other route.
    if (scheduler_.is_paused(lead_route(seed, routes_))) return;
    Case test{.history = {fmt::format("seed {}", seed)}};
    guarded(test, [&] {
      test = campaign_case(seed, routes_, options_);
      const Outcome reference = sound_outcome(runner, test);
      bool was_tested = false;
      for (size_t route = 0; route < routes_.size(); ++route)
        if (!scheduler_.is_paused(routes_[route]))
          was_tested |= try_route(runner, route, seed, test, reference);
      tally_.add_case(was_tested ? count_executed(test, reference) : 0);
    });
  }

  // False when the route did not test the case.
  bool try_route(Runner& runner, size_t index, uint64_t seed, const Case& generated,
                 const Outcome& reference) {
    const Route& route = routes_[index];
    SteeredCase plan;
    if (options_.steers && !why_unsupported(route.last(), generated))
      plan = steer_for_route(generated, seed, route, knowledge_.on(route), runner.toolbox());
    if (plan.is_avoided) {
      tally_.add_avoided(index);
      return false;
    }
    const Case& test = plan.rewritten ? *plan.rewritten : generated;
    const Outcome steered =
        plan.rewritten ? checked_outcome(runner, test,
                                         plan.trimmed_outcome ? *plan.trimmed_outcome : reference)
                       : Outcome();
    const Outcome& expected = plan.rewritten ? steered : reference;
    Judgement judgement = runner.run(route, test, expected);
    if (judgement.verdict != Verdict::Unsupported)
      tally_.add_coverage(index, coverage_of(test, expected));
    const uint64_t tested = tally_.add_verdict(index, judgement);
    if (!judgement.failed()) return judgement.verdict == Verdict::Pass;

    timed([&] {
      Failure failure{route, test, std::move(judgement)};
      const bool was_steered = options_.steers && !plan.on_trial;
      if (!was_steered || !is_miscompilation(failure.judgement.verdict) || !options_.reduces)
        if (const KnownFinding known = triage_.recognise(runner, failure)) {
          // Steering misses it often, and has something to learn.
          const bool leaks =
              was_steered && options_.reduces && tally_.is_frequent(known->id, index, tested);
          if (!leaks) return count_hit(*known, index);
        }
      const PendingFailure saved = store_.add_pending(route.full_name(), failure.test);
      enqueue(runner, {std::move(failure), saved, index, tested});
    });
    return true;
  }

  static Outcome checked_outcome(Runner& runner, const Case& steered, const Outcome& reference) {
    Outcome outcome = sound_outcome(runner, steered);
    for (size_t i = 0; i < reference.buffers.size(); ++i)
      if (outcome.buffers[i].bytes != reference.buffers[i].bytes)
        throw std::logic_error("steering changed a result");
    return outcome;
  }

  void enqueue(Runner& runner, Backlog backlog) {
    if (std::optional<Failure> confirmed = confirm(runner, backlog.failure)) {
      backlog.failure = std::move(*confirmed);
      return scheduler_.add(std::move(backlog));
    }
    const Judgement& seen = backlog.failure.judgement;
    if (seen.verdict == Verdict::Hang)
      tally_.retract_hang(backlog.route);
    else
      set_aside("unrepeatable", backlog.failure.test, tally_.count(&RunRecord::unrepeatable),
                fmt::format("{} on {} did not repeat", to_string(seen.verdict),
                            backlog.failure.route.name));
    store_.remove_pending(backlog.saved);
  }

  void perform(Runner& runner, const Backlog* backlog) {
    guarded(backlog->failure.test, [&] { timed([&] { file(runner, *backlog); }); });
    store_.remove_pending(backlog->saved);
    scheduler_.finish(backlog);
  }

  void file(Runner& runner, const Backlog& backlog) {
    Failure failure = backlog.failure;
    // It may have become known while it waited.
    if (const KnownFinding known = triage_.recognise(runner, failure);
        known && !gets_past_steering(runner, failure))
      return count_hit(*known, backlog.route);
    const auto is_frequent = [&](const std::string& id) {
      return tally_.is_frequent(id, backlog.route, backlog.tested);
    };
    const Filed filed = triage_.file(runner, std::move(failure), is_frequent);
    refresh_bundle(runner, filed.finding->id);
    if (!filed.is_new) return count_hit(*filed.finding, backlog.route);
    knowledge_.count_hit(filed.finding->id);
    tally_.add_new_finding(filed.finding->id);
    tell(listener_.on_new_finding, *filed.finding);
  }

  void refresh_bundle(Runner& runner, const std::string& id) {
    try {
      update_bundle(runner, store_, id, Rewrite::IfOutdated);
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the finding itself is filed
    } catch (const BadInput& error) {
      tell(listener_.on_note, fmt::format("no bundle for {}: {}", id, error.what()));
    }
  }

  // With today's triggers rewritten it fails as before, and becomes that case.
  bool gets_past_steering(Runner& runner, Failure& failure) const {
    if (!options_.steers || !options_.reduces || symptom_of(failure.judgement).empty())
      return false;
    Case steered =
        steer(failure.test, triggers_of(knowledge_.on(failure.route))).value_or(failure.test);
    const Judgement seen = try_variant(runner, failure.route, steered);
    if (!seen.failed() || signature_of(seen) != signature_of(failure.judgement)) return false;
    failure.test = std::move(steered);
    return true;
  }

  void count_hit(const Finding& finding, size_t route) {
    if (finding.state == FindingState::Fixed)
      tell(listener_.on_note, fmt::format("{} is back: {}", finding.id, finding.title));
    knowledge_.count_hit(finding.id);
    tally_.add_hit(finding.id, route);
  }

  Catalog& catalog_;
  const std::vector<Route>& routes_;
  Store& store_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  std::mutex listener_mutex_;
  Clock::time_point deadline_;
  Knowledge knowledge_;
  Triage triage_;
  Scheduler scheduler_;
  Tally tally_;
  int64_t run_number_ = 0;
};

}  // namespace

Case campaign_case(uint64_t seed, const std::vector<Route>& routes,
                   const CampaignOptions& options) {
  Case test = generate(seed, options.size, profile_for(lead_route(seed, routes), options.profile));
  test.opt_passes = draw_passes(seed);
  return test;
}

RunRecord run_campaign(Catalog& catalog, const std::vector<Route>& routes, Store& store,
                       const CampaignOptions& options, const CampaignListener& listener) {
  return Campaign(catalog, routes, store, options, listener).run();
}

}  // namespace spvhunt
