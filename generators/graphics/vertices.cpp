#include "generators/graphics/vertices.h"

#include <cmath>
#include <numeric>

#include "spirv/images/formats.h"
#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

using Position = std::array<double, 4>;

// Unused vertices before the first, so that a vertex offset may be positive.
constexpr uint32_t leading_vertices = 4;
constexpr uint32_t max_first_instance = 5;
constexpr uint32_t max_instances = 3;
static_assert(max_first_instance + max_instances <= instance_numbers);

// Positions in the order in which they are drawn. Each keeps to sixteenths, which no device rounds.
class Walk {
 public:
  Walk(Choices& choices, const PipelinePlan& plan)
      : choices_(choices),
        plan_(plan),
        width_(plan.side - (plan.geometry ? 8 : 0)),
        height_(plan.side / (plan.is_instanced ? 2 : 1) - (plan.geometry ? 7 : 0)),
        has_perspective_(choices.coin()),
        strays_(choices.percent(15)) {}

  Position next() {
    if (plan_.tessellation)
      step_to_patch();
    else if (plan_.geometry || plan_.corners == 1)
      step_anywhere();
    else if (plan_.corners == 2)
      step_along_axis();
    else
      step_to_corner();
    const double depth = choices_.between(1, 15) / 16.0;
    ++index_;
    return {x_, y_, depth, has_perspective_ ? choices_.among({0.5, 1.0, 2.0}) : 1};
  }

 private:
  void step_to_patch() {
    const uint32_t patch = index_ / plan_.patch_points;
    // Points and lines lie on the centres of pixels, and the edges of triangles beside them.
    const bool is_mesh = plan_.has_open_mesh() && !plan_.geometry;
    const uint32_t row = patch / 2;
    x_ = patch % 2 * 16 + (is_mesh ? 1.25 : 1.5);
    y_ = row * 16 + (is_mesh ? 1.25 : 1.5);
  }

  void step_anywhere() {
    x_ = choices_.below(width_) + 0.5;
    y_ = choices_.below(height_) + 0.5;
  }

  // Every rule of line rasterization agrees on lines that run through the centres of pixels.
  void step_along_axis() {
    if (index_ == 0 || (plan_.topology == Topology::Lines && index_ % 2 == 0))
      return step_anywhere();
    const bool across = plan_.topology == Topology::Lines ? choices_.coin() : index_ % 2 == 0;
    double& moved = across ? x_ : y_;
    const uint32_t size = across ? width_ : height_;
    moved = std::fmod(moved + choices_.between(3, size - 3), size);
  }

  // Odd sixteenths keep most edges off the samples.
  void step_to_corner() {
    if (index_ == 0 || (plan_.topology == Topology::Triangles && index_ % 3 == 0)) step_anywhere();
    const auto near = [&](double from, double size) {
      const double margin = strays_ ? 3 : 0;
      const double low = std::max(std::floor(from) - 7, -margin);
      const double high = std::min(std::floor(from) + 8, size + margin);
      return low + (choices_.below(static_cast<uint32_t>(high - low) * 8) * 2 + 1) / 16.0;
    };
    x_ = near(x_, width_);
    y_ = near(y_, height_);
  }

  Choices& choices_;
  const PipelinePlan& plan_;
  uint32_t width_;
  uint32_t height_;
  bool has_perspective_;
  bool strays_;  // off the attachments
  uint32_t index_ = 0;
  double x_ = 0;
  double y_ = 0;
};

// How many vertices each command draws. Lines and patches must start where the walk has them.
std::vector<uint32_t> draw_counts(Choices& choices, const PipelinePlan& plan) {
  using enum Topology;
  const uint32_t size = vertices_per_primitive(plan.topology, plan.patch_points);
  uint32_t primitives = plan.geometry ? 8 : plan.corners == 1 ? 48 : 12;
  if (plan.tessellation) primitives = 4;
  if (plan.is_instanced) primitives /= 2;
  const bool is_list = contains(
      std::array{Points, Lines, Triangles, LinesWithAdjacency, TrianglesWithAdjacency, Patches},
      plan.topology);
  const uint32_t step = is_list ? size : plan.topology == TriangleStripWithAdjacency ? 2 : 1;
  std::vector<uint32_t> counts;
  while (primitives != 0) {
    const uint32_t share =
        counts.size() == 2 || choices.coin() ? primitives : choices.between(1, primitives);
    counts.push_back(size + (share - 1) * step);
    primitives -= share;
  }
  // An incomplete primitive is dropped.
  if (step > 1 && choices.percent(15)) counts.back() += choices.between(1, step - 1);
  return counts;
}

// Adds a buffer of `count` elements, whose components come from `bits(element, component)`.
void add_attribute(Choices& choices, Graphics& graphics, Case& test, VertexAttribute attribute,
                   uint32_t count, absl::FunctionRef<uint64_t(uint32_t, uint32_t)> bits) {
  const FormatInfo& format = format_info(attribute.format);
  attribute.buffer = size32(test.buffers);
  attribute.offset = choices.among({0U, 0U, 4U, 16U});
  attribute.stride = round_up(format.bytes, 4) + choices.among({0U, 0U, 4U, 12U});
  Bytes bytes(attribute.offset + size_t{count} * attribute.stride, 0xcd);
  for (uint32_t element = 0; element < count; ++element)
    for (uint32_t i = 0; i < format.components; ++i)
      store_bits(bytes, attribute.offset + element * attribute.stride + format.fields[i].offset / 8,
                 format.fields[i].bits, bits(element, i));
  test.buffers.push_back({"attribute" + std::to_string(attribute.location), std::move(bytes)});
  graphics.attributes.push_back(attribute);
}

// Every device can fetch these.
Format draw_format(Choices& choices) {
  const Numeric numeric =
      choices.among({Numeric::UInt, Numeric::UInt, Numeric::SInt, Numeric::Float, Numeric::UNorm});
  uint32_t bits = numeric == Numeric::UNorm ? 8 : choices.among({8U, 16U, 32U, 32U});
  if (numeric == Numeric::Float) bits = std::max(bits, 16U);
  return plain_format(numeric, bits, bits == 32 ? choices.between(1, 4) : 1U << choices.below(3));
}

void add_attributes(Choices& choices, const std::vector<Position>& positions, Graphics& graphics,
                    Case& test) {
  uint32_t location = choices.below(16);
  const uint32_t width = choices.among({32U, 32U, 16U});
  add_attribute(choices, graphics, test, {location, plain_format(Numeric::Float, width, 4)},
                size32(positions), [&](uint32_t vertex, uint32_t i) {
                  return encode_float(positions[vertex][i], width);
                });
  for (uint32_t count = choices.below(4); count != 0; --count) {
    location = (location + choices.between(1, 5)) % 16;
    const FormatInfo& format = format_info(draw_format(choices));
    const bool per_instance = choices.percent(35);
    add_attribute(choices, graphics, test,
                  {.location = location, .format = format.format, .per_instance = per_instance},
                  per_instance ? max_first_instance + max_instances : size32(positions),
                  [&](uint32_t /*element*/, uint32_t i) {
                    const uint32_t bits = format.fields[i].bits;
                    return format.numeric == Numeric::Float
                               ? encode_float(choices.below(256) / 4.0 - 32, bits)
                               : choices.edgy_bits(bits);
                  });
  }
}

}  // namespace

void add_vertices(Choices& choices, const PipelinePlan& plan, Graphics& graphics, Case& test) {
  const std::vector<uint32_t> counts = draw_counts(choices, plan);
  const bool is_indexed = choices.coin();
  // Where each vertex that is drawn lies in the buffers.
  Words slots(std::accumulate(counts.begin(), counts.end(), 0U));
  std::iota(slots.begin(), slots.end(), leading_vertices);
  for (uint32_t i = 1; is_indexed && i < slots.size(); ++i)
    std::swap(slots[i], slots[choices.below(i + 1)]);

  std::vector<Position> positions(leading_vertices + slots.size(), {0, 0, 0, 1});
  Walk walk(choices, plan);
  for (const uint32_t slot : slots) positions[slot] = walk.next();
  add_attributes(choices, positions, graphics, test);
  // Some triangles share a vertex, which a device may shade once.
  if (is_indexed && plan.topology == Topology::Triangles && !plan.storing_stage)
    for (size_t i = 3; i < slots.size(); i += 3)
      if (choices.percent(30)) slots[i] = slots[i - choices.between(1, 3)];

  Draw draw;
  draw.indirect = plan.uses(choices, Feature::Indirect, 60);
  uint32_t first = 0;
  for (const uint32_t count : counts) {
    DrawCommand& command = draw.commands.emplace_back(DrawCommand{.count = count});
    if (plan.is_instanced) command.instances = choices.among({2U, 2U, 2U, max_instances});
    command.first_instance = choices.below(max_first_instance + 1);
    command.first = first + (is_indexed ? 0 : leading_vertices);
    if (is_indexed)
      command.vertex_offset = static_cast<int32_t>(choices.below(2 * leading_vertices + 1)) -
                              static_cast<int32_t>(leading_vertices);
    for (uint32_t& slot : std::span(slots).subspan(first, count))
      slot -= word(command.vertex_offset);
    first += count;
  }
  if (is_indexed) {
    draw.indices = size32(test.buffers);
    test.buffers.push_back({"indices", to_bytes(slots)});
  }
  // The second draw sees what the first left in the attachments.
  if (draw.commands.size() > 1 && choices.percent(25)) {
    Draw earlier = draw;
    earlier.commands.resize(1);
    draw.commands.erase(draw.commands.begin());
    test.steps.emplace_back(std::move(earlier));
  }
  test.steps.emplace_back(std::move(draw));
}

}  // namespace spvhunt
