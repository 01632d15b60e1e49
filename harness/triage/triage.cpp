#include "harness/triage/triage.h"

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "harness/reducer/passes.h"
#include "harness/reducer/probe.h"
#include "harness/steering/gpu_safety.h"
#include "harness/steering/steer.h"
#include "harness/triage/remedy.h"
#include "harness/triage/symptom.h"
#include "harness/triage/twins.h"

namespace spvhunt {
namespace {

// After this many, one more will not keep the bug away either.
constexpr size_t most_triggers = 16;
constexpr uint32_t most_fruitless_reductions = 3;

// SwiftShader runs spirv-opt on each module, and a bug there is spirv-opt's.
std::optional<Failure> in_embedded_tool(Runner& runner, const Failure& failure) {
  const Judgement& seen = failure.judgement;
  const Target* tool =
      seen.blame->embeds.empty() ? nullptr : runner.catalog().lookup(seen.blame->embeds);
  if (tool == nullptr) return std::nullopt;
  Failure inner{route_for(*tool, runner.catalog()), failure.test};
  inner.judgement = try_variant(runner, inner.route, inner.test);
  const bool is_same =
      inner.judgement.verdict == Verdict::WrongResult && seen.verdict == Verdict::WrongResult
          ? inner.judgement.differences == seen.differences || !inner.judgement.message.empty()
          : inner.judgement.failed();
  return is_same ? std::optional(std::move(inner)) : std::nullopt;
}

// Undefined behaviour is often only where a wrong value ends up, as an index or a divisor. With
// an output for each value, and without that use, the value itself shows.
std::optional<Failure> as_wrong_result(Runner& runner, const Failure& failure,
                                       std::span<const Trigger> known) {
  if (failure.judgement.verdict != Verdict::IntroducedUb) return std::nullopt;
  const std::optional<Probe> probe =
      make_probe({failure.test, interpret(failure.test, {.record = true})}, 0);
  if (!probe) return std::nullopt;
  const Subject probed{probe->test, interpret(probe->test, {.record = true})};
  const Edits removals = fewer_effects(View(probed, 0));
  // Each round keeps one more of the stores, in the order in which they are written.
  for (size_t kept = 1; kept < std::min<size_t>(removals.size(), 200); ++kept) {
    Draft draft(probed, 0);
    for (const Edit& removal : std::span(removals).subspan(kept)) removal(draft);
    Failure shorter{failure.route, std::move(draft).finish(), {}, failure.rate};
    shorter.judgement = try_variant(runner, failure.route, shorter.test);
    if (shorter.judgement.verdict == Verdict::WrongResult &&
        shorter.judgement.blame == failure.judgement.blame &&
        !is_cured_by(runner, failure.route, shorter.test, known))
      return shorter;
  }
  return std::nullopt;
}

}  // namespace

KnownFinding Triage::recognise(Runner& runner, Failure& failure) const {
  const bool is_named = names_its_cause(symptom_of(failure.judgement));
  // An unreduced finding has no cause in its signature.
  if (KnownFinding known = knowledge_.with_signature(signature_of(failure.judgement));
      known && (!reduces_ || (known->is_reduced && is_named)))
    return known;
  if (is_named || failure.judgement.verdict == Verdict::Hang) return nullptr;

  std::vector<KnownFinding> suspects = knowledge_.on(failure.route);
  std::erase_if(suspects, [&](const KnownFinding& each) {
    return !steer(failure.test, triggers_of({&each, 1}));
  });
  if (suspects.empty()) return nullptr;
  Case without = steer(failure.test, triggers_of(knowledge_.on(failure.route))).value();
  if (endangers(failure.route, without, failure.test)) return nullptr;
  Judgement seen = try_variant(runner, failure.route, without);
  if (seen.failed()) {
    failure.test = std::move(without);
    failure.judgement = std::move(seen);
    return names_its_cause(symptom_of(failure.judgement)) ? recognise(runner, failure) : nullptr;
  }
  if (seen.verdict != Verdict::Pass) return nullptr;

  // The last trigger that has to go before it passes is one that it fails by.
  std::ranges::stable_sort(suspects, std::greater(),
                           [](const KnownFinding& each) { return each->hits; });
  size_t fails = 0;
  for (size_t passes = suspects.size(); passes - fails > 1;) {
    const size_t middle = fails == 0 ? 1 : (fails + passes) / 2;
    const bool cured = is_cured_by(runner, failure.route, failure.test,
                                   triggers_of(std::span(suspects).first(middle)));
    (cured ? passes : fails) = middle;
  }
  return suspects[fails];
}

Filed Triage::file(Runner& runner, Failure failure, IsFrequent is_frequent) {
  if (reduces_ && !*failure.judgement.blame->retired)
    return file_reduced(runner, std::move(failure), is_frequent);
  Finding finding = describe(runner, failure, false, {});
  const std::scoped_lock lock(grouping_of(finding.blame));
  if (KnownFinding known = knowledge_.with_signature(finding.signatures[0])) return {known};
  return {knowledge_.add(std::move(finding), failure.test, failure.test), true};
}

Filed Triage::file_reduced(Runner& runner, Failure failure, IsFrequent is_frequent) {
  if (const KnownFinding known = knowledge_.with_signature(signature_of(failure.judgement))) {
    const std::scoped_lock lock(mutex_);
    if (fruitless_[known->id] >= most_fruitless_reductions) return {known};
  }
  const Case original = failure.test;
  const Target& found_on = *failure.route.stages[failure.judgement.blamed_stage];
  std::vector<Trigger> known = triggers_of(knowledge_.on(failure.route));
  // Another thread may just have found this bug; no candidate would then get past its trigger.
  if (depends_on(runner, failure.route, failure.test, failure.judgement, known)) known.clear();
  reduce_or_throw(runner, failure, known);
  if (std::optional<Failure> inner = in_embedded_tool(runner, failure)) {
    failure = std::move(*inner);
    reduce_or_throw(runner, failure, known);
  }
  if (std::optional<Failure> plainer = as_wrong_result(runner, failure, known)) {
    failure = std::move(*plainer);
    reduce_or_throw(runner, failure, known);
  }
  failure.test.history.push_back("reduced on " + failure.route.full_name());
  Finding finding = describe(runner, failure, true, known);
  if (!contains(finding.affected, found_on.full_name()))
    finding.affected.push_back(found_on.full_name());

  std::unique_lock lock(grouping_of(finding.blame));
  if (const KnownFinding twin = find_twin(runner, failure, finding))
    return {absorb(runner, *twin, failure, std::move(finding), found_on, is_frequent(twin->id))};
  // Another bug may show the same signature, in a version that does not have the first.
  while (std::ranges::count(knowledge_.all(), finding.id,
                            [](const KnownFinding& each) { return each->id; }) != 0)
    finding.id = fmt::format("{:08x}", digest(finding.id) >> 32);
  is_frequent(finding.id);
  knowledge_.add(finding, failure.test, original);
  lock.unlock();

  try {
    add_sightings(runner, failure, finding);
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): it is filed, with what was seen
  }
  return {knowledge_.update(finding.id,
                            [&](Finding& filed) {
                              absorb_knowledge(filed, finding);
                              if (filed.sightings.empty()) filed.sightings = finding.sightings;
                            }),
          true};
}

KnownFinding Triage::find_twin(Runner& runner, const Failure& reduced,
                               const Finding& finding) const {
  if (names_its_cause(symptom_of(reduced.judgement)))
    if (KnownFinding known = knowledge_.with_signature(finding.signatures[0])) return known;
  for (const KnownFinding& known : knowledge_.all())
    if (may_be_twins(*known, finding) &&
        are_twins(runner, reduced, finding, *known, load_case(knowledge_.store().case_of(*known))))
      return known;
  return nullptr;
}

KnownFinding Triage::absorb(Runner& runner, const Finding& twin, const Failure& reduced,
                            Finding again, const Target& found_on, bool is_frequent) {
  const std::vector<Trigger> all = triggers_of(knowledge_.on(reduced.route));
  const bool is_new_way = !again.triggers.empty() && !contains(all, again.triggers[0]) &&
                          twin.triggers.size() < most_triggers;
  if (is_frequent && !is_new_way && !is_cured_by(runner, reduced.route, reduced.test, all)) {
    const bool has_learned =
        add_remedy(runner, reduced, twin, found_on, knowledge_.passed_on(found_on), again);
    const std::scoped_lock lock(mutex_);
    fruitless_[twin.id] = has_learned ? 0 : fruitless_[twin.id] + 1;
  }
  const bool is_better = is_better_case(again, twin);
  if (is_better) {
    add_sightings(runner, reduced, again);
    replace_case(reduced.test, knowledge_.store().case_of(twin));
  }
  return knowledge_.update(twin.id, [&](Finding& known) {
    absorb_knowledge(known, again);
    if (is_better) known.take_case_from(again);
  });
}

std::mutex& Triage::grouping_of(const std::string& blame) {
  const std::scoped_lock lock(mutex_);
  return grouping_[component_of(blame)];
}

}  // namespace spvhunt
