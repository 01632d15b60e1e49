#include "spirv/images/texels.h"

#include <gmock/gmock.h>

#include "generators/core/choices.h"
#include "spirv/images/views.h"
#include "spirv/support/errors.h"
#include "tests/support/intervals.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

ExpectedBuffer exact(const Bytes& bytes) {
  return {bytes, std::vector(bytes.size(), ByteState::Exact)};
}

Texel texel_of(double r, double g = 0, double b = 0, double a = 1) {
  return {Interval::exactly(r), Interval::exactly(g), Interval::exactly(b), Interval::exactly(a)};
}

Texel decoded(Format format, const Bytes& bytes) {
  return read_texel(format_info(format), exact(bytes), 0);
}

ExpectedBuffer encoded(Format format, const Texel& texel) {
  ExpectedBuffer buffer = exact(Bytes(format_info(format).bytes));
  write_texel(format_info(format), texel, buffer, 0);
  return buffer;
}

bool admits(const ExpectedBuffer& expected, const Bytes& actual) {
  return compare({expected}, std::span(&actual, 1)).empty();
}

TEST(Formats, TexelsLieByLevelLayerRowAndSample) {
  const Image array{.format = formats::rgba8_unorm, .extent = {5, 3, 1}, .layers = 2, .levels = 3};
  EXPECT_EQ(level_extent(array, 1), (Extent{2, 1, 1}));
  EXPECT_EQ(image_size(array), (30U + 4 + 2) * 4);
  const TexelPlace place{.x = 1, .layer = 1, .level = 1};
  EXPECT_EQ(texel_offset(array, place), (30U + 2 + 1) * 4);
  EXPECT_EQ(texel_at(array, 33 * 4 + 3), place);
  const Image sampled{.format = formats::r8_uint, .extent = {2, 2, 1}, .samples = 4};
  EXPECT_EQ(texel_offset(sampled, {.x = 1, .y = 1, .sample = 2}), 14U);
}

TEST(Formats, AreFoundByNumberAndBySpirvName) {
  for (const FormatInfo& format : all_formats()) EXPECT_EQ(find_format(format.format), &format);
  EXPECT_EQ(find_format(spv::ImageFormat::Rg16Snorm)->name, "R16G16_SNORM");
  EXPECT_EQ(plain_format(Numeric::UNorm, 8, 4), formats::rgba8_unorm);
  EXPECT_THROW(format_info(Format{131}), BadInput);
}

TEST(Texels, IntegersKeepTheirSignAndMissingComponentsAreFilledIn) {
  EXPECT_EQ(decoded(formats::rgba8_sint, {0xff, 0x80, 0x7f, 1}), texel_of(-1, -128, 127, 1));
  EXPECT_EQ(decoded(formats::r16_uint, {0x34, 0xf2}), texel_of(0xf234, 0, 0, 1));
  // Alpha 2, blue 3, green 0x200, red 1.
  EXPECT_EQ(decoded(Format{68}, to_bytes(Words{0x8038'0001})), texel_of(1, 512, 3, 2));
}

TEST(Texels, NormalizedComponentsAreKnownToAQuarterStep) {
  const Texel bgra = decoded(formats::bgra8_unorm, {51, 0, 255, 102});
  EXPECT_THAT(bgra[0], around(1.0, 0.001));
  EXPECT_EQ(bgra[1], Interval::exactly(0));
  EXPECT_THAT(bgra[2], around(0.2, 0.001));
  EXPECT_THAT(bgra[3], around(0.4, 0.001));
  EXPECT_THAT(decoded(formats::rgba8_snorm, {0x80, 0, 0, 0})[0], around(-1.0, 0.002));
  const Texel srgb = decoded(formats::rgba8_srgb, {188, 0, 0, 51});
  EXPECT_THAT(srgb[0], around(0.5029, 0.004));
  EXPECT_THAT(srgb[3], around(0.2, 0.001));
}

TEST(Texels, SmallFloatsAreExactUnlessDenormalOrNoNumber) {
  const Texel halves = decoded(formats::rgba16_float, {0x00, 0x3e, 1, 0, 0, 0x7c, 0x00, 0xc0});
  EXPECT_EQ(halves[0], Interval::exactly(1.5));
  EXPECT_EQ(halves[1], (Interval{0, 0x1p-24}));
  EXPECT_FALSE(halves[2].is_known());
  EXPECT_EQ(halves[3], Interval::exactly(-2));
  // Exponents 15, 16 and 14; green's fraction is a half.
  const uint32_t packed = 15U << 6 | (16U << 6 | 32) << 11 | 14U << 27;
  EXPECT_EQ(decoded(Format{122}, to_bytes(Words{packed})), texel_of(1, 3, 0.5));
  const uint32_t shared = 256 | 3 << 9 | 1 << 18 | 17U << 27;
  EXPECT_EQ(decoded(Format{123}, to_bytes(Words{shared})), texel_of(2, 3 / 128.0, 1 / 128.0));
}

TEST(Texels, ANormalizedWriteIsEitherNeighbourAndNoOther) {
  const ExpectedBuffer unorm = encoded(formats::rgba8_unorm, texel_of(0.5, 2, -1, 1));
  EXPECT_TRUE(admits(unorm, {127, 255, 0, 255}));
  EXPECT_TRUE(admits(unorm, {128, 255, 0, 255}));
  EXPECT_FALSE(admits(unorm, {126, 255, 0, 255}));
  EXPECT_FALSE(admits(unorm, {129, 255, 0, 255}));
  EXPECT_FALSE(admits(unorm, {128, 254, 0, 255}));
  const ExpectedBuffer snorm = encoded(formats::rgba8_snorm, texel_of(-0.001, -3, 0, 1));
  EXPECT_TRUE(admits(snorm, {0xff, 0x81, 0, 127}));
  EXPECT_TRUE(admits(snorm, {0, 0x81, 0, 127}));
  EXPECT_FALSE(admits(snorm, {1, 0x81, 0, 127}));
  EXPECT_FALSE(admits(snorm, {0, 0x80, 0, 127}));
}

TEST(Texels, AComponentIsCheckedBesideAnInexactOneInTheSameByte) {
  const ExpectedBuffer packed = encoded(Format{64}, texel_of(0.5, 1, 0, 1));
  EXPECT_TRUE(admits(packed, to_bytes(Words{0xc00f'fdff})));
  EXPECT_TRUE(admits(packed, to_bytes(Words{0xc00f'fe00})));
  EXPECT_FALSE(admits(packed, to_bytes(Words{0xc00f'fa00})));
}

TEST(Texels, AHalfRoundsEitherWayAndAnIntegerThatDoesNotFitIsOpen) {
  const ExpectedBuffer half = encoded(Format{76}, texel_of(1 + 0x1p-12));
  EXPECT_TRUE(admits(half, {0, 0x3c}));
  EXPECT_TRUE(admits(half, {1, 0x3c}));
  EXPECT_FALSE(admits(half, {2, 0x3c}));
  const ExpectedBuffer bytes = encoded(formats::rgba8_uint, texel_of(256, 7, 0, 1));
  EXPECT_TRUE(admits(bytes, {99, 7, 0, 1}));
  EXPECT_FALSE(admits(bytes, {99, 8, 0, 1}));
}

TEST(Texels, WritingWhatWasReadAdmitsTheSameBytes) {
  Choices choices(1);
  for (const FormatInfo& format : all_formats())
    for (int round = 0; round < 40; ++round) {
      Bytes bytes(format.bytes);
      // The most negative code is never written.
      for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(choices.below(255) + 129);
      EXPECT_TRUE(admits(encoded(format.format, decoded(format.format, bytes)), bytes))
          << format.name;
    }
}

TEST(CheckImages, NamesTheRuleThatIsBroken) {
  Case good;
  add_view(good,
           add_image(good, "cube", {.format = formats::r32_uint, .extent = {4, 4, 1}, .layers = 6}),
           ViewKind::Cube);
  good.samplers.emplace_back();
  good.pipelines.push_back({.image_bindings = {{{0, 0}, ImageUse::Storage}}});
  check_images(good);
  const std::pair<const char*, void (*)(Case&)> faults[] = {
      {"not the size", [](Case& test) { test.buffers[0].bytes.pop_back(); }},
      {"more levels", [](Case& test) { test.images[0].levels = 40; }},
      {"too large", [](Case& test) { test.images[0].layers = UINT32_MAX; }},
      {"VkFormat 1 ", [](Case& test) { test.images[0].format = Format{1}; }},
      {"its image lacks", [](Case& test) { test.views[0].first_layer = 1; }},
      {"square", [](Case& test) { test.images[0].extent = {8, 2, 1}; }},
      {"swizzled", [](Case& test) { test.views[0].swizzle[0] = Swizzle::G; }},
      {"unnormalized", [](Case& test) { test.samplers[0].unnormalized = true; }},
      {"gap", [](Case& test) { test.pipelines[0].image_bindings[0].element = 1; }},
      {"also bound", [](Case& test) { test.pipelines[0].bindings.push_back({{0, 1}}); }},
      {"names no sampler", [](Case& test) { test.steps.emplace_back(RecreateSampler{1}); }},
  };
  for (const auto& [complaint, spoil] : faults) {
    Case bad = good;
    spoil(bad);
    EXPECT_THAT([&] { check_images(bad); }, testing::ThrowsMessage<BadInput>(HasSubstr(complaint)));
  }
}

}  // namespace
}  // namespace spvhunt
