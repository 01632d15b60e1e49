// A compute module can carry a GLSL twin: a shader that was written to do the same.
#pragma once

#include <optional>

#include "spirv/module/module.h"

namespace spvhunt {

// Puts the text into an OpSource, under a file name that holds a digest of the module.
Module with_glsl_twin(const Module& module, const std::string& glsl);

// Nothing if it has none, or has changed since it got it: a reducer or a tool edits the module and
// not the text, and then a difference between the two would be nobody's bug.
std::optional<std::string> glsl_twin_of(const Module& module);

}  // namespace spvhunt
