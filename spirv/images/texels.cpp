#include "spirv/images/texels.h"

#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

using enum Numeric;

bool is_signed(Numeric numeric) { return numeric == SInt || numeric == SNorm; }

// Alpha is never sRGB.
Numeric numeric_of(const FormatInfo& format, uint32_t component) {
  return format.numeric == Srgb && component == 3 ? UNorm : format.numeric;
}

double from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double to_srgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

// A denormal may become zero on its way into or out of an image.
Interval maybe_flushed(Interval value, FloatFormat format) {
  if (!value.is_known()) return {};
  if (value.low > 0 && value.low < format.least_normal()) value.low = 0;
  if (value.high < 0 && value.high > -format.least_normal()) value.high = 0;
  return value;
}

// The unsigned floats of 10 and 11 bits are halves without a sign and the lowest digits.
FloatFormat short_format(uint32_t bits) { return {16, static_cast<int>(bits) - 4, 15}; }

// What a component's bits hold, as a whole number.
Interval code_at(const ExpectedBuffer& buffer, uint64_t position, uint32_t bits, bool has_sign) {
  for (uint64_t byte = position / 8; byte * 8 < position + bits; ++byte) {
    const ByteState state = buffer.states[byte];
    if (state == ByteState::Exact) continue;
    if (const auto found = buffer.fields.find(position); found != buffer.fields.end())
      return {static_cast<double>(found->second.low), static_cast<double>(found->second.high)};
    return {.is_poison = state == ByteState::Poison || state == ByteState::Padding};
  }
  const auto code = static_cast<double>(load_field(buffer.bytes, position, bits));
  const double modulus = power_of_two(static_cast<int>(bits));
  return Interval::exactly(has_sign && code >= modulus / 2 ? code - modulus : code);
}

Interval read_component(const FormatInfo& format, uint32_t component, const ExpectedBuffer& buffer,
                        uint32_t offset) {
  const uint32_t bits = format.fields[component].bits;
  const uint64_t position = uint64_t{offset} * 8 + format.fields[component].offset;
  const Numeric numeric = numeric_of(format, component);
  if (numeric == Float && buffer.states[position / 8] == ByteState::Bounded) {
    const auto found = buffer.ranges.find(static_cast<uint32_t>(position / 8));
    if (found == buffer.ranges.end() || found->second.width != bits) return {};
    return maybe_flushed({found->second.low, found->second.high}, float_format(bits));
  }
  const Interval code = code_at(buffer, position, bits, is_signed(numeric));
  if (!code.is_known()) return code;
  const double top = largest_code(numeric, bits);
  switch (numeric) {
    case UInt:
    case SInt: return code;
    case UNorm:
    case SNorm:
      if (code.size() == 0) return code;
      return Interval{std::max(code.low / top, -1.0), std::max(code.high / top, -1.0)}.widened(
          conversion_error(format, component));
    // Any value that would be encoded as the same number.
    case Srgb: return {from_srgb((code.low - 0.5) / top), from_srgb((code.high + 0.5) / top)};
    case Float:
      return maybe_flushed(Interval::exactly(decode_float(static_cast<uint64_t>(code.low), bits)),
                           float_format(bits));
    case UFloat:
      return maybe_flushed({decode_float(static_cast<uint64_t>(code.low) << (15 - bits), 16),
                            decode_float(static_cast<uint64_t>(code.high) << (15 - bits), 16)},
                           short_format(bits));
    case SharedExponent: {
      const Interval exponent = code_at(buffer, uint64_t{offset} * 8 + 27, 5, false);
      if (!exponent.is_point()) return {};
      const double unit = power_of_two(static_cast<int>(exponent.low) - 24);
      return maybe_flushed(Interval::exactly(code.low * unit), float_format(16));
    }
  }
  return {};
}

Interval rounded_outward(const Interval& value, FloatFormat format) {
  Interval result = maybe_flushed(value, format);
  result.low = round_to(result.low, format, Direction::Down);
  result.high = round_to(result.high, format, Direction::Up);
  return result;
}

// The whole numbers that a component other than a float's may be stored as.
Interval codes_of(const Interval& value, Numeric numeric, uint32_t bits) {
  if (!value.is_known()) return {};
  const double top = largest_code(numeric, bits);
  const auto clamped = [&](double number) {
    return std::clamp(number, is_signed(numeric) ? -1.0 : 0.0, 1.0);
  };
  switch (numeric) {
    case UInt:
    case SInt: {
      const bool fits = value.low >= (numeric == SInt ? -top - 1 : 0) && value.high <= top;
      return fits && value.is_point() ? value : Interval();
    }
    case UNorm:
    case SNorm: return {std::floor(clamped(value.low) * top), std::ceil(clamped(value.high) * top)};
    case Srgb:
      return {std::max(std::floor(to_srgb(clamped(value.low)) * top - 0.25), 0.0),
              std::min(std::ceil(to_srgb(clamped(value.high)) * top + 0.25), top)};
    case UFloat: {
      const Interval stored = rounded_outward({std::max(0.0, value.low), std::max(0.0, value.high)},
                                              short_format(bits));
      return {static_cast<double>(encode_float(stored.low, 16) >> (15 - bits)),
              static_cast<double>(encode_float(stored.high, 16) >> (15 - bits))};
    }
    default: return {};
  }
}

void write_float(const Interval& value, uint32_t bits, ExpectedBuffer& buffer, uint32_t offset) {
  ByteState state = value.is_poison ? ByteState::Poison : ByteState::Open;
  double shown = 0;
  if (value.is_known()) {
    const Interval stored = rounded_outward(value, float_format(bits));
    shown = std::clamp(value.low / 2 + value.high / 2, stored.low, stored.high);
    state = stored.is_point() && shown != 0 ? ByteState::Exact : ByteState::Bounded;
    if (state == ByteState::Bounded) buffer.ranges[offset] = {bits, stored.low, stored.high};
  }
  store_bits(buffer.bytes, offset, bits, encode_float(shown, bits));
  std::fill_n(buffer.states.begin() + offset, bits / 8, state);
}

// Components may share bytes. One whose bytes another has made inexact is checked as a field.
void write_codes(const FormatInfo& format, const Texel& texel, ExpectedBuffer& buffer,
                 uint32_t offset) {
  const std::span bytes = std::span(buffer.bytes).subspan(offset, format.bytes);
  const std::span states = std::span(buffer.states).subspan(offset, format.bytes);
  std::ranges::fill(bytes, 0);
  std::ranges::fill(states, ByteState::Exact);
  const auto states_of = [&](BitField field) {
    return states.subspan(field.offset / 8, round_up(field.offset % 8 + field.bits, 8) / 8);
  };
  Texel codes;
  for (uint32_t i = 0; i < format.components; ++i) {
    const BitField field = format.fields[i];
    codes[i] = codes_of(texel[i], numeric_of(format, i), field.bits);
    if (!codes[i].is_point())
      std::ranges::fill(states_of(field), texel[i].is_poison ? ByteState::Poison : ByteState::Open);
    if (!codes[i].is_known()) continue;
    const auto middle = static_cast<int64_t>(std::floor(codes[i].low / 2 + codes[i].high / 2));
    set_field(bytes, field.offset, field.bits, static_cast<uint64_t>(middle));
  }
  for (uint32_t i = 0; i < format.components; ++i) {
    const BitField field = format.fields[i];
    if (codes[i].is_known() && std::ranges::any_of(states_of(field), [](ByteState each) {
          return each != ByteState::Exact;
        }))
      buffer.fields[uint64_t{offset} * 8 + field.offset] = {
          field.bits, static_cast<int64_t>(codes[i].low), static_cast<int64_t>(codes[i].high)};
  }
}

}  // namespace

double largest_code(Numeric numeric, uint32_t bits) {
  return power_of_two(static_cast<int>(is_signed(numeric) ? bits - 1 : bits)) - 1;
}

void set_field(std::span<uint8_t> bytes, uint32_t position, uint32_t bits, uint64_t value) {
  const uint32_t width = round_up(position % 8 + bits, 8);
  const uint64_t field = (value & ((uint64_t{1} << bits) - 1)) << (position % 8);
  store_bits(bytes, position / 8, width, load_bits(bytes, position / 8, width) | field);
}

// Vulkan states no precision. Devices widen through 8 or 16 bits, which costs under a quarter step.
double conversion_error(const FormatInfo& format, uint32_t component) {
  if (format.numeric != UNorm && format.numeric != SNorm && format.numeric != Srgb) return 0;
  return 0.25 / largest_code(format.numeric, format.fields[component].bits);
}

Texel read_texel(const FormatInfo& format, const ExpectedBuffer& buffer, uint32_t offset) {
  Texel texel;
  for (uint32_t i = 0; i < 4; ++i)
    texel[i] = i < format.components ? read_component(format, i, buffer, offset)
                                     : Interval::exactly(i == 3 ? 1 : 0);
  return texel;
}

void write_texel(const FormatInfo& format, const Texel& texel, ExpectedBuffer& buffer,
                 uint32_t offset) {
  const uint32_t end = offset + format.bytes;
  buffer.ranges.erase(buffer.ranges.lower_bound(offset), buffer.ranges.lower_bound(end));
  buffer.fields.erase(buffer.fields.lower_bound(uint64_t{offset} * 8),
                      buffer.fields.lower_bound(uint64_t{end} * 8));
  if (format.numeric != Float) return write_codes(format, texel, buffer, offset);
  for (uint32_t i = 0; i < format.components; ++i)
    write_float(texel[i], format.fields[i].bits, buffer, offset + format.fields[i].offset / 8);
}

}  // namespace spvhunt
