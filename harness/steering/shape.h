// The rarer things that a case holds. Where no rewrite keeps a bug away, a campaign leaves out the
// cases that have all that the bug's reduced case has.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Sorted.
using Shape = std::vector<std::string>;

// `passes` are those that the optimizer would run, spelled out; empty on a route without it.
Shape shape_of(const Case& test, const std::vector<std::string>& passes);

inline bool has_all_of(const Shape& whole, const Shape& part) {
  return std::ranges::includes(whole, part);
}

}  // namespace spvhunt
