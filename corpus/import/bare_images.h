// Made-up images and samplers for a bare module.
#pragma once

#include "spirv/case/reflection.h"

namespace spvhunt {

// Binds one to each descriptor that the first pipeline uses. An image has room for `reach` texels
// along each of its axes, layers included, unless `sizes` gives its own. Throws BadInput.
void bind_images(Case& test, const Interface& interface, Extent reach,
                 const std::map<Slot, Extent>& sizes);

}  // namespace spvhunt
