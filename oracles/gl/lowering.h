#pragma once

#include "oracles/gl/replay/gl_plan.h"
#include "spirv/case/case.h"

namespace spvhunt {

// `shaped` comes from shape_for_gl(), with a source for each pipeline. Gives the reason instead
// when no OpenGL, or no ES, can do what the case asks.
std::variant<gl_replay::Plan, std::string> plan_for_gl(const Case& shaped,
                                                       const std::vector<std::string>& sources,
                                                       bool is_es);

}  // namespace spvhunt
