#include "oracles/routes/judgement.h"

#include <cmath>

#include "spirv/case/agreement.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr std::string_view verdict_names[] = {"pass",     "wrong-result",     "crash",
                                              "hang",     "invalid-output",   "introduced-ub",
                                              "rejected", "accepted-invalid", "unsupported"};

// What the output leaves open proves nothing, so it is taken to be as expected.
std::vector<Difference> differences_from(const Outcome& expected, const Outcome& actual) {
  std::vector<Bytes> buffers;
  for (size_t i = 0; i < actual.buffers.size(); ++i) {
    Bytes& bytes = buffers.emplace_back(actual.buffers[i].bytes);
    for (size_t at = 0; at < bytes.size(); ++at)
      if (actual.buffers[i].states[at] == ByteState::Padding ||
          actual.buffers[i].states[at] == ByteState::Open)
        bytes[at] = expected.buffers[i].bytes[at];
    for (const auto& [offset, range] : actual.buffers[i].ranges)
      if (may_agree(expected.buffers[i], offset, range))
        std::copy_n(expected.buffers[i].bytes.begin() + offset, range.width / 8,
                    bytes.begin() + offset);
    for (const auto& [position, field] : actual.buffers[i].fields)
      if (!may_agree(expected.buffers[i], position, field))
        for (uint64_t at = position / 8; at * 8 < position + field.bits; ++at)
          bytes[at] = actual.buffers[i].bytes[at];
  }
  return compare(expected.buffers, buffers);
}

bool poisons_checked_byte(const Outcome& expected, const Outcome& actual) {
  for (size_t i = 0; i < actual.buffers.size(); ++i)
    for (size_t at = 0; at < actual.buffers[i].states.size(); ++at)
      if (actual.buffers[i].states[at] == ByteState::Poison &&
          (expected.buffers[i].states[at] == ByteState::Exact ||
           expected.buffers[i].states[at] == ByteState::Bounded))
        return true;
  return false;
}

}  // namespace

std::string to_string(Verdict verdict) { return std::string(verdict_names[word(verdict)]); }

Verdict parse_verdict(std::string_view name) {
  for (const Verdict verdict : all_verdicts)
    if (verdict_names[word(verdict)] == name) return verdict;
  throw BadInput("unknown verdict " + std::string(name));
}

// The reference taints x & 0 although no choice of x can change it. So a tool is blamed for poison
// only when choosing other bits for it does change something.
Judgement judge_translation(const Case& output, const Outcome& expected) {
  RunOptions options{.step_budget = expected.steps * 50 + 1'000'000};
  std::optional<uint64_t> misused_bits;
  for (const uint64_t bits :
       {options.poison_bits, ~options.poison_bits, uint64_t{0}, ~uint64_t{0}}) {
    options.poison_bits = bits;
    Outcome actual = interpret(output, options);
    if (actual.status == Status::Unsupported)
      return {.verdict = Verdict::Unsupported, .message = describe_stop(output, actual)};
    if (actual.status == Status::Undefined) {
      const std::optional<uint64_t>& held = actual.stop.poison_bits;
      if (!held || (misused_bits && misused_bits != held))
        return {.verdict = Verdict::IntroducedUb, .message = describe_stop(output, actual)};
      misused_bits = held;
      continue;
    }
    const bool poisoned = poisons_checked_byte(expected, actual);
    if (std::vector<Difference> wrong = differences_from(expected, actual); !wrong.empty())
      return {.verdict = Verdict::WrongResult,
              .message = poisoned ? "an undefined value reaches an output" : "",
              .differences = std::move(wrong)};
    if (!poisoned) return {.outcome = std::make_shared<const Outcome>(std::move(actual))};
  }
  return {.verdict = Verdict::Unsupported,
          .message = "the output uses an undefined value to no effect that could be shown"};
}

}  // namespace spvhunt
