#pragma once

#include "oracles/vulkan/feature_table.h"

namespace spvhunt {

using ExtensionFeature = DeviceFeature;

// Those that a distribution's validation layer does not know.
inline const std::vector<ExtensionFeature> extension_features = [] {
  std::vector<ExtensionFeature> recent;
  for (const DeviceFeature& each : device_features())
    if (each.is_recent) recent.push_back(each);
  return recent;
}();

}  // namespace spvhunt
