// Vulkan's rules for how a graphics pipeline's modules fit together, which no validator of single
// modules can check.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Throws BadInput when one is broken. The modules must be valid, and check_references() must pass.
// Does nothing for a compute pipeline.
void check_stage_rules(const Case& test, const Pipeline& pipeline);

}  // namespace spvhunt
