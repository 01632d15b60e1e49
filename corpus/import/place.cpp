#include "corpus/import/place.h"

#include <fmt/format.h>

#include <sstream>

#include "spirv/module/operands.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

// A traced run keeps some thirty bytes for each byte of a buffer.
constexpr size_t most_bytes_traced = 4 << 20;
constexpr size_t longest_quote = 200;

// Lines count from 1, and 0 is unknown. Only an instruction has a bare word that starts with "Op".
uint32_t line_in_assembly(std::string_view text, size_t position) {
  for (size_t at = 0; at < text.size(); ++at) {
    const bool starts_word = at == 0 || std::isspace(static_cast<uint8_t>(text[at - 1])) != 0;
    if (text[at] == ';') {
      at = std::min(text.find('\n', at), text.size());
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        if (text[at] == '\\') ++at;
    } else if (starts_word && text.substr(at, 2) == "Op" && position-- == 0) {
      return static_cast<uint32_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
    }
  }
  return 0;
}

const Instruction* line_marker_for(const Module& module, size_t position) {
  while (position-- > 0) {
    const Instruction& each = module.instructions[position];
    if (each.op == Op::OpLine) return &each;
    if (each.op == Op::OpNoLine || each.op == Op::OpFunctionEnd) break;
  }
  return nullptr;
}

// The module under test has no line numbers, so they come from a twin that has.
uint32_t line_in_glsl(Source source, const Module& module, size_t position, Toolbox& toolbox) {
  source.contents += "\n#pragma debug(on)\n";
  source.version = module.version;
  const Module twin = compile(source, toolbox);
  if (count_instructions(twin) != count_instructions(module)) return 0;
  auto before = std::ranges::count_if(std::span(module.instructions).first(position),
                                      [](const Instruction& each) { return !is_debug(each.op); });
  size_t at = 0;
  while (is_debug(twin.instructions.at(at).op) || before-- > 0) ++at;
  const Instruction* marker = line_marker_for(twin, at);
  return marker != nullptr ? marker->operands[1] : 0;
}

std::string quote_line(const std::string& text, uint32_t number) {
  std::istringstream lines(text);
  std::string line;
  for (uint32_t i = 0; i < number; ++i)
    if (!std::getline(lines, line)) return "";
  line.erase(line.find_last_not_of(" \t\r") + 1);
  return line.erase(0, line.find_first_not_of(" \t")).substr(0, longest_quote);
}

// What OpName calls the function, and the operands or the variables that they come from.
std::string names_at(const Outline& outline, size_t position) {
  std::map<Id, std::string> names;
  for (const Instruction& each : outline.module().instructions)
    if (each.op == Op::OpName) names[each.operands[0]] = string_at(each, 1);
  const Instruction& where = outline.module().instructions[position];
  std::set<std::string> used;
  for_each_id(where, [&](Id id) {
    const Instruction* origin = outline.definition(id);
    if (id == where.type || origin == nullptr) return;
    if (names[id].empty())
      origin = outline.root_of(origin->op == Op::OpLoad ? origin->operands[0] : id);
    if (origin != nullptr && !names[origin->result].empty()) used.insert(names[origin->result]);
  });
  std::string text;
  const FunctionRange* function = outline.function_at(position);
  if (function != nullptr && !names[function->id].empty())
    text = "\n  in function " + names[function->id];
  return used.empty() ? text : fmt::format("{}\n  using {}", text, fmt::join(used, ", "));
}

}  // namespace

std::string explain_stop(const Input& input, const Outcome& outcome, Toolbox& toolbox) {
  const Stop& stop = outcome.stop;
  if (outcome.status != Status::Undefined || stop.position == 0)
    return describe_stop(input.test, outcome);
  const Module& module = input.test.shaders[stop.shader].module;
  const Source& source = input.sources[stop.shader];
  const uint32_t line =
      source.language == Language::Assembly ? line_in_assembly(source.contents, stop.position)
      : source.language == Language::Glsl   ? line_in_glsl(source, module, stop.position, toolbox)
                                            : 0;
  const Outline outline(module);
  if (line != 0)
    return fmt::format("{}:{}: {} in invocation ({}): {}\n  {}", source.file.string(),
                       line + source.first_line - 1,
                       name_of(outline.opcode_of(module.instructions[stop.position])),
                       fmt::join(stop.invocation, ", "), stop.reason,
                       quote_line(source.contents, line));
  std::string text = describe_stop(input.test, outcome);
  if (const Instruction* marker = line_marker_for(module, stop.position))
    text = fmt::format("{}:{}: {}", string_at(*outline.definition(marker->operands[0]), 0),
                       marker->operands[1], text);
  return text + names_at(outline, stop.position);
}

std::string explain_poison(const Input& input, const Outcome& outcome, Toolbox& toolbox) {
  size_t size = 0;
  for (const Buffer& buffer : input.test.buffers) size += buffer.bytes.size();
  if (size > most_bytes_traced || !outcome.stored_poison()) return "";
  const Outcome traced = interpret(input.test, {.record = true});
  std::optional<Writer> first;
  for (size_t i = 0; i < traced.buffers.size(); ++i)
    for (size_t at = 0; at < traced.buffers[i].states.size(); ++at) {
      const Writer& writer = traced.buffer_traces[i].writers[at];
      if (traced.buffers[i].states[at] == ByteState::Poison &&
          (!first || writer.time < first->time))
        first = writer;
    }
  const Stop store{"the value is undefined", first->shader, first->position, first->invocation};
  return explain_stop(input, {.status = Status::Undefined, .stop = store}, toolbox);
}

}  // namespace spvhunt
