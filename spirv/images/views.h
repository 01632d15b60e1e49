// Adding images to a case, and whether a view is what a module declares.
#pragma once

#include "spirv/case/case.h"
#include "spirv/images/formats.h"

namespace spvhunt {

// Adds a buffer of these texels too, filled up with zeros. Returns the index into Case::images.
uint32_t add_image(Case& test, std::string name, Image image, Bytes texels = {});
// Adds a view of every level and layer, and returns its index into Case::views.
uint32_t add_view(Case& test, uint32_t image, ViewKind kind);

bool is_arrayed(ViewKind kind);
bool is_cube(ViewKind kind);
ImageKind image_kind_of(ViewKind kind);
// Input attachments have Dim SubpassData instead.
spv::Dim dim_of(ViewKind kind);
ViewKind view_kind_of(const ImageTraits& traits);
// Of an image's x, y and z; a cube's faces have two.
uint32_t axis_count(ViewKind kind);

// The component that the view gives in that place; never Identity.
Swizzle swizzle_of(const ImageView& view, uint32_t component);
bool is_swizzled(const ImageView& view);

// Nothing when a variable of that type may have the view bound to it.
std::optional<std::string> why_unfit(const ImageTraits& traits, bool holds_floats,
                                     const ImageView& view, const Image& image);

}  // namespace spvhunt
