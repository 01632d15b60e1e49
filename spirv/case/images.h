// A case's images, views and samplers. Enumerations have Vulkan's values.
#pragma once

#include <array>

#include "spirv/assembler/handles.h"
#include "spirv/support/fields.h"

namespace spvhunt {

using Extent = std::array<uint32_t, 3>;

SPVHUNT_FIELDS(Slot, set, binding)

// VkFormat's number; spirv/images/formats.h knows each one.
enum class Format : uint32_t {};

enum class ImageKind : uint8_t { D1, D2, D3, TexelBuffer };
SPVHUNT_NAMES(ImageKind, "1d", "2d", "3d", "texel-buffer")

// Its texels are the bytes of one of the case's buffers, before the case runs and after. They lie
// without gaps, by level, layer, z, y, x and last sample.
struct Image {
  uint32_t buffer = 0;  // index into Case::buffers; no binding or other image has it
  ImageKind kind = ImageKind::D2;
  Format format{};
  Extent extent{1, 1, 1};
  uint32_t layers = 1;
  uint32_t levels = 1;
  uint32_t samples = 1;
  bool sparse = false;  // and wholly resident

  bool operator==(const Image&) const = default;
};
SPVHUNT_FIELDS(Image, buffer, kind, format, extent, layers, levels, samples, sparse)

enum class ViewKind : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, CubeArray, TexelBuffer };
SPVHUNT_NAMES(ViewKind, "1d", "2d", "3d", "cube", "1d-array", "2d-array", "cube-array",
              "texel-buffer")

enum class Swizzle : uint8_t { Identity, Zero, One, R, G, B, A };
SPVHUNT_NAMES(Swizzle, "identity", "zero", "one", "r", "g", "b", "a")

// It has its image's format.
struct ImageView {
  uint32_t image = 0;  // index into Case::images
  ViewKind kind = ViewKind::D2;
  uint32_t first_level = 0;
  uint32_t levels = 1;
  uint32_t first_layer = 0;
  uint32_t layers = 1;
  std::array<Swizzle, 4> swizzle{};

  bool operator==(const ImageView&) const = default;
};
SPVHUNT_FIELDS(ImageView, image, kind, first_level, levels, first_layer, layers, swizzle)

enum class Filter : uint8_t { Nearest, Linear };
SPVHUNT_NAMES(Filter, "nearest", "linear")

enum class AddressMode : uint8_t {
  Repeat,
  MirroredRepeat,
  ClampToEdge,
  ClampToBorder,
  MirrorClampToEdge,
};
SPVHUNT_NAMES(AddressMode, "repeat", "mirrored-repeat", "clamp-to-edge", "clamp-to-border",
              "mirror-clamp-to-edge")

enum class Border : uint8_t {
  FloatTransparentBlack,
  IntTransparentBlack,
  FloatOpaqueBlack,
  IntOpaqueBlack,
  FloatOpaqueWhite,
  IntOpaqueWhite,
};
SPVHUNT_NAMES(Border, "float-transparent-black", "int-transparent-black", "float-opaque-black",
              "int-opaque-black", "float-opaque-white", "int-opaque-white")

enum class CompareOp : uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always,
};
SPVHUNT_NAMES(CompareOp, "never", "less", "equal", "less-or-equal", "greater", "not-equal",
              "greater-or-equal", "always")

struct Sampler {
  Filter magnify = Filter::Nearest;
  Filter minify = Filter::Nearest;
  Filter mip = Filter::Nearest;
  std::array<AddressMode, 3> address{};
  Border border = Border::FloatTransparentBlack;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
  uint32_t anisotropy = 0;  // the most; 0 turns it off
  std::optional<CompareOp> compare;
  bool unnormalized = false;

  bool operator==(const Sampler&) const = default;
};
SPVHUNT_FIELDS(Sampler, magnify, minify, mip, address, border, lod_bias, min_lod, max_lod,
               anisotropy, compare, unnormalized)

enum class ImageUse : uint8_t {
  Sampler,
  Combined,
  Sampled,
  Storage,
  UniformTexels,
  StorageTexels,
  InputAttachment = 10,
};
SPVHUNT_NAMES(ImageUse, "sampler", "combined", "sampled", "storage", "uniform-texels",
              "storage-texels", "", "", "", "", "input-attachment")

// A descriptor that is no buffer.
struct ImageBinding {
  Slot slot;
  ImageUse use = ImageUse::Storage;
  uint32_t view = 0;     // index into Case::views, if it has one
  uint32_t sampler = 0;  // index into Case::samplers, likewise
  uint32_t element = 0;  // within an array of descriptors

  bool has_view() const { return use != ImageUse::Sampler; }
  bool has_sampler() const { return use == ImageUse::Sampler || use == ImageUse::Combined; }
  bool operator==(const ImageBinding&) const = default;
};
SPVHUNT_FIELDS(ImageBinding, slot, use, view, sampler, element)

// Steps that wait for the earlier ones, destroy the object, and make another in its place.
struct RecreateView {
  uint32_t view = 0;
  ImageView state;

  bool operator==(const RecreateView&) const = default;
};
SPVHUNT_FIELDS(RecreateView, view, state)

struct RecreateSampler {
  uint32_t sampler = 0;
  Sampler state;

  bool operator==(const RecreateSampler&) const = default;
};
SPVHUNT_FIELDS(RecreateSampler, sampler, state)

struct Case;
// Throws BadInput when an image, a view, a sampler or a binding of one breaks Vulkan's rules.
void check_images(const Case& test);

}  // namespace spvhunt
