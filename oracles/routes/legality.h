// Legal is more than valid: the one gate for generated cases, tool output and reduction candidates.
#pragma once

#include "oracles/routes/toolbox.h"

namespace spvhunt {

// What is wrong, by the newest validator or by Vulkan's rules for pipelines; nothing if legal.
std::optional<std::string> why_illegal(const Case& test, Toolbox& toolbox, Limits limits = {});

// The validator's part alone.
std::optional<std::string> why_invalid(const Module& module, const Case& test, Toolbox& toolbox,
                                       Limits limits = {});

}  // namespace spvhunt
