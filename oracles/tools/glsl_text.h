#pragma once

#include <string>

namespace spvhunt {

// SPIRV-Cross's output with each number in a statement made into (0, number), which means the same
// and is no constant expression.
std::string with_literals_hidden(const std::string& glsl);

}  // namespace spvhunt
