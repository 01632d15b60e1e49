#include "oracles/targets/support.h"

namespace spvhunt {
namespace {

using spv::Capability;

bool is_early_cross(const Target& target) {
  return target.role == Role::Cross && target.version < "1.4";
}

// Where the language has no way to say it, SPIRV-Cross makes no claim.
std::optional<std::string> beyond_glsl(const Module& module) {
  if (contains(capabilities_of(module), Capability::VariablePointersStorageBuffer) ||
      contains(capabilities_of(module), Capability::VariablePointers))
    return "GLSL has no variable pointers";
  if (contains(capabilities_of(module), Capability::ExpectAssumeKHR))
    return "GLSL has no assumptions";
  if (!float_controls_of(module).empty()) return "GLSL has no float controls";
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::Aliased))
      return "glslang does not mark the buffers that may alias";
  if (std::ranges::any_of(module.instructions, &Instruction::wide_literals))
    return "GLSL has no switch on 64 bits";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_unsupported(const Target& target, const Case& test) {
  if (target.role == Role::Driver) return beyond_device(target, test);
  if (target.role != Role::Cross) return std::nullopt;
  for (const Shader& shader : test.shaders) {
    if (auto reason = beyond_glsl(shader.module)) return reason;
    if (is_early_cross(target) && contains(capabilities_of(shader.module), Capability::DotProduct))
      return "it came before integer dot products";
  }
  return std::nullopt;
}

bool declines_feature(const Target& target, std::string_view message) {
  constexpr std::string_view phrases[] = {
      "not supported",  "does not support",    "Unsupported",  "unsupported",
      "only supported", "cannot be expressed", "Unimplemented"};
  return target.role == Role::Cross && std::ranges::any_of(phrases, [&](std::string_view phrase) {
           return message.find(phrase) != message.npos;
         });
}

Profile within(const Target& target, Profile profile) {
  if (target.role == Role::Cross)
    for (const Feature each :
         {Feature::Aliasing, Feature::Assumptions, Feature::BufferPointers,
          Feature::VariablePointers, Feature::SignedZero, Feature::RoundEven, Feature::RoundToZero,
          Feature::KeepDenormals16, Feature::KeepDenormals32, Feature::FlushDenormals})
      profile.features.set(each, false);
  if (is_early_cross(target)) profile.features.set(Feature::DotProducts, false);
  if (target.role != Role::Driver) return profile;
  return {profile.features & Features::offered_by(target.device.features),
          std::min(profile.newest, target.device.newest_spirv),
          profile.subgroup_sizes & target.device.limits.subgroup_sizes};
}

}  // namespace spvhunt
