#include "harness/triage/failure.h"

#include <atomic>
#include <mutex>

#include "harness/steering/gpu_safety.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// A campaign has other work than one failure of which each test takes seconds.
constexpr Seconds time_for_reduction{120};
constexpr Seconds time_for_runaway{40};

const Target* optimizer_of(const Route& route) {
  const auto found = std::ranges::find(route.stages, Role::Optimizer, &Target::role);
  return found == route.stages.end() ? nullptr : *found;
}

}  // namespace

Judgement try_variant(Runner& runner, const Route& route, const Case& variant) {
  if (runner.why_illegal(variant)) return {.verdict = Verdict::Unsupported};
  const Outcome outcome = interpret(variant);
  if (outcome.status == Status::Undefined) return {.verdict = Verdict::Unsupported};
  return runner.run(route, variant, outcome);
}

bool is_cured_by(Runner& runner, const Route& route, const Case& test,
                 std::span<const Trigger> triggers) {
  const std::optional<Case> steered = steer(test, triggers);
  return steered && !endangers(route, *steered, test) &&
         try_variant(runner, route, *steered).verdict == Verdict::Pass;
}

bool depends_on(Runner& runner, const Route& route, const Case& test, const Judgement& seen,
                std::span<const Trigger> triggers) {
  const std::optional<Case> steered = steer(test, triggers);
  if (!steered || endangers(route, *steered, test)) return false;
  const Judgement without = try_variant(runner, route, *steered);
  return without.verdict == Verdict::Pass ||
         (without.failed() && signature_of(without) != signature_of(seen));
}

std::optional<Failure> confirm(Runner& runner, Failure failure, uint32_t steady_runs) {
  Runner::Confirmation repeat = runner.confirm(failure.route, failure.test, interpret(failure.test),
                                               failure.judgement, steady_runs);
  if (!repeat.judgement.failed()) return std::nullopt;
  failure.judgement = std::move(repeat.judgement);
  failure.rate = repeat.rate;
  if (repeat.with_history) std::tie(failure.test, failure.route) = std::move(*repeat.with_history);

  const Judgement& seen = failure.judgement;
  Route shorter = route_for(*failure.route.stages[seen.blamed_stage], runner.catalog());
  if (shorter.stages == failure.route.stages || seen.mutator != nullptr || *seen.blame->retired)
    return failure;
  Case input = seen.blamed_input.value_or(failure.test);
  Judgement again = try_variant(runner, shorter, input);
  if (!again.failed() || signature_of(again) != signature_of(seen)) return failure;
  return Failure{std::move(shorter), std::move(input), std::move(again), failure.rate};
}

Reduction reduce_failure(std::span<Runner* const> runners, Failure& failure,
                         std::span<const Trigger> known, ReduceOptions options) {
  const std::string signature = signature_of(failure.judgement);
  const bool runs_away = is_runaway(failure.judgement);
  std::atomic<bool> has_wandering_stack = false;
  const auto is_same = [&](const Judgement& seen, Patience patience) {
    if (patience == Patience::Short)
      return is_runaway(seen) && seen.blame == failure.judgement.blame;
    if (has_wandering_stack)
      return seen.verdict == Verdict::Crash && seen.blame == failure.judgement.blame;
    return seen.failed() && signature_of(seen) == signature;
  };
  // A failure that comes and goes gets enough tries to show itself as a rule.
  const RepeatRate& rate = failure.rate;
  const uint32_t tries = rate.failures == rate.runs ? 1 : 2 * rate.runs / rate.failures;
  const auto run = [&](Runner& runner, const Case& test, const Outcome& outcome, Patience patience,
                       bool fresh) {
    Judgement seen;
    for (uint32_t left = tries; left != 0 && !is_same(seen, patience); --left) {
      if (fresh) runner.restart(failure.route);
      seen = runner.run(failure.route, test, outcome, patience);
    }
    return seen;
  };
  // Damaged memory ends in another stack each time, which no candidate would match.
  std::once_flag stack_checked;
  const auto check_stack = [&](Runner& runner) {
    const Judgement again = runner.run(failure.route, failure.test, interpret(failure.test));
    has_wandering_stack = again.verdict == Verdict::Crash && signature_of(again) != signature;
  };
  bool distrusts_warm_workers = false;
  const Interest interest = [&](Runner& runner, const Case& candidate,
                                const Outcome& outcome) -> std::optional<std::vector<Difference>> {
    if (endangers(failure.route, candidate, failure.test)) return std::nullopt;
    const Patience patience = runs_away ? Patience::Short : Patience::Usual;
    Judgement seen = run(runner, candidate, outcome, patience, !failure.test.prelude.empty());
    if (!runs_away && failure.judgement.verdict == Verdict::Crash &&
        seen.verdict == Verdict::Crash && !is_same(seen, patience))
      std::call_once(stack_checked, check_stack, runner);
    if (distrusts_warm_workers && is_same(seen, patience))
      seen = run(runner, candidate, outcome, patience, true);
    if (!is_same(seen, patience) ||
        (!runs_away && depends_on(runner, failure.route, candidate, seen, known)))
      return std::nullopt;
    return std::move(seen.differences);
  };
  options.optimizer = optimizer_of(failure.route);
  if (options.optimizer == nullptr) failure.test.opt_passes.clear();
  std::vector<Case> steps;
  options.on_progress = [&, given = options.on_progress](const Case& smaller) {
    steps.push_back(smaller);
    if (given) given(smaller);
  };
  // The short limit may have let through what is only slow, and a warm worker what needs its past.
  const auto adopt = [&](const Case& test) {
    Judgement seen = run(*runners[0], test, interpret(test), Patience::Long, true);
    if (!is_same(seen, Patience::Long)) return false;
    failure.test = test;
    failure.judgement = std::move(seen);
    return true;
  };
  for (uint64_t tests = 0;; distrusts_warm_workers = true) {
    steps.clear();
    Reduction result =
        reduce(failure.test, failure.judgement.differences, runners, interest, options);
    result.tests = tests += result.tests;
    if (!result.complete || adopt(result.test)) return result;
    // It goes on from the last step that still fails afresh.
    (void)std::ranges::partition_point(steps, adopt);
    result.test = failure.test;
    if (distrusts_warm_workers || runs_away || !failure.test.prelude.empty()) return result;
    if (options.refusals != nullptr) options.refusals->clear();
  }
}

bool reduce_for_a_turn(Runner& runner, Failure& failure, std::span<const Trigger> known,
                       Headway& headway, std::optional<Seconds> turn) {
  const bool runs_away = is_runaway(failure.judgement);
  const Seconds left = (runs_away ? time_for_runaway : time_for_reduction) - headway.spent;
  // Each turn ends with a test under the full time limit.
  const bool is_last = !turn || runs_away || left <= *turn;
  Runner* const runners[] = {&runner};
  const Clock::time_point start = now_but_for_turns();
  const Reduction result = reduce_failure(runners, failure, known,
                                          {.enough_time = is_last ? left : *turn,
                                           .refusals = &headway.refusals,
                                           .may_go_on = !is_last});
  headway.spent += now_but_for_turns() - start;
  if (!result.complete) throw Interrupted();
  return is_last || !result.is_late;
}

void reduce_or_throw(Runner& runner, Failure& failure, std::span<const Trigger> known) {
  Headway headway;
  reduce_for_a_turn(runner, failure, known, headway, std::nullopt);
}

bool comes_and_goes(Runner& runner, Failure& failure) {
  if (failure.rate.runs > 1 || is_runaway(failure.judgement) || !failure.test.prelude.empty())
    return false;
  const Outcome outcome = interpret(failure.test);
  // The reduction has ended with a run in a fresh worker, which costs ten in a warm one.
  failure.rate = {1, 1};
  while (failure.rate.runs < 3 && runner.run(failure.route, failure.test, outcome).failed())
    failure.rate = {failure.rate.failures + 1, failure.rate.runs + 1};
  if (failure.rate.runs == 3) return false;
  const RepeatRate more =
      runner.confirm(failure.route, failure.test, outcome, failure.judgement, 2).rate;
  failure.rate = {failure.rate.failures + more.failures, failure.rate.runs + 1 + more.runs};
  return true;
}

}  // namespace spvhunt
