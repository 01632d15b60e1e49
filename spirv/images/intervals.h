// Arithmetic without rounding on what is known of a number.
#pragma once

#include <algorithm>
#include <cmath>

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
  // The greatest and the least absolute value.
  double size() const { return std::max(std::abs(low), std::abs(high)); }
  double least_size() const { return std::max({low, -high, 0.0}); }
  Interval widened(double margin) const { return {low - margin, high + margin, is_poison}; }
  Interval clamped(double least, double most) const {
    return {std::clamp(low, least, most), std::clamp(high, least, most), is_poison};
  }
  bool operator==(const Interval&) const = default;
};

// The least interval that holds both.
inline Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.is_poison || b.is_poison};
}

inline Interval operator+(const Interval& a, const Interval& b) {
  return {a.low + b.low, a.high + b.high, a.is_poison || b.is_poison};
}
inline Interval operator-(const Interval& a) { return {-a.high, -a.low, a.is_poison}; }
inline Interval operator-(const Interval& a, const Interval& b) { return a + -b; }
inline Interval operator+(const Interval& a, double b) { return a + Interval::exactly(b); }

inline Interval operator*(const Interval& a, const Interval& b) {
  if (!a.is_known() || !b.is_known()) return {.is_poison = a.is_poison || b.is_poison};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}
inline Interval operator*(const Interval& a, double b) { return a * Interval::exactly(b); }

inline Interval operator/(const Interval& a, const Interval& b) {
  if (!b.is_known() || b.least_size() == 0) return {.is_poison = a.is_poison || b.is_poison};
  return a * Interval{1 / b.high, 1 / b.low};
}

}  // namespace spvhunt
