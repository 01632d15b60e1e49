#pragma once

#include "generators/core/features.h"

namespace spvhunt {

// What the targets of a case can take. Generated cases stay within Vulkan's minimum limits.
struct Profile {
  Features features = Features::all();
  Version newest = Version::V1_6;
  // The sum of the sizes that subgroups can be pinned to.
  uint32_t subgroup_sizes = 4 + 8 + 16 + 32 + 64;

  bool operator==(const Profile&) const = default;
};

constexpr uint32_t default_case_size = 2000;
constexpr uint32_t max_case_size = 200'000;

// A valid case with no undefined behaviour, of about `size` instructions. The same arguments give
// the same case on any machine.
Case generate(uint64_t seed, uint32_t size = default_case_size, const Profile& profile = {});

}  // namespace spvhunt
