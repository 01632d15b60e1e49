#include "spirv/support/basics.h"

#include <xxhash.h>

#include <bit>

namespace spvhunt {

static_assert(std::endian::native == std::endian::little);

Bytes to_bytes(std::span<const uint32_t> words) {
  const auto* first = reinterpret_cast<const uint8_t*>(words.data());
  return {first, first + words.size_bytes()};
}

Words to_words(std::span<const uint8_t> bytes) {
  Words words((bytes.size() + 3) / 4);
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

uint64_t digest(std::span<const std::byte> data, uint64_t seed) {
  return XXH3_64bits_withSeed(data.data(), data.size(), seed);
}

}  // namespace spvhunt
