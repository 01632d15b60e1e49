#include "generators/core/swarm.h"

#include "generators/recipes/recipes.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// Some tools skip a module that has one of these, switch most passes off, or nearly always fail.
constexpr Feature rare_features[] = {Feature::DotProducts,      Feature::Gaps,
                                     Feature::Aliasing,         Feature::BufferPointers,
                                     Feature::VariablePointers, Feature::DebugInfo,
                                     Feature::Specialization,   Feature::Addresses,
                                     Feature::Assumptions,      Feature::ShaderClock,
                                     Feature::Trinary};

Features draw_features(Choices& choices, const Profile& profile) {
  const uint32_t chance = choices.among({35U, 55U, 70U, 85U});
  Features drawn;
  for (uint32_t i = 0; i < word(Feature::Always); ++i) {
    const auto feature = static_cast<Feature>(i);
    drawn.set(feature, choices.percent(contains(rare_features, feature) ? chance / 3 : chance));
  }
  // Vulkan takes non-semantic instructions without an extension from 1.3 on, as it does SPIR-V 1.6.
  if (profile.newest < Version::V1_6) drawn.set(Feature::DebugInfo, false);
  drawn = drawn & profile.features;
  if (!drawn.has(Feature::Floats))
    for (const Feature each : {Feature::Matrices, Feature::Precise, Feature::Inexact})
      drawn.set(each, false);
  return drawn;
}

void draw_floats(Choices& choices, Swarm& swarm) {
  using enum spv::ExecutionMode;
  const auto has = [&](Feature feature) { return swarm.features.has(feature); };
  swarm.floats = choices.among({10U, 25U, 60U});
  swarm.float_widths = {32};
  if (has(Feature::Float16)) swarm.float_widths.push_back(16);
  if (has(Feature::Float64)) swarm.float_widths.push_back(64);
  // Some tools fold no float at all under a float control.
  for (const uint32_t width :
       has(Feature::Precise) && choices.coin() ? swarm.float_widths : Words()) {
    const auto add = [&](spv::ExecutionMode mode) {
      swarm.float_controls.emplace_back(mode, width);
    };
    if (has(Feature::SignedZero)) add(SignedZeroInfNanPreserve);
    if (width == 32 && has(Feature::RoundToZero) && choices.coin())
      add(RoundingModeRTZ);
    else if (has(Feature::RoundEven))
      add(RoundingModeRTE);
    if (width == 32 && has(Feature::FlushDenormals) && choices.coin())
      add(DenormFlushToZero);
    else if (width != 64 && has(width == 16 ? Feature::KeepDenormals16 : Feature::KeepDenormals32))
      add(DenormPreserve);
  }
  swarm.float_widths.push_back(32);
}

bool is_possible(const Operation& operation, const Swarm& swarm) {
  if (operation.typing.gives_pair()) return swarm.features.has(Feature::Extended);
  if (operation.opcode.op == Op::OpExtInst) return swarm.features.has(Feature::Glsl);
  return operation.typing.operands[0] != OperandRule::OtherWidth ||
         std::ranges::min(swarm.widths) != std::ranges::max(swarm.widths);
}

}  // namespace

Swarm::Swarm(Choices& choices, const Profile& profile)
    : features(draw_features(choices, profile)),
      version(std::min(choices.among(all_versions), profile.newest)),
      // Some sizes fill no whole subgroup.
      workgroup_size(choices.among({64U, 64U, 64U, 128U, 32U, 16U, 8U, 1U, 37U, 100U})),
      groups(round_up(choices.among({64U, 64U, 96U, 128U}), workgroup_size) / workgroup_size),
      widths(choices.between(1, 4), 32),
      constants(choices.among({10U, 20U, 25U, 40U})),
      signed_types(features.has(Feature::Signed) ? choices.among({25U, 50U, 90U}) : 0),
      mixed_signs(choices.among({0U, 20U, 60U})),
      vectors(features.has(Feature::Vectors) ? choices.among({10U, 25U, 50U}) : 0) {
  for (const auto& [feature, width] :
       {std::pair{Feature::Int8, 8U}, {Feature::Int16, 16U}, {Feature::Int64, 64U}})
    if (features.has(feature)) widths.insert(widths.end(), choices.between(1, 3), width);

  if (features.has(Feature::Floats)) draw_floats(choices, *this);

  for (const Operation* operation : all_operations()) {
    const uint32_t weight = choices.among({0U, 2U, 2U, 3U, 8U});
    // Rules for adding and multiplying outnumber all others; and some operation must be left.
    const bool is_basic = contains(std::array{Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpSNegate},
                                   operation->opcode.op);
    operation_weights.push_back(is_possible(*operation, *this) ? weight + (is_basic ? 3 : 0) : 0);
  }
  for (const Recipe* recipe : all_recipes()) {
    const bool is_about_floats =
        recipe->needs >= Feature::Floats && recipe->needs <= Feature::Inexact;
    const uint32_t factor =
        choices.among({0U, 2U, 2U, 3U, 6U}) * (is_about_floats ? floats / 10 : 1);
    const bool is_staple = recipe == all_recipes().front();
    recipe_weights.push_back(
        features.has(recipe->needs) ? recipe->weight * std::max(factor, is_staple ? 1U : 0U) : 0);
  }
}

}  // namespace spvhunt
