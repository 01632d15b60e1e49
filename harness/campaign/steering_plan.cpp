#include "harness/campaign/steering_plan.h"

#include "generators/core/choices.h"
#include "harness/campaign/recheck.h"
#include "harness/reducer/subject.h"
#include "harness/steering/gpu_safety.h"
#include "harness/steering/omission.h"
#include "harness/steering/shape.h"
#include "harness/steering/steer.h"
#include "oracles/routes/legality.h"

namespace spvhunt {
namespace {

constexpr uint32_t trial_percent = 2;

// A shape that names a pass is kept away by leaving that pass out, where the route lets us.
// Nothing when the case has to be left off the route.
std::optional<Passes> passes_that_avoid(const Case& test, const Route& route,
                                        std::span<const Shape> avoided, Toolbox& toolbox) {
  if (avoided.empty()) return test.opt_passes;
  // What runs the optimizer inside itself has its usual passes.
  Passes fixed;
  Passes own;
  for (const Target* stage : route.stages)
    if (stage->role == Role::Optimizer)
      own = toolbox.expand(*stage, test.opt_passes);
    else if (!stage->embeds.empty())
      fixed = expand_linked_recipe("-O");
  const auto is_avoided = [&](const Shape& shape) {
    return std::ranges::any_of(avoided, [&](const Shape& part) { return has_all_of(shape, part); });
  };
  if (is_avoided(shape_of(test, fixed))) return std::nullopt;
  if (own.empty()) return test.opt_passes;
  const Shape shape = shape_of(test, own);
  if (!is_avoided(shape)) return test.opt_passes;
  for (const Shape& part : avoided)
    if (has_all_of(shape, part))
      std::erase_if(own, [&](const std::string& pass) { return contains(part, pass); });
  return !own.empty() && meets_preconditions(own) ? std::optional(own) : std::nullopt;
}

}  // namespace

SteeredCase steer_for_route(const Case& test, uint64_t seed, const Route& route,
                            std::vector<KnownFinding> known, Toolbox& toolbox) {
  SteeredCase result;
  // What goes wrong with mutants says nothing of valid modules, nor the other way round.
  std::erase_if(known, [&](const KnownFinding& each) {
    return rule_in(each->route).empty() == route.breaks_rules();
  });
  // glslang compiles a twin of the case as it was generated.
  if (known.empty() || route.stages[0]->role == Role::Glslang) return result;
  Choices choices(digest("trial", seed));
  if (choices.percent(trial_percent)) {
    const KnownFinding chosen = choices.among(known);
    if (!endangers_gpu(*chosen, route, toolbox.catalog())) result.on_trial = chosen;
    std::erase(known, result.on_trial);
  }
  std::vector<Shape> avoided;
  for (const KnownFinding& each : known)
    std::ranges::copy(each->avoided_shapes, std::back_inserter(avoided));
  std::vector<Trigger> triggers = triggers_of(known);
  std::optional<Case> trimmed = with_omissions(test, triggers);
  const std::optional<Passes> passes =
      passes_that_avoid(trimmed ? *trimmed : test, route, avoided, toolbox);
  if (!passes) return {.is_avoided = true};
  if (trimmed) {
    // A constant may be more than the code after it was made to take.
    if (why_illegal(*trimmed, toolbox)) return {.is_avoided = true};
    result.trimmed_outcome = interpret(*trimmed, {.step_budget = short_step_budget});
    if (!result.trimmed_outcome->is_sound()) return {.is_avoided = true};
  }
  std::erase_if(triggers, is_omission);
  result.rewritten = steer(trimmed ? *trimmed : test, triggers);
  result.needs_check = result.rewritten.has_value();
  if (!result.rewritten) result.rewritten = std::move(trimmed);
  if (*passes != test.opt_passes) {
    if (!result.rewritten) result.rewritten = test;
    result.rewritten->opt_passes = *passes;
  }
  if (!result.rewritten) return result;
  if (endangers(route, *result.rewritten, test)) return {.is_avoided = true};
  std::string& note = result.rewritten->history.emplace_back("steered round");
  for (const KnownFinding& each : known) note += " " + each->id;
  return result;
}

}  // namespace spvhunt
