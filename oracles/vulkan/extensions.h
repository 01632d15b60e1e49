#pragma once

#include <cstdint>

namespace spvhunt {

// A feature that is the first member of its extension's structure. The structures' types are
// given as numbers because older headers lack them.
struct ExtensionFeature {
  const char* name;
  const char* extension;
  uint32_t structure_type;
};

constexpr ExtensionFeature extension_features[] = {
    {"shaderSubgroupClock", "VK_KHR_shader_clock", 1000181000},
    {"shaderExpectAssume", "VK_KHR_shader_expect_assume", 1000544000},
};

}  // namespace spvhunt
