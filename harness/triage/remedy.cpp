#include "harness/triage/remedy.h"

#include "harness/steering/omission.h"
#include "harness/steering/shape.h"

namespace spvhunt {
namespace {

// Shares of the passing cases that a remedy may touch. An omission leaves the rest of a case under
// test, and a shape none of it.
constexpr double rare = 0.15;
constexpr double widest_shape = 0.25;
constexpr double widest_omission = 0.5;
constexpr size_t enough_passed = 16;

// By the rule of succession, so that a few cases prove little.
double share_of(std::span<const SharedCase> passed, absl::FunctionRef<bool(const Case&)> matches) {
  const auto count =
      std::ranges::count_if(passed, [&](const SharedCase& each) { return matches(*each); });
  return static_cast<double>(count + 1) / static_cast<double>(passed.size() + 2);
}

template <class Remedy>
struct Priced {
  Remedy remedy;
  double share;
};

// A reduced case has traits by chance too. What two of them share is nearer to what the bug needs.
std::vector<Traits> widest_first(const Traits& traits, const Traits* earlier) {
  const Traits shared = earlier != nullptr ? shared_by(*earlier, traits) : traits;
  return {shared, traits};
}

std::optional<Priced<Trigger>> best_omission(Runner& runner, const Failure& reduced,
                                             const Finding& known, const Finding& again,
                                             std::span<const SharedCase> passed) {
  std::vector<Trigger> sites = omissions_in(reduced.test);
  if (const std::optional<Trigger> culprit = culprit_of(reduced.test, again))
    std::ranges::stable_partition(sites, [&](const Trigger& each) { return each == *culprit; });
  std::vector<Priced<Trigger>> candidates;
  for (const Trigger& site : sites) {
    const auto earlier = std::ranges::find(known.omissions.rbegin(), known.omissions.rend(),
                                           site.opcode, &Trigger::opcode);
    for (Traits& traits : widest_first(
             site.conditions, earlier != known.omissions.rend() ? &earlier->conditions : nullptr)) {
      const Trigger omission{site.opcode, std::move(traits)};
      if (contains(known.omissions, omission)) continue;
      const double share =
          share_of(passed, [&](const Case& each) { return has_match(each, omission); });
      candidates.push_back({omission, std::max(share, rare)});
    }
  }
  std::ranges::stable_sort(candidates, {}, &Priced<Trigger>::share);
  for (const Priced<Trigger>& each : candidates)
    if (each.share <= widest_omission &&
        is_cured_by(runner, reduced.route, reduced.test, {&each.remedy, 1}))
      return each;
  return std::nullopt;
}

std::optional<Shape> best_shape(const Failure& reduced, const Finding& known,
                                const Target& found_on, std::span<const SharedCase> passed) {
  const Shape whole = shape_of(reduced.test, reduced.test.opt_passes);
  for (const Shape& shape :
       widest_first(whole, known.avoided_shapes.empty() ? nullptr : &known.avoided_shapes.back())) {
    // Two that share little may be two ways into the bug; only passing cases can tell.
    const bool can_tell =
        passed.size() >= enough_passed && shape.size() > 1 && std::ranges::none_of(shape, is_pass);
    if (shape.empty() || (shape.size() * 2 <= whole.size() && !can_tell) ||
        contains(known.avoided_shapes, shape))
      continue;
    // This costs a case only that pass.
    if (found_on.role == Role::Optimizer && std::ranges::any_of(shape, is_pass)) return shape;
    const auto matches = [&](const Case& each) {
      return has_all_of(shape_of(each, reduced.test.opt_passes), shape);
    };
    if (share_of(passed, matches) <= widest_shape) return shape;
  }
  return std::nullopt;
}

bool has_control_flow(const Case& test) {
  return std::ranges::any_of(test.shaders, [](const Shader& shader) {
    return std::ranges::count(shader.module.instructions, Op::OpLabel, &Instruction::op) > 1;
  });
}

}  // namespace

bool add_remedy(Runner& runner, const Failure& reduced, const Finding& known,
                const Target& found_on, std::span<const SharedCase> passed, Finding& again) {
  const std::optional<Priced<Trigger>> omission =
      best_omission(runner, reduced, known, again, passed);
  const std::optional<Shape> shape = best_shape(reduced, known, found_on, passed);
  // Where control flow is needed, the instructions inside it are often any that will stay there.
  const bool prefers_shape =
      shape && (!omission || omission->share > widest_shape || has_control_flow(reduced.test));
  if (prefers_shape)
    again.avoided_shapes.push_back(*shape);
  else if (omission)
    again.omissions.push_back(omission->remedy);
  return shape || omission;
}

}  // namespace spvhunt
