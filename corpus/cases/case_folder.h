// A case on disk: case.json and its modules. docs/formats.md describes it.
#pragma once

#include "spirv/case/case.h"
#include "spirv/support/files.h"

namespace spvhunt {

constexpr uint32_t case_format = 2;

void save_case(const Case& test, const Path& folder);
// Also writes each module as assembly, and takes the place of an earlier case in one step, so that
// a reader or a kill never meets half of each.
void replace_case(const Case& test, const Path& folder);
// Throws BadInput.
Case load_case(const Path& folder);

}  // namespace spvhunt
