// What the reference expects, in the form that the reproducers check.
#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// 0xff for each byte of the buffer that must hold its expected value, and 0 for the others. All
// are 0 when the reference could not run the case.
inline Bytes checked_bits(const Case& test, const Outcome& reference, size_t buffer) {
  Bytes mask(test.buffers[buffer].bytes.size());
  if (reference.status == Status::Defined)
    std::ranges::transform(reference.buffers[buffer].states, mask.begin(),
                           [](ByteState state) { return state == ByteState::Exact ? 0xff : 0; });
  return mask;
}

// The floats that must lie in a range, by their first byte.
inline std::map<uint32_t, FloatRange> checked_floats(const Outcome& reference, size_t buffer) {
  if (reference.status != Status::Defined) return {};
  return reference.buffers[buffer].ranges;
}

}  // namespace spvhunt
