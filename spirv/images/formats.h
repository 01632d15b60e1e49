// The formats of texels and vertex attributes, and where a texel lies in its image's buffer.
#pragma once

#include "spirv/case/images.h"

namespace spvhunt {

enum class Numeric : uint8_t { UInt, SInt, UNorm, SNorm, Srgb, Float, UFloat, SharedExponent };

// Some bits of a texel, which is one little-endian number.
struct BitField {
  uint8_t offset = 0;
  uint8_t bits = 0;
};

struct FormatInfo {
  Format format{};
  std::string_view name;  // Vulkan's, without VK_FORMAT_
  Numeric numeric = Numeric::UInt;
  uint32_t components = 0;
  std::array<BitField, 4> fields{};  // red, green, blue, alpha
  uint32_t bytes = 0;
  spv::ImageFormat spirv = spv::ImageFormat::Unknown;  // Unknown where SPIR-V has no name for it
  bool is_depth = false;

  // Shaders see all the others as floats.
  bool is_integer() const { return numeric == Numeric::UInt || numeric == Numeric::SInt; }
};

std::span<const FormatInfo> all_formats();
// These two give null for one that is not in the table.
const FormatInfo* find_format(Format format);
const FormatInfo* find_format(spv::ImageFormat format);
// Throws BadInput instead.
const FormatInfo& format_info(Format format);
// The format whose components lie in the order red, green, blue, alpha and are all alike.
Format plain_format(Numeric numeric, uint32_t bits, uint32_t components);

namespace formats {
constexpr Format r8_unorm{9}, r8_uint{13};
constexpr Format rgba8_unorm{37}, rgba8_snorm{38}, rgba8_uint{41}, rgba8_sint{42}, rgba8_srgb{43};
constexpr Format bgra8_unorm{44};
constexpr Format r16_unorm{70}, r16_uint{74};
constexpr Format rgba16_unorm{91}, rgba16_uint{95}, rgba16_sint{96}, rgba16_float{97};
constexpr Format r32_uint{98}, r32_sint{99}, r32_float{100};
constexpr Format rg32_uint{101}, rg32_sint{102}, rg32_float{103};
constexpr Format rgb32_uint{104}, rgb32_sint{105}, rgb32_float{106};
constexpr Format rgba32_uint{107}, rgba32_sint{108}, rgba32_float{109};
constexpr Format d16_unorm{124}, d32_float{126};
}  // namespace formats

// Within an image, not within a view.
struct TexelPlace {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
  uint32_t layer = 0;
  uint32_t level = 0;
  uint32_t sample = 0;

  bool operator==(const TexelPlace&) const = default;
};

Extent level_extent(const Image& image, uint32_t level);
// The number of levels down to one texel.
uint32_t most_levels(Extent extent);
// These three are in bytes, and want an image that check_images() accepts.
uint32_t level_offset(const Image& image, uint32_t level);
uint32_t texel_offset(const Image& image, const TexelPlace& place);
uint32_t image_size(const Image& image);
// The texel that holds this byte, which must lie in the image.
TexelPlace texel_at(const Image& image, uint32_t offset);

}  // namespace spvhunt
