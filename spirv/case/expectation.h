// What the reference expects of the buffers after a case has run.
#pragma once

#include <optional>

#include "spirv/case/case.h"

namespace spvhunt {

enum class ByteState : uint8_t {
  Exact,
  Poison,   // an undefined value was stored
  Padding,  // between the members of an aggregate that was stored whole
  Open,     // a proper value, on which implementations may differ
};

struct ExpectedBuffer {
  Bytes bytes;
  std::vector<ByteState> states;

  // Nothing when any of its bytes is unchecked.
  std::optional<uint32_t> word_at(size_t index) const;
};

using Expectation = std::vector<ExpectedBuffer>;

// One 32-bit word with a wrong byte. Unchecked bytes are zero in both values.
struct Difference {
  uint32_t buffer;
  // Negative or past the end for a write outside the buffer.
  int64_t word;
  uint32_t expected;
  uint32_t actual;

  bool operator==(const Difference&) const = default;
};

std::vector<Difference> compare(const Expectation& expected, std::span<const Bytes> actual);

}  // namespace spvhunt
