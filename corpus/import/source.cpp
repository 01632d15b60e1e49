#include "corpus/import/source.h"

#include <fmt/core.h>

#include <sstream>

#include "corpus/import/limits.h"
#include "oracles/routes/legality.h"
#include "oracles/tools/assembly.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

std::string read_within_limit(const Path& file) {
  std::error_code unreadable;
  const uint64_t size = std::filesystem::file_size(file, unreadable);
  if (!unreadable) check_size(file.string(), size, max_source_bytes);
  std::string contents = read_text(file);
  if (contents.empty()) throw BadInput(file.string() + ": the file is empty");
  return contents;
}

Module within_limits(Module module) {
  check_shape(module);
  return module;
}

Module from_assembly(const Source& source, Toolbox& toolbox) {
  // With these, the assembler counts lines as the file does.
  const std::string text = std::string(source.first_line - 1, '\n') + source.contents;
  const std::optional<Version> stated = source.version ? source.version : version_in_header(text);
  Module module = within_limits(assemble(text, Version::V1_6));
  if (module.instructions.empty()) throw BadInput("it holds no instruction");
  // The assembler would call an opcode that is too new unknown; the validator names the version.
  module.version = stated.value_or(module.version);
  if (stated) return module;
  const Case lenient{.features = {"scalarBlockLayout"}};
  for (const Version version : all_versions) {
    module.version = version;
    if (!why_invalid(module, lenient, toolbox)) return module;
  }
  // Invalid in all. Here neither StorageBuffer nor an unlisted interface hides the real cause.
  module.version = Version::V1_3;
  const std::string complaint = why_invalid(module, lenient, toolbox).value_or("");
  if (complaint.find("version") != std::string::npos) module.version = Version::V1_6;
  return module;
}

// glslang writes "ERROR: 0:12: message". The errors after the first mostly follow from it.
std::string first_error(const std::string& log, uint32_t first_line) {
  // This is how its parser says that its stack is full.
  if (log.find("memory exhausted") != log.npos) return "the nesting is over glslang's limit";
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("ERROR: ")) continue;
    const size_t end = line.find(": ", 7);
    const size_t colon = line.rfind(':', end - 1);
    uint32_t number = 0;
    if (end == line.npos || !(std::istringstream(line.substr(colon + 1)) >> number))
      return line.substr(7);
    return fmt::format("line {}{}", number + first_line - 1, line.substr(end));
  }
  return log;
}

Module from_glsl(const Source& source, Toolbox& toolbox) {
  const auto attempt = [&](Version version) {
    return toolbox.compile_glsl(toolbox.catalog().find("glslang"), source.contents, version, {},
                                source.stage);
  };
  Reply reply = attempt(source.version.value_or(Version::V1_3));
  // Some extensions need a later version.
  if (std::holds_alternative<Refused>(reply) && !source.version) reply = attempt(Version::V1_6);
  if (const auto* refusal = std::get_if<Refused>(&reply))
    throw BadInput(first_error(refusal->message, source.first_line));
  const auto* finished = std::get_if<Finished>(&reply);
  if (finished == nullptr) throw BadInput("glslang crashes on it, or runs out of time or memory");
  return within_limits(parse_module(finished->outputs[0]));
}

}  // namespace

std::string read_source_text(const Path& file) {
  std::string text = read_within_limit(file);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  // The tools would take the first one for the end of the text.
  if (contains(text, '\0'))
    throw BadInput(file.string() + ": it holds a zero byte; text must be saved as UTF-8");
  if (!contains(text, '\n')) std::ranges::replace(text, '\r', '\n');
  return text;
}

Source read_source(const Path& file, Language language) {
  return {language, file,
          language == Language::Binary ? read_within_limit(file) : read_source_text(file)};
}

Module compile(const Source& source, Toolbox& toolbox) try {
  if (source.language == Language::Assembly) return from_assembly(source, toolbox);
  if (source.language == Language::Glsl) return from_glsl(source, toolbox);
  return within_limits(parse_module(Bytes(source.contents.begin(), source.contents.end())));
} catch (const BadInput& error) {
  throw BadInput(fmt::format("{}: {}", source.file.string(), error.what()));
}

}  // namespace spvhunt
