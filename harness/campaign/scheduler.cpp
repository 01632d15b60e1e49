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
      next_seed_(options.shard.first_from(options.resumes_at.value_or(options.first_seed))),
      credit_(opening_credit * options.jobs) {}

bool Scheduler::may_reduce() {
  const Clock::time_point now = Clock::now();
  credit_ += (now - std::exchange(credited_, now)) * reduction_share * options_.jobs;
  if (now - started_ > opening) credit_ = std::min(credit_, most_saved_credit * options_.jobs);
  return options_.count || credit_ > Seconds(0);
}

// While a target's failure waits, its routes would most likely show that bug again. A campaign of a
// fixed count skips nothing, and reduces at once instead.
bool Scheduler::is_paused(const Route& route) const {
  return !options_.count && std::ranges::any_of(entries_, [&](const Entry& entry) {
    const Failure& failure = entry.backlog.failure;
    return contains(route.stages, failure.route.stages[failure.judgement.blamed_stage]);
  });
}

bool Scheduler::can_lead(const std::vector<size_t>& routes) const {
  return std::ranges::any_of(routes, [&](size_t each) { return !routes_[each].is_occasional; });
}

Trial Scheduler::next_trial(const std::vector<size_t>& candidates) {
  Trial trial{std::exchange(next_seed_, next_seed_ + options_.shard.count), options_.profile};
  ++seeds_given_;
  unfinished_seeds_.insert(trial.seed);
  for (const size_t route : candidates)
    if (shares_.admits(route, trial.seed)) trial.routes.push_back(route);
  if (!can_lead(trial.routes)) trial.routes = candidates;
  std::vector<Route> chosen;
  chosen.reserve(trial.routes.size());
  for (const size_t route : trial.routes) chosen.push_back(routes_[route]);
  trial.lead =
      trial.routes[static_cast<size_t>(&leading_route(trial.seed, chosen) - chosen.data())];
  trial.profile.features = shares_.features_for(trial.seed, trial.profile.features);
  return trial;
}

std::optional<Scheduler::Task> Scheduler::next() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (stop_requested() || now >= deadline_) return std::nullopt;
  while (!chores_.empty()) {
    Task chore = std::move(chores_.front());
    chores_.pop_front();
    if (!std::holds_alternative<KnownFinding>(chore) || now - started_ < deadline_ - now)
      return chore;
  }

  std::vector<size_t> usable;
  std::vector<size_t> unpaused;
  for (size_t i = 0; i < routes_.size(); ++i) {
    if (is_retired(routes_[i])) continue;
    usable.push_back(i);
    if (!is_paused(routes_[i])) unpaused.push_back(i);
  }
  const auto waiting = std::ranges::find(entries_, false, &Entry::taken);
  if (waiting != entries_.end() && (may_reduce() || !can_lead(unpaused))) {
    waiting->taken = true;
    return &waiting->backlog;
  }
  if (seeds_given_ == options_.count || usable.empty()) return std::nullopt;
  // A paused route is still better than an idle core.
  return next_trial(can_lead(unpaused) ? unpaused : usable);
}

void Scheduler::add_chore(Task task) {
  const std::scoped_lock lock(mutex_);
  chores_.push_back(std::move(task));
}

void Scheduler::add(Backlog backlog) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::move(backlog)});
}

void Scheduler::set_shares(Shares shares) {
  const std::scoped_lock lock(mutex_);
  shares_ = std::move(shares);
}

void Scheduler::finish(const Trial& trial) {
  const std::scoped_lock lock(mutex_);
  unfinished_seeds_.erase(trial.seed);
}

void Scheduler::finish(const Backlog* backlog) {
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return &entry.backlog == backlog; });
}

void Scheduler::charge(Seconds triage) {
  const std::scoped_lock lock(mutex_);
  credit_ -= triage;
}

uint64_t Scheduler::first_unfinished_seed() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_seeds_.empty() ? next_seed_ : *unfinished_seeds_.begin();
}

}  // namespace spvhunt
