// The TOML file of --config. docs/configuration.md describes it.
#pragma once

#include <absl/functional/function_ref.h>

#include "harness/cli/commands.h"

namespace spvhunt {

// Checks the whole file, and takes its targets and those keys whose option, such as "--time", is
// wanted. Throws BadInput with the line.
void apply_configuration(const Path& file, Arguments& arguments,
                         absl::FunctionRef<bool(const std::string& option)> is_wanted);

}  // namespace spvhunt
