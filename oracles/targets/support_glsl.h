#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Where GLSL has no way to say it, or SPIRV-Cross does not try, it makes no claim.
std::optional<std::string> beyond_glsl(const Case& test);

}  // namespace spvhunt
