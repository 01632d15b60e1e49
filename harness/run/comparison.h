// Buffers from two runs, when there is no right answer to hold them against.
#pragma once

#include "spirv/case/expectation.h"

namespace spvhunt {

// From best to worst. Close: floats that rounding may have parted. Inconclusive: they differ, and
// something in the shader allows them to.
enum class Likeness : uint8_t { Same, Close, Inconclusive, Different };
std::string to_string(Likeness likeness);

struct Comparison {
  Likeness likeness = Likeness::Same;
  // These are set from Inconclusive on. `expected` is the left side's word, and no more right.
  Difference first{};
  std::string excuse;
};

// What lets two correct drivers give different results.
struct Latitude {
  bool has_floats = false;
  std::string excuse;  // empty when nothing does

  void add(const Case& test);
};

Comparison compare_outputs(const std::vector<Bytes>& left, const std::vector<Bytes>& right,
                           const Latitude& latitude);

}  // namespace spvhunt
