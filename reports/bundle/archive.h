#pragma once

#include "spirv/support/files.h"

namespace spvhunt {

// Packs the folder's files under the name `top` into a .tar.gz. It names no owner, and every time
// in it is `unix_time`. Throws BadInput.
void write_archive(const Path& folder, const std::string& top, int64_t unix_time, const Path& to);

}  // namespace spvhunt
