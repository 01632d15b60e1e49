#pragma once

#include <cstdint>

namespace spvhunt {

// A feature that is the first member of its extension's structure. The structures' types are
// given as numbers because older headers lack them.
struct ExtensionFeature {
  const char* name;
  const char* extension;
  uint32_t structure_type;  // 0 when the extension itself is the feature
};

constexpr ExtensionFeature extension_features[] = {
    {"shaderSubgroupClock", "VK_KHR_shader_clock", 1000181000},
    {"shaderExpectAssume", "VK_KHR_shader_expect_assume", 1000544000},
    {"shaderTrinaryMinMax", "VK_AMD_shader_trinary_minmax", 0},
};

}  // namespace spvhunt
