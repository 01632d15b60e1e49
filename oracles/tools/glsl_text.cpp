#include "oracles/tools/glsl_text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <regex>
#include <sstream>

#include "spirv/module/outline.h"
#include "spirv/module/types.h"

namespace spvhunt {
namespace {

// Of a boolean, or of a number of 32 or 64 bits.
std::string literal(Type type, uint64_t bits) {
  const auto low = static_cast<uint32_t>(bits);
  if (type->is_boolean()) return low != 0 ? "true" : "false";
  if (type->is_integer() && type->width == 64)
    return type->is_signed ? fmt::format("int64_t({}ul)", bits) : fmt::format("{}ul", bits);
  if (type->is_integer() && !type->is_signed) return fmt::format("{}u", low);
  // A workgroup size has to be a plain number.
  if (type->is_integer())
    return low >> 31 == 0 ? std::to_string(low) : fmt::format("int({}u)", low);
  if (type->width == 64) {
    const auto number = std::bit_cast<double>(bits);
    return std::isfinite(number) ? fmt::format("({:.17e}lf)", number)
                                 : fmt::format("packDouble2x32(uvec2({}u, {}u))", low, bits >> 32);
  }
  const auto number = std::bit_cast<float>(low);
  return std::isfinite(number) ? fmt::format("({:.9e})", number)
                               : fmt::format("uintBitsToFloat({}u)", low);
}

}  // namespace

std::string with_specialization(std::string glsl, const Module& module,
                                const std::map<uint32_t, uint64_t>& values) {
  if (values.empty()) return glsl;
  const Outline outline(module);
  const TypeTable types(module);
  std::string macros;
  for (const Instruction& each : std::span(module.instructions).first(outline.code_start())) {
    const std::optional<uint32_t> id = outline.decoration(each.result, spv::Decoration::SpecId);
    if (id && values.contains(*id))
      macros += fmt::format("#define SPIRV_CROSS_CONSTANT_ID_{} {}\n", *id,
                            literal(types[each.type], values.at(*id)));
  }
  // After the extensions that a literal may need.
  const size_t first_use = glsl.find("#ifndef SPIRV_CROSS_CONSTANT_ID_");
  return first_use == std::string::npos ? glsl : glsl.insert(first_use, macros);
}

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
