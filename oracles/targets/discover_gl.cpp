#include <fmt/core.h>

#include <future>

#include "oracles/targets/catalog.h"
#include "oracles/targets/discover_files.h"
#include "oracles/targets/installation.h"

namespace spvhunt {
namespace {

constexpr const char* vendor_variable = "__EGL_VENDOR_LIBRARY_FILENAMES";
constexpr const char* vendor_folder = "share/glvnd/egl_vendor.d";

// Where glvnd would look, and where the current set keeps its own.
std::vector<Path> installed_manifests(const TargetOptions& options) {
  std::vector<Path> places;
  places.reserve(options.prefixes.size());
  for (const Path& prefix : options.prefixes) places.push_back(prefix / vendor_folder);
  const std::string only = variable(vendor_variable, variable("__EGL_VENDOR_LIBRARY_DIRS"));
  std::ranges::copy(split_paths(only), std::back_inserter(places));
  if (only.empty()) {
    for (const Path& prefix : built_in_prefixes()) places.push_back(prefix / vendor_folder);
    places.emplace_back("/etc/glvnd/egl_vendor.d");
    places.push_back(Path("/usr") / vendor_folder);
  }
  return manifests_in(places);
}

// Mesa's manifest names its library without a folder, which would always mean the system's.
std::string own_mesa_library(const Path& manifest) {
  if (manifest.filename().string().find("mesa") == std::string::npos) return "";
  const Path prefix = manifest.parent_path().parent_path().parent_path().parent_path();
  return prefix == "/usr" || prefix == "/" ? "" : library_in(prefix, "libEGL_mesa.so.0").string();
}

std::vector<GlDevice> list_devices(const Path& manifest, const Environment& environment) {
  const Reply reply =
      Worker(environment).call(ListGlDevices{own_mesa_library(manifest)}, {.time = Seconds(30)});
  const auto* devices = std::get_if<GlDevices>(&reply);
  return devices != nullptr ? devices->list : std::vector<GlDevice>();
}

// Each is named as in "gles-nvidia".
std::vector<Target> probe(const Path& manifest) {
  const Environment environment = without_shader_caches({{vendor_variable, manifest}});
  std::vector<Target> targets;
  std::map<std::string, uint32_t> namesakes;
  for (const auto& [driver, info] : list_devices(manifest, environment)) {
    std::string name = fmt::format("{}-{}", driver.dialect.is_es ? "gles" : "gl", info.driver);
    if (const uint32_t number = ++namesakes[name]; number > 1) name += fmt::format("-{}", number);
    Target target{.name = name,
                  .role = Role::OpenGl,
                  .version = info.version,
                  .path = manifest,
                  .environment = environment,
                  .device = info,
                  .gl = driver};
    // A GPU that is lost is lost to both.
    if (!targets.empty() && targets.back().gl.device == driver.device)
      target.retired = targets.back().retired;
    targets.push_back(std::move(target));
  }
  return targets;
}

// The user's variables may change what a context offers.
void probe_again(Target& target, Environment given) {
  given.insert(target.environment.begin(), target.environment.end());
  for (const auto& [driver, info] : list_devices(target.path, given))
    if (driver.device == target.gl.device && driver.dialect.is_es == target.gl.dialect.is_es) {
      target.gl = driver;
      target.device = info;
    }
}

}  // namespace

std::vector<Target> discover_gl_drivers(const TargetOptions& options) {
  std::vector<std::future<std::vector<Target>>> probes;
  for (const Path& manifest : installed_manifests(options))
    probes.push_back(std::async(std::launch::async, probe, manifest));
  std::vector<Target> targets;
  for (auto& each : probes) std::ranges::move(each.get(), std::back_inserter(targets));
  if (targets.empty()) return targets;

  // The bare names are llvmpipe's, or without it the first driver's.
  const bool has_llvmpipe = std::ranges::any_of(
      targets, [](const Target& target) { return target.device.driver == "llvmpipe"; });
  const std::string suffix = "-" + (has_llvmpipe ? "llvmpipe" : targets[0].device.driver);
  for (Target& target : targets) {
    if (target.name.ends_with(suffix)) target.name.resize(target.name.size() - suffix.size());
    if (const Environment given = variables_for(target, options); !given.empty())
      probe_again(target, given);
  }
  return targets;
}

}  // namespace spvhunt
