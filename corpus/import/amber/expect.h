// AmberScript's EXPECT lines on buffers.
#pragma once

#include "corpus/import/amber/data.h"
#include "spirv/case/expectation.h"

namespace spvhunt {

// A buffer as it is when the case's first `steps` have run.
struct BufferAt {
  uint32_t buffer = 0;
  uint32_t steps = 0;

  auto operator<=>(const BufferAt&) const = default;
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
  double tolerance = 0;
  bool is_percentage = false;
};

// Open: it rests on bytes that the specification does not fix.
enum class ExpectStatus : uint8_t { Met, Unmet, Open };
std::string to_string(ExpectStatus status);

struct ExpectResult {
  uint32_t line = 0;
  ExpectStatus status = ExpectStatus::Met;
  std::string message;
};

// Reads what follows IDX.
void take_comparison(Tokens& tokens, Expect& expect);
// Throws BadInput, naming the line, when it reads past a buffer's end or their sizes differ.
void check_bounds(const Expect& expect, const Case& test);
// A buffer that has no states is taken as it is.
ExpectResult evaluate(const Expect& expect, const ExpectedBuffer& subject,
                      const ExpectedBuffer& other);

}  // namespace spvhunt
