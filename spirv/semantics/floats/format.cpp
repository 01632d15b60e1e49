#include "spirv/semantics/floats/format.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace spvhunt {
namespace {

constexpr uint64_t hidden_bit = uint64_t{1} << 52;

int exponent_field(double number) {
  return static_cast<int>(std::bit_cast<uint64_t>(number) >> 52 & 0x7ff);
}

}  // namespace

double power_of_two(int exponent) {
  if (exponent < -1022 || exponent > 1023) return std::ldexp(1.0, exponent);
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

double FloatFormat::least_normal() const { return power_of_two(min_exponent()); }
double FloatFormat::largest() const { return (2 - epsilon()) * power_of_two(max_exponent); }
double FloatFormat::epsilon() const { return power_of_two(1 - digits); }

int lowest_bit(double number) {
  return std::max(exponent_field(number), 1) - 1075 +
         std::countr_zero(std::bit_cast<uint64_t>(number) | hidden_bit);
}

double round_to(double number, FloatFormat format, Direction direction) {
  if (format.width == 64 || number == 0 || !std::isfinite(number)) return number;
  if (direction == Direction::TowardZero) direction = number > 0 ? Direction::Down : Direction::Up;
  const int place =
      std::max(exponent_field(number) - 1023, format.min_exponent()) + 1 - format.digits;
  double rounded = number;
  if (lowest_bit(number) < place) {
    const double units = number * power_of_two(-place);
    rounded = power_of_two(place) * (direction == Direction::Down ? std::floor(units)
                                     : direction == Direction::Up ? std::ceil(units)
                                                                  : std::nearbyint(units));
  }
  if (std::abs(rounded) <= format.largest()) return rounded;
  const bool inward = direction == (number > 0 ? Direction::Down : Direction::Up);
  return std::copysign(inward ? format.largest() : HUGE_VAL, number);
}

double decode_float(uint64_t bits, uint32_t width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                      : exponent == 0 ? fraction * power_of_two(-24)
                                      : (fraction + 1024) * power_of_two(exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

uint64_t encode_float(double number, uint32_t width) {
  if (width == 64) return std::bit_cast<uint64_t>(number);
  number = round_to(number, float_format(width), Direction::Nearest);
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (std::isnan(number)) return 0x7e00;
  const uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isinf(number)) return sign | 0x7c00;
  const int exponent = std::max(exponent_field(number) - 1023, -14);
  // The hidden bit, where there is one, carries into the exponent.
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) +
                 static_cast<uint64_t>(std::abs(number) * power_of_two(10 - exponent)));
}

}  // namespace spvhunt
