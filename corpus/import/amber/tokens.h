// AmberScript's words. A statement ends with its line, unless a backslash continues it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spvhunt {

// A cursor, so a copy can read the same text again. Errors are BadInput, without the line.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  uint32_t line() const { return line_; }
  size_t bytes_left() const { return rest_.size(); }

  // Moves to the next word, on whatever line. False at the end of the text.
  bool skip_lines();
  // Likewise, but false at an END, which it takes. `block` names what would lack the END.
  bool more_in(std::string_view block);

  // Empty at the end of the statement.
  std::string_view peek();
  // `what` names what would be missing.
  std::string take(std::string_view what);
  uint32_t take_count(std::string_view what);
  bool accept(std::string_view word);
  void require(std::string_view word);
  void end_statement();

  // The lines after this one as they are, up to one that starts with END.
  std::string take_text(std::string_view block);

 private:
  void next_line();

  std::string_view rest_;
  uint32_t line_ = 1;
};

}  // namespace spvhunt
