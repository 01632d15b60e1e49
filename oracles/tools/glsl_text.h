#pragma once

#include <map>

#include "spirv/module/module.h"

namespace spvhunt {

// SPIRV-Cross's output with each number in a statement made into (0, number), which means the same
// and is no constant expression.
std::string with_literals_hidden(const std::string& glsl);

// Its output for OpenGL, with the macros that stand for the module's specialization constants
// defined as these bits, which go by SpecId.
std::string with_specialization(std::string glsl, const Module& module,
                                const std::map<uint32_t, uint64_t>& values);

}  // namespace spvhunt
