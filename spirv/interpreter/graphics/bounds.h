// What is known of the fixed-function units' numbers and decisions.
#pragma once

#include "spirv/images/texels.h"

namespace spvhunt {

inline double middle_of(const Interval& a) { return (a.low + a.high) / 2; }
inline double radius_of(const Interval& a) { return (a.high - a.low) / 2; }

// Whether something happens on every correct implementation, on some, or on none. The lesser of two
// is the certainty that both happen.
enum class Certainty : uint8_t { No, Maybe, Yes };

constexpr Certainty certainty(bool surely, bool possibly) {
  return surely ? Certainty::Yes : possibly ? Certainty::Maybe : Certainty::No;
}

constexpr Certainty opposite(Certainty of) {
  return certainty(of == Certainty::No, of == Certainty::Maybe);
}

// When it is open which of the two applies.
constexpr Certainty either(Certainty a, Certainty b) { return a == b ? a : Certainty::Maybe; }

}  // namespace spvhunt
