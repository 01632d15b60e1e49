#pragma once

#include "generators/generate.h"

namespace spvhunt {

// Nothing unless the seed's features make it a graphics case.
std::optional<Case> generate_graphics(uint64_t seed, uint32_t size, const Profile& profile);

}  // namespace spvhunt
