// What OpenGL and OpenGL ES, with their kinds of GLSL, can express and do promise.
#pragma once

#include "generators/generate.h"
#include "oracles/targets/target.h"

namespace spvhunt {

// The reason, or nothing when the case is worth a try. The executor knows of further limits.
std::optional<std::string> beyond_opengl(const Target& target, const Case& test);

// Why a result that differs from Vulkan's may be right all the same.
std::optional<std::string> unpromised_by_opengl(const Target& target, const Case& test);

Profile within_opengl(const Target& target, Profile profile);

}  // namespace spvhunt
