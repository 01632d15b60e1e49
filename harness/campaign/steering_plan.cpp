#include "harness/campaign/steering_plan.h"

#include "generators/core/choices.h"
#include "harness/steering/shape.h"
#include "harness/steering/steer.h"

namespace spvhunt {
namespace {

constexpr uint32_t trial_percent = 2;

bool has_avoided_shape(const Case& test, const Route& route, std::span<const KnownFinding> known,
                       Toolbox& toolbox) {
  if (std::ranges::all_of(known,
                          [](const KnownFinding& each) { return each->avoided_shapes.empty(); }))
    return false;
  // What runs the optimizer inside itself has its usual passes.
  Passes passes;
  for (const Target* stage : route.stages)
    if (stage->role == Role::Optimizer)
      passes = toolbox.expand(*stage, test.opt_passes);
    else if (!stage->embeds.empty())
      passes = expand_linked_recipe("-O");
  const Shape shape = shape_of(test, passes);
  return std::ranges::any_of(known, [&](const KnownFinding& finding) {
    return std::ranges::any_of(finding->avoided_shapes,
                               [&](const Shape& part) { return has_all_of(shape, part); });
  });
}

}  // namespace

SteeredCase steer_for_route(const Case& test, uint64_t seed, const Route& route,
                            std::vector<KnownFinding> known, Toolbox& toolbox) {
  SteeredCase result;
  if (known.empty()) return result;
  Choices choices(digest("trial", seed));
  if (choices.percent(trial_percent)) {
    result.on_trial = choices.among(known);
    std::erase(known, result.on_trial);
  }
  result.is_avoided = has_avoided_shape(test, route, known, toolbox);
  if (result.is_avoided) return result;
  result.rewritten = steer(test, triggers_of(known));
  if (!result.rewritten) return result;
  std::string& note = result.rewritten->history.emplace_back("steered round");
  for (const KnownFinding& each : known) note += " " + each->id;
  return result;
}

}  // namespace spvhunt
