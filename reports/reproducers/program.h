#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// One C++ file that runs the case, after its prelude, with only the Vulkan loader.
std::string reproducer_program(const std::string& title, const Case& test,
                               const Outcome& reference);

// The N of the oldest Vulkan 1.N that takes the case's modules without an extension.
uint32_t vulkan_minor_for(const Case& test);

}  // namespace spvhunt
