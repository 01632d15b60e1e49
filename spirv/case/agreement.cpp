#include "spirv/case/agreement.h"

#include <cmath>

namespace spvhunt {

bool may_agree(const ExpectedBuffer& expected, uint32_t offset, const FloatRange& range) {
  const auto wanted = expected.ranges.find(offset);
  if (wanted != expected.ranges.end() && wanted->second.width == range.width)
    return std::isnan(range.low)
               ? std::isnan(wanted->second.low)
               : range.low <= wanted->second.high && range.high >= wanted->second.low;
  return range.admits(load_bits(expected.bytes, offset, range.width)) ||
         std::ranges::any_of(std::span(expected.states).subspan(offset, range.width / 8),
                             [](ByteState each) { return each != ByteState::Exact; });
}

}  // namespace spvhunt
