// One case's own features and leanings. Leaving things out lets the rest meet more often.
#pragma once

#include "generators/core/choices.h"
#include "generators/generate.h"

namespace spvhunt {

Features draw_features(Choices& choices, const Profile& profile);
// Narrowed to what a body in a graphics stage can use: it stores to no buffer.
Profile for_stage(Profile profile);

struct Swarm {
  Swarm(Choices& choices, const Profile& profile);

  Features features;
  Version version;
  uint32_t workgroup_size;
  uint32_t groups = 0;
  // Those two along each axis.
  Extent local_size{};
  Extent group_counts{};
  uint32_t subgroup_size = 0;  // 0 in a case without subgroup operations
  // Under the Vulkan memory model: barriers make memory available and visible, not only accesses.
  bool barriers_publish = false;

  std::vector<uint32_t> widths;        // of integers; likelier ones are repeated
  std::vector<uint32_t> float_widths;  // empty in a case without floats
  std::vector<std::pair<spv::ExecutionMode, uint32_t>> float_controls;  // each with its width
  // Chances, in percent.
  uint32_t constants;
  uint32_t signed_types;
  uint32_t mixed_signs;  // of an operand's signedness being drawn apart from the result's
  uint32_t vectors;
  uint32_t floats = 0;
  // By index in all_operations() and all_recipes().
  std::vector<uint32_t> operation_weights;
  std::vector<uint32_t> recipe_weights;

  bool has_control(spv::ExecutionMode mode, uint32_t width) const {
    return contains(float_controls, std::pair(mode, width));
  }
  uint32_t invocations() const { return workgroup_size * groups; }
};

}  // namespace spvhunt
