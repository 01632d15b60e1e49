// OpenGL ES has no 1D images, so translation layers lower those that SPIRV-Cross gets wrong.
#pragma once

#include "spirv/module/module.h"

namespace spvhunt {

bool has_1d_array_storage_image(const Module& module);

// Makes each a 2D array of height one. The module must be valid.
Module lower_1d(const Module& module);

}  // namespace spvhunt
