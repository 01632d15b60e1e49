#include "spirv/images/views.h"

namespace spvhunt {

using enum ViewKind;

uint32_t add_image(Case& test, std::string name, Image image, Bytes texels) {
  image.buffer = size32(test.buffers);
  texels.resize(image_size(image));
  test.buffers.push_back({std::move(name), std::move(texels)});
  test.images.push_back(image);
  return size32(test.images) - 1;
}

uint32_t add_view(Case& test, uint32_t image, ViewKind kind) {
  test.views.push_back({.image = image,
                        .kind = kind,
                        .levels = test.images[image].levels,
                        .layers = test.images[image].layers});
  return size32(test.views) - 1;
}

bool is_arrayed(ViewKind kind) { return kind == D1Array || kind == D2Array || kind == CubeArray; }
bool is_cube(ViewKind kind) { return kind == Cube || kind == CubeArray; }

ImageKind image_kind_of(ViewKind kind) {
  if (kind == TexelBuffer) return ImageKind::TexelBuffer;
  if (kind == D1 || kind == D1Array) return ImageKind::D1;
  return kind == D3 ? ImageKind::D3 : ImageKind::D2;
}

spv::Dim dim_of(ViewKind kind) {
  if (kind == TexelBuffer) return spv::Dim::Buffer;
  return is_cube(kind) ? spv::Dim::Cube : spv::Dim{word(image_kind_of(kind))};
}

ViewKind view_kind_of(const ImageTraits& traits) {
  switch (traits.dim) {
    case spv::Dim::Dim1D: return traits.arrayed ? D1Array : D1;
    case spv::Dim::Dim3D: return D3;
    case spv::Dim::Cube: return traits.arrayed ? CubeArray : Cube;
    case spv::Dim::Buffer: return TexelBuffer;
    default: return traits.arrayed ? D2Array : D2;
  }
}

uint32_t axis_count(ViewKind kind) {
  return kind == TexelBuffer ? 1 : word(image_kind_of(kind)) + 1;
}

Swizzle swizzle_of(const ImageView& view, uint32_t component) {
  const Swizzle given = view.swizzle[component];
  return given == Swizzle::Identity ? static_cast<Swizzle>(word(Swizzle::R) + component) : given;
}

bool is_swizzled(const ImageView& view) {
  for (uint32_t i = 0; i < 4; ++i)
    if (word(swizzle_of(view, i)) != word(Swizzle::R) + i) return true;
  return false;
}

std::optional<std::string> why_unfit(const ImageTraits& traits, bool holds_floats,
                                     const ImageView& view, const Image& image) {
  const FormatInfo& format = format_info(image.format);
  if (view_kind_of(traits) != view.kind)
    return "the module declares another kind of image than the view is";
  if (traits.multisampled != (image.samples > 1))
    return "the module and the image disagree on whether it is multisampled";
  if (holds_floats == format.is_integer())
    return "the module's sampled type does not suit " + std::string(format.name);
  if (traits.format != spv::ImageFormat::Unknown && traits.format != format.spirv)
    return "the module declares another format than " + std::string(format.name);
  return std::nullopt;
}

}  // namespace spvhunt
