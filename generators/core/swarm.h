// One case's own features and leanings. Leaving things out lets the rest meet more often.
#pragma once

#include "generators/core/choices.h"
#include "generators/generate.h"

namespace spvhunt {

struct Swarm {
  Swarm(Choices& choices, const Profile& profile);

  Features features;
  Version version;
  uint32_t workgroup_size;
  uint32_t groups;

  std::vector<uint32_t> widths;  // of integers; likelier ones are repeated
  // Chances, in percent.
  uint32_t constants;
  uint32_t signed_types;
  uint32_t mixed_signs;  // of an operand's signedness being drawn apart from the result's
  uint32_t vectors;
  // By index in all_operations() and all_recipes().
  std::vector<uint32_t> operation_weights;
  std::vector<uint32_t> recipe_weights;

  uint32_t invocations() const { return workgroup_size * groups; }
};

}  // namespace spvhunt
