#include "oracles/targets/catalog.h"

#include <fmt/format.h>

#include "oracles/targets/discover_files.h"
#include "oracles/targets/installation.h"
#include "oracles/targets/version_number.h"
#include "oracles/vulkan/feature_table.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr Role all_roles[] = {Role::Validator, Role::Optimizer, Role::Cross,
                              Role::Glslang,   Role::Lowering,  Role::UserTool,
                              Role::Reference, Role::Driver,    Role::OpenGl};

BadInput name_taken(const std::string& name) {
  return BadInput(fmt::format("the target name \"{}\" is taken", name));
}

void check_user_name(const std::string& name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || !std::ranges::all_of(name, is_allowed))
    throw BadInput(
        fmt::format("\"{}\" cannot name a target: use letters, digits, -, _ and .", name));
  if (fixed_role(name)) throw name_taken(name);
}

// "2023" matches 2023.1, "1.3" matches 1.3.239 but not 1.30, and "san" matches 2025.1-san.
bool has_version(const Target& target, std::string_view prefix) {
  if (target.is_instrumented)
    return target.version == prefix ||
           target.version.substr(target.version.find('-') + 1) == prefix;
  return target.version.starts_with(prefix) && (target.version.size() == prefix.size() ||
                                                std::isdigit(target.version[prefix.size()]) == 0);
}

bool is_spelled(const Target& target, std::string_view spelling) {
  const size_t at = spelling.find('@');
  const std::string_view name = spelling.substr(0, at);
  // Whether an OpenGL driver has the bare name depends on what else is installed.
  return (name == target.name ||
          (target.role == Role::OpenGl && name == target.name + "-" + target.device.driver)) &&
         (at == spelling.npos || has_version(target, spelling.substr(at + 1)));
}

// A validation layer under one of the prefixes comes before the system's, which may be old.
Environment layer_variables(const TargetOptions& options) {
  std::vector<Path> prefixes = options.prefixes;
  std::ranges::copy(built_in_prefixes(), std::back_inserter(prefixes));
  for (const Path& prefix : prefixes) {
    const Path folder = std::filesystem::absolute(prefix / "share/vulkan/explicit_layer.d");
    if (!std::filesystem::exists(folder / "VkLayer_khronos_validation.json")) continue;
    return {{"VK_LAYER_PATH", folder}, {"LD_LIBRARY_PATH", library_path_with(prefix / "lib")}};
  }
  return {};
}

// Null unless the targets hold just one GPU.
std::shared_ptr<std::atomic<bool>> retirement_of_only_gpu(const std::deque<Target>& targets) {
  std::set<std::shared_ptr<std::atomic<bool>>> gpus;
  for (const Target& target : targets)
    if (target.device.is_hardware) gpus.insert(target.retired);
  return gpus.size() == 1 ? *gpus.begin() : nullptr;
}

// Where each API sees one GPU it is the same, and what loses it to one loses it to the other.
void share_retirement(std::deque<Target>& found, const std::deque<Target>& of_other_api) {
  const auto retired = retirement_of_only_gpu(of_other_api);
  if (retired == nullptr || retirement_of_only_gpu(found) == nullptr) return;
  for (Target& target : found)
    if (target.device.is_hardware) target.retired = retired;
}

}  // namespace

std::optional<Role> fixed_role(std::string_view name) {
  static const std::map<std::string, Role, std::less<>> names = {
      {"val", Role::Validator},   {"opt", Role::Optimizer},     {"cross", Role::Cross},
      {"glslang", Role::Glslang}, {"lower-1d", Role::Lowering}, {"ref", Role::Reference},
      {"invalid", Role::Mutator}};
  if (const auto found = names.find(name); found != names.end()) return found->second;
  const std::string_view family = name.substr(0, name.find('-'));
  return family == "gl" || family == "gles" ? std::optional(Role::OpenGl) : std::nullopt;
}

void check_tool(const std::string& name, const std::string& command) {
  check_user_name(name);
  if (command.find("{in}") == std::string::npos || command.find("{out}") == std::string::npos)
    throw BadInput(fmt::format("the command of tool \"{}\" must hold {{in}} and {{out}}", name));
}

std::string kind_of(const Target& target) {
  if (target.role == Role::Validator) return "check";
  return target.is_tool() ? "tool" : "executor";
}

Environment variables_for(const Target& target, const TargetOptions& options) {
  Environment given;
  // A bare name sorts before its versions, which so have the last word.
  for (const auto& [spelling, variables] : options.environments)
    if (is_spelled(target, spelling))
      for (const auto& [name, value] : variables) given[name] = value;
  return given;
}

Catalog::Catalog(TargetOptions options) : options_(std::move(options)) {
  std::set<std::string> taken;
  for (const auto& [name, command] : options_.tools) {
    check_tool(name, command);
    if (!taken.insert(name).second) throw name_taken(name);
  }
  for (const auto& [name, manifest] : options_.icds) {
    check_user_name(name);
    if (!taken.insert(name).second) throw name_taken(name);
    if (!std::filesystem::is_regular_file(manifest))
      throw BadInput(fmt::format("the ICD manifest {} is not a file", manifest.string()));
  }
  for (const Path& prefix : options_.prefixes)
    if (!std::filesystem::is_directory(prefix))
      throw BadInput(fmt::format("the prefix {} is not a folder", prefix.string()));
}

bool Catalog::is_spared(const Target& target) const {
  return target.device.is_hardware && chosen_ &&
         std::ranges::find(*chosen_, target.retired, &Target::retired) == chosen_->end();
}

void Catalog::configure(Target& target) const {
  if (target.rank.empty()) target.rank = version_parts(target.version);
  if (options_.validation_layer) {
    Environment layer = layer_variables(options_);
    // The system's layer may be older than an extension, and would then object to it.
    for (const DeviceFeature& each : device_features())
      if (layer.empty() && each.is_recent) target.device.features.erase(each.name);
    if (target.role == Role::Driver) target.environment.merge(layer);
  }
  for (const auto& [name, value] : variables_for(target, options_))
    target.environment[name] = value;
  if (target.role != Role::Driver) return;
  // Under a shim nothing runs, and every result would seem wrong.
  const auto preload = target.environment.find("LD_PRELOAD");
  const std::string shims =
      preload != target.environment.end() ? preload->second : variable("LD_PRELOAD");
  target.is_compile_only |=
      std::ranges::any_of(options_.compile_only,
                          [&](const std::string& each) { return is_spelled(target, each); }) ||
      (target.device.is_hardware && shims.find("drm_shim") != shims.npos);
  if (target.is_compile_only) target.device.is_hardware = false;
}

void Catalog::discover(Role role) {
  std::vector<Target> targets = role == Role::Driver   ? discover_drivers(options_)
                                : role == Role::OpenGl ? discover_gl_drivers(options_)
                                                       : discover_tools(role, options_);
  for (Target& target : targets) configure(target);
  // Stable, so that of two builds of one version the user's stays.
  std::ranges::stable_sort(targets, [](const Target& a, const Target& b) {
    return std::tie(a.name, b.rank) < std::tie(b.name, a.rank);
  });
  std::deque<Target>& kept = found_[role];
  for (Target& target : targets) {
    if (!kept.empty() && kept.back().full_name() == target.full_name()) continue;
    target.is_newest = kept.empty() || kept.back().name != target.name;
    kept.push_back(std::move(target));
  }
  if (const auto other = found_.find(role == Role::OpenGl ? Role::Driver : Role::OpenGl);
      other != found_.end())
    share_retirement(kept, other->second);
}

std::vector<const Target*> Catalog::with_role(Role role) {
  const std::scoped_lock lock(mutex_);
  if (!found_.contains(role)) discover(role);
  std::vector<const Target*> targets;
  for (const Target& target : found_[role]) targets.push_back(&target);
  return targets;
}

std::vector<const Target*> Catalog::all() {
  std::vector<const Target*> targets;
  for (const Role role : all_roles) std::ranges::copy(with_role(role), std::back_inserter(targets));
  return targets;
}

std::deque<Target>& Catalog::registrations() {
  const std::scoped_lock lock(mutex_);
  if (!registered_) {
    const std::vector<Target> targets = discover_registered();
    registered_.emplace(targets.begin(), targets.end());
    for (Target& target : *registered_) {
      target.is_newest = !target.is_instrumented;
      configure(target);
    }
  }
  return *registered_;
}

const Target& Catalog::ready(Target& registered) {
  const std::scoped_lock lock(mutex_);
  const Path& file = registered.library.empty() ? registered.path : registered.library;
  if (!std::filesystem::exists(file))
    throw BadInput(fmt::format("{} is missing; build it again", file.string()));
  if (registered.role == Role::Driver && registered.device.driver.empty()) {
    probe_registered(registered);
    configure(registered);
  }
  return registered;
}

std::vector<const Target*> Catalog::registered() {
  std::vector<const Target*> targets;
  for (Target& target : registrations()) try {
      targets.push_back(&ready(target));
    } catch (const BadInput& error) {
      fmt::print(stderr, "spvhunt: {} is left out: {}\n", target.full_name(), error.what());
    }
  return targets;
}

const Target* Catalog::for_fuzzer(const Target& target) {
  if (target.has_fuzzer_coverage) return &target;
  for (Target& build : registrations())
    if (build.has_fuzzer_coverage && build.name == target.name) return &ready(build);
  return nullptr;
}

const Target* Catalog::lookup(std::string_view spelling) {
  const std::string_view name = spelling.substr(0, spelling.find('@'));

  const bool is_tool =
      std::ranges::any_of(options_.tools, [&](const auto& tool) { return tool.first == name; });
  const Role role = fixed_role(name).value_or(is_tool ? Role::UserTool : Role::Driver);
  const auto registered_as_spelled = [&](bool is_instrumented) -> const Target* {
    for (Target& target : registrations())
      if (target.is_instrumented == is_instrumented && is_spelled(target, spelling))
        return &ready(target);
    return nullptr;
  };
  // A label fits no other target, so none has to be probed. A bare name never means such a build.
  if (name != spelling)
    if (const Target* build = registered_as_spelled(true)) return build;
  for (const Target* target : with_role(role))
    if (is_spelled(*target, spelling)) return target;
  return registered_as_spelled(false);
}

const Target& Catalog::find(std::string_view spelling) {
  if (const Target* target = lookup(spelling)) return *target;
  std::vector<std::string> names;
  for (const Target* target : all()) names.push_back(target->full_name());
  for (const Target& target : registrations()) names.push_back(target.full_name());
  throw BadInput(fmt::format("no target \"{}\" is installed; there are: {}", spelling,
                             fmt::join(names, ", ")));
}

}  // namespace spvhunt
