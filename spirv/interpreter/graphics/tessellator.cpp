#include "spirv/interpreter/graphics/tessellator.h"

#include "spirv/interpreter/program.h"

namespace spvhunt {
namespace {

// Every device goes this far. What is above is clamped to the device's own limit.
constexpr double max_level = 64;
// Vulkan states no precision for levels and coordinates. Hardware works with 16 fraction bits.
constexpr double level_error = 1.0 / 1024;
constexpr double coordinate_error = 1.0 / 1024;
constexpr size_t max_triangles = 20'000;
constexpr uint32_t first_inner = 4;

// How an edge is divided.
struct Division {
  uint32_t segments = 1;
  bool is_even = true;  // all segments have one length

  Interval point(uint32_t index) const {
    if (is_even || index == 0 || 2 * index == segments)
      return Interval::exactly(static_cast<double>(index) / segments);
    if (2 * index > segments) return Interval::exactly(1) - point(segments - index);
    // The two short segments may have no length, and one of them may lie before this point.
    const double longest = 1.0 / (segments - 2);
    return {(index - 1) * longest, std::min(index * longest, 0.5)};
  }
};

uint32_t segments_of(double level, Spacing spacing) {
  const auto whole = static_cast<uint32_t>(std::ceil(std::max(level, 1.0)));
  if (spacing == Spacing::Equal) return whole;
  return spacing == Spacing::FractionalEven ? round_up(whole, 2) : whole | 1;
}

Division divide(Interval level, Spacing spacing) {
  if (!level.is_known() || level.high > max_level - (spacing == Spacing::FractionalOdd ? 1 : 0))
    unsupported("a tessellation level that is open, or above what every device has");
  const bool is_whole = level.is_point() && level.low == std::floor(level.low);
  if (!is_whole) level = level.widened(level_error);
  const uint32_t segments = segments_of(level.low, spacing);
  if (segments != segments_of(level.high, spacing))
    unsupported("a tessellation level that may round either way");
  return {segments, spacing == Spacing::Equal || segments <= 2 || level.low == segments};
}

// The points along one side of a ring, with both corners. Rings have a positive area in (u, v).
using Side = std::vector<uint32_t>;
using Ring = std::vector<Side>;

class Tessellator {
 public:
  Tessellator(const TessellationModes& modes, const TessLevels& levels) : modes_(modes) {
    for (const uint32_t i : relevant_levels(modes.domain)) {
      const bool counts_lines = modes.domain == PatchDomain::Isolines && i == 0;
      divisions_[i] = divide(levels[i], counts_lines ? Spacing::Equal : modes.spacing);
    }
    is_whole_ = std::ranges::max(divisions_, {}, &Division::segments).segments == 1;
    // An inner level of 1 then counts as just above 1.
    for (Division& inner : std::span(divisions_).subspan(first_inner))
      if (inner.segments == 1) inner = divide(Interval::exactly(1.5), modes.spacing);
  }

  Tessellation run() && {
    if (modes_.domain == PatchDomain::Isolines) make_isolines();
    if (modes_.domain == PatchDomain::Triangles) make_triangles();
    if (modes_.domain == PatchDomain::Quads) make_quads();
    if (modes_.makes_points)
      for (uint32_t i = 0; i < result_.points.size(); ++i) result_.primitives.push_back({i});
    if (!modes_.is_clockwise) std::ranges::reverse(result_.outline);
    return std::move(result_);
  }

 private:
  uint32_t add_point(TessCoord point) {
    for (Interval& each : point)
      if (!each.is_point() || (each.low != 0 && each.low != 1))
        each = {std::max(each.low - coordinate_error, 0.0),
                std::min(each.high + coordinate_error, 1.0)};
    result_.points.push_back(point);
    return size32(result_.points) - 1;
  }

  uint32_t add_point(Interval u, Interval v) { return add_point({u, v, Interval::exactly(0)}); }

  // With the origin at the upper left, a positive area is clockwise.
  void add_triangle(uint32_t a, uint32_t b, uint32_t c) {
    if (modes_.makes_points) return;
    if (result_.primitives.size() == max_triangles) unsupported("so fine a mesh of triangles");
    result_.primitives.push_back(modes_.is_clockwise ? Corners{a, b, c} : Corners{a, c, b});
  }

  // Either diagonal may split it.
  void add_rectangle(std::array<uint32_t, 4> corners) {
    for (size_t i = 0; i < 4; ++i)
      add_triangle(corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]);
  }

  // Each triangle between two rings has a segment of one, and a point on the other's same side.
  void stitch(const Ring& outer, const Ring& inner) {
    for (size_t side = 0; side < outer.size(); ++side)
      for (size_t i = 0; i < outer[side].size(); ++i)
        for (size_t j = 0; j < inner[side].size(); ++j) {
          if (i != 0) add_triangle(outer[side][i - 1], outer[side][i], inner[side][j]);
          if (j != 0) add_triangle(inner[side][j], inner[side][j - 1], outer[side][i]);
        }
  }

  // Each side lacks its last corner so far. The first ring is the outline.
  Ring close(Ring ring) {
    if (result_.outline.empty() && !modes_.makes_points)
      for (const Side& side : ring) std::ranges::copy(side, std::back_inserter(result_.outline));
    for (size_t i = 0; i < ring.size(); ++i) ring[i].push_back(ring[(i + 1) % ring.size()][0]);
    return ring;
  }

  void make_isolines() {
    for (uint32_t line = 0; line < divisions_[0].segments; ++line)
      for (uint32_t i = 0; i <= divisions_[1].segments; ++i) {
        const uint32_t point = add_point(divisions_[1].point(i), divisions_[0].point(line));
        if (i != 0 && !modes_.makes_points) result_.primitives.push_back({point - 1, point});
      }
  }

  // The sides are v = 0, w = 0 and u = 0, in that order.
  Ring triangle_ring(uint32_t depth) {
    const Division& inner = divisions_[first_inner];
    if (2 * depth == inner.segments) {
      const Interval third = Interval::exactly(1.0 / 3);
      return Ring(3, {add_point({third, third, third})});
    }
    const Interval inset = inner.point(depth) * (1.0 / 3);
    Ring ring(3);
    for (uint32_t side = 0; side < 3; ++side) {
      const Division& division = depth == 0 ? divisions_[(side + 1) % 3] : inner;
      for (uint32_t i = depth; i < division.segments - depth; ++i) {
        TessCoord point;
        point[side] = division.point(i) - inset;
        point[(side + 1) % 3] = inset * 2;
        point[(side + 2) % 3] = division.point(division.segments - i) - inset;
        ring[side].push_back(add_point(point));
      }
    }
    return close(std::move(ring));
  }

  void make_triangles() {
    Ring ring = triangle_ring(0);
    const uint32_t segments = is_whole_ ? 1 : divisions_[first_inner].segments;
    for (uint32_t depth = 1; 2 * depth <= segments; ++depth) {
      const Ring outer = std::exchange(ring, triangle_ring(depth));
      stitch(outer, ring);
    }
    if (segments % 2 != 0) add_triangle(ring[0][0], ring[1][0], ring[2][0]);
  }

  // The sides are v = 0, u = 1, v = 1 and u = 0, in that order.
  Ring outer_rectangle() {
    Ring ring(4);
    for (uint32_t side = 0; side < 4; ++side) {
      const Division& division = divisions_[(side + 1) % 4];
      const Interval fixed = Interval::exactly(side == 1 || side == 2 ? 1 : 0);
      for (uint32_t i = 0; i < division.segments; ++i) {
        const Interval along = division.point(side < 2 ? i : division.segments - i);
        ring[side].push_back(side % 2 == 0 ? add_point(along, fixed) : add_point(fixed, along));
      }
    }
    return close(std::move(ring));
  }

  // The first inner level divides u, as the specification's figures have it.
  void make_quads() {
    const Ring outer = outer_rectangle();
    if (is_whole_) return add_rectangle({outer[0][0], outer[1][0], outer[2][0], outer[3][0]});
    const uint32_t columns = divisions_[first_inner].segments - 1;
    const uint32_t rows = divisions_[first_inner + 1].segments - 1;
    Ring inner(4);
    for (uint32_t y = 1; y <= rows; ++y)
      for (uint32_t x = 1; x <= columns; ++x) {
        const uint32_t at =
            add_point(divisions_[first_inner].point(x), divisions_[first_inner + 1].point(y));
        if (x > 1 && y > 1) add_rectangle({at - columns - 1, at - columns, at, at - 1});
        if (y == 1) inner[0].push_back(at);
        if (x == columns) inner[1].push_back(at);
        if (y == rows) inner[2].insert(inner[2].begin(), at);
        if (x == 1) inner[3].insert(inner[3].begin(), at);
      }
    stitch(outer, inner);
  }

  const TessellationModes& modes_;
  std::array<Division, 6> divisions_;
  bool is_whole_;  // every level is 1
  Tessellation result_;
};

}  // namespace

std::vector<uint32_t> relevant_levels(PatchDomain domain) {
  if (domain == PatchDomain::Isolines) return {0, 1};
  if (domain == PatchDomain::Triangles) return {0, 1, 2, first_inner};
  return {0, 1, 2, 3, first_inner, first_inner + 1};
}

Tessellation tessellate(const TessellationModes& modes, const TessLevels& levels) {
  double least = HUGE_VAL;
  for (const uint32_t i : relevant_levels(modes.domain)) {
    if (i >= first_inner) break;
    if (levels[i].high <= 0) return {};
    least = std::min(least, levels[i].low);
  }
  for (const uint32_t i : relevant_levels(modes.domain))
    if (levels[i].is_poison) throw Halt{true, "a tessellation level is undefined"};
  if (least < level_error) unsupported("a patch that may or may not be discarded");
  return Tessellator(modes, levels).run();
}

}  // namespace spvhunt
