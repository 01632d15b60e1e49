#include "corpus/import/input.h"

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "oracles/routes/legality.h"
#include "oracles/tools/assembly.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

Module assemble_lowest_valid(const std::string& text, Toolbox& toolbox) {
  if (const std::optional<Version> version = version_in_header(text))
    return assemble(text, *version);
  Module module = assemble(text, Version::V1_6);
  if (module.instructions.empty()) throw BadInput("it holds no instruction");
  for (const Version version : all_versions) {
    module.version = version;
    if (!why_invalid(module, {}, toolbox)) return module;
  }
  // Invalid in all. Here neither StorageBuffer nor an unlisted interface hides the real cause.
  module.version = Version::V1_3;
  const std::string complaint = why_invalid(module, {}, toolbox).value_or("");
  if (complaint.find("version") != std::string::npos) module.version = Version::V1_6;
  return module;
}

Case load_file(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  Module module = load_module(path, toolbox);
  Case needs;
  if (const auto complaint = why_invalid(module, needs, toolbox)) {
    needs.features = {"scalarBlockLayout"};
    if (why_invalid(module, needs, toolbox))
      throw BadInput(
          fmt::format("{} is not valid SPIR-V for Vulkan: {}", path.string(), *complaint));
  }
  Case test = case_for_module(std::move(module), options);
  test.features = needs.features;
  return test;
}

}  // namespace

Module load_module(const Path& path, Toolbox& toolbox) {
  std::string contents = read_text(path);
  try {
    if (contents.empty()) throw BadInput("the file is empty");
    if (path.extension() == ".spvasm") {
      if (contents.starts_with("\xef\xbb\xbf")) contents.erase(0, 3);
      return assemble_lowest_valid(contents, toolbox);
    }
    return parse_module(Bytes(contents.begin(), contents.end()));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Case load_input(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  const auto check = [&](const Case& test) {
    if (const auto complaint = why_illegal(test, toolbox))
      throw BadInput(fmt::format("{} cannot run on Vulkan: {}", path.string(), *complaint));
  };
  Case test;
  if (std::filesystem::is_directory(path) || path.filename() == "case.json") {
    test = load_case(std::filesystem::is_directory(path) ? path : path.parent_path());
    check(test);
    apply_options(options, test);
  } else {
    test = load_file(path, options, toolbox);
  }
  check(test);
  for (const Case& earlier : test.prelude) check(earlier);
  return test;
}

}  // namespace spvhunt
