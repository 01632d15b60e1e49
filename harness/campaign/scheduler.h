// Shares a campaign's jobs between new cases and the failures that wait to be reduced.
#pragma once

#include <condition_variable>
#include <list>

#include "harness/campaign/campaign.h"
#include "harness/triage/diagnosis.h"

namespace spvhunt {

struct Backlog {
  Failure failure;
  PendingFailure saved;
  size_t route = 0;     // on which it was seen
  uint64_t tested = 0;  // cases that this route had run by then
};

class Scheduler {
 public:
  Scheduler(const std::vector<Route>& routes, const CampaignOptions& options,
            Clock::time_point deadline);

  // A seed, or a failure to reduce, which finish() must follow. Nothing at the end.
  std::optional<std::variant<uint64_t, const Backlog*>> next();
  void add(Backlog backlog);
  void finish(const Backlog* backlog);
  void charge(Seconds triage);

  // While a target's failure waits, its routes would only show that bug again. A campaign of a
  // fixed count skips nothing, and reduces at once instead.
  bool is_paused(const Route& route) const;

 private:
  struct Entry {
    Backlog backlog;
    bool taken = false;
  };

  bool waits_for(const Route& route) const;
  bool may_reduce();

  const std::vector<Route>& routes_;
  const CampaignOptions& options_;
  Clock::time_point deadline_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> entries_;
  uint64_t next_seed_;
  uint64_t seeds_given_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point credited_ = started_;
  Seconds credit_;
};

}  // namespace spvhunt
