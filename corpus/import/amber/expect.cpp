#include "corpus/import/amber/expect.h"

#include <fmt/core.h>

#include <cmath>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr std::string_view comparators[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
// What Amber allows a float under EQ.
constexpr Tolerance float_slack{1e-6, true};

bool compares_buffers(const Expect& expect) { return expect.test >= Expect::EqBuffer; }

bool holds(const Expect& expect, uint64_t actual, uint64_t wanted) {
  const NumberType type = expect.type.number;
  const double a = to_double(actual, type);
  const double b = to_double(wanted, type);
  const bool is_float = type.kind == NumberType::Float;
  // A double cannot tell all 64-bit integers apart. With the sign flipped, their bits are in order.
  const uint64_t sign = type.kind == NumberType::Signed ? uint64_t{1} << (type.width - 1) : 0;
  const std::partial_ordering order = is_float ? a <=> b : (actual ^ sign) <=> (wanted ^ sign);
  const bool is_equal = is_float ? float_slack.admits(a, b) : actual == wanted;
  switch (expect.test) {
    case Expect::Eq: return is_equal;
    case Expect::Ne: return !is_equal;
    case Expect::Lt: return std::is_lt(order);
    case Expect::Le: return std::is_lteq(order);
    case Expect::Gt: return std::is_gt(order);
    case Expect::Ge: return std::is_gteq(order);
    case Expect::Near: return expect.tolerance.admits(a, b);
    default: return actual == wanted;
  }
}

uint64_t value_at(const DataType& type, const ExpectedBuffer& buffer, uint64_t index) {
  return load_bits(buffer.bytes, type.offset_of(index), type.number.width);
}

// That of the value's least certain byte.
ByteState state_at(const DataType& type, const ExpectedBuffer& buffer, uint64_t index) {
  ByteState worst = ByteState::Exact;
  if (buffer.states.empty()) return worst;
  for (const ByteState state :
       std::span(buffer.states).subspan(type.offset_of(index), type.number.width / 8))
    if (state != ByteState::Exact && worst != ByteState::Poison) worst = state;
  return worst;
}

double root_mean_square_error(const DataType& type, const ExpectedBuffer& a,
                              const ExpectedBuffer& b, uint64_t count) {
  double sum = 0;
  for (uint64_t i = 0; i < count; ++i)
    sum += std::pow(
        to_double(value_at(type, a, i), type.number) - to_double(value_at(type, b, i), type.number),
        2);
  return std::sqrt(sum / static_cast<double>(count));
}

// The earth mover's distance between the histograms of the channel that differs most, from 0 to 1.
double histogram_distance(const Bytes& a, const Bytes& b) {
  double worst = 0;
  for (size_t channel = 0; channel < 4; ++channel) {
    std::array<double, 256> surplus{};
    for (size_t at = channel; at < a.size(); at += 4) {
      ++surplus[a[at]];
      --surplus[b[at]];
    }
    double carried = 0;
    double work = 0;
    for (const double bin : surplus) work += std::abs(carried += bin);
    worst = std::max(worst, work / 256 / (static_cast<double>(a.size()) / 4));
  }
  return worst;
}

std::string complaint(const Expect& expect, uint64_t index, uint64_t actual, uint64_t wanted) {
  const std::string relation =
      expect.test == Expect::Near
          ? fmt::format("within {}{} of", expect.tolerance.amount,
                        expect.tolerance.is_percentage ? "%" : "")
          : std::string(comparators[compares_buffers(expect) ? Expect::Eq : expect.test]);
  return fmt::format("the value at byte {} is {}, not {} {}", expect.type.offset_of(index),
                     number_text(actual, expect.type.number), relation,
                     number_text(wanted, expect.type.number));
}

}  // namespace

std::string to_string(ExpectStatus status) {
  constexpr const char* names[] = {"met", "unmet", "open"};
  return names[word(status)];
}

bool Tolerance::admits(double actual, double wanted) const {
  if (std::isunordered(actual, wanted)) return std::isnan(actual) == std::isnan(wanted);
  if (std::isinf(wanted)) return actual == wanted;
  return std::abs(actual - wanted) <= amount * (is_percentage ? std::abs(wanted) / 100 : 1);
}

Tolerance take_tolerance(Tokens& tokens) {
  std::string text = tokens.take("the tolerance");
  const bool is_percentage = text.ends_with('%') || tokens.accept("%");
  if (text.ends_with('%')) text.pop_back();
  Tokens number(text);
  return {take_real(number, "the tolerance"), is_percentage};
}

void take_comparison(Tokens& tokens, Expect& expect) {
  const uint32_t offset = tokens.take_count("the offset");
  expect.first_value = expect.type.values_in(offset);
  const std::string name = tokens.take("the comparator");
  if (name == "TOLERANCE") {
    expect.test = Expect::Near;
    // Up to four may be given, and Amber applies the first to every value of a buffer.
    expect.tolerance = take_tolerance(tokens);
    while (!tokens.accept("EQ")) {
      if (tokens.peek().empty()) tokens.require("EQ");
      take_tolerance(tokens);
    }
  } else if (const auto* known = std::ranges::find(comparators, name);
             known != std::end(comparators)) {
    expect.test = static_cast<Expect::Test>(known - comparators);
  } else {
    throw BadInput(fmt::format("unknown comparator \"{:.40}\"", name));
  }
  if (offset % expect.type.item_bytes() != 0)
    throw BadInput(fmt::format("IDX counts bytes, and {} is no multiple of the item's size, {}",
                               offset, expect.type.item_bytes()));
  do expect.values.push_back(take_value(tokens, expect.type.number));
  while (!tokens.peek().empty());
}

void check_bounds(const Expect& expect, const Case& test) {
  const size_t size = test.buffers[expect.subject.buffer].bytes.size();
  if (size != test.buffers[expect.other.buffer].bytes.size())
    throw BadInput(fmt::format("line {}: the two buffers differ in size", expect.line));
  if (expect.pixels) {
    const PixelTest& pixels = *expect.pixels;
    const uint64_t rows = uint64_t{pixels.start[1]} + pixels.size[1];
    if (rows * pixels.width * format_info(pixels.format).bytes <= size) return;
    throw BadInput(fmt::format("line {}: the buffer has too few pixels", expect.line));
  }
  if (expect.first_value + std::max<size_t>(expect.values.size(), 1) > expect.type.values_in(size))
    throw BadInput(
        fmt::format("line {}: EXPECT reads past the buffer's {} bytes", expect.line, size));
}

ExpectResult evaluate(const Expect& expect, const ExpectedBuffer& subject,
                      const ExpectedBuffer& other) {
  if (expect.pixels) return evaluate_pixels(expect.line, *expect.pixels, subject);
  const DataType& type = expect.type;
  const uint64_t count =
      compares_buffers(expect) ? type.values_in(subject.bytes.size()) : expect.values.size();
  const bool is_distance = expect.test == Expect::Rmse || expect.test == Expect::Histogram;
  ExpectResult result{expect.line};
  bool all_exact = true;
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t index = expect.first_value + i;
    const std::array states{state_at(type, subject, index), state_at(type, other, index)};
    const bool is_exact = states[0] == ByteState::Exact && states[1] == ByteState::Exact;
    all_exact &= is_exact;
    const uint64_t actual = value_at(type, subject, index);
    const uint64_t wanted =
        compares_buffers(expect) ? value_at(type, other, index) : expect.values[i];
    if (!contains(states, ByteState::Poison) && (is_distance || holds(expect, actual, wanted)))
      continue;
    if (is_exact)
      return {expect.line, ExpectStatus::Unmet, complaint(expect, index, actual, wanted)};
    if (result.status == ExpectStatus::Met)
      result = {expect.line, ExpectStatus::Open,
                fmt::format("the shader does not fix the value at byte {}", type.offset_of(index))};
  }
  if (!is_distance || result.status == ExpectStatus::Open) return result;
  const double distance = expect.test == Expect::Rmse
                              ? root_mean_square_error(type, subject, other, count)
                              : histogram_distance(subject.bytes, other.bytes);
  if (distance <= expect.tolerance.amount) return result;
  return {expect.line, all_exact ? ExpectStatus::Unmet : ExpectStatus::Open,
          fmt::format("the buffers are {:.6g} apart, over the tolerance of {}", distance,
                      expect.tolerance.amount)};
}

}  // namespace spvhunt
