#include "reports/bundle/pictures.h"

#include <fmt/core.h>
#include <stb_image_write.h>

#include "reports/text/terminal.h"
#include "spirv/images/texels.h"

namespace spvhunt {
namespace {

constexpr size_t most_slices = 4;
// A larger slice is cut down to the part round its first wrong texel.
constexpr uint32_t most_texels_across = 256;
constexpr uint32_t wanted_pixels_across = 256;

using Color = std::array<uint8_t, 3>;
constexpr Color right{0, 0, 0};
constexpr Color wrong{255, 48, 48};
constexpr Color unchecked{96, 96, 96};

struct Canvas {
  uint32_t width;
  uint32_t height;
  std::vector<Color> cells;

  Bytes png() const {
    const uint32_t scale = std::clamp(wanted_pixels_across / std::max(width, height), 1U, 32U);
    // A single row would be too thin to see.
    const uint32_t tall = height == 1 ? std::max(scale, 16U) : scale;
    std::vector<Color> pixels;
    for (uint32_t y = 0; y < height * tall; ++y)
      for (uint32_t x = 0; x < width * scale; ++x)
        pixels.push_back(cells[size_t{y / tall} * width + x / scale]);
    Bytes file;
    const auto append = [](void* to, void* data, int size) {
      std::copy_n(static_cast<uint8_t*>(data), size, std::back_inserter(*static_cast<Bytes*>(to)));
    };
    stbi_write_png_to_func(append, &file, static_cast<int>(width * scale),
                           static_cast<int>(height * tall), 3, pixels.data(), 0);
    return file;
  }
};

// Normalized formats keep their scale. Others are stretched between the least and the greatest of
// the expected values, and what is no number is white.
class Palette {
 public:
  Palette(const FormatInfo& format, const std::vector<Texel>& expected)
      : shown_(std::min(format.components, 3U)) {
    if (format.numeric == Numeric::SNorm) low_ = -1;
    if (format.numeric >= Numeric::UNorm && format.numeric <= Numeric::Srgb) return;
    for (const Texel& texel : expected)
      for (const Interval& each : std::span(texel).first(shown_))
        if (each.is_known()) {
          low_ = std::min(low_, each.low);
          high_ = std::max(high_, each.high);
        }
  }

  Color operator()(const Texel& texel) const {
    Color color{};
    for (uint32_t i = 0; i < shown_; ++i) {
      const double middle = texel[i].is_known() ? (texel[i].low + texel[i].high) / 2 : high_;
      color[i] = static_cast<uint8_t>(
          std::lround(255 * std::clamp((middle - low_) / (high_ - low_), 0.0, 1.0)));
    }
    return shown_ == 1 ? Color{color[0], color[0], color[0]} : color;
  }

 private:
  uint32_t shown_;
  double low_ = 0;
  double high_ = 1;
};

ExpectedBuffer exactly(Bytes bytes) {
  std::vector states(bytes.size(), ByteState::Exact);
  return {std::move(bytes), std::move(states)};
}

bool is_checked(const ExpectedBuffer& buffer, uint32_t offset, uint32_t size) {
  const auto field = buffer.fields.lower_bound(uint64_t{offset} * 8);
  return (field != buffer.fields.end() && field->first / 8 < offset + size) ||
         std::ranges::any_of(std::span(buffer.states).subspan(offset, size), [](ByteState state) {
           return state == ByteState::Exact || state == ByteState::Bounded;
         });
}

struct WrongImage {
  const Image& image;
  const ExpectedBuffer& expected;
  Bytes actual;
  std::set<uint32_t> wrong_texels;  // by their offsets
};

Pictures draw(const WrongImage& seen, const TexelPlace& centre, const std::string& label) {
  const Image& image = seen.image;
  const FormatInfo& format = format_info(image.format);
  const Extent extent = level_extent(image, centre.level);
  const auto window = [](uint32_t middle, uint32_t size) {
    const uint32_t shown = std::min(size, most_texels_across);
    return std::pair(std::min(middle - std::min(middle, shown / 2), size - shown), shown);
  };
  const auto [left, width] = window(centre.x, extent[0]);
  const auto [top, height] = window(centre.y, extent[1]);
  const std::array buffers{exactly(seen.expected.bytes), exactly(seen.actual)};
  std::array<std::vector<Texel>, 2> texels;
  Canvas difference{width * image.samples, height};
  TexelPlace at = centre;
  for (at.y = top; at.y < top + height; ++at.y)
    for (at.x = left; at.x < left + width; ++at.x)
      for (at.sample = 0; at.sample < image.samples; ++at.sample) {
        const uint32_t offset = texel_offset(image, at);
        for (size_t i = 0; i < 2; ++i) texels[i].push_back(read_texel(format, buffers[i], offset));
        difference.cells.push_back(seen.wrong_texels.contains(offset)                ? wrong
                                   : is_checked(seen.expected, offset, format.bytes) ? right
                                                                                     : unchecked);
      }
  Pictures pictures{fmt::format("{}, {}: x {} to {}, y {} to {}{}{}", label, format.name, left,
                                left + width - 1, top, top + height - 1, slice_text(image, centre),
                                image.samples > 1 ? ", samples side by side" : "")};
  const Palette palette(format, texels[0]);
  for (size_t i = 0; i < 2; ++i) {
    Canvas canvas{difference.width, height};
    std::ranges::transform(texels[i], std::back_inserter(canvas.cells), palette);
    pictures.pngs[i] = canvas.png();
  }
  pictures.pngs[2] = difference.png();
  return pictures;
}

}  // namespace

std::vector<Pictures> pictures_of(const Case& test, const Expectation& expected,
                                  const std::vector<Difference>& differences,
                                  const std::vector<Bytes>& outputs) {
  std::vector<Pictures> all;
  if (differences.empty()) return all;
  for (const Image& image : test.images) {
    const ExpectedBuffer& buffer = expected[image.buffer];
    WrongImage seen{image, buffer, outputs.empty() ? buffer.bytes : outputs[image.buffer]};
    for (const Difference& each : differences)
      for (uint32_t byte = 0; byte < 4 && each.buffer == image.buffer; ++byte) {
        const int64_t at = each.word * 4 + byte;
        if (((each.expected ^ each.actual) >> (8 * byte) & 0xff) == 0 || at < 0 ||
            at >= std::ssize(seen.actual))
          continue;
        const auto offset = static_cast<uint32_t>(at);
        seen.actual[offset] = static_cast<uint8_t>(each.actual >> (8 * byte));
        seen.wrong_texels.insert(offset - offset % format_info(image.format).bytes);
      }
    std::set<Extent> slices;
    for (const uint32_t offset : seen.wrong_texels) {
      if (all.size() == most_slices) return all;
      const TexelPlace place = texel_at(image, offset);
      if (slices.insert({place.level, place.layer, place.z}).second)
        all.push_back(draw(seen, place, buffer_label(test, image.buffer)));
    }
  }
  return all;
}

std::string picture_file(size_t index, std::string_view kind) {
  return fmt::format("pictures/{}-{}.png", index + 1, kind);
}

}  // namespace spvhunt
