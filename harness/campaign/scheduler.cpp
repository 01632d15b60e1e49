#include "harness/campaign/scheduler.h"

namespace spvhunt {
namespace {

constexpr double reduction_share = 0.25;
// For each job. The shallow bugs all turn up at the start, and hide the others until they are
// known.
constexpr Seconds opening_credit{70};
constexpr Seconds opening{110};
constexpr Seconds most_saved_credit{10};

}  // namespace

Scheduler::Scheduler(const std::vector<Route>& routes, const CampaignOptions& options,
                     Clock::time_point deadline)
    : routes_(routes),
      options_(options),
      deadline_(deadline),
      next_seed_(options.first_seed),
      credit_(opening_credit * options.jobs) {
  const auto& [index, count] = options.shard;
  next_seed_ += (index + count - next_seed_ % count) % count;
}

bool Scheduler::may_reduce() {
  const Clock::time_point now = Clock::now();
  credit_ += (now - std::exchange(credited_, now)) * reduction_share * options_.jobs;
  if (now - started_ > opening) credit_ = std::min(credit_, most_saved_credit * options_.jobs);
  return options_.count || credit_ > Seconds(0);
}

bool Scheduler::waits_for(const Route& route) const {
  return !options_.count && std::ranges::any_of(entries_, [&](const Entry& entry) {
    const Failure& failure = entry.backlog.failure;
    return contains(route.stages, failure.route.stages[failure.judgement.blamed_stage]);
  });
}

bool Scheduler::is_paused(const Route& route) const {
  const std::scoped_lock lock(mutex_);
  return waits_for(route);
}

std::optional<std::variant<uint64_t, const Backlog*>> Scheduler::next() {
  std::unique_lock lock(mutex_);
  while (!stop_requested() && Clock::now() < deadline_) {
    const bool all_paused =
        std::ranges::all_of(routes_, [&](const Route& route) { return waits_for(route); });
    const auto waiting = std::ranges::find(entries_, false, &Entry::taken);
    if (waiting != entries_.end() && (may_reduce() || all_paused)) {
      waiting->taken = true;
      return &waiting->backlog;
    }
    if (seeds_given_ == options_.count) break;
    if (!all_paused) {
      ++seeds_given_;
      return std::exchange(next_seed_, next_seed_ + options_.shard.count);
    }
    changed_.wait_for(lock, std::chrono::milliseconds(100));
  }
  return std::nullopt;
}

void Scheduler::add(Backlog backlog) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::move(backlog)});
  changed_.notify_all();
}

void Scheduler::finish(const Backlog* backlog) {
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return &entry.backlog == backlog; });
  changed_.notify_all();
}

void Scheduler::charge(Seconds triage) {
  const std::scoped_lock lock(mutex_);
  credit_ -= triage;
}

}  // namespace spvhunt
