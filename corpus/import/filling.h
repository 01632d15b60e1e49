// Made-up contents for the resources that the user does not give.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Fills all buffers, images and push constants, at the sizes that they have, but leaves vertices
// and indices. With `most` 0, integers take any value; otherwise numbers are small and at most
// that. Floats are always ordinary ones.
void fill_resources(Case& test, uint64_t seed, uint32_t most);

}  // namespace spvhunt
