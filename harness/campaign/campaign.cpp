#include "harness/campaign/campaign.h"

#include <fmt/core.h>
#include <malloc.h>

#include <future>

#include "harness/campaign/disk_cap.h"
#include "harness/campaign/trials.h"
#include "reports/bundle/bundle.h"

namespace spvhunt {
namespace {

constexpr std::chrono::milliseconds tick{250};
constexpr uint32_t ticks_between_progress = 2;
constexpr uint32_t ticks_between_saves = 20;
// Otherwise a worker that gets few cases would grow all night, and one that triage has started for
// a single run would stay.
constexpr std::chrono::minutes workers_life{3};
// For the bundles that a signal has cut short.
constexpr std::chrono::milliseconds grace{700};

// Has every callback, and lets one call through at a time.
CampaignListener serialized(const CampaignListener& listener) {
  const auto wrap = [mutex = std::make_shared<std::mutex>()](const auto& callback) {
    return [mutex, callback](const auto& argument) {
      const std::scoped_lock lock(*mutex);
      if (callback) callback(argument);
    };
  };
  return {wrap(listener.on_new_finding), wrap(listener.on_note), wrap(listener.on_progress)};
}

class Campaign {
 public:
  Campaign(Catalog& catalog, const std::vector<Route>& routes, Store& store,
           const CampaignOptions& options, const CampaignListener& listener)
      : catalog_(catalog),
        routes_(routes),
        store_(store),
        options_(options),
        listener_(serialized(listener)),
        deadline_(options.time
                      ? Clock::now() + std::chrono::duration_cast<Clock::duration>(*options.time)
                      : Clock::time_point::max()),
        knowledge_(store),
        scheduler_(routes, options, deadline_),
        tally_(routes, options),
        builds_(catalog),
        in_use_(builds_.on(routes)),
        disk_cap_(store.folder(), options.most_disk_bytes),
        filing_(knowledge_, scheduler_, tally_, builds_, options, listener_, [this] { save(); }),
        trials_(routes, options, listener_, deadline_, knowledge_, scheduler_, tally_, filing_) {}

  RunRecord run() && {
    prepare();
    std::vector<std::future<void>> jobs;
    jobs.reserve(options_.jobs);
    try {
      for (uint32_t job = 0; job < options_.jobs; ++job)
        jobs.push_back(std::async(std::launch::async, [this, job] { work(job); }));
      uint32_t ticks = 0;
      for (const std::future<void>& job : jobs)
        while (job.wait_for(tick) != std::future_status::ready) supervise(++ticks);
    } catch (...) {
      request_stop();
      throw;
    }
    RunRecord record = save();
    for (std::future<void>& job : jobs) job.get();
    finish_bundles(record);
    record.why_cut_short = why_cut_short_;
    store_.save_run(run_number_, record);
    return record;
  }

 private:
  void prepare() {
    const std::vector<std::string> replaced = builds_.replaced(in_use_, options_.earlier_runs);
    for (const std::string& change : replaced) listener_.on_note("Replaced: " + change);
    tally_.edit([&](RunRecord& run) {
      run.targets = in_use_;
      run.replaced = replaced;
      run.why_cut_short = unfinished_run;
      earlier_yields_ = Yields::before(run, routes_, options_.earlier_runs);
    });

    std::vector<KnownFinding> known = knowledge_.all();
    for (KnownFinding& each : known)
      if (Finding copy = *each; apply_ignore_patterns(copy, options_.ignore_patterns))
        each = knowledge_.update(each->id, [&](Finding& stored) {
          apply_ignore_patterns(stored, options_.ignore_patterns);
        });
    // Where the time is too short for all, each run takes others.
    std::ranges::sort(
        known, {}, [&](const KnownFinding& each) { return digest(each->id, options_.first_seed); });
    for (const KnownFinding& each : known) {
      if (!options_.rechecks || !is_about(*each, in_use_)) continue;
      if (each->is_open()) note_status(each->id, RecheckStatus::NotChecked);
      scheduler_.add_chore(each);
    }
    for (const PendingFailure& saved : store_.pending()) scheduler_.add_chore(saved);
    share_time(save());
    check_surroundings();
  }

  void supervise(uint32_t ticks) {
    check_surroundings();
    if (ticks % ticks_between_progress == 0) listener_.on_progress(tally_.snapshot());
    if (ticks % ticks_between_saves != 0 || stop_requested()) return;
    share_time(save());
    // Otherwise the largest case so far would set the size of the process for good.
    malloc_trim(0);
  }

  void check_surroundings() {
    if (stop_requested()) return;
    if (const Target* target = builds_.changed_on_disk())
      // New workers would test the new build under the old one's name.
      why_cut_short_ = target->full_name() + " was replaced while it was being tested";
    else if (!disk_cap_.has_room())
      why_cut_short_ = disk_cap_.complaint();
    if (!why_cut_short_.empty()) request_stop();
  }

  void share_time(const RunRecord& so_far) {
    if (!options_.shares_time() || !options_.steers) return;
    const Shares shares(earlier_yields_.with(so_far));
    scheduler_.set_shares(shares);
    tally_.edit([&](RunRecord& run) {
      for (size_t i = 0; i < routes_.size(); ++i) run.routes[i].share = shares.of_route(i);
    });
  }

  RunRecord save() {
    RunRecord record;
    store_.transaction([&] {
      const uint64_t next_seed = scheduler_.first_unfinished_seed();
      record = tally_.snapshot();
      record.next_seed = next_seed;
      knowledge_.flush();
      run_number_ = store_.save_run(run_number_, record);
    });
    return record;
  }

  // The deadline or a signal may have cut a bundle short.
  void finish_bundles(const RunRecord& run) {
    Runner runner(catalog_);
    const Clock::time_point limit =
        take_stop_request() ? Clock::now() + grace : Clock::time_point::max();
    runner.set_deadline(limit);
    std::vector<std::string> ids(run.new_findings.rbegin(), run.new_findings.rend());
    for (const auto& [id, hits] : run.hits)
      if (!contains(run.new_findings, id)) ids.push_back(id);
    for (const std::string& id : ids)
      if (!stop_requested() && Clock::now() < limit) filing_.refresh_bundle(runner, id);
  }

  void work(uint32_t job) {
    Runner runner(catalog_);
    runner.set_deadline(deadline_);
    try {
      try {
        Clock::time_point renewed = Clock::now();
        while (const auto next = scheduler_.next()) {
          if (Clock::now() - renewed > workers_life) {
            runner.toolbox().stop_workers();
            renewed = Clock::now();
          }
          std::visit([&](const auto& task) { perform(runner, task); }, *next);
          filing_.file_lost_gpus(runner);
          tally_.note_cpu(job, runner.toolbox());
        }
      } catch (const Interrupted&) {
        // All else that is unfinished is on disk.
        filing_.file_lost_gpus(runner);
      }
    } catch (...) {
      request_stop();
      throw;
    }
    runner.toolbox().stop_workers();
    tally_.note_cpu(job, runner.toolbox());
  }

  void note_status(const std::string& id, RecheckStatus status) {
    tally_.edit([&](RunRecord& run) { run.rechecked[id] = status; });
  }

  void perform(Runner& runner, const KnownFinding& known) {
    filing_.guarded({.history = {"the recheck of " + known->id}}, [&] {
      const Recheck result = recheck(runner, builds_, store_, *known, in_use_);
      if (known->is_open() || result.status == RecheckStatus::Back)
        note_status(known->id, result.status);
      if (result.status == RecheckStatus::NotChecked)
        listener_.on_note(fmt::format("{} was not rechecked: {}", known->id, result.detail));
      Finding copy = *known;
      const bool has_changed = result.apply_to(copy);
      if (has_changed)
        knowledge_.update(known->id, [&](Finding& stored) {
          result.apply_to(stored);
          apply_ignore_patterns(stored, options_.ignore_patterns);
        });
      if ((has_changed && copy.is_open()) ||
          !std::filesystem::exists(Bundle(store_.folder_of(copy)).archive))
        filing_.refresh_bundle(runner, known->id);
      if (result.other_failure) filing_.receive(runner, *result.other_failure, {}, false);
    });
  }

  void perform(Runner& runner, const PendingFailure& saved) {
    filing_.resume(runner, saved, in_use_);
  }

  void perform(Runner& runner, const Backlog* backlog) {
    filing_.file(runner, *backlog);
    scheduler_.finish(backlog);
  }

  void perform(Runner& runner, const Trial& trial) { trials_.perform(runner, trial); }

  Catalog& catalog_;
  const std::vector<Route>& routes_;
  Store& store_;
  const CampaignOptions& options_;
  CampaignListener listener_;
  Clock::time_point deadline_;
  Knowledge knowledge_;
  Scheduler scheduler_;
  Tally tally_;
  Builds builds_;
  TargetsInUse in_use_;
  DiskCap disk_cap_;
  Filing filing_;
  Trials trials_;
  Yields earlier_yields_;
  std::string why_cut_short_;
  int64_t run_number_ = 0;
};

}  // namespace

RunRecord run_campaign(Catalog& catalog, const std::vector<Route>& routes, Store& store,
                       const CampaignOptions& options, const CampaignListener& listener) {
  return Campaign(catalog, routes, store, options, listener).run();
}

}  // namespace spvhunt
