// Which of the profile's features one case uses.

#include "generators/core/swarm.h"
#include "spirv/grammar/newer.h"

namespace spvhunt {
namespace {

using enum Feature;

// Some tools skip a module that has one of these, switch most passes off, or nearly always fail.
constexpr Feature rare_features[] = {DotProducts,      Gaps,        Aliasing,       BufferPointers,
                                     VariablePointers, DebugInfo,   Specialization, Addresses,
                                     Assumptions,      ShaderClock, Trinary,        Maintenance8,
                                     MemoryModel,      BallotKhr,   BallotAmd,      Reconvergence,
                                     UniformSubgroups, FastMath,    CubeFace};

// These shape the whole case, so each has a share of its own, in percent.
constexpr std::pair<Feature, uint32_t> shares[] = {
    {Graphics, 20},
    {Pixels, 3},
    {Images, 30},
    {Subgroups, 25},
    {SharedMemory, 20},
    {Atomics, 20},
    {Robust, 6},
    // These share out the cases with images. Many must be within the reach of OpenGL ES.
    {Sampling, 70},
    {VulkanImages, 45},
    {DesktopImages, 60},
    {UnknownFormats, 30},
    {Multisample, 40},
    {Sparse, 10}};

struct Rule {
  Feature feature;
  std::initializer_list<Feature> others;
};

// The others add to the feature, and go with it.
constexpr Rule extensions[] = {
    {Floats, {Matrices, Precise, Inexact, FloatAtomics, FastMath, CubeFace}},
    {Robust, {Robust2}},
    {Images,
     {Sampling, TexelBuffers, ImageArrays, CubeArrays, Multisample, UnknownFormats, Sparse}},
    {Sampling, {GatherOffsets, MirrorClamp, Anisotropy, Recreation}},
    {Graphics,
     {Tessellation, Geometry, DrawParameters, Indirect, Demote, InterpolateAt, PerVertex,
      InputAttachments, StageStores}},
    {Tessellation, {LatePatchSize}},
    {SharedMemory, {ZeroedMemory}},
    {Int64, {Atomics64}},
    {Atomics, {Atomics64, FloatAtomics}},
    {FloatAtomics, {FloatMinMax}},
    {Subgroups,
     {SubgroupMath, Shuffles, Clusters, Quads, SubgroupTypes, Rotate, BallotKhr, BallotAmd,
      UniformSubgroups, Reconvergence}},
};

// The others cannot be had beside the feature.
constexpr Rule conflicts[] = {
    {Pixels, {Graphics, Images, Robust, Grid, SharedMemory, Atomics, Subgroups, Precise, Inexact}},
    {Graphics, {Images, Robust, Grid, SharedMemory, Atomics, Subgroups, Precise, Inexact}},
    {Robust, {BufferPointers, VariablePointers}},
    // Coherent and Volatile are no decorations there.
    {MemoryModel, {Volatile, Addresses}},
    // The buffer that invocations share is the fourth, and the last that every device has.
    {Atomics, {Aliasing, DescriptorArrays}},
    // After a return that only some take, nothing says that all come together again.
    {SharedMemory, {Returns, Aliasing, DescriptorArrays}},
    // It leaves switches open, and allows few blocks more than one predecessor.
    {Reconvergence, {Switches, Unreachable}},
};

uint32_t chance_of(Feature feature, uint32_t usual) {
  const auto* share = std::ranges::find(shares, feature, &std::pair<Feature, uint32_t>::first);
  if (share != std::end(shares)) return share->second;
  return contains(rare_features, feature) ? usual / 3 : usual;
}

Features possible_features(const Profile& profile) {
  Features possible = profile.features;
  const auto keep_if = [&](bool condition, std::initializer_list<Feature> features) {
    for (const Feature each : features)
      if (!condition) possible.set(each, false);
  };
  // Vulkan takes non-semantic instructions without an extension from 1.3 on, as it does SPIR-V 1.6.
  keep_if(profile.newest >= Version::V1_6, {DebugInfo});
  keep_if(profile.newest >= Version::V1_3, {Subgroups, MemoryModel, FastMath});
  keep_if(profile.subgroup_sizes != 0, {Subgroups});
  // A build with older headers has a validator to match.
  keep_if(operand_kind("ExecutionMode").find(word(newer::fast_math_default)) != nullptr,
          {Reconvergence, FastMath});
  return possible;
}

}  // namespace

Features draw_features(Choices& choices, const Profile& profile) {
  const uint32_t usual = choices.among({35U, 55U, 70U, 85U});
  Features possible = possible_features(profile);
  Features drawn;
  for (uint32_t i = 0; i < word(Always); ++i) {
    const auto feature = static_cast<Feature>(i);
    // The plan of a tessellation draws that one.
    const bool is_drawn = feature == LatePatchSize || choices.percent(chance_of(feature, usual));
    drawn.set(feature, possible.has(feature) && (is_drawn || possible.insists_on(feature)));
  }
  for (auto rule = std::rbegin(extensions); rule != std::rend(extensions); ++rule)
    if (possible.has(rule->feature) && std::ranges::any_of(rule->others, [&](Feature each) {
          return possible.insists_on(each);
        })) {
      possible.insist_on(rule->feature);
      drawn.set(rule->feature, true);
    }
  for (const auto& [feature, others] : conflicts)
    for (const Feature other : others)
      if (drawn.has(feature) && drawn.has(other))
        drawn.set(possible.insists_on(other) && !possible.insists_on(feature) ? feature : other,
                  false);
  for (const auto& [feature, others] : extensions)
    for (const Feature other : others) drawn.set(other, drawn.has(other) && drawn.has(feature));
  if (drawn.has(Subgroups) && !drawn.has(Reconvergence)) drawn.set(Returns, false);
  if (!drawn.has(SharedMemory) && !drawn.has(Atomics)) drawn.set(MemoryModel, false);
  return drawn;
}

Profile for_stage(Profile profile) {
  for (const Feature each :
       {Blocks,       PushConstants, DescriptorArrays, Aliasing, BufferPointers, VariablePointers,
        EntryPoints,  Addresses,     ShaderClock,      Robust,   Maintenance8,   Grid,
        SharedMemory, Atomics,       Subgroups,        Images,   Pixels,         Precise,
        Inexact,      FastMath,      CubeFace})
    profile.features.set(each, false);
  return profile;
}

}  // namespace spvhunt
