// The device features that a module needs, whatever pipeline it is in.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// False for one that Vulkan lacks, or whose feature spvhunt does not enable.
bool can_enable(spv::Capability capability);

// The module may be invalid.
void add_module_needs(const Module& module, DeviceFeatures& features);

}  // namespace spvhunt
