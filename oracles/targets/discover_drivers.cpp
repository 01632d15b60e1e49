#include <fmt/core.h>

#include <cstdlib>
#include <future>

#include "oracles/targets/catalog.h"
#include "oracles/targets/installation.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

std::string variable(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

void add_manifests(const Path& place, std::vector<Path>& manifests) {
  std::error_code unreadable;
  std::set<Path> files;
  if (std::filesystem::is_regular_file(place, unreadable)) files.insert(place);
  for (const auto& entry : std::filesystem::directory_iterator(place, unreadable))
    if (entry.path().extension() == ".json") files.insert(entry.path());
  for (const Path& file : files)
    if (!contains(manifests, std::filesystem::absolute(file)))
      manifests.push_back(std::filesystem::absolute(file));
}

// Where the Vulkan loader would look, and where the current set and Chromium keep theirs.
std::vector<Path> installed_manifests(const TargetOptions& options) {
  std::vector<Path> places;
  places.reserve(options.prefixes.size());
  for (const Path& prefix : options.prefixes) places.push_back(prefix / "share/vulkan/icd.d");
  const std::string only = variable("VK_DRIVER_FILES", variable("VK_ICD_FILENAMES"));
  for (const Path& place : split_paths(only.empty() ? variable("VK_ADD_DRIVER_FILES") : only))
    places.push_back(place);
  if (only.empty()) {
    for (const Path& prefix : built_in_prefixes()) places.push_back(prefix / "share/vulkan/icd.d");
    const std::string home = variable("HOME");
    for (const Path& base :
         split_paths(fmt::format("{}:{}:/etc:{}:{}", variable("XDG_CONFIG_HOME", home + "/.config"),
                                 variable("XDG_CONFIG_DIRS", "/etc/xdg"),
                                 variable("XDG_DATA_HOME", home + "/.local/share"),
                                 variable("XDG_DATA_DIRS", "/usr/local/share:/usr/share"))))
      places.push_back(base / "vulkan/icd.d");
    places.emplace_back("/usr/lib/chromium/vk_swiftshader_icd.json");
  }
  std::vector<Path> manifests;
  for (const Path& place : places) add_manifests(place, manifests);
  return manifests;
}

Environment driver_environment(const Path& manifest) {
  return {
      {"VK_DRIVER_FILES", manifest},
      {"VK_ICD_FILENAMES", manifest},
      // Overlays and device choosers are not under test.
      {"VK_LOADER_LAYERS_DISABLE", "~implicit~"},
      {"NODEVICE_SELECT", "1"},
      // Each case would leave a file in the user's caches.
      {"MESA_SHADER_CACHE_DISABLE", "true"},
      {"__GL_SHADER_DISK_CACHE", "0"},
      {"AMD_VK_USE_PIPELINE_CACHE", "false"},
  };
}

// `name` is the user's, or empty for a manifest that we came upon.
std::vector<Target> probe(const std::string& name, const Path& manifest, const Environment& extra) {
  Environment environment = driver_environment(manifest);
  for (const auto& [key, value] : extra) environment[key] = value;
  const Reply reply = Worker(environment).call(ListDevices{}, {.time = Seconds(30)});
  std::vector<Target> targets;
  if (const auto* devices = std::get_if<Devices>(&reply))
    for (const DeviceInfo& device : devices->list) {
      const std::string base = name.empty() ? device.driver : name;
      targets.push_back(
          {.name = targets.empty() ? base : fmt::format("{}-{}", base, targets.size() + 1),
           .role = Role::Driver,
           .version = device.version,
           .path = manifest,
           .environment = environment,
           .device = device,
           .embeds = device.driver == "swiftshader" ? "opt" : ""});
    }
  if (targets.empty() && !name.empty()) {
    const auto* refusal = std::get_if<Refused>(&reply);
    throw BadInput(fmt::format("{} gives no Vulkan 1.1 device{}", manifest.string(),
                               refusal != nullptr ? ": " + refusal->message : ""));
  }
  return targets;
}

}  // namespace

std::vector<Target> discover_drivers(const TargetOptions& options) {
  std::vector<std::future<std::vector<Target>>> probes;
  for (const auto& [name, manifest] : options.icds) {
    const auto extra = options.environments.find(name);
    probes.push_back(
        std::async(std::launch::async, probe, name, std::filesystem::absolute(manifest),
                   extra != options.environments.end() ? extra->second : Environment()));
  }
  for (const Path& manifest : installed_manifests(options))
    probes.push_back(std::async(std::launch::async, probe, std::string(), manifest, Environment()));
  std::vector<Target> targets;
  for (auto& each : probes) std::ranges::move(each.get(), std::back_inserter(targets));
  return targets;
}

}  // namespace spvhunt
