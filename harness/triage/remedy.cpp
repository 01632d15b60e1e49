#include "harness/triage/remedy.h"

#include "harness/steering/ingredients.h"
#include "harness/steering/kinship.h"
#include "harness/steering/omission.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

// Shares of the passing cases that a remedy may touch. An omission leaves the rest of a case under
// test, and a shape none of it.
constexpr double rare = 0.15;
constexpr double rare_shape = 0.07;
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

// The widest first. One mistake that has shown in two siblings is most likely in the others too.
std::vector<Trigger> omissions_of(const Trigger& site, const Finding& known) {
  std::vector<Trigger> omissions;
  const auto earlier = std::ranges::find_if(
      known.omissions.rbegin(), known.omissions.rend(),
      [&](const Trigger& each) { return are_siblings(each.opcode, site.opcode); });
  if (earlier != known.omissions.rend())
    omissions.push_back({earlier->opcode == site.opcode ? site.opcode : family_of(site.opcode),
                         shared_by(earlier->conditions, site.conditions)});
  // The reducer cannot move an instruction to another stage.
  Trigger anywhere = site;
  if (std::erase_if(anywhere.conditions, is_stage) != 0 && is_rare_opcode(site.opcode))
    omissions.push_back(std::move(anywhere));
  omissions.push_back(site);
  return omissions;
}

std::optional<Priced<Trigger>> best_omission(Runner& runner, const Failure& reduced,
                                             const Finding& known, const Finding& again,
                                             std::span<const SharedCase> passed,
                                             Recurrence recurrence) {
  std::vector<Trigger> sites = omissions_in(reduced.test);
  if (const std::optional<Trigger> culprit = culprit_of(reduced.test, again))
    std::ranges::stable_partition(sites, [&](const Trigger& each) { return each == *culprit; });
  const double unmatched = share_of(passed, [](const Case&) { return false; });
  std::vector<Priced<Trigger>> candidates;
  for (const Trigger& site : sites)
    for (const Trigger& omission : omissions_of(within_modes_of(reduced.test, site), known)) {
      if (contains(known.omissions, omission)) continue;
      const double share =
          share_of(passed, [&](const Case& each) { return has_match(each, omission); });
      // One sighting, or a guess at siblings, takes away nothing that has been seen to work.
      const bool is_guess = recurrence == Recurrence::First || omission.opcode != site.opcode;
      if (!is_guess || (share == unmatched && is_rare_opcode(site.opcode)))
        candidates.push_back({omission, std::max(share, rare)});
    }
  std::ranges::stable_sort(candidates, {}, &Priced<Trigger>::share);
  for (const Priced<Trigger>& each : candidates)
    if (each.share <= widest_omission &&
        is_cured_by(runner, reduced.route, reduced.test, {&each.remedy, 1}))
      return each;
  return std::nullopt;
}

std::optional<Shape> best_shape(const Failure& reduced, const Finding& known,
                                const Target& found_on, std::span<const SharedCase> passed,
                                Recurrence recurrence) {
  const Shape whole = shape_of(reduced.test, reduced.test.opt_passes);
  // A reduced case has traits by chance too. What two of them share is nearer to what the bug
  // needs.
  const Shape shared =
      known.avoided_shapes.empty() ? Shape() : shared_by(known.avoided_shapes.back(), whole);
  // The few passing cases say little about a rare feature, so one sighting does not condemn it.
  const bool costs_a_pass = found_on.role == Role::Optimizer && std::ranges::any_of(whole, is_pass);
  const bool may_guess = Ingredients(shape_of(reduced.test, {})).has_rare() &&
                         (recurrence != Recurrence::First || costs_a_pass);
  const Shape essence = may_guess ? essence_of(whole) : Shape();
  for (const Shape& shape : {shared, essence, whole}) {
    // Two that share little may be two ways into the bug; only passing cases can tell.
    const bool can_tell =
        passed.size() >= enough_passed && shape.size() > 1 && std::ranges::none_of(shape, is_pass);
    const bool says_enough = shape == essence || shape.size() * 2 > whole.size() || can_tell ||
                             (costs_a_pass && shape.size() > 1 && known.avoided_shapes.size() > 1);
    if (shape.empty() || !says_enough || contains(known.avoided_shapes, shape)) continue;
    // This costs a case only that pass.
    if (found_on.role == Role::Optimizer && std::ranges::any_of(shape, is_pass)) return shape;
    const auto matches = [&](const Case& each) {
      return has_all_of(shape_of(each, reduced.test.opt_passes), shape);
    };
    if (share_of(passed, matches) <= (recurrence == Recurrence::Often ? widest_shape : rare_shape))
      return shape;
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
                const Target& found_on, std::span<const SharedCase> passed, Finding& again,
                Recurrence recurrence) {
  // Whether a driver's result is wrong often depends on the values, and then seldom shows.
  if (recurrence == Recurrence::First && found_on.is_driver() && is_miscompilation(again.verdict))
    return false;
  const std::optional<Priced<Trigger>> omission =
      best_omission(runner, reduced, known, again, passed, recurrence);
  const std::optional<Shape> shape = best_shape(reduced, known, found_on, passed, recurrence);
  // Where control flow is needed, the instructions inside it are often any that will stay there.
  const bool prefers_shape =
      shape && (!omission || (omission->share > widest_shape && passed.size() >= enough_passed) ||
                has_control_flow(reduced.test));
  if (prefers_shape)
    again.avoided_shapes.push_back(*shape);
  else if (omission)
    again.omissions.push_back(omission->remedy);
  return shape || omission;
}

}  // namespace spvhunt
