#include <fmt/core.h>

#include <bit>
#include <future>

#include "oracles/targets/catalog.h"
#include "oracles/targets/discover_files.h"
#include "oracles/targets/installation.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr const char* width_variable = "LP_NATIVE_VECTOR_WIDTH";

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
  return manifests_in(places);
}

Environment driver_environment(const Path& manifest) {
  return without_shader_caches({{"VK_DRIVER_FILES", manifest},
                                {"VK_ICD_FILENAMES", manifest},
                                // Overlays and device choosers are not under test.
                                {"VK_LOADER_LAYERS_DISABLE", "~implicit~"},
                                {"NODEVICE_SELECT", "1"}});
}

// `name` is the user's, or empty for a manifest that we came upon.
std::vector<Target> probe(const std::string& name, const Path& manifest, const Environment& extra) {
  Environment environment = driver_environment(manifest);
  for (const auto& [key, value] : extra) environment[key] = value;
  const Reply reply = Worker(environment).call(ListDevices{}, {.time = Seconds(30)});
  // Having no device is usual. After a crash, a bare name may come to mean an older version.
  if (name.empty() &&
      (std::holds_alternative<Crashed>(reply) || std::holds_alternative<TimedOut>(reply)))
    fmt::print(stderr, "spvhunt: {} is left out: it crashed or hung when asked for its devices\n",
               manifest.string());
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
      // The bare name is the user's, even where a newer driver has it too.
      if (!name.empty()) targets.back().rank = {UINT64_MAX};
    }
  if (targets.empty() && !name.empty()) {
    const auto* refusal = std::get_if<Refused>(&reply);
    throw BadInput(fmt::format("{} gives no Vulkan 1.1 device{}", manifest.string(),
                               refusal != nullptr ? ": " + refusal->message : ""));
  }
  return targets;
}

// lavapipe runs a subgroup in one vector of 32-bit lanes. Nothing else about the device depends on
// the width, so the other two need no probe of their own.
std::vector<Target> with_other_widths(const Target& lavapipe) {
  std::vector<Target> targets{lavapipe};
  const uint32_t lanes = lavapipe.device.limits.subgroup_sizes;
  if (!std::has_single_bit(lanes)) return targets;
  for (const uint32_t width : {128U, 256U, 512U}) {
    if (width == 32 * lanes) continue;
    Target& other = targets.emplace_back(lavapipe);
    other.name += fmt::format("-{}", width);
    other.settings[width_variable] = other.environment[width_variable] = std::to_string(width);
    other.device.limits.subgroup_sizes = width / 32;
  }
  return targets;
}

// The user's variables may change what a device offers, but only its name tells which are meant.
std::vector<Target> probe_installed(const Path& manifest, const TargetOptions& options) {
  std::vector<Target> targets = probe("", manifest, {});
  if (targets.size() == 1 && targets[0].name == "lavapipe") targets = with_other_widths(targets[0]);
  for (Target& target : targets) {
    Environment given = variables_for(target, options);
    if (given.empty()) continue;
    given.insert(target.settings.begin(), target.settings.end());
    for (const Target& again : probe("", manifest, given))
      if (again.device.index == target.device.index) target.device = again.device;
  }
  return targets;
}

}  // namespace

void probe_registered(Target& driver) {
  const Target probed = probe(driver.name, driver.path, driver.environment)[0];
  driver.environment = probed.environment;
  driver.device = probed.device;
}

std::vector<Target> discover_drivers(const TargetOptions& options) {
  std::vector<std::future<std::vector<Target>>> probes;
  for (const auto& [name, manifest] : options.icds) {
    const auto extra = options.environments.find(name);
    probes.push_back(
        std::async(std::launch::async, probe, name, std::filesystem::absolute(manifest),
                   extra != options.environments.end() ? extra->second : Environment()));
  }
  for (const Path& manifest : installed_manifests(options))
    probes.push_back(std::async(std::launch::async, probe_installed, manifest, std::cref(options)));
  std::vector<Target> targets;
  for (auto& each : probes) std::ranges::move(each.get(), std::back_inserter(targets));
  return targets;
}

}  // namespace spvhunt
