// What a case asks of a Vulkan device.
#pragma once

#include "oracles/targets/target.h"

namespace spvhunt {

// Those that the case names, and those that its modules' capabilities imply.
DeviceFeatures needed_features(const Case& test);

// By the names of the device's properties.
std::vector<std::string> float_controls_of(const Module& module);

// The reason, or nothing when the device can take the case.
std::optional<std::string> beyond_device(const Target& target, const Case& test);

}  // namespace spvhunt
