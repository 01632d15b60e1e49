#pragma once

#include <gmock/gmock.h>

#include "spirv/images/intervals.h"

namespace spvhunt {

// Matches an interval that holds the value and is at most twice the margin wide.
inline testing::Matcher<Interval> around(double value, double margin) {
  const auto width = [](const Interval& each) { return each.high - each.low; };
  return testing::AllOf(testing::Field("low", &Interval::low, testing::Le(value)),
                        testing::Field("high", &Interval::high, testing::Ge(value)),
                        testing::ResultOf(width, testing::Le(2 * margin)));
}

}  // namespace spvhunt
