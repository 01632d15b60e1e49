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
  Bounded,  // part of a float that has a range
  Address,  // part of a device address, which is shown as an offset into its buffer
};

// What a float may be, both ends included. Zeros of either sign are equal.
struct FloatRange {
  uint32_t width = 0;
  // Both are NaN when any NaN is expected.
  double low = 0;
  double high = 0;

  bool admits(uint64_t bits) const;
  bool operator==(const FloatRange&) const = default;
};

// "0.5 to 0.50001", "0 of either sign", "a NaN".
std::string to_string(const FloatRange& range);

// What a component of a texel may be stored as, both ends included, in two's complement.
struct FieldRange {
  uint32_t bits = 0;  // at most 32
  int64_t low = 0;
  int64_t high = 0;

  // `position` counts bits from the start of the bytes.
  bool admits(std::span<const uint8_t> bytes, uint64_t position) const;
  bool operator==(const FieldRange&) const = default;
};

struct ExpectedBuffer {
  // Where they are not exact, one of the values that are allowed.
  Bytes bytes;
  std::vector<ByteState> states;
  std::map<uint32_t, FloatRange> ranges;  // by the offset of the first byte
  // By the position of the lowest bit. These narrow down bytes that are not exact, in images only.
  std::map<uint64_t, FieldRange> fields;

  // Nothing unless all its bytes are exact.
  std::optional<uint32_t> word_at(size_t index) const;
};

using Expectation = std::vector<ExpectedBuffer>;

// That many bits, up to 32, from a position that is counted in bits.
uint64_t load_field(std::span<const uint8_t> bytes, uint64_t position, uint32_t bits);

// One 32-bit word with a wrong byte. Unchecked bytes are zero in both values.
struct Difference {
  uint32_t buffer;
  // Negative or past the end for a write outside the buffer.
  int64_t word;
  uint32_t expected;
  uint32_t actual;
  // Of a 32-bit float that fills the word; otherwise its width is 0.
  FloatRange allowed;

  bool operator==(const Difference&) const = default;
};

std::vector<Difference> compare(const Expectation& expected, std::span<const Bytes> actual);

}  // namespace spvhunt
