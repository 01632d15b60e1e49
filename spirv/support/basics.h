#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace spvhunt {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

template <class Range, class T>
bool contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

// SPIR-V counts in 32 bits.
template <class Range>
uint32_t size32(const Range& range) {
  return static_cast<uint32_t>(std::size(range));
}

constexpr uint32_t round_up(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

Bytes to_bytes(std::span<const uint32_t> words);
// A last, partial word is padded with zeros.
Words to_words(std::span<const uint8_t> bytes);

// The same on every machine and in every release.
uint64_t digest(std::span<const std::byte> data, uint64_t seed = 0);
inline uint64_t digest(std::string_view text, uint64_t seed = 0) {
  return digest(std::as_bytes(std::span(text)), seed);
}

}  // namespace spvhunt
