#include "harness/triage/triage.h"

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "harness/reducer/passes.h"
#include "harness/reducer/probe.h"
#include "harness/steering/omission.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

// After this many ways into one opcode's bug, steering stops asking where the operands come from.
constexpr ptrdiff_t triggers_before_widening = 3;
// After this many, one more will not keep the bug away either.
constexpr size_t most_triggers = 16;

// A failure on a route through glslang may be blamed on either.
std::string component(const std::string& blame) { return blame == "glslang" ? "cross" : blame; }

bool is_same_kind(const Finding& a, const Finding& b) {
  return component(a.blame) == component(b.blame) &&
         (a.verdict == b.verdict || (is_miscompilation(a.verdict) && is_miscompilation(b.verdict)));
}

bool is_better_case(const Finding& again, const Finding& twin) {
  return !twin.is_reduced || (again.instructions < twin.instructions && again.route == twin.route &&
                              again.verdict == twin.verdict);
}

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

void reduce_or_throw(Runner& runner, Failure& failure, std::span<const Trigger> known) {
  Runner* const runners[] = {&runner};
  if (!reduce_failure(runners, failure, known).complete) throw Interrupted();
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

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (!contains(items, item)) items.push_back(item);
}

// A reduced case has traits by chance too. What two of them share is nearer to what the bug needs.
void avoid(std::vector<Shape>& shapes, const Shape& shape) {
  Shape shared;
  if (!shapes.empty())
    std::ranges::set_intersection(shapes.back(), shape, std::back_inserter(shared));
  // Two that share little are two ways into the bug.
  if (shared.size() * 2 <= shape.size()) shared.clear();
  if (!shape.empty()) add_once(shapes, shared.empty() ? shape : shared);
}

}  // namespace

KnownFinding Triage::recognise(Runner& runner, Failure& failure) const {
  if (KnownFinding known = knowledge_.with_signature(signature_of(failure.judgement));
      known && (!reduces_ || known->is_reduced))
    return known;
  if (!symptom_of(failure.judgement).empty() || failure.judgement.verdict == Verdict::Hang)
    return nullptr;

  std::vector<KnownFinding> suspects = knowledge_.on(failure.route);
  std::erase_if(suspects,
                [&](const KnownFinding& each) { return !steer(failure.test, each->triggers); });
  if (suspects.empty()) return nullptr;
  Case without = steer(failure.test, triggers_of(knowledge_.on(failure.route))).value();
  Judgement seen = try_variant(runner, failure.route, without);
  if (seen.failed()) {
    failure.test = std::move(without);
    failure.judgement = std::move(seen);
    return symptom_of(failure.judgement).empty() ? nullptr : recognise(runner, failure);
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
  const std::scoped_lock lock(grouping_);
  if (KnownFinding known = knowledge_.with_signature(finding.signatures[0])) return {known};
  return {knowledge_.add(std::move(finding), failure.test, failure.test), true};
}

Filed Triage::file_reduced(Runner& runner, Failure failure, IsFrequent is_frequent) {
  const Case original = failure.test;
  const std::string found_on = failure.route.stages[failure.judgement.blamed_stage]->full_name();
  std::vector<Trigger> known = triggers_of(knowledge_.on(failure.route));
  // Another thread may just have found this bug; no candidate would then get past its trigger.
  if (is_cured_by(runner, failure.route, failure.test, known)) known.clear();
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
  add_once(finding.affected, found_on);

  const std::scoped_lock lock(grouping_);
  if (const KnownFinding twin = find_twin(runner, failure, finding)) {
    if (is_better_case(finding, *twin)) add_sightings(runner, failure, finding);
    std::vector<Trigger> all = triggers_of(knowledge_.on(failure.route));
    const bool was_missed = !is_cured_by(runner, failure.route, failure.test, all);
    const bool is_new_way = !finding.triggers.empty() && !contains(all, finding.triggers[0]) &&
                            twin->triggers.size() < most_triggers;
    return {absorb(*twin, failure, finding, is_frequent(twin->id) && was_missed && !is_new_way)};
  }
  add_sightings(runner, failure, finding);
  // Another bug may show the same signature, in a version that does not have the first.
  while (std::ranges::count(knowledge_.all(), finding.id,
                            [](const KnownFinding& each) { return each->id; }) != 0)
    finding.id = fmt::format("{:08x}", digest(finding.id) >> 32);
  is_frequent(finding.id);
  return {knowledge_.add(std::move(finding), failure.test, original), true};
}

KnownFinding Triage::find_twin(Runner& runner, const Failure& reduced,
                               const Finding& finding) const {
  if (!symptom_of(reduced.judgement).empty())
    if (KnownFinding known = knowledge_.with_signature(finding.signatures[0])) return known;

  std::optional<Failure> unguarded;
  for (const KnownFinding& known : knowledge_.all()) {
    if (!is_same_kind(*known, finding) || !known->is_reduced) continue;
    // Without an opcode, a trigger names a shape, which a bug can have in several guises.
    const std::string opcode = finding.triggers.empty() ? "" : finding.triggers[0].opcode;
    const bool same_opcode = std::ranges::count(known->triggers, opcode, &Trigger::opcode) != 0;
    const bool both_untriggered =
        finding.triggers.empty() && known->triggers.empty() && known->pass == finding.pass;
    if (!same_opcode && !both_untriggered && !contains(known->signatures, finding.signatures[0]))
      continue;
    const Case known_case = load_case(knowledge_.store().case_of(*known));
    if (!contains(known->affected, finding.affected[0]) &&
        !try_variant(runner, reduced.route, known_case).failed())
      continue;
    if (contains(known->signatures, finding.signatures[0])) return known;

    if (both_untriggered) {
      const Shape ours = shape_of(reduced.test, {});
      const Shape theirs = shape_of(known_case, {});
      if (symptom_of(reduced.judgement).empty() &&
          (has_all_of(ours, theirs) || has_all_of(theirs, ours)))
        return known;
      continue;
    }
    if (is_cured_by(runner, reduced.route, reduced.test, known->triggers) ||
        is_cured_by(runner, reduced.route, known_case, finding.triggers))
      return known;
    // It may be the known trigger in a guise that steering does not see through; a reduction that
    // is
    // free to drift then takes the guise off.

    if (!unguarded) reduce_or_throw(runner, unguarded.emplace(reduced), {});
    std::vector<Trigger> wide;
    std::ranges::transform(known->triggers, std::back_inserter(wide), widened);
    if ((opcode.empty() || is_cured_by(runner, reduced.route, reduced.test, wide)) &&
        is_cured_by(runner, reduced.route, unguarded->test, known->triggers))
      return known;
  }
  return nullptr;
}

KnownFinding Triage::absorb(const Finding& twin, const Failure& reduced, const Finding& again,
                            bool avoids_shape) {
  const bool is_better = is_better_case(again, twin);
  if (is_better) replace_case(reduced.test, knowledge_.store().case_of(twin));
  return knowledge_.update(twin.id, [&](Finding& known) {
    add_once(known.signatures, again.signatures[0]);
    for (const std::string& target : again.affected) add_once(known.affected, target);
    if (known.triggers.empty() && !again.triggers.empty()) known.avoided_shapes.clear();
    for (const Trigger& trigger : again.triggers) {
      add_once(known.triggers, trigger);
      if (std::ranges::count(known.triggers, trigger.opcode, &Trigger::opcode) >=
          triggers_before_widening)
        add_once(known.triggers, widened(trigger));
    }
    const Shape shape = shape_of(reduced.test, reduced.test.opt_passes);
    const std::optional<Shape> omission = omission_for(reduced.test);
    if (avoids_shape && omission && !contains(known.avoided_shapes, *omission))
      known.avoided_shapes.push_back(*omission);
    else if (avoids_shape)
      avoid(known.avoided_shapes, shape);
    if (is_better) known.take_case_from(again);
  });
}

}  // namespace spvhunt
