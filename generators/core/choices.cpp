#include "generators/core/choices.h"

#include <numeric>

#include "spirv/semantics/integer.h"

namespace spvhunt {

size_t Choices::weighted(std::span<const uint32_t> weights) {
  uint32_t rest = below(std::accumulate(weights.begin(), weights.end(), uint64_t{0}));
  size_t index = 0;
  while (rest >= weights[index]) rest -= weights[index++];
  return index;
}

uint64_t Choices::edgy_bits(uint32_t width) {
  const auto near = [&](uint64_t centre) { return centre + below(3) - 1; };
  const auto value = [&]() -> uint64_t {
    switch (below(10)) {
      case 0: return below(3);
      case 1: return ~uint64_t{below(3)};
      case 2: return near(uint64_t{1} << (width - 1));
      case 3: return near(uint64_t{1} << below(width));
      case 4: return -near(uint64_t{1} << below(width));
      // The limits of narrower types, and shift counts near their widths.
      case 5: return near(uint64_t{1} << among({3U, 4U, 5U, 6U, 7U, 8U, 15U, 16U, 31U, 32U}));
      case 6: return below(40);
      default: return bits();
    }
  };
  return value() & low_bits(width);
}

}  // namespace spvhunt
