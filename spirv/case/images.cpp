#include <bit>
#include <cmath>

#include "spirv/images/views.h"

namespace spvhunt {
namespace {

constexpr uint32_t max_side = 1 << 16;
constexpr double max_bytes = 1 << 30;

void check_image(const Case& test, const Image& image) {
  check_case(image.buffer < test.buffers.size(), "an image names no buffer");
  const FormatInfo& format = format_info(image.format);
  const auto [width, height, depth] = image.extent;
  const bool is_buffer = image.kind == ImageKind::TexelBuffer;
  check_case(image.kind <= ImageKind::TexelBuffer, "an image is of no known kind");
  check_case(width != 0 && height != 0 && depth != 0 && image.layers != 0 && image.levels != 0,
             "an image has no texels");
  check_case(std::has_single_bit(image.samples) && image.samples <= 64,
             "an image's samples are a power of two up to 64");
  check_case(
      (is_buffer || std::ranges::max(image.extent) <= max_side) &&
          1.0 * width * height * depth * image.layers * image.samples * format.bytes <= max_bytes,
      "an image is too large");
  check_case((height == 1 || image.kind == ImageKind::D2 || image.kind == ImageKind::D3) &&
                 (depth == 1 || image.kind == ImageKind::D3),
             "an image extends along an axis that its kind lacks");
  check_case(image.layers == 1 || image.kind == ImageKind::D1 || image.kind == ImageKind::D2,
             "only 1D and 2D images have layers");
  check_case(image.levels <= (is_buffer ? 1 : most_levels(image.extent)),
             "an image has more levels than its size allows");
  check_case(image.samples == 1 || (image.kind == ImageKind::D2 && image.levels == 1),
             "a multisampled image is 2D and has one level");
  check_case(!image.sparse || image.kind == ImageKind::D2 || image.kind == ImageKind::D3,
             "a sparse image is 2D or 3D");
  check_case(!format.is_depth || !is_buffer, "a texel buffer cannot have a depth format");
  const Buffer& buffer = test.buffers[image.buffer];
  check_case(buffer.bytes.size() == image_size(image),
             "an image's buffer is not the size of its texels");
  check_case(buffer.addresses.empty(), "an image's buffer holds device addresses");
  check_case(std::ranges::count(test.images, image.buffer, &Image::buffer) == 1,
             "two images have the same buffer");
  for (const Pipeline& pipeline : test.pipelines)
    check_case(std::ranges::count(pipeline.bindings, image.buffer, &Binding::buffer) == 0,
               "an image's buffer is also bound as a buffer");
}

bool lies_within(uint32_t first, uint32_t count, uint32_t total) {
  return count != 0 && first < total && count <= total - first;
}

void check_view(const Case& test, const ImageView& view) {
  check_case(view.image < test.images.size(), "a view names no image");
  const Image& image = test.images[view.image];
  check_case(view.kind <= ViewKind::TexelBuffer && image_kind_of(view.kind) == image.kind,
             "a view's kind does not suit its image");
  check_case(lies_within(view.first_level, view.levels, image.levels) &&
                 lies_within(view.first_layer, view.layers, image.layers),
             "a view has no levels or layers, or some that its image lacks");
  const uint32_t faces = is_cube(view.kind) ? 6 : 1;
  check_case(is_arrayed(view.kind) ? view.layers % faces == 0 : view.layers == faces,
             "a view's number of layers does not suit its kind");
  check_case(!is_cube(view.kind) || (image.extent[0] == image.extent[1] && image.samples == 1),
             "a cube's image is square and has one sample");
  check_case(std::ranges::max(view.swizzle) <= Swizzle::A, "a view has an unknown swizzle");
  check_case(view.kind != ViewKind::TexelBuffer || !is_swizzled(view),
             "a texel buffer cannot be swizzled");
}

void check_sampler(const Sampler& sampler) {
  check_case(std::isfinite(sampler.lod_bias) && std::isfinite(sampler.min_lod) &&
                 std::isfinite(sampler.max_lod) && sampler.min_lod <= sampler.max_lod,
             "a sampler's LODs are finite, and its least is not above its greatest");
  check_case(sampler.anisotropy <= 16, "a sampler's anisotropy is at most 16");
  if (!sampler.unnormalized) return;
  const auto clamps = [](AddressMode mode) {
    return mode == AddressMode::ClampToEdge || mode == AddressMode::ClampToBorder;
  };
  check_case(sampler.magnify == sampler.minify && sampler.mip == Filter::Nearest &&
                 sampler.min_lod == 0 && sampler.max_lod == 0 && sampler.anisotropy == 0 &&
                 !sampler.compare && clamps(sampler.address[0]) && clamps(sampler.address[1]),
             "a sampler with unnormalized coordinates has one filter, clamps, and has no levels, "
             "anisotropy or comparison");
}

void check_use(const Case& test, ImageUse use, const ImageView& view) {
  const bool of_texels = use == ImageUse::UniformTexels || use == ImageUse::StorageTexels;
  check_case(of_texels == (view.kind == ViewKind::TexelBuffer),
             "a texel buffer is bound as an image, or an image as a texel buffer");
  check_case((use != ImageUse::Storage && use != ImageUse::InputAttachment) || !is_swizzled(view),
             "the view of a storage image or an input attachment cannot be swizzled");
  check_case(use != ImageUse::Storage || !format_info(test.images[view.image].format).is_depth,
             "a storage image cannot have a depth format");
}

void check_binding(const Case& test, const Pipeline& pipeline, const ImageBinding& binding) {
  check_case(binding.use <= ImageUse::StorageTexels || binding.use == ImageUse::InputAttachment,
             "a binding is of no known kind");
  check_case(!binding.has_view() || binding.view < test.views.size(), "a binding names no view");
  check_case(!binding.has_sampler() || binding.sampler < test.samplers.size(),
             "a binding names no sampler");
  check_case(binding.use != ImageUse::InputAttachment || pipeline.graphics.has_value(),
             "a compute pipeline has no input attachments");
  check_case(std::ranges::count(pipeline.bindings, binding.slot, &Binding::slot) == 0,
             "a buffer and an image are bound to the same slot");
  uint32_t elements = 0;
  for (const ImageBinding& other : pipeline.image_bindings) {
    if (other.slot != binding.slot) continue;
    ++elements;
    check_case(other.use == binding.use, "one slot has descriptors of two kinds");
    check_case(&other == &binding || other.element != binding.element,
               "one descriptor is bound twice");
  }
  check_case(binding.element < elements, "an array of descriptors has a gap");
  if (!binding.has_view()) return;
  check_use(test, binding.use, test.views[binding.view]);
  for (const Step& step : test.steps)
    if (const auto* again = std::get_if<RecreateView>(&step); again && again->view == binding.view)
      check_use(test, binding.use, again->state);
}

}  // namespace

void check_images(const Case& test) {
  for (const Image& image : test.images) check_image(test, image);
  for (const ImageView& view : test.views) check_view(test, view);
  for (const Sampler& sampler : test.samplers) check_sampler(sampler);
  for (const Step& step : test.steps) {
    if (const auto* again = std::get_if<RecreateView>(&step)) {
      check_case(again->view < test.views.size(), "a step names no view");
      check_view(test, again->state);
    }
    if (const auto* again = std::get_if<RecreateSampler>(&step)) {
      check_case(again->sampler < test.samplers.size(), "a step names no sampler");
      check_sampler(again->state);
    }
  }
  for (const Pipeline& pipeline : test.pipelines)
    for (const ImageBinding& binding : pipeline.image_bindings)
      check_binding(test, pipeline, binding);
}

}  // namespace spvhunt
