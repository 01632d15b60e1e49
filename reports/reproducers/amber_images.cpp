#include "reports/reproducers/amber_images.h"

#include <fmt/format.h>

#include <cmath>

#include "corpus/import/amber/names.h"
#include "corpus/import/numbers.h"
#include "spirv/images/views.h"

namespace spvhunt {
namespace {

// How Amber sees a texel: as numbers in the order in which they lie. A packed one is one number.
struct Channels {
  NumberType type;
  uint32_t count;
};

Channels channels_of(const FormatInfo& format) {
  if (format.name.find("_PACK") != std::string_view::npos)
    return {{NumberType::Unsigned, format.bytes * 8}, 1};
  const bool is_signed = format.numeric == Numeric::SInt || format.numeric == Numeric::SNorm;
  return {{format.numeric == Numeric::Float ? NumberType::Float
           : is_signed                      ? NumberType::Signed
                                            : NumberType::Unsigned,
           format.fields[0].bits},
          format.components};
}

// Amber has no word for an infinity or a NaN, and flushes a half that is denormal.
bool can_spell(double value, NumberType type) {
  return type.kind != NumberType::Float ||
         (std::isfinite(value) && (type.width != 16 || value == 0 || std::abs(value) >= 0x1p-14));
}

std::string spelled(double value, NumberType type) {
  return type.kind == NumberType::Float ? fmt::format("{:.16e}", value)
                                        : fmt::format("{:.0f}", value);
}

std::optional<std::string> why_not(const Image& image, const Bytes& texels) {
  if (image.samples != 1) return "Amber can neither fill nor read a multisampled image";
  if (image.levels != 1) return "Amber cannot fill each level of an image by itself";
  if (image.layers != 1) return "Amber's images have one layer";
  if (image.sparse) return "Amber has no sparse images";
  const auto [type, count] = channels_of(format_info(image.format));
  if (count == 3) return "Amber pads texels of three components";
  for (size_t at = 0; at < texels.size(); at += type.width / 8)
    if (!can_spell(to_double(load_bits(texels, at, type.width), type), type))
      return "Amber cannot spell a texel that is infinite, a NaN or a denormal half";
  return std::nullopt;
}

std::optional<std::string> why_not_bindings(const Case& test, const Pipeline& pipeline) {
  for (const ImageBinding& each : pipeline.image_bindings) {
    if (each.use == ImageUse::InputAttachment) return "Amber has no input attachments";
    for (const ImageBinding& other : pipeline.image_bindings) {
      if (each.use == ImageUse::Combined && other.slot == each.slot &&
          other.sampler != each.sampler)
        return "Amber gives an array of images one sampler";
      if (each.has_view() && other.has_view() && each.use != other.use &&
          test.views[each.view].image == test.views[other.view].image)
        return "Amber binds an image in one way in each pipeline";
    }
  }
  return std::nullopt;
}

// Amber sends vertices and indices to the device only once.
bool is_written(const Case& test, uint32_t buffer) {
  return std::ranges::any_of(test.pipelines, [&](const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.bindings, [&](const Binding& each) {
      return each.buffer == buffer && each.kind == DescriptorKind::Storage;
    });
  });
}

std::optional<std::string> why_not(const Case& test, const Graphics& graphics) {
  if (graphics.cull != Cull::None || graphics.clockwise_is_front)
    return "AmberScript cannot cull, or choose the front face";
  if (graphics.colors.empty()) return "Amber wants a colour attachment";
  for (const VertexAttribute& each : graphics.attributes) {
    if (each.stride == 0) return "Amber takes no stride of 0";
    if (is_written(test, each.buffer)) return "Amber cannot draw from a storage buffer";
  }
  return std::nullopt;
}

std::vector<const Draw*> draws_of(const Case& test, uint32_t pipeline) {
  std::vector<const Draw*> draws;
  for (const Step& step : test.steps)
    if (const auto* draw = std::get_if<Draw>(&step); draw != nullptr && draw->pipeline == pipeline)
      draws.push_back(draw);
  return draws;
}

std::optional<std::string> why_not(const Case& test, const Draw& draw) {
  if (draw.indirect) return "Amber has no indirect draws";
  if (!draw.indices) return std::nullopt;
  if (is_written(test, *draw.indices)) return "Amber cannot draw from a storage buffer";
  for (const Draw* other : draws_of(test, draw.pipeline))
    if (other->indices && other->indices != draw.indices)
      return "Amber gives a pipeline one buffer of indices";
  for (const DrawCommand& each : draw.commands)
    if (each.first != 0 || each.vertex_offset < 0 ||
        (uint64_t{each.count} + word(each.vertex_offset)) * 4 >
            test.buffers[*draw.indices].bytes.size())
      return "Amber cannot give an indexed draw that first index or that vertex offset";
  return std::nullopt;
}

// Nothing when it is open, or Amber cannot spell its ends.
std::optional<std::pair<double, double>> range_at(const ExpectedBuffer& expected, uint32_t offset,
                                                  NumberType type) {
  std::optional<std::pair<double, double>> range;
  const auto states = std::span(expected.states).subspan(offset, type.width / 8);
  if (std::ranges::count(states, ByteState::Exact) == std::ssize(states)) {
    const double value = to_double(load_bits(expected.bytes, offset, type.width), type);
    range = {value, value};
  } else if (const auto real = expected.ranges.find(offset); real != expected.ranges.end()) {
    range = {real->second.low, real->second.high};
  } else if (const auto field = expected.fields.find(uint64_t{offset} * 8);
             field != expected.fields.end() && field->second.bits == type.width &&
             type.kind != NumberType::Float) {
    range = {static_cast<double>(field->second.low), static_cast<double>(field->second.high)};
  }
  if (range && can_spell(range->first, type) && can_spell(range->second, type)) return range;
  return std::nullopt;
}

// EXPECT starts at a texel's first number, so it ends before the first that it cannot check.
void add_expectations(const ExpectedBuffer& expected, uint32_t offset, Channels channels,
                      FieldList& lines) {
  std::string lows;
  std::string highs;
  for (uint32_t i = 0; i < channels.count; ++i) {
    const auto range = range_at(expected, offset + i * channels.type.width / 8, channels.type);
    if (!range) break;
    lows += " " + spelled(range->first, channels.type);
    highs += " " + spelled(range->second, channels.type);
  }
  if (lows.empty()) return;
  lines.emplace_back(fmt::format("IDX {} {}{}", offset, lows == highs ? "EQ" : "GE", lows));
  if (lows != highs) lines.emplace_back(fmt::format("IDX {} LE{}", offset, highs));
}

std::string buffer_of(const Case& test, uint32_t view) {
  return fmt::format("buffer{}", test.images[test.views[view].image].buffer);
}

std::string bind_line(const Case& test, const Pipeline& pipeline, const ImageBinding& first) {
  std::map<uint32_t, std::string> elements;
  for (const ImageBinding& each : pipeline.image_bindings)
    if (each.slot == first.slot)
      elements[each.element] =
          each.has_view() ? buffer_of(test, each.view) : fmt::format("sampler{}", each.sampler);
  std::string line = fmt::format("BIND {}{}", first.has_view() ? "BUFFER" : "SAMPLER",
                                 elements.size() > 1 ? "_ARRAY" : "");
  for (const auto& [element, name] : elements) line += " " + name;
  if (first.has_view()) line += " AS " + amber_name(first.use);
  if (first.use == ImageUse::Combined) line += fmt::format(" SAMPLER sampler{}", first.sampler);
  return fmt::format("{} DESCRIPTOR_SET {} BINDING {}", line, first.slot.set, first.slot.binding);
}

void add_graphics_lines(const Case& test, uint32_t index, const Graphics& graphics,
                        std::vector<std::string>& lines) {
  const Extent size = test.images[test.views[graphics.colors[0]].image].extent;
  lines.push_back(fmt::format("FRAMEBUFFER_SIZE {} {}", size[0], size[1]));
  for (size_t i = 0; i < graphics.colors.size(); ++i)
    lines.push_back(
        fmt::format("BIND BUFFER {} AS color LOCATION {}", buffer_of(test, graphics.colors[i]), i));
  if (graphics.depth)
    lines.insert(
        lines.end(),
        {fmt::format("BIND BUFFER {} AS depth_stencil", buffer_of(test, *graphics.depth)), "DEPTH",
         "  TEST on", "  WRITE on", "  COMPARE_OP " + amber_name(graphics.depth_test), "END"});
  if (graphics.topology == Topology::Patches)
    lines.push_back(fmt::format("PATCH_CONTROL_POINTS {}", graphics.patch_points));
  uint32_t spare = 0;
  while (std::ranges::count(graphics.attributes, spare, &VertexAttribute::location) != 0) ++spare;
  lines.push_back(fmt::format("VERTEX_DATA spare{} LOCATION {}", index, spare));
  for (const VertexAttribute& each : graphics.attributes)
    lines.push_back(
        fmt::format("VERTEX_DATA buffer{} LOCATION {} RATE {} FORMAT {} OFFSET {} STRIDE {}",
                    each.buffer, each.location, each.per_instance ? "instance" : "vertex",
                    format_info(each.format).name, each.offset, each.stride));
  for (const Draw* draw : draws_of(test, index))
    if (draw->indices) return lines.push_back(fmt::format("INDEX_DATA buffer{}", *draw->indices));
}

}  // namespace

std::optional<std::string> why_not_amber_images(const Case& test) {
  for (const Image& image : test.images)
    if (auto reason = why_not(image, test.buffers[image.buffer].bytes)) return reason;
  for (const ImageView& view : test.views) {
    if (is_arrayed(view.kind)) return "Amber has no arrayed views";
    if (is_swizzled(view)) return "Amber has no swizzles";
  }
  for (const Sampler& sampler : test.samplers)
    if (sampler.mip != Filter::Nearest || sampler.lod_bias != 0 || sampler.anisotropy != 0)
      return "AmberScript's samplers have no mipmap mode, LOD bias or anisotropy";
  for (const Pipeline& pipeline : test.pipelines) {
    if (auto reason = why_not_bindings(test, pipeline)) return reason;
    if (auto reason = pipeline.graphics ? why_not(test, *pipeline.graphics) : std::nullopt)
      return reason;
  }
  for (const Step& step : test.steps) {
    if (pipeline_of(step) == nullptr) return "Amber cannot recreate a view or a sampler";
    if (const auto* draw = std::get_if<Draw>(&step))
      if (auto reason = why_not(test, *draw)) return reason;
  }
  return std::nullopt;
}

Fields image_fields(const Image& image, const Bytes& initial, const ExpectedBuffer* expected) {
  const FormatInfo& format = format_info(image.format);
  const Channels channels = channels_of(format);
  std::string declaration = fmt::format("BUFFER buffer{} DATA_TYPE {}", image.buffer, format.name);
  if (image.kind != ImageKind::TexelBuffer) {
    declaration = fmt::format("IMAGE buffer{} FORMAT {} DIM_{}D", image.buffer, format.name,
                              word(image.kind) + 1);
    constexpr const char* axes[] = {"WIDTH", "HEIGHT", "DEPTH"};
    for (uint32_t i = 0; i <= word(image.kind); ++i)
      declaration += fmt::format(" {} {}", axes[i], image.extent[i]);
  }
  const uint32_t size = channels.type.width / 8;
  const uint32_t line_bytes = (channels.type.kind == NumberType::Float ? 4 : 8) * size;
  std::string data = " ";
  for (uint32_t at = 0; at < initial.size(); at += size)
    data += (at != 0 && at % line_bytes == 0 ? "\n  " : " ") +
            spelled(to_double(load_bits(initial, at, size * 8), channels.type), channels.type);
  FieldList expectations;
  for (uint32_t at = 0; expected != nullptr && at < initial.size(); at += format.bytes)
    add_expectations(*expected, at, channels, expectations);
  return {{"index", std::to_string(image.buffer)},
          {"declaration", declaration},
          {"data", data},
          {"expectations", expectations}};
}

std::string sampler_line(const Sampler& sampler, size_t index) {
  return fmt::format(
      "SAMPLER sampler{} MAG_FILTER {} MIN_FILTER {} ADDRESS_MODE_U {} ADDRESS_MODE_V {} "
      "ADDRESS_MODE_W {} BORDER_COLOR {} MIN_LOD {:.9e} MAX_LOD {:.9e}{}{}",
      index, amber_name(sampler.magnify), amber_name(sampler.minify),
      amber_name(sampler.address[0]), amber_name(sampler.address[1]),
      amber_name(sampler.address[2]), amber_name(sampler.border), sampler.min_lod, sampler.max_lod,
      sampler.unnormalized ? " UNNORMALIZED_COORDS" : "",
      sampler.compare ? " COMPARE on COMPARE_OP " + amber_name(*sampler.compare) : "");
}

std::vector<std::string> image_lines(const Case& test, uint32_t pipeline) {
  const Pipeline& bound = test.pipelines[pipeline];
  std::vector<std::string> lines;
  for (const ImageBinding& each : bound.image_bindings)
    if (each.element == 0) lines.push_back(bind_line(test, bound, each));
  if (bound.graphics) add_graphics_lines(test, pipeline, *bound.graphics, lines);
  return lines;
}

std::string spare_vertices_line(const Case& test, uint32_t pipeline) {
  uint64_t most = 1;
  for (const Draw* draw : draws_of(test, pipeline))
    for (const DrawCommand& each : draw->commands)
      most = std::max(most, uint64_t{each.first} + each.count);
  return fmt::format("BUFFER spare{} DATA_TYPE uint32 SIZE {} FILL 0", pipeline, most);
}

std::vector<std::string> draw_lines(const Case& test, const Draw& draw) {
  std::vector<std::string> lines;
  for (const DrawCommand& each : draw.commands)
    if (each.count != 0 && each.instances != 0)
      // In an indexed draw, Amber takes START_IDX for the vertex offset.
      lines.push_back(fmt::format(
          "pipeline{} DRAW_ARRAY AS {}{} START_IDX {} COUNT {} START_INSTANCE {} INSTANCE_COUNT {}",
          draw.pipeline, amber_name(test.pipelines[draw.pipeline].graphics.value().topology),
          draw.indices ? " INDEXED" : "", draw.indices ? word(each.vertex_offset) : each.first,
          each.count, each.first_instance, each.instances));
  return lines;
}

}  // namespace spvhunt
