// Rasterization: which samples a primitive covers, and what it interpolates there, for every
// precision and algorithm that Vulkan allows.
#pragma once

#include <array>
#include <span>

#include "spirv/interpreter/graphics/bounds.h"

namespace spvhunt {

// A place in framebuffer coordinates, give or take `radius` in each.
struct Spot {
  double x = 0;
  double y = 0;
  double radius = 0;
  // What is interpolated here counts only if the primitive covers it.
  bool is_inside = false;
};

// The attachments' size, and what the case asks of the device.
struct Screen {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t samples = 1;
  bool has_standard_samples = false;
  bool has_strict_lines = false;
  bool has_large_points = false;

  Spot sample(int x, int y, uint32_t index) const;
};

struct ScreenVertex {
  // Throws Halt unless w is surely positive, and the rest are finite.
  ScreenVertex(const std::array<Interval, 4>& clip, const Screen& screen);

  // All that it may be rounded to, and a spot that holds that.
  Interval x;
  Interval y;
  Spot spot;
  Interval depth;
  Interval inverse_w;
  bool may_be_clipped;
};

// The weights of a primitive's vertices somewhere within a spot.
class Blend {
 public:
  // Unknown, unless a Figure made it.
  Interval of(const std::array<Interval, 3>& values) const;

 private:
  friend class Figure;

  // At each corner of the spot. Values between the corners lie between those at the corners.
  std::array<std::array<double, 3>, 4> weights_{};
  double error_ = HUGE_VAL;  // relative to the largest value
};

struct PixelBox {
  int left;
  int top;
  int right;  // both included
  int bottom;
};

// A point, a line or a triangle.
class Figure {
 public:
  Figure(std::span<const ScreenVertex> corners, Interval point_size, const Screen& screen);

  // Holds every pixel that may be covered.
  PixelBox bounds() const;
  Certainty covers(Spot sample) const;
  // Of a triangle.
  Certainty is_clockwise() const;
  Blend blend(Spot spot, bool with_perspective) const;
  Interval depth(Spot spot) const;
  Interval inverse_w(Spot spot) const;
  // PointCoord's s or t.
  Interval point_coordinate(Spot spot, uint32_t axis) const;

 private:
  // The last is repeated.
  const ScreenVertex& corner(size_t index) const { return corners_[index]; }
  double reach() const;
  std::array<Interval, 2> extent() const;
  std::array<double, 3> weights_at(double x, double y) const;
  Certainty point_covers(Spot sample) const;
  Certainty line_covers(Spot sample) const;
  Certainty triangle_covers(Spot sample) const;

  std::array<ScreenVertex, 3> corners_;
  size_t count_;
  const Screen* screen_;
  Interval size_;
  double slack_ = 0;  // how far a corner may be from where we have it
  bool may_be_clipped_ = false;
  // Clipping may leave slivers, whose rounded corners say little of what lies outside them.
  bool may_be_splintered_ = false;
  double area_ = 0;  // twice it; positive when clockwise
  double area_error_ = 0;
};

// How often an outline winds clockwise round a sample; 0 too when that is not sure. Where it is
// not 0, any mesh of triangles with that outline covers the sample with one of that winding.
int winding_round(std::span<const ScreenVertex> outline, Spot sample);

}  // namespace spvhunt
