#include "harness/campaign/steering_plan.h"

#include "generators/core/choices.h"
#include "harness/steering/omission.h"
#include "harness/steering/steer.h"

namespace spvhunt {
namespace {

constexpr uint32_t trial_percent = 2;

bool has_avoided_shape(const Case& test, const Route& route, std::span<const Shape> avoided,
                       Toolbox& toolbox) {
  if (avoided.empty()) return false;
  // What runs the optimizer inside itself has its usual passes.
  Passes passes;
  for (const Target* stage : route.stages)
    if (stage->role == Role::Optimizer)
      passes = toolbox.expand(*stage, test.opt_passes);
    else if (!stage->embeds.empty())
      passes = expand_linked_recipe("-O");
  const Shape shape = shape_of(test, passes);
  return std::ranges::any_of(avoided, [&](const Shape& part) { return has_all_of(shape, part); });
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
  std::vector<Shape> avoided;
  for (const KnownFinding& each : known)
    std::ranges::copy(each->avoided_shapes, std::back_inserter(avoided));
  if (has_avoided_shape(test, route, avoided, toolbox)) return {.is_avoided = true};
  std::optional<Case> trimmed = with_omissions(test, avoided);
  if (trimmed) {
    // A constant may be more than the code after it was made to take.
    result.trimmed_outcome = interpret(*trimmed);
    if (result.trimmed_outcome->status != Status::Defined ||
        result.trimmed_outcome->stored_poison())
      return {.is_avoided = true};
  }
  result.rewritten = steer(trimmed ? *trimmed : test, triggers_of(known));
  if (!result.rewritten) result.rewritten = std::move(trimmed);
  if (!result.rewritten) return result;
  std::string& note = result.rewritten->history.emplace_back("steered round");
  for (const KnownFinding& each : known) note += " " + each->id;
  return result;
}

}  // namespace spvhunt
