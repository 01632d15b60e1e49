#include "harness/triage/twins.h"

#include "harness/steering/kinship.h"
#include "harness/steering/shape.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

// After this many ways into one opcode's bug, steering stops asking where the operands come from.
constexpr ptrdiff_t triggers_before_widening = 3;

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (!contains(items, item)) items.push_back(item);
}

template <class Item>
bool share_one(const std::vector<Item>& a, const std::vector<Item>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool is_same_kind(const Finding& a, const Finding& b) {
  return a.verdict == b.verdict || (is_miscompilation(a.verdict) && is_miscompilation(b.verdict));
}

// A validator goes on to say where the rule was broken.
std::string first_sentence(const Finding& finding) {
  const std::string& signature = finding.signatures.at(0);
  return signature.substr(0, signature.find(". "));
}

// Two instructions that give wrong results, and have no other form to compare them by.
bool are_one_culprit(const Case& ours, const Finding& finding, const Case& theirs,
                     const Finding& known) {
  const auto state = [](const Case& test, const Finding& of) {
    const TraitReader reader(test, of.first_wrong->shader);
    return reader.of_state(reader.producer_at(of.first_wrong->position));
  };
  const Trigger a = *culprit_of(ours, finding);
  const Trigger b = *culprit_of(theirs, known);
  const Traits needed = state(ours, finding);
  if (needed != state(theirs, known)) return false;
  if (!needed.empty()) return are_siblings(a.opcode, b.opcode);
  return a.opcode == b.opcode &&
         (has_all_of(a.conditions, b.conditions) || has_all_of(b.conditions, a.conditions));
}

bool are_untriggered_twins(const Failure& reduced, const Finding& finding, const Finding& known,
                           const Case& known_case) {
  if (known.pass != finding.pass) return false;
  if (names_its_cause(symptom_of(reduced.judgement)))
    return finding.verdict != Verdict::Crash && first_sentence(finding) == first_sentence(known);
  const std::optional<Trigger> culprits[] = {culprit_of(reduced.test, finding),
                                             culprit_of(known_case, known)};
  if (culprits[0] && culprits[1]) {
    if (are_one_culprit(reduced.test, finding, known_case, known)) return true;
    // Wrong memory shows in whatever reads it first.
    const auto reads_memory = [](const std::optional<Trigger>& each) {
      return each->opcode.ends_with("Load");
    };
    if (std::ranges::none_of(culprits, reads_memory)) return false;
  }
  const Shape ours = shape_of(reduced.test, {});
  const Shape theirs = shape_of(known_case, {});
  // A reduction may leave a few traits by chance, but not most of them.
  const auto [fewer, more] = std::minmax({ours.size(), theirs.size()});
  return (shared_by(ours, theirs).size() == fewer && fewer * 2 >= more &&
          (!culprits[0] || !culprits[1])) ||
         have_same_ingredients(ours, theirs);
}

// The known trigger may be there in a guise that steering does not see through. A reduction that is
// free to drift takes the guise off.
bool is_in_disguise(Runner& runner, const Failure& reduced, const Finding& finding,
                    const Finding& known) {
  std::vector<Trigger> wide;
  std::ranges::transform(known.triggers, std::back_inserter(wide), widened);
  if (!finding.triggers.empty() && !finding.triggers[0].opcode.empty() &&
      !is_cured_by(runner, reduced.route, reduced.test, wide))
    return false;
  Failure unguarded = reduced;
  reduce_or_throw(runner, unguarded, {});
  return is_cured_by(runner, reduced.route, unguarded.test, known.triggers);
}

}  // namespace

std::string component_of(const std::string& blame) {
  return blame == "glslang" ? "cross" : build_of(blame);
}

bool may_be_twins(const Finding& a, const Finding& b) {
  if (component_of(a.blame) != component_of(b.blame)) return false;
  if (share_one(a.signatures, b.signatures)) return true;
  if (!a.is_reduced || !b.is_reduced) return false;
  // One oddity may end in a crash here and in a wrong result there.
  return is_same_kind(a, b) || std::ranges::any_of(a.triggers, [&](const Trigger& each) {
           return !each.conditions.empty() && contains(b.triggers, each);
         });
}

bool are_twins(Runner& runner, const Failure& reduced, const Finding& finding, const Finding& known,
               const Case& known_case) {
  const Route& route = reduced.route;
  const auto has_known_bug = [&] {
    return contains(known.affected, route.stages[reduced.judgement.blamed_stage]->full_name()) ||
           try_variant(runner, route, known_case).failed();
  };
  if (share_one(known.signatures, finding.signatures))
    return names_its_cause(symptom_of(reduced.judgement)) || has_known_bug();
  if (finding.triggers.empty() && known.triggers.empty())
    return are_untriggered_twins(reduced, finding, known, known_case) && has_known_bug();

  // Without an opcode, a trigger names a shape, which a bug can have in several guises.
  const std::string opcode = finding.triggers.empty() ? "" : finding.triggers[0].opcode;
  const bool same_opcode = std::ranges::count(known.triggers, opcode, &Trigger::opcode) != 0;
  const auto cures = [&](std::vector<Trigger> triggers, const Case& test) {
    if (!same_opcode) std::erase_if(triggers, says_little);
    return is_cured_by(runner, route, test, triggers);
  };
  // Two stacks are two bugs, however alike their triggers.
  const bool is_one_mistake = finding.verdict != Verdict::Crash && !finding.triggers.empty() &&
                              std::ranges::any_of(known.triggers, [&](const Trigger& each) {
                                return are_one_mistake(each, finding.triggers[0],
                                                       finding.verdict == Verdict::InvalidOutput);
                              });
  // A message that says little is still the same message.
  const bool is_same_refusal = same_opcode && !opcode.empty() &&
                               !is_miscompilation(finding.verdict) &&
                               !says_little(finding.triggers[0]) &&
                               std::ranges::any_of(known.signatures, [&](const std::string& each) {
                                 return each.starts_with(signature_of(reduced.judgement));
                               });
  if (is_one_mistake || is_same_refusal || cures(known.triggers, reduced.test) ||
      cures(finding.triggers, known_case))
    return has_known_bug();
  return same_opcode && has_known_bug() && is_in_disguise(runner, reduced, finding, known);
}

bool is_better_case(const Finding& again, const Finding& twin) {
  return !twin.is_reduced || (again.instructions < twin.instructions && again.route == twin.route &&
                              again.verdict == twin.verdict);
}

void absorb_knowledge(Finding& known, const Finding& again) {
  for (const std::string& signature : again.signatures) add_once(known.signatures, signature);
  for (const std::string& target : again.affected) add_once(known.affected, target);
  // An equivalent form costs less than any other way round.
  if (known.triggers.empty() && !again.triggers.empty()) {
    known.omissions.clear();
    known.avoided_shapes.clear();
  }
  for (const Trigger& trigger : again.triggers) {
    add_once(known.triggers, trigger);
    if (std::ranges::count(known.triggers, trigger.opcode, &Trigger::opcode) >=
        triggers_before_widening)
      add_once(known.triggers, widened(trigger));
  }
  for (const Trigger& omission : again.omissions) add_once(known.omissions, omission);
  for (const Shape& shape : again.avoided_shapes) add_once(known.avoided_shapes, shape);
}

}  // namespace spvhunt
