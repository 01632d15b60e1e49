// Draws a case's images, views and samplers. It needs no module.
#pragma once

#include "generators/core/choices.h"
#include "generators/core/features.h"
#include "spirv/images/views.h"

namespace spvhunt {

// What a shader sees of a view.
struct ViewShape {
  ViewKind kind = ViewKind::D2;
  Extent extent{1, 1, 1};
  uint32_t layers = 1;  // six for each cube
  uint32_t levels = 1;
  uint32_t samples = 1;
};

enum class Filling : uint8_t {
  Any,
  Tame,  // floats are exact in any arithmetic that recipes do
  Flat,  // one value throughout each layer, which no filter can change
};

// A sampler that was drawn for these suits every view that has the same.
struct SamplerNeeds {
  bool is_integer = false;
  bool is_depth = false;
  bool compares = false;
  bool is_unnormalized = false;
  bool is_anisotropic = false;
  bool is_swizzled = false;
  bool is_plain = false;  // nearest throughout, with no bias and no clamp

  bool operator==(const SamplerNeeds&) const = default;
};

using Swizzles = std::array<Swizzle, 4>;

ViewKind draw_view_kind(Choices& choices, const Features& features);
// One that most devices support for that use. Never a depth format.
Format draw_format(Choices& choices, const Features& features, ImageUse use);
// Small, with at least `least_texels` texels and samples in the first level.
ViewShape draw_shape(Choices& choices, ViewKind kind, uint32_t samples, uint32_t least_texels = 1);
Swizzles draw_swizzles(Choices& choices, Format format);

// Adds an image of random texels, often larger than the view of it that is returned.
ImageView draw_view(Choices& choices, Case& test, const ViewShape& shape, Format format,
                    Filling filling);
Sampler draw_sampler(Choices& choices, const Features& features, const SamplerNeeds& needs);

}  // namespace spvhunt
