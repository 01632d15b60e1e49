#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// What AmberScript has no way to say, or nothing when it can express the case.
std::optional<std::string> why_not_amber(const Case& test);

// With an EXPECT line for every checked value. Amber's own spirv-opt runs `passes` first.
std::string amber_script(const std::string& title, const Case& test, const Outcome& reference,
                         const std::vector<std::string>& passes = {});
// Runs the script when it is saved as test.amber.
std::string amber_command(const Case& test);

}  // namespace spvhunt
