#include "spirv/images/formats.h"

#include <bit>
#include <utility>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

using enum Numeric;
using Spirv = spv::ImageFormat;

constexpr FormatInfo packed(uint32_t number, std::string_view name, Numeric numeric,
                            std::array<BitField, 4> fields, Spirv spirv = Spirv::Unknown) {
  FormatInfo info{Format{number}, name, numeric, 0, fields, 0, spirv};
  uint32_t bits = 0;
  for (const BitField field : fields) {
    if (field.bits != 0) ++info.components;
    bits += field.bits;
  }
  info.bytes = (bits + 7) / 8;
  return info;
}

constexpr FormatInfo plain(uint32_t number, std::string_view name, Numeric numeric, uint8_t bits,
                           uint32_t components, Spirv spirv = Spirv::Unknown) {
  std::array<BitField, 4> fields{};
  for (uint32_t i = 0; i < components; ++i) fields[i] = {static_cast<uint8_t>(i * bits), bits};
  return packed(number, name, numeric, fields, spirv);
}

constexpr FormatInfo depth(uint32_t number, std::string_view name, Numeric numeric, uint8_t bits) {
  FormatInfo info = plain(number, name, numeric, bits, 1);
  info.is_depth = true;
  return info;
}

// In the order of their numbers.
constexpr FormatInfo table[] = {
    packed(3, "B4G4R4A4_UNORM_PACK16", UNorm, {{{4, 4}, {8, 4}, {12, 4}, {0, 4}}}),
    packed(4, "R5G6B5_UNORM_PACK16", UNorm, {{{11, 5}, {5, 6}, {0, 5}}}),
    packed(8, "A1R5G5B5_UNORM_PACK16", UNorm, {{{10, 5}, {5, 5}, {0, 5}, {15, 1}}}),
    plain(9, "R8_UNORM", UNorm, 8, 1, Spirv::R8),
    plain(10, "R8_SNORM", SNorm, 8, 1, Spirv::R8Snorm),
    plain(13, "R8_UINT", UInt, 8, 1, Spirv::R8ui),
    plain(14, "R8_SINT", SInt, 8, 1, Spirv::R8i),
    plain(16, "R8G8_UNORM", UNorm, 8, 2, Spirv::Rg8),
    plain(17, "R8G8_SNORM", SNorm, 8, 2, Spirv::Rg8Snorm),
    plain(20, "R8G8_UINT", UInt, 8, 2, Spirv::Rg8ui),
    plain(21, "R8G8_SINT", SInt, 8, 2, Spirv::Rg8i),
    plain(37, "R8G8B8A8_UNORM", UNorm, 8, 4, Spirv::Rgba8),
    plain(38, "R8G8B8A8_SNORM", SNorm, 8, 4, Spirv::Rgba8Snorm),
    plain(41, "R8G8B8A8_UINT", UInt, 8, 4, Spirv::Rgba8ui),
    plain(42, "R8G8B8A8_SINT", SInt, 8, 4, Spirv::Rgba8i),
    plain(43, "R8G8B8A8_SRGB", Srgb, 8, 4),
    packed(44, "B8G8R8A8_UNORM", UNorm, {{{16, 8}, {8, 8}, {0, 8}, {24, 8}}}),
    packed(50, "B8G8R8A8_SRGB", Srgb, {{{16, 8}, {8, 8}, {0, 8}, {24, 8}}}),
    packed(64, "A2B10G10R10_UNORM_PACK32", UNorm, {{{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
           Spirv::Rgb10A2),
    packed(68, "A2B10G10R10_UINT_PACK32", UInt, {{{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
           Spirv::Rgb10a2ui),
    plain(70, "R16_UNORM", UNorm, 16, 1, Spirv::R16),
    plain(71, "R16_SNORM", SNorm, 16, 1, Spirv::R16Snorm),
    plain(74, "R16_UINT", UInt, 16, 1, Spirv::R16ui),
    plain(75, "R16_SINT", SInt, 16, 1, Spirv::R16i),
    plain(76, "R16_SFLOAT", Float, 16, 1, Spirv::R16f),
    plain(77, "R16G16_UNORM", UNorm, 16, 2, Spirv::Rg16),
    plain(78, "R16G16_SNORM", SNorm, 16, 2, Spirv::Rg16Snorm),
    plain(81, "R16G16_UINT", UInt, 16, 2, Spirv::Rg16ui),
    plain(82, "R16G16_SINT", SInt, 16, 2, Spirv::Rg16i),
    plain(83, "R16G16_SFLOAT", Float, 16, 2, Spirv::Rg16f),
    plain(91, "R16G16B16A16_UNORM", UNorm, 16, 4, Spirv::Rgba16),
    plain(92, "R16G16B16A16_SNORM", SNorm, 16, 4, Spirv::Rgba16Snorm),
    plain(95, "R16G16B16A16_UINT", UInt, 16, 4, Spirv::Rgba16ui),
    plain(96, "R16G16B16A16_SINT", SInt, 16, 4, Spirv::Rgba16i),
    plain(97, "R16G16B16A16_SFLOAT", Float, 16, 4, Spirv::Rgba16f),
    plain(98, "R32_UINT", UInt, 32, 1, Spirv::R32ui),
    plain(99, "R32_SINT", SInt, 32, 1, Spirv::R32i),
    plain(100, "R32_SFLOAT", Float, 32, 1, Spirv::R32f),
    plain(101, "R32G32_UINT", UInt, 32, 2, Spirv::Rg32ui),
    plain(102, "R32G32_SINT", SInt, 32, 2, Spirv::Rg32i),
    plain(103, "R32G32_SFLOAT", Float, 32, 2, Spirv::Rg32f),
    plain(104, "R32G32B32_UINT", UInt, 32, 3),
    plain(105, "R32G32B32_SINT", SInt, 32, 3),
    plain(106, "R32G32B32_SFLOAT", Float, 32, 3),
    plain(107, "R32G32B32A32_UINT", UInt, 32, 4, Spirv::Rgba32ui),
    plain(108, "R32G32B32A32_SINT", SInt, 32, 4, Spirv::Rgba32i),
    plain(109, "R32G32B32A32_SFLOAT", Float, 32, 4, Spirv::Rgba32f),
    packed(122, "B10G11R11_UFLOAT_PACK32", UFloat, {{{0, 11}, {11, 11}, {22, 10}}},
           Spirv::R11fG11fB10f),
    packed(123, "E5B9G9R9_UFLOAT_PACK32", SharedExponent, {{{0, 9}, {9, 9}, {18, 9}}}),
    depth(124, "D16_UNORM", UNorm, 16),
    depth(126, "D32_SFLOAT", Float, 32),
};

uint32_t level_texels(const Image& image, uint32_t level) {
  const Extent extent = level_extent(image, level);
  return extent[0] * extent[1] * extent[2] * image.layers * image.samples;
}

}  // namespace

std::span<const FormatInfo> all_formats() { return table; }

const FormatInfo* find_format(Format format) {
  const FormatInfo* found = std::ranges::lower_bound(table, format, {}, &FormatInfo::format);
  return found != std::end(table) && found->format == format ? found : nullptr;
}

const FormatInfo* find_format(Spirv format) {
  const FormatInfo* found = std::ranges::find(table, format, &FormatInfo::spirv);
  return found != std::end(table) && format != Spirv::Unknown ? found : nullptr;
}

const FormatInfo& format_info(Format format) {
  if (const FormatInfo* info = find_format(format)) return *info;
  throw BadInput("VkFormat " + std::to_string(word(format)) + " is not one that spvhunt knows");
}

Format plain_format(Numeric numeric, uint32_t bits, uint32_t components) {
  for (const FormatInfo& info : table)
    if (info.numeric == numeric && info.components == components && info.fields[0].offset == 0 &&
        info.fields[0].bits == bits && info.bytes * 8 == bits * components)
      return info.format;
  throw BadInput("no format has " + std::to_string(components) + " such components of " +
                 std::to_string(bits) + " bits");
}

Extent level_extent(const Image& image, uint32_t level) {
  Extent extent = image.extent;
  for (uint32_t& size : extent) size = std::max(size >> level, 1U);
  return extent;
}

uint32_t most_levels(Extent extent) { return std::bit_width(std::ranges::max(extent)); }

uint32_t level_offset(const Image& image, uint32_t level) {
  uint32_t texels = 0;
  for (uint32_t earlier = 0; earlier < level; ++earlier) texels += level_texels(image, earlier);
  return texels * format_info(image.format).bytes;
}

uint32_t texel_offset(const Image& image, const TexelPlace& place) {
  const auto [width, height, depth] = level_extent(image, place.level);
  const uint32_t texel = ((place.layer * depth + place.z) * height + place.y) * width + place.x;
  return level_offset(image, place.level) +
         (texel * image.samples + place.sample) * format_info(image.format).bytes;
}

uint32_t image_size(const Image& image) { return level_offset(image, image.levels); }

TexelPlace texel_at(const Image& image, uint32_t offset) {
  TexelPlace place;
  uint32_t rest = offset / format_info(image.format).bytes;
  while (place.level + 1 < image.levels && rest >= level_texels(image, place.level))
    rest -= level_texels(image, place.level++);
  const auto take = [&](uint32_t size) { return std::exchange(rest, rest / size) % size; };
  const Extent extent = level_extent(image, place.level);
  place.sample = take(image.samples);
  place.x = take(extent[0]);
  place.y = take(extent[1]);
  place.z = take(extent[2]);
  place.layer = rest;
  return place;
}

}  // namespace spvhunt
