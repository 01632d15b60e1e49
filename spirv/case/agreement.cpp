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

bool may_agree(const ExpectedBuffer& expected, uint64_t position, const FieldRange& field) {
  if (const auto wanted = expected.fields.find(position); wanted != expected.fields.end())
    return field.low <= wanted->second.high && field.high >= wanted->second.low;
  for (uint64_t byte = position / 8; byte * 8 < position + field.bits; ++byte)
    if (expected.states[byte] != ByteState::Exact) return true;
  return field.admits(expected.bytes, position);
}

}  // namespace spvhunt
