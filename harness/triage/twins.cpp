#include "harness/triage/twins.h"

#include "harness/reducer/capabilities.h"
#include "harness/steering/ingredients.h"
#include "harness/steering/kinship.h"
#include "harness/steering/steer.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

bool share_one(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool is_same_kind(Verdict a, Verdict b) {
  return a == b || (is_miscompilation(a) && is_miscompilation(b));
}

// A target may hold another's code, and one release of a driver serves OpenGL and Vulkan.
bool share_code(const Finding& a, const Finding& b) {
  if (component_of(a.blame) == component_of(b.blame) || share_one(a.affected, b.affected))
    return true;
  const auto versions = [](std::vector<std::string> targets) {
    for (std::string& each : targets) each.erase(0, each.find('@'));
    std::erase(targets, "");
    return targets;
  };
  return (component_of(a.blame) == "gl" || component_of(b.blame) == "gl") &&
         share_one(versions(a.affected), versions(b.affected));
}

// All that is known of one of the two without running anything.
struct Side {
  const Finding& finding;
  const Case& test;
  std::string symptom = symptom_of({.verdict = finding.verdict,
                                    .activity = finding.activity,
                                    .message = finding.message,
                                    .signal = finding.signal,
                                    .stack = finding.stack});
  Shape shape = shape_of(test, {});
  Ingredients ingredients{shape};
  std::optional<Trigger> culprit = culprit_of(test, finding);

  bool has_trigger() const { return !finding.triggers.empty(); }
  bool has_odd_width() const { return share_one(shape, {"Int8", "Int16", "Int64"}); }
};

// It has been widened beyond the opcodes that were seen to fail, and so proves nothing.
bool is_guess(const Trigger& trigger) {
  return trigger.opcode.starts_with("Any ") ||
         (trigger.opcode.empty() && trigger.rewrite.starts_with("hide operand"));
}

// The first word of the function that a message starts with: "texture" for 'textureLodOffset'.
std::string function_in(const std::string& symptom) {
  if (!symptom.starts_with('\'')) return "";
  return symptom.substr(1, symptom.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) - 1);
}

std::string top_frames(const std::string& symptom, int count) {
  size_t end = symptom.find(" < ");
  while (--count != 0 && end != std::string::npos) end = symptom.find(" < ", end + 1);
  return symptom.substr(0, end);
}

// Two passes that crash in different functions have two bugs, even if one rewrite avoids both.
bool crash_apart(const Side& a, const Side& b) {
  return a.finding.verdict == Verdict::Crash && b.finding.verdict == Verdict::Crash &&
         a.finding.pass != b.finding.pass && top_frames(a.symptom, 1) != top_frames(b.symptom, 1);
}

// A complaint about a tool's output names the rule that it breaks, and many mistakes break one.
bool are_unrelated(const Side& a, const Side& b) {
  const auto says_something = [](const Side& each) {
    return each.has_trigger() || !each.ingredients.is_plain();
  };
  // Where there are none, as in OpenGL ES, one piece of code rewrites each access to them.
  if (contains(a.shape, "1D image") && contains(b.shape, "1D image")) return false;
  return says_something(a) && says_something(b) && !a.ingredients.shares_one_with(b.ingredients) &&
         (!a.ingredients.is_plain() || !b.ingredients.is_plain());
}

bool have_one_mistake(const Side& ours, const Side& known) {
  if (!ours.has_trigger() || says_little(ours.finding.triggers[0])) return false;
  const Likeness cases{!ours.symptom.empty() && ours.symptom == known.symptom,
                       ours.has_odd_width() && known.has_odd_width(),
                       !ours.ingredients.is_plain() && !ours.ingredients.oddities.empty() &&
                           ours.ingredients.are_same_as(known.ingredients)};
  return std::ranges::any_of(known.finding.triggers, [&](const Trigger& each) {
    return !is_guess(each) && are_one_mistake(each, ours.finding.triggers[0], cases);
  });
}

// Two instructions that give wrong results, and have no other form to compare them by.
bool have_one_culprit(const Side& a, const Side& b) {
  if (a.culprit->opcode.starts_with("OpImage") && b.culprit->opcode.starts_with("OpImage"))
    return Ingredients(as_shape(*a.culprit)).are_same_as(Ingredients(as_shape(*b.culprit)));
  const auto state = [](const Side& of) {
    const TraitReader reader(of.test, of.finding.first_wrong->shader);
    return reader.of_state(reader.producer_at(of.finding.first_wrong->position));
  };
  const Traits needed = state(a);
  if (needed != state(b)) return false;
  // The reducer has tried to make a plain reduction of a scan.
  const auto is_scan = [](const Side& each) {
    return share_one(each.culprit->conditions, {"InclusiveScan", "ExclusiveScan"});
  };
  if (!needed.empty() || (is_scan(a) && is_scan(b)))
    return are_siblings(a.culprit->opcode, b.culprit->opcode);
  return a.culprit->opcode == b.culprit->opcode &&
         (has_all_of(a.culprit->conditions, b.culprit->conditions) ||
          has_all_of(b.culprit->conditions, a.culprit->conditions));
}

bool have_one_recipe(const Side& a, const Side& b) {
  const Ingredients& ours = a.ingredients;
  const Ingredients& theirs = b.ingredients;
  // A trigger says more of an instruction than its presence does.
  if (a.finding.pass != b.finding.pass || (a.has_trigger() && b.has_trigger())) return false;
  // Within one pass, a loop is rare enough.
  const bool are_alike = ours.are_same_as(theirs) ||
                         (!a.finding.pass.empty() && ours.is_plain() && theirs.is_plain() &&
                          !shared_by(ours.setting, theirs.setting).empty());
  const bool have_same_instructions = ours.instructions == theirs.instructions;
  if (a.finding.verdict == Verdict::Crash)
    return are_alike ||
           (top_frames(a.symptom, 2) == top_frames(b.symptom, 2) && have_same_instructions &&
            (names_its_cause(b.symptom) || ours.shares_one_with(theirs)));
  if (!is_miscompilation(a.finding.verdict) && a.finding.verdict != Verdict::Hang) {
    // A validator complains of whatever uses a bad value, and goes on to say where that is.
    if (a.finding.verdict == Verdict::InvalidOutput && are_alike && ours.has_rare() &&
        function_in(a.symptom).empty() && function_in(b.symptom).empty())
      return true;
    if (gist_of(a.symptom) != gist_of(b.symptom)) return false;
    if (names_its_cause(a.symptom))
      return a.symptom.find('\'') == std::string::npos
                 ? !are_unrelated(a, b)
                 : (have_same_instructions && ours.shares_one_with(theirs));
    // GLSL has other functions for 1D images, and OpenGL ES none.
    return are_alike && function_in(a.symptom) == function_in(b.symptom) &&
           contains(a.shape, "1D image") == contains(b.shape, "1D image");
  }
  if (a.culprit && b.culprit) {
    if (have_one_culprit(a, b)) return true;
    if (!a.culprit->opcode.starts_with("OpImage") || !b.culprit->opcode.starts_with("OpImage"))
      return false;
  }
  return are_alike;
}

// A capability that a reduced case declares and does not use has put the compiler in another mode.
// Any instruction may go wrong there.
bool need_one_mode(Runner& runner, const Side& a, const Side& b) {
  const auto has_idle_capability = [&](const Side& side) {
    for (uint32_t i = 0; i < side.test.shaders.size(); ++i)
      for (const spv::Capability each : capabilities_of(side.test.shaders[i].module)) {
        if (!Ingredients({name_of("Capability", word(each))}).shares_one_with(a.ingredients))
          continue;
        Case without = side.test;
        std::erase(without.shaders[i].module.instructions,
                   Instruction{Op::OpCapability, 0, 0, {word(each)}});
        if (!runner.why_illegal(without) &&
            !capabilities_in_use(View(recorded(side.test), i)).contains(each))
          return true;
      }
    return false;
  };
  return a.ingredients.oddities == b.ingredients.oddities && has_idle_capability(a) &&
         has_idle_capability(b);
}

bool cure_each_other(Runner& runner, const Route& route, const Side& ours, const Side& known) {
  const auto is_of_known_opcode = [&](const Trigger& trigger) {
    // OpSpecConstantOp stands for many, which at least their results tell apart.
    return std::ranges::any_of(known.finding.triggers, [&](const Trigger& each) {
      return each.opcode == trigger.opcode &&
             specialized_result(each) == specialized_result(trigger);
    });
  };
  const bool same_opcode = std::ranges::any_of(ours.finding.triggers, is_of_known_opcode);
  const auto cures = [&](const Side& healer, const Side& patient) {
    std::vector<Trigger> triggers = healer.finding.triggers;
    std::erase_if(triggers, is_guess);
    // To change what carries a value to its output may cure all sorts of bugs.
    if (!same_opcode)
      std::erase_if(triggers, [](const Trigger& each) {
        return says_little(each) || (each.conditions.empty() && !is_rare_opcode(each.opcode));
      });
    return is_cured_by(runner, route, patient.test, triggers);
  };
  // A wide rewrite takes away what two bugs need, so two different complaints ask for more.
  const bool needs_both = !same_opcode && !is_miscompilation(ours.finding.verdict) &&
                          ours.finding.verdict != Verdict::Crash &&
                          gist_of(ours.symptom) != gist_of(known.symptom);
  return needs_both ? cures(known, ours) && cures(ours, known)
                    : cures(known, ours) || cures(ours, known);
}

// The route has the known bug too. Passes may share code, so in two of them one case has to fail in
// the other's.
bool is_within_reach(Runner& runner, const Failure& reduced, const Side& ours, const Side& known) {
  const size_t stage = reduced.judgement.blamed_stage;
  const auto fails = [&](Case test, const Side& with_passes_of) {
    test.opt_passes = with_passes_of.test.opt_passes;
    const Judgement seen = try_variant(runner, reduced.route, test);
    return seen.failed() && seen.blamed_stage == stage &&
           may_be_one(seen.verdict, ours.finding.verdict);
  };
  if (!ours.finding.pass.empty() && !known.finding.pass.empty() &&
      ours.finding.pass != known.finding.pass && !fails(known.test, ours) &&
      !fails(ours.test, known))
    return false;
  return contains(known.finding.affected, reduced.route.stages[stage]->full_name()) ||
         fails(known.test, known);
}

}  // namespace

bool may_be_one(Verdict a, Verdict b) {
  const auto is_damage = [](Verdict each) {
    return each == Verdict::Crash || each == Verdict::WrongResult;
  };
  return is_same_kind(a, b) || (is_damage(a) && is_damage(b));
}

std::string component_of(const std::string& blame) {
  return blame == "glslang" ? "cross" : blame == "gles" ? "gl" : build_of(blame);
}

bool may_be_twins(const Finding& a, const Finding& b) {
  if (share_one(a.signatures, b.signatures)) return true;
  if (!rule_in(a.route).empty() || !rule_in(b.route).empty()) return false;
  return a.is_reduced && b.is_reduced && share_code(a, b) && may_be_one(a.verdict, b.verdict);
}

bool are_twins(Runner& runner, const Failure& reduced, const Finding& finding, const Finding& known,
               const Case& known_case) {
  const Side ours{finding, reduced.test};
  const Side theirs{known, known_case};
  const bool is_named = is_told_by_signature(reduced.judgement);
  const bool has_signature = std::ranges::any_of(known.signatures, [&](const std::string& each) {
    return contains(finding.signatures, each) ||
           (is_named && each.starts_with(finding.signatures[0] + "|"));
  });
  // Where the target itself has stopped, its message or its stack names the mistake.
  if (has_signature && is_named && (finding.verdict != Verdict::InvalidOutput || !known.is_reduced))
    return true;
  const auto are_alike = [&] {
    return (has_signature && !(is_named && are_unrelated(ours, theirs))) ||
           have_one_mistake(ours, theirs) || have_one_recipe(ours, theirs) ||
           cure_each_other(runner, reduced.route, ours, theirs);
  };
  return !crash_apart(ours, theirs) &&
         ((is_same_kind(finding.verdict, known.verdict) && are_alike()) ||
          need_one_mode(runner, ours, theirs)) &&
         is_within_reach(runner, reduced, ours, theirs);
}

}  // namespace spvhunt
