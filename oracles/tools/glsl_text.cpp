#include "oracles/tools/glsl_text.h"

#include <regex>
#include <sstream>

namespace spvhunt {

std::string with_literals_hidden(const std::string& glsl) {
  // Array sizes, case labels and all that is not indented must stay constant.
  static const std::regex statement(R"(^\s+(?!case |const |layout)\S)");
  static const std::regex number(R"(([^\w.\[])(\d(?:[eE][-+]|[\w.]){0,40}))");
  std::string hidden;
  std::istringstream lines(glsl);
  for (std::string line; std::getline(lines, line); hidden += '\n')
    hidden +=
        std::regex_search(line, statement) ? std::regex_replace(line, number, "$1(0, $2)") : line;
  return hidden;
}

}  // namespace spvhunt
