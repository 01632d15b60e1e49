// Shares a campaign's jobs between what earlier runs have left, new cases, and the failures that
// wait to be reduced. No job ever waits for another.
#pragma once

#include <deque>
#include <list>

#include "harness/campaign/campaign.h"
#include "harness/campaign/shares.h"
#include "harness/triage/diagnosis.h"
#include "harness/triage/knowledge.h"

namespace spvhunt {

struct Trial {
  uint64_t seed = 0;
  Profile profile;
  std::vector<size_t> routes;  // indices
  size_t lead = 0;             // the one of them that the case is made for
};

// Where a failure was seen; nowhere if that was in an earlier run.
struct Origin {
  std::optional<size_t> route;
  uint64_t tested = 0;  // cases that this route had run by then
  std::vector<std::string> features;
};

struct Backlog {
  Failure failure;
  PendingFailure saved;
  Origin origin;
};

class Scheduler {
 public:
  // A known finding is one to recheck. finish() must follow a trial or a backlog.
  using Task = std::variant<KnownFinding, PendingFailure, Trial, const Backlog*>;

  Scheduler(const std::vector<Route>& routes, const CampaignOptions& options,
            Clock::time_point deadline);

  // These come first, in order. Rechecks get at most half of the time.
  void add_chore(Task task);
  void add(Backlog backlog);
  void set_shares(Shares shares);

  // Nothing at the end.
  std::optional<Task> next();
  void finish(const Trial& trial);
  void finish(const Backlog* backlog);
  void charge(Seconds triage);

  uint64_t first_unfinished_seed() const;

 private:
  struct Entry {
    Backlog backlog;
    bool taken = false;
  };

  bool is_paused(const Route& route) const;
  bool can_lead(const std::vector<size_t>& routes) const;
  bool may_reduce();
  Trial next_trial(const std::vector<size_t>& candidates);

  const std::vector<Route>& routes_;
  const CampaignOptions& options_;
  Clock::time_point deadline_;
  mutable std::mutex mutex_;
  std::deque<Task> chores_;
  std::list<Entry> entries_;
  Shares shares_;
  uint64_t next_seed_;
  uint64_t seeds_given_ = 0;
  std::set<uint64_t> unfinished_seeds_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point credited_ = started_;
  Seconds credit_;
};

// It ends in a GPU that has hung or been lost.
inline bool is_retired(const Route& route) { return *route.last().retired; }

}  // namespace spvhunt
