#pragma once

#include <cstdint>

namespace spvhunt {

constexpr uint64_t low_bits(uint64_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// One component. It has no signedness: the opcode decides how the bits are read.
struct Int {
  uint64_t bits;  // zero above `width`
  uint32_t width;

  constexpr int64_t as_signed() const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
  constexpr bool is_negative() const { return (bits >> (width - 1)) != 0; }
  constexpr bool is_signed_min() const { return bits == uint64_t{1} << (width - 1); }
};

}  // namespace spvhunt
