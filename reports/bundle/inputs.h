#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// The case's buffers, images, views, samplers, pipeline state and steps, a line for each.
std::string inputs_text(const Case& test);

}  // namespace spvhunt
