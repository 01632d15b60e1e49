// 1D images as 2D images of height one, which have the same bytes.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Changes the image and each of its views, those that steps recreate too.
void make_two_dimensional(Case& test, uint32_t image);

bool binds_1d_array_storage_image(const Case& test);

// Where a tool has made such an image a 2D array, makes the case's own image one too, as a
// translation layer would. Gives the reason when it cannot. The modules must be valid.
std::optional<std::string> follow_lowering(Case& test);

}  // namespace spvhunt
