// Images and samplers in the assembler API. Each call adds the capabilities that it needs.
#pragma once

#include "spirv/assembler/code.h"
#include "spirv/case/images.h"

namespace spvhunt {

// What a variable says of the views that will be bound to it.
struct ImageDeclaration {
  ImageUse use = ImageUse::Storage;
  ViewKind kind = ViewKind::D2;
  Format format{};
  bool multisampled = false;
  bool is_depth = false;
  // Only storage images and storage texel buffers name their format, and this leaves it out there.
  bool unknown_format = false;
};

// Those that an image type's shape needs.
std::vector<spv::Capability> capabilities_of(const ImageTraits& image);
// u32, i32 or f32.
Type sampled_type(Assembler& assembler, Format format);
// An OpTypeImage, or for those two uses an OpTypeSampledImage or the OpTypeSampler.
Type handle_type(Assembler& assembler, const ImageDeclaration& declaration);
// A variable of that type, or with `descriptors` an array of that many. Load it to get a handle.
Pointer declare_handle(Assembler& assembler, Slot slot, Type handle, uint32_t descriptors = 0);
// Both steps in one.
Pointer declare_image(Assembler& assembler, Slot slot, const ImageDeclaration& declaration,
                      uint32_t descriptors = 0);

// The components of a texel's integer coordinate, and of an image's size.
uint32_t coordinate_count(const ImageTraits& traits);
uint32_t size_count(const ImageTraits& traits);

// OpImageRead or OpImageFetch, as the image's type asks; four components. `index` is the sample of
// a multisampled image, or the level of another sampled one.
Value read_image(Code& code, Value image, Value coordinate, Value index = {});
void write_image(Code& code, Value image, Value coordinate, Value texel, Value sample = {});
// Signed integers. A sampled image that has levels needs `level`.
Value query_size(Code& code, Value image, Value level = {});
// OpSampledImage. Use the result in the same block.
Value sampled_image(Code& code, Value image, Value sampler);

}  // namespace spvhunt
