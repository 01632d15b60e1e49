// Cases of the feature `pixels`.
#pragma once

#include "generators/generate.h"
#include "generators/pixels/steps.h"

namespace spvhunt {

// Runs the scaler over images of that size, whose bytes are given for each input. The module
// carries the scaler's GLSL as its twin.
Case scaler_case(const pixels::Scaler& scaler, Version version, uint32_t width, uint32_t height,
                 const std::vector<Bytes>& inputs);

// Whether the seed's case has the feature. Each has when the profile has no other.
bool is_pixel_seed(uint64_t seed, const Profile& profile);
// A random scaler, every result of which is exact.
Case pixel_case(uint64_t seed, const Profile& profile);

}  // namespace spvhunt
