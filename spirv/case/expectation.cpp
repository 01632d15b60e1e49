#include "spirv/case/expectation.h"

namespace spvhunt {

std::optional<uint32_t> ExpectedBuffer::word_at(size_t index) const {
  uint32_t value = 0;
  for (size_t i = index * 4; i < std::min(bytes.size(), index * 4 + 4); ++i) {
    if (states[i] != ByteState::Exact) return std::nullopt;
    value |= uint32_t{bytes[i]} << (i % 4 * 8);
  }
  return value;
}

std::vector<Difference> compare(const Expectation& expected, std::span<const Bytes> actual) {
  std::vector<Difference> differences;
  for (uint32_t buffer = 0; buffer < expected.size(); ++buffer) {
    const auto& [bytes, states] = expected[buffer];
    if (bytes == actual[buffer]) continue;
    for (size_t first = 0; first < bytes.size(); first += 4) {
      Difference each{buffer, static_cast<int64_t>(first / 4), 0, 0};
      for (size_t i = first; i < std::min(bytes.size(), first + 4); ++i) {
        if (states[i] != ByteState::Exact) continue;
        each.expected |= uint32_t{bytes[i]} << (i % 4 * 8);
        each.actual |= uint32_t{actual[buffer].at(i)} << (i % 4 * 8);
      }
      if (each.expected != each.actual) differences.push_back(each);
    }
  }
  return differences;
}

}  // namespace spvhunt
