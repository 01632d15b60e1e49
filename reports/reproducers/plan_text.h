#pragma once

#include "oracles/vulkan/lowering.h"

namespace spvhunt {

// C++ statements that fill `*plan` with the plan of this case.
std::string plan_statements(const Case& test, const replay::Plan& plan);

}  // namespace spvhunt
