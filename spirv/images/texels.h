// Texels as shaders see them, to and from the bytes that the reference expects.
#pragma once

#include <cmath>

#include "spirv/case/expectation.h"
#include "spirv/images/formats.h"

namespace spvhunt {

// Every number that a correct implementation may have, both ends included. An integer is itself,
// with its format's sign. A float's zero may have either sign.
struct Interval {
  // When nothing is known, not even that it is a number, they are the two infinities.
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool is_poison = false;

  static Interval exactly(double value) { return {value, value}; }
  static Interval poison() { return {.is_poison = true}; }

  bool is_known() const { return std::isfinite(low) && std::isfinite(high); }
  bool is_point() const { return low == high; }
  double size() const { return std::max(std::abs(low), std::abs(high)); }
  Interval widened(double margin) const { return {low - margin, high + margin, is_poison}; }
  bool operator==(const Interval&) const = default;
};

// The least interval that holds both.
Interval hull(const Interval& a, const Interval& b);

using Texel = std::array<Interval, 4>;

// What a conversion from that normalized component may be off by; 0 for other formats.
double conversion_error(const FormatInfo& format, uint32_t component);

// What the format lacks is filled in from (0, 0, 0, 1).
Texel read_texel(const FormatInfo& format, const ExpectedBuffer& buffer, uint32_t offset);
// An integer that the format cannot hold leaves its component open.
void write_texel(const FormatInfo& format, const Texel& texel, ExpectedBuffer& buffer,
                 uint32_t offset);

}  // namespace spvhunt
