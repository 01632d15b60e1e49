#include "harness/triage/triage.h"

#include <fmt/format.h>

#include "corpus/cases/case_folder.h"
#include "harness/steering/gpu_safety.h"
#include "harness/steering/ingredients.h"
#include "harness/steering/kinship.h"
#include "harness/steering/steer.h"
#include "harness/triage/origin.h"
#include "harness/triage/remedy.h"
#include "harness/triage/symptom.h"
#include "harness/triage/twins.h"

namespace spvhunt {
namespace {

// After this many, one more will not keep the bug away either.
constexpr size_t most_triggers = 24;
constexpr uint32_t most_fruitless_reductions = 3;
// To find a trigger and try the other targets takes dozens of runs, each with all of the prelude.
constexpr size_t longest_examined_prelude = 8;
// With more, too few cases have run for any to stand out.
constexpr size_t most_suspects = 3;

}  // namespace

KnownFinding Triage::recognise(Runner& runner, Failure& failure) const {
  const bool is_named = is_told_by_signature(failure.judgement);
  // An unreduced finding has no cause in its signature.
  if (KnownFinding known = knowledge_.with_signature(signature_of(failure.judgement));
      known && (!reduces_ || (known->is_reduced && is_named)))
    return known;
  if (is_named || failure.judgement.verdict == Verdict::Hang) return nullptr;

  std::vector<KnownFinding> suspects = knowledge_.on(failure.route);
  const std::vector<Trigger> all = triggers_of(suspects);
  std::erase_if(suspects, [&](const KnownFinding& each) {
    return !steer(failure.test, triggers_of({&each, 1}));
  });
  if (suspects.empty()) return nullptr;
  Case without = steer(failure.test, all).value();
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
  Headway headway;
  if (!*failure.judgement.blame->retired)
    if (std::optional<Filed> filed = advance(runner, failure, headway, std::nullopt, is_frequent))
      return *filed;
  return file_unreduced(runner, failure);
}

Filed Triage::file_unreduced(Runner& runner, const Failure& failure) {
  Finding finding = describe(runner, failure, false, {});
  const std::scoped_lock lock(grouping_of(finding.blame));
  if (KnownFinding known = knowledge_.with_signature(finding.signatures[0])) return {known};
  return {knowledge_.add(std::move(finding), failure.test, failure.test), true};
}

Filed Triage::file_loss(Runner& runner, const Failure& failure) {
  const Shape suspects = knowledge_.novelties_for(*failure.judgement.blame, failure.test);
  if (suspects.empty() || suspects.size() > most_suspects) return file_unreduced(runner, failure);
  Finding finding = describe(runner, failure, false, {});
  const std::string listed = fmt::format("{}", fmt::join(suspects, ", "));
  finding.title += "; its first case with " + listed;
  finding.signatures[0] += "|" + listed;
  finding.id = id_for(finding.signatures[0]);
  for (const std::string& each : suspects) finding.avoided_shapes.push_back({each});

  const std::scoped_lock lock(grouping_of(finding.blame));
  if (const KnownFinding known = knowledge_.with_signature(finding.signatures[0]))
    return {knowledge_.update(known->id, [&](Finding& each) { absorb_knowledge(each, finding); })};
  return {knowledge_.add(std::move(finding), failure.test, failure.test), true};
}

std::optional<Filed> Triage::advance(Runner& runner, Failure& failure, Headway& headway,
                                     std::optional<Seconds> turn, IsFrequent is_frequent) {
  if (!reduces_) return file_unreduced(runner, failure);
  if (!headway.original) headway.original = failure.test;
  if (failure.route.breaks_rules()) return advance_on_mutants(runner, failure, headway, turn);

  const KnownFinding alike = knowledge_.with_signature(signature_of(failure.judgement));
  if (alike) {
    const std::scoped_lock lock(mutex_);
    if (fruitless_[alike->id] >= most_fruitless_reductions) return Filed{alike};
  }
  const Target& found_on = *failure.route.stages[failure.judgement.blamed_stage];
  std::vector<Trigger> known = triggers_of(knowledge_.on(failure.route));
  // A symptom that no finding has keeps the reduction from known bugs by itself. And another thread
  // may just have found this bug; no candidate would then get past its trigger.
  const bool is_guarded =
      (alike || !is_told_by_signature(failure.judgement)) &&
      !depends_on(runner, failure.route, failure.test, failure.judgement, known);
  const std::vector<Trigger> guards = is_guarded ? known : std::vector<Trigger>();
  if (!reduce_for_a_turn(runner, failure, guards, headway, turn)) return std::nullopt;
  if (failure.test.prelude.size() > longest_examined_prelude)
    return file_unreduced(runner, failure);
  if (comes_and_goes(runner, failure)) reduce_or_throw(runner, failure, guards);
  if (!is_guarded && depends_on(runner, failure.route, failure.test, failure.judgement, known))
    known.clear();
  trace_to_origin(runner, failure, known);
  failure.test.history.push_back("reduced on " + failure.route.full_name());
  Finding finding = describe(runner, failure, true, known);
  // On a lost GPU no candidate fails and no rewrite cures, which says nothing about the bug.
  if (*found_on.retired) return std::nullopt;
  if (!contains(finding.affected, found_on.full_name()))
    finding.affected.push_back(found_on.full_name());
  return group(runner, failure, std::move(finding), *headway.original, found_on, is_frequent);
}

// The case itself is valid and passes, so its mutants' failures have no triggers and no twins but
// by their signature.
std::optional<Filed> Triage::advance_on_mutants(Runner& runner, Failure& failure, Headway& headway,
                                                std::optional<Seconds> turn) {
  if (!reduce_for_a_turn(runner, failure, {}, headway, turn)) return std::nullopt;
  if (comes_and_goes(runner, failure)) reduce_or_throw(runner, failure, {});
  failure.test.history.push_back("reduced on " + failure.route.full_name());
  Finding finding = describe(runner, failure, true, {});
  // A crash may need something of the valid module, and then comes with any rule.
  if (const Shape shape = shape_of(failure.test, {});
      finding.verdict != Verdict::AcceptedInvalid && Ingredients(shape).has_rare())
    finding.avoided_shapes = {essence_of(shape)};

  std::unique_lock lock(grouping_of(finding.blame));
  if (const KnownFinding twin = knowledge_.with_signature(finding.signatures[0]))
    return Filed{absorb(runner, *twin, failure, std::move(finding))};
  finding = *knowledge_.add(std::move(finding), failure.test, *headway.original);
  lock.unlock();
  return complete(finding, [&] { add_sightings(runner, failure, finding); });
}

Filed Triage::group(Runner& runner, const Failure& reduced, Finding finding, const Case& original,
                    const Target& found_on, IsFrequent is_frequent) {
  std::unique_lock lock(grouping_of(finding.blame));
  const KnownFinding twin = find_twin(runner, reduced, finding);
  // A complaint that two bugs draw stays the first one's signature.
  if (const KnownFinding holder = knowledge_.with_signature(finding.signatures[0]);
      holder && (!twin || twin->id != holder->id) && is_told_by_signature(reduced.judgement)) {
    finding.signatures[0] += fmt::format(
        "|{}", fmt::join(essence_of(shape_of(reduced.test, reduced.test.opt_passes)), ", "));
    finding.id = id_for(finding.signatures[0]);
  }
  if (twin) {
    mend_steering(runner, *twin, reduced, finding, found_on, is_frequent(twin->id));
    return {absorb(runner, *twin, reduced, std::move(finding))};
  }
  finding = *knowledge_.add(std::move(finding), reduced.test, original);
  is_frequent(finding.id);
  lock.unlock();
  return complete(finding, [&] {
    if (finding.triggers.empty() && finding.avoided_shapes.empty())
      add_remedy(runner, reduced, {}, found_on, knowledge_.passed_on(found_on), finding,
                 Recurrence::First);
    add_sightings(runner, reduced, finding);
  });
}

Filed Triage::complete(const Finding& finding, absl::FunctionRef<void()> learn_more) {
  try {
    learn_more();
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
  std::vector<KnownFinding> suspects = knowledge_.all();
  std::ranges::stable_partition(suspects, [&](const KnownFinding& each) {
    return contains(each->signatures, finding.signatures[0]);
  });
  for (const KnownFinding& known : suspects)
    if (may_be_twins(*known, finding) &&
        are_twins(runner, reduced, finding, *known, load_case(knowledge_.store().case_of(*known))))
      return known;
  return nullptr;
}

void Triage::mend_steering(Runner& runner, const Finding& twin, const Failure& reduced,
                           Finding& again, const Target& found_on, bool is_frequent) {
  const std::vector<Trigger> all = triggers_of(knowledge_.on(reduced.route));
  // A pass that fails by one unrelated trigger after another is cheaper to leave out.
  const bool is_elusive =
      !again.pass.empty() && !again.triggers.empty() && !twin.triggers.empty() &&
      std::ranges::none_of(twin.triggers,
                           [&](const Trigger& each) {
                             return are_siblings(each.opcode, again.triggers[0].opcode);
                           }) &&
      !is_miscompilation(again.verdict);
  const bool is_new_way = !again.triggers.empty() && !contains(all, again.triggers[0]) &&
                          twin.triggers.size() < most_triggers && !is_elusive;
  // One case that gets past a trigger is no reason yet to give up on it.
  const bool needs_remedy = (is_frequent || is_elusive || twin.triggers.empty()) && !is_new_way &&
                            again.avoided_shapes.empty();
  if (!needs_remedy || is_cured_by(runner, reduced.route, reduced.test, all)) return;
  const bool has_learned =
      add_remedy(runner, reduced, twin, found_on, knowledge_.passed_on(found_on), again,
                 is_frequent ? Recurrence::Often : Recurrence::Again);
  if (is_elusive && has_learned) again.triggers.clear();
  const std::scoped_lock lock(mutex_);
  if (is_frequent) fruitless_[twin.id] = has_learned ? 0 : fruitless_[twin.id] + 1;
}

KnownFinding Triage::absorb(Runner& runner, const Finding& twin, const Failure& reduced,
                            Finding again) {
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
