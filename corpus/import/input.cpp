#include "corpus/import/input.h"

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "corpus/import/amber/script.h"
#include "corpus/import/limits.h"
#include "oracles/routes/legality.h"
#include "spirv/case/reflection.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;

constexpr const char* known_kinds = "a case folder or a .spv, .spvasm, .comp, .glsl or .amber file";

std::string extension_of(const Path& path) {
  std::string extension = path.extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return extension;
}

std::optional<Language> language_of(const Path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".spv") return Language::Binary;
  if (extension == ".spvasm") return Language::Assembly;
  if (extension == ".comp" || extension == ".glsl") return Language::Glsl;
  return std::nullopt;
}

// Dumped binaries go by any name.
Source source_of(const Path& path) {
  const std::optional<Language> language = language_of(path);
  Source source = read_source(path, language.value_or(Language::Binary));
  if (!language && !source.contents.starts_with("\x03\x02\x23\x07") &&
      !source.contents.starts_with("\x07\x23\x02\x03"))
    throw BadInput(fmt::format("{} is no SPIR-V binary; give {}", path.string(), known_kinds));
  return source;
}

// Those without which a module is invalid, and which no capability names.
DeviceFeatures features_for(const Module& module, const Source& source, Toolbox& toolbox) {
  const std::optional<std::string> complaint = why_invalid(module, {}, toolbox);
  if (!complaint) return {};
  const Case lenient{.features = {"scalarBlockLayout"}};
  if (const std::optional<std::string> cause = why_invalid(module, lenient, toolbox))
    throw BadInput(fmt::format(
        "{}{} is not valid SPIR-V for Vulkan: {}", source.file.string(),
        source.first_line > 1 ? fmt::format(": the shader at line {}", source.first_line) : "",
        *cause));
  return lenient.features;
}

// Runs `action`, and puts the input's name before its complaint.
template <class Action>
void about(const Path& path, const Action& action) try {
  action();
} catch (const BadInput& error) {
  throw BadInput(fmt::format("{}: {}", path.string(), error.what()));
}

void check_runnable(const Case& test, const Path& path, Toolbox& toolbox) {
  about(path, [&] {
    for (const Shader& shader : test.shaders) check_shape(shader.module);
  });
  if (const auto complaint = why_illegal(test, toolbox))
    throw BadInput(fmt::format("{} cannot run on Vulkan: {}", path.string(), *complaint));
  about(path, [&] { check_demands(test); });
}

Input read_case(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  Input input{load_case(fs::is_directory(path) ? path : path.parent_path())};
  if (input.test.pipelines.empty()) throw BadInput(path.string() + ": the case has no pipeline");
  input.sources.resize(input.test.shaders.size());
  // Of the options, only these look into the modules. The case is checked once it has them all.
  if (!options.specs.empty()) check_runnable(input.test, path, toolbox);
  for (const Case& earlier : input.test.prelude) check_runnable(earlier, path, toolbox);
  apply_options(options, input.test);
  return input;
}

Input read_script(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  Input input = parse_amber(path);
  for (size_t i = 0; i < input.sources.size(); ++i) {
    const Module& module = input.test.shaders[i].module = compile(input.sources[i], toolbox);
    input.test.features.merge(features_for(module, input.sources[i], toolbox));
  }
  apply_options(options, input.test);
  about(path, [&] {
    // A case's stages share their specialization.
    for (const auto& [shader, id] : input.unspecialized)
      if (spec_constants_of(input.test.shaders[shader].module).contains(id))
        not_supported("a constant that two stages specialize differently");
    for (const Expect& each : input.expects) check_bounds(each, input.test);
  });
  return input;
}

Input read_shader(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  Input input{.sources = {source_of(path)}};
  Module module = compile(input.sources[0], toolbox);
  const DeviceFeatures features = features_for(module, input.sources[0], toolbox);
  about(path, [&] { input.test = case_for_module(std::move(module), options); });
  input.test.features = features;
  input.has_made_up_buffers = input.test.buffers.size() > options.buffers.size();
  return input;
}

}  // namespace

bool is_module_file(const Path& path) {
  return !fs::is_directory(path) && path.filename() != "case.json" &&
         extension_of(path) != ".amber" && language_of(path) != Language::Glsl;
}

Module load_module(const Path& path, Toolbox& toolbox) { return compile(source_of(path), toolbox); }

Input read_input(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  const auto read = fs::is_directory(path) || path.filename() == "case.json" ? read_case
                    : extension_of(path) == ".amber"                         ? read_script
                                                                             : read_shader;
  if (!options.images.empty() && read != read_shader)
    throw BadInput(path.string() + ": --image is for a bare shader; this gives its images' sizes");
  Input input = read(path, options, toolbox);
  check_runnable(input.test, path, toolbox);
  return input;
}

Case load_input(const Path& path, const InputOptions& options, Toolbox& toolbox) {
  return read_input(path, options, toolbox).test;
}

bool is_folder_of_inputs(const Path& path) {
  return fs::is_directory(path) && !fs::exists(path / "case.json");
}

std::vector<Path> list_inputs(const Path& folder) {
  std::vector<Path> inputs;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const Path& path = entry->path();
    const bool is_hidden = path.filename().string().starts_with('.');
    if (!is_hidden && is_folder_of_inputs(path)) continue;
    entry.disable_recursion_pending();
    if (!is_hidden &&
        (entry->is_directory() || language_of(path) || extension_of(path) == ".amber"))
      inputs.push_back(path);
  }
  if (inputs.empty())
    throw BadInput(fmt::format("{} holds no case.json and no input; an input is {}",
                               folder.string(), known_kinds));
  std::ranges::sort(inputs);
  return inputs;
}

}  // namespace spvhunt
