#include "corpus/import/amber/tokens.h"

#include <fmt/core.h>

#include "corpus/import/numbers.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr std::string_view blanks = " \t\r\f,";
constexpr std::string_view word_ends = " \t\r\f,\n#";

}  // namespace

void Tokens::next_line() {
  const size_t end = rest_.find('\n');
  rest_.remove_prefix(end == rest_.npos ? rest_.size() : end + 1);
  if (!rest_.empty()) ++line_;
}

std::string_view Tokens::peek() {
  for (;; next_line()) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
    std::string_view word = rest_.substr(0, rest_.find_first_of(word_ends));
    if (word == "\\") continue;
    if (word.ends_with('\\')) word.remove_suffix(1);
    return word;
  }
}

bool Tokens::skip_lines() {
  while (peek().empty() && !rest_.empty()) next_line();
  return !rest_.empty();
}

bool Tokens::more_in(std::string_view block) {
  if (!skip_lines()) throw BadInput(fmt::format("{} has no END", block));
  return !accept("END");
}

std::string Tokens::take(std::string_view what) {
  const std::string_view word = peek();
  if (word.empty()) throw BadInput(fmt::format("{} is missing", what));
  rest_.remove_prefix(word.size());
  return std::string(word);
}

uint32_t Tokens::take_count(std::string_view what) { return parse_count(take(what)); }

bool Tokens::accept(std::string_view word) {
  if (peek() != word) return false;
  rest_.remove_prefix(word.size());
  return true;
}

void Tokens::require(std::string_view word) {
  if (const std::string found = take(word); found != word)
    throw BadInput(fmt::format("\"{:.40}\" stands where {} belongs", found, word));
}

void Tokens::end_statement() {
  if (!peek().empty()) throw BadInput(fmt::format("\"{:.40}\" is unexpected here", peek()));
}

std::string Tokens::take_text(std::string_view block) {
  end_statement();
  Tokens ahead = *this;
  ahead.next_line();
  for (const std::string_view start = ahead.rest_; !ahead.rest_.empty(); ahead.next_line()) {
    const size_t length = start.size() - ahead.rest_.size();
    if (!ahead.accept("END")) continue;
    *this = ahead;
    return std::string(start.substr(0, length));
  }
  throw BadInput(fmt::format("{} has no END", block));
}

}  // namespace spvhunt
