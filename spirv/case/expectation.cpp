#include "spirv/case/expectation.h"

#include <fmt/core.h>

#include <cmath>

#include "spirv/semantics/floats/format.h"

namespace spvhunt {

bool FloatRange::admits(uint64_t bits) const {
  const double value = decode_float(bits, width);
  return std::isnan(low) ? std::isnan(value) : value >= low && value <= high;
}

std::string to_string(const FloatRange& range) {
  if (std::isnan(range.low)) return "a NaN";
  if (range.low == 0 && range.high == 0) return "0 of either sign";
  return fmt::format("{:.9g} to {:.9g}", range.low, range.high);
}

uint64_t load_field(std::span<const uint8_t> bytes, uint64_t position, uint32_t bits) {
  const uint32_t shift = position % 8;
  return load_bits(bytes, position / 8, round_up(shift + bits, 8)) >> shift &
         ((uint64_t{1} << bits) - 1);
}

bool FieldRange::admits(std::span<const uint8_t> bytes, uint64_t position) const {
  const uint64_t above_low = load_field(bytes, position, bits) - static_cast<uint64_t>(low);
  return above_low % (uint64_t{1} << bits) <= static_cast<uint64_t>(high - low);
}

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
    const Bytes& bytes = expected[buffer].bytes;
    if (bytes == actual[buffer]) continue;
    // A float outside its range is shown against the value that stands for the range.
    std::vector<ByteState> states = expected[buffer].states;
    for (const auto& [offset, range] : expected[buffer].ranges)
      if (!range.admits(load_bits(actual[buffer], offset, range.width)))
        std::fill_n(states.begin() + offset, range.width / 8, ByteState::Exact);
    for (const auto& [position, field] : expected[buffer].fields)
      if (!field.admits(actual[buffer], position))
        for (uint64_t byte = position / 8; byte * 8 < position + field.bits; ++byte)
          states[byte] = ByteState::Exact;
    for (size_t first = 0; first < bytes.size(); first += 4) {
      Difference each{buffer, static_cast<int64_t>(first / 4), 0, 0};
      for (size_t i = first; i < std::min(bytes.size(), first + 4); ++i) {
        if (states[i] != ByteState::Exact) continue;
        each.expected |= uint32_t{bytes[i]} << (i % 4 * 8);
        each.actual |= uint32_t{actual[buffer].at(i)} << (i % 4 * 8);
      }
      if (each.expected == each.actual) continue;
      const auto range = expected[buffer].ranges.find(static_cast<uint32_t>(first));
      if (range != expected[buffer].ranges.end() && range->second.width == 32)
        each.allowed = range->second;
      differences.push_back(each);
    }
  }
  return differences;
}

}  // namespace spvhunt
