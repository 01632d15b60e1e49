#include <fmt/core.h>

#include "bench/figures.h"
#include "harness/triage/failure.h"

namespace spvhunt {
namespace {

constexpr uint64_t first_seed = 700'000'000;
constexpr uint32_t case_size = 200;

struct Observation {
  Verdict verdict = Verdict::Pass;
  // Its repeats showed that it comes and goes, or that it needs its worker's past.
  bool is_marked = false;
};

Observation observe(Runner& runner, const Route& route, const Case& test) {
  if (const auto complaint = runner.why_illegal(test))
    throw std::logic_error(fmt::format("{} is not legal: {}\n", test.history.at(0), *complaint));
  const Judgement seen = runner.run(route, test, interpret(test));
  if (!seen.failed()) return {seen.verdict};
  const std::optional<Failure> again = confirm(runner, {route, test, seen});
  return {seen.verdict,
          !again || again->rate.failures != again->rate.runs || !again->test.prelude.empty()};
}

}  // namespace

// The second run goes backwards, so that each case meets a worker with another past.
void stability_figure(Catalog& catalog, const FigureArguments& arguments) {
  const Route route = parse_route(arguments.at(0), catalog);
  const uint64_t count = std::stoull(arguments.at(1));
  const Profile profile = profile_for(route, {Features::parse(arguments.at(2))});
  std::vector<std::array<Observation, 2>> cases(count);
  for (const size_t run : {0U, 1U})
    in_parallel(catalog, count, [&](Runner& runner, uint64_t step) {
      const uint64_t i = run == 0 ? step : count - 1 - step;
      cases[i][run] = observe(runner, route, generate(first_seed + i, case_size, profile));
      // Each later case would be skipped, and count as stable.
      if (!runner.take_lost_gpus().empty())
        throw std::runtime_error(fmt::format("the GPU was lost at seed {}\n", first_seed + i));
    });

  std::map<std::string, uint64_t> counts;
  for (uint64_t i = 0; i < count; ++i) {
    const auto& [first, second] = cases[i];
    if (first.verdict == second.verdict) {
      ++counts[to_string(first.verdict) + " twice"];
    } else if (first.is_marked || second.is_marked) {
      ++counts["changed, and marked so"];
    } else {
      ++counts["changed without a mark"];
      fmt::print("seed {}: {}, then {}\n", first_seed + i, to_string(first.verdict),
                 to_string(second.verdict));
    }
  }
  for (const auto& [what, cases_like_that] : counts)
    fmt::print("{}: {} {}\n", route.full_name(), cases_like_that, what);
}

}  // namespace spvhunt
