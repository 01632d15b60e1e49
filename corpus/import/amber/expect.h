// AmberScript's EXPECT lines on buffers.
#pragma once

#include "corpus/import/amber/data.h"
#include "spirv/case/expectation.h"
#include "spirv/images/formats.h"

namespace spvhunt {

// A buffer as it is when the case's first `steps` have run.
struct BufferAt {
  uint32_t buffer = 0;
  uint32_t steps = 0;

  auto operator<=>(const BufferAt&) const = default;
};

struct Tolerance {
  double amount = 0;
  bool is_percentage = false;

  bool admits(double actual, double wanted) const;
};

// A rectangle of pixels that must all have one colour.
struct PixelTest {
  struct Channel {
    double value = 0;  // from 0 to 1
    Tolerance tolerance{0.002};
  };

  Format format{};
  uint32_t width = 0;  // of the image
  std::array<uint32_t, 2> start{};
  std::array<uint32_t, 2> size{};
  std::vector<Channel> channels;
};

struct Expect {
  enum Test : uint8_t { Eq, Ne, Lt, Le, Gt, Ge, Near, EqBuffer, Rmse, Histogram };

  uint32_t line = 0;
  Test test = Eq;
  DataType type;
  BufferAt subject;
  BufferAt other;  // the same as `subject`, unless two buffers are compared
  uint64_t first_value = 0;
  std::vector<uint64_t> values;
  Tolerance tolerance;
  std::optional<PixelTest> pixels;  // in place of `test` and its values
};

// Open: it rests on bytes that the specification does not fix.
enum class ExpectStatus : uint8_t { Met, Unmet, Open };
std::string to_string(ExpectStatus status);

struct ExpectResult {
  uint32_t line = 0;
  ExpectStatus status = ExpectStatus::Met;
  std::string message;
};

// These three look at what follows IDX. `size` is the image's.
bool names_pixels(Tokens tokens);
void take_pixels(Tokens& tokens, const FormatInfo& format, Extent size, Expect& expect);
void take_comparison(Tokens& tokens, Expect& expect);
Tolerance take_tolerance(Tokens& tokens);
// Throws BadInput, naming the line, when it reads past a buffer's end or their sizes differ.
void check_bounds(const Expect& expect, const Case& test);
// A buffer that has no states is taken as it is.
ExpectResult evaluate(const Expect& expect, const ExpectedBuffer& subject,
                      const ExpectedBuffer& other);
ExpectResult evaluate_pixels(uint32_t line, const PixelTest& test, const ExpectedBuffer& subject);

}  // namespace spvhunt
