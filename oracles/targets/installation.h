// Where this build's own parts are.
#pragma once

#include "spirv/support/files.h"

namespace spvhunt {

Path own_path();
Path preload_library();
// Of the current set that this build was made against, if there was one.
std::vector<Path> built_in_prefixes();

// The entries of a list such as $PATH.
std::vector<Path> split_paths(std::string_view list);

}  // namespace spvhunt
