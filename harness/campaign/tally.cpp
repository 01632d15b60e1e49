#include "harness/campaign/tally.h"

#include <fmt/core.h>

#include <ctime>
#include <random>

#include "oracles/worker/usage.h"

namespace spvhunt {
namespace {

constexpr uint64_t frequent_within_cases = 80;
constexpr size_t most_samples = 400;
constexpr size_t most_skip_reasons = 100;

}  // namespace

Tally::Tally(const std::vector<Route>& routes, const CampaignOptions& options)
    : record_{.started = std::time(nullptr),
              .jobs = options.jobs,
              .first_seed = options.first_seed,
              .shard = options.shard.name()},
      worker_times_(options.jobs) {
  std::random_device random;
  record_.id = fmt::format("{:08x}{:08x}", random(), random());
  for (const Route& route : routes) record_.routes.push_back({route.name});
}

void Tally::add_case(size_t instructions) {
  const std::scoped_lock lock(mutex_);
  ++record_.cases;
  record_.instructions += instructions;
}

uint64_t Tally::add_verdict(size_t route, const Judgement& judgement) {
  const std::scoped_lock lock(mutex_);
  RouteTally& own = record_.routes[route];
  ++own.verdicts[to_string(judgement.verdict)];
  if (judgement.verdict == Verdict::Unsupported) {
    const bool has_room =
        own.skips.size() < most_skip_reasons || own.skips.contains(judgement.message);
    ++own.skips[has_room ? judgement.message : "other reasons"];
  }
  return own.tested();
}

void Tally::add_coverage(size_t route, const Coverage& coverage) {
  const std::scoped_lock lock(mutex_);
  coverage.add_to(record_.routes[route]);
}

void Tally::add_edges(size_t route, const Edges& edges) {
  if (edges.empty()) return;
  const std::scoped_lock lock(mutex_);
  std::vector<bool>& taken = edges_[route];
  taken.resize(std::max<size_t>(taken.size(), edges.back() + 1));
  for (const uint32_t edge : edges) {
    if (!taken[edge]) ++record_.routes[route].edges;
    taken[edge] = true;
  }
}

void Tally::retract_hang(size_t route) {
  const std::scoped_lock lock(mutex_);
  auto& verdicts = record_.routes[route].verdicts;
  if (verdicts[to_string(Verdict::Hang)] == 0) return;
  --verdicts[to_string(Verdict::Hang)];
  ++verdicts[to_string(Verdict::Pass)];
}

void Tally::add_avoided(size_t route) {
  const std::scoped_lock lock(mutex_);
  ++record_.routes[route].avoided;
}

void Tally::add_hit(const std::string& id, std::optional<size_t> route) {
  const std::scoped_lock lock(mutex_);
  ++record_.hits[id];
  if (route) ++record_.routes[*route].known;
}

void Tally::add_new_finding(const std::string& id, const Origin& origin) {
  const std::scoped_lock lock(mutex_);
  ++record_.hits[id];
  record_.new_findings.push_back(id);
  if (origin.route) ++record_.routes[*origin.route].yield.findings;
  for (const std::string& name : origin.features) ++record_.feature_yields[name].findings;
}

void Tally::add_time(const Origin& origin, Seconds time) {
  const std::scoped_lock lock(mutex_);
  if (origin.route) record_.routes[*origin.route].yield.seconds += time.count();
  for (const std::string& name : origin.features)
    record_.feature_yields[name].seconds += time.count();
}

void Tally::edit(absl::FunctionRef<void(RunRecord&)> change) {
  const std::scoped_lock lock(mutex_);
  change(record_);
}

void Tally::add_triage(Seconds time) {
  const std::scoped_lock lock(mutex_);
  record_.triage_seconds += time.count();
}

uint64_t Tally::count(uint64_t RunRecord::* counter) {
  const std::scoped_lock lock(mutex_);
  return ++(record_.*counter);
}

void Tally::note_cpu(uint32_t job, const Toolbox& toolbox) {
  const std::scoped_lock lock(mutex_);
  worker_times_[job] = {toolbox.cpu_seconds(), toolbox.target_cpu_seconds()};
}

void Tally::add_fuzzer_cpu(double seconds) {
  const std::scoped_lock lock(mutex_);
  fuzzer_seconds_ += seconds;
}

void Tally::add_validator_cpu(double seconds) {
  const std::scoped_lock lock(mutex_);
  validator_seconds_ += seconds;
}

bool Tally::is_frequent(const std::string& id, const Origin& origin) {
  if (!origin.route) return false;
  const uint64_t tested = origin.tested;
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = leaks_.try_emplace({id, *origin.route}, Leaks{tested});
  Leaks& leaks = entry->second;
  // One failure is asked about before its reduction and after it.
  if (tested > leaks.latest) leaks.before = std::exchange(leaks.latest, tested);
  return leaks.before && leaks.latest - *leaks.before <= frequent_within_cases;
}

RunRecord Tally::snapshot() {
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  const uint64_t memory = resident_bytes_of(getpid());
  const uint64_t worker_memory = resident_bytes_of_children();
  const std::scoped_lock lock(mutex_);
  record_.seconds = Seconds(Clock::now() - started_).count();
  record_.peak_memory_bytes = static_cast<uint64_t>(own.ru_maxrss) * 1024;
  record_.cpu_seconds = cpu_seconds_in(own) + fuzzer_seconds_;
  record_.target_cpu_seconds = validator_seconds_;
  for (const WorkerTimes& times : worker_times_) {
    record_.cpu_seconds += times.all;
    record_.target_cpu_seconds += times.targets;
  }

  Sample now{record_.seconds, record_.cases, record_.instructions, record_.new_findings.size(),
             record_.triage_seconds};
  now.cpu_seconds = record_.cpu_seconds;
  now.memory_bytes = memory;
  now.worker_memory_bytes = worker_memory;
  for (const RouteTally& route : record_.routes) {
    now.tested.push_back(route.tested());
    now.known.push_back(route.known);
  }
  std::vector<Sample>& samples = record_.samples;
  if (now.seconds >= (samples.empty() ? 0 : samples.back().seconds) + sample_interval_)
    samples.push_back(now);
  // A long run keeps every other sample.
  if (samples.size() > most_samples) {
    std::erase_if(samples, [odd = false](const Sample&) mutable { return odd = !odd; });
    sample_interval_ *= 2;
  }
  RunRecord copy = record_;
  if (samples.empty() || samples.back().seconds < now.seconds)
    copy.samples.push_back(std::move(now));
  return copy;
}

}  // namespace spvhunt
