// The level of detail, as far as Vulkan's least precision pins it down.
#pragma once

#include "spirv/images/cubes.h"
#include "spirv/images/formats.h"

namespace spvhunt {

// Every device keeps four bits of a LOD's fraction.
constexpr double lod_step = 1.0 / 16;

// What derivatives along the screen's x and y give, before any bias. Only cubes need `coordinate`.
Interval lod_from_gradients(const Image& image, const ImageView& view, const Vector3& coordinate,
                            const std::array<Vector3, 2>& gradients);
// With the sampler's bias and the instruction's.
Interval biased_lod(const Sampler& sampler, const Interval& lod, const Interval& bias);
// Within the sampler's limits and the instruction's least.
Interval clamped_lod(const Sampler& sampler, const Interval& lod, const Interval& least);
// Counted from the view's first level. Whole numbers, unless the sampler blends levels.
Interval levels_at(const ImageView& view, const Sampler& sampler, const Interval& lod);

}  // namespace spvhunt
