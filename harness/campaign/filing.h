// Takes a campaign's failures to findings, and keeps each on disk on the way.
#pragma once

#include "harness/campaign/recheck.h"
#include "harness/campaign/tally.h"
#include "harness/triage/triage.h"

namespace spvhunt {

// Any thread may use it.
class Filing {
 public:
  // `save` has to put all counts on disk.
  Filing(Knowledge& knowledge, Scheduler& scheduler, Tally& tally, Builds& builds,
         const CampaignOptions& options, const CampaignListener& listener,
         std::function<void()> save);

  // Counts it as a known finding, or repeats it and hands it to the scheduler.
  void receive(Runner& runner, Failure failure, const Origin& origin, bool was_steered);
  // The same for one that an earlier run has left, unless it has to wait for a run on its targets.
  void resume(Runner& runner, const PendingFailure& saved, const TargetsInUse& in_use);
  // Reduces and groups it, or hands it back to the scheduler when its turn is over.
  void file(Runner& runner, const Backlog& backlog);
  // Files the cases that have taken a GPU down, as they are. Says whether there were any.
  bool file_lost_gpus(Runner& runner);

  // For a case that did not get past the validator. Says whether that has crashed, which is its
  // bug.
  bool file_validator_crash(Runner& runner, const Case& test);

  // A fault of ours costs one case, which is kept.
  void guarded(const Case& test, absl::FunctionRef<void()> action);
  // False when it was cut short or could not be written.
  bool refresh_bundle(Runner& runner, const std::string& id);

 private:
  void timed(const Origin& origin, absl::FunctionRef<void()> action);
  void set_aside(const char* kind, const Case& test, const std::string& why,
                 const std::string& details = "");
  void note_unrepeatable(const Case& test, const std::string& why, const std::string& details);
  void enqueue(Runner& runner, Backlog backlog);
  void file_unreduced(Runner& runner, Failure failure);
  void settle(const Backlog& backlog);
  void record(Runner& runner, const Filed& filed, const Origin& origin);
  void count_hit(const Finding& finding, const Origin& origin);
  bool gets_past_steering(Runner& runner, Failure& failure) const;

  Knowledge& knowledge_;
  Store& store_;
  Scheduler& scheduler_;
  Tally& tally_;
  Builds& builds_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  std::function<void()> save_;
  Triage triage_;
  Triage without_reduction_;
};

}  // namespace spvhunt
