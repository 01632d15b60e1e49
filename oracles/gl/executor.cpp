#include "oracles/gl/executor.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "oracles/gl/lowering.h"
#include "oracles/gl/replay/gl_player.h"
#include "oracles/targets/version_number.h"
#include "oracles/worker/crash_handler.h"
#include "oracles/worker/turns.h"

namespace spvhunt {
namespace {

using gl_replay::gl_limit;
using gl_replay::gl_string;

// glvnd then finds it loaded when it asks for that name.
bool load_vendor(const std::string& library) {
  return library.empty() || dlopen(library.c_str(), RTLD_LAZY) != nullptr;
}

std::string first_word(const std::string& text) {
  std::string name;
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) break;
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

// "4.6 (Core Profile) Mesa 22.3.6" and "OpenGL ES 3.2 NVIDIA 580.95.05" start with the API's.
std::string driver_version(const std::string& text) {
  const std::string api = first_version_in(text);
  const std::string own = first_version_in(text.substr(text.find(api) + api.size()));
  return own.empty() ? api : own;
}

// They have Vulkan's names, by which cases and profiles go.
DeviceFeatures offered_features(GlDialect dialect) {
  const auto has = epoxy_has_gl_extension;
  const bool is_desktop = !dialect.is_es;
  const bool has_shader5 = dialect.version >= 320;
  const std::pair<const char*, bool> offers[] = {
      {"maintenance4", true},
      // Which formats a dialect has is checked one by one.
      {"shaderStorageImageExtendedFormats", true},
      // OpenGL's filters are specified with exact weights.
      {"subTexelPrecisionBits8", true},
      {"shaderFloat64", is_desktop},
      {"shaderInt64", is_desktop && has("GL_ARB_gpu_shader_int64")},
      {"shaderTrinaryMinMax", is_desktop && has("GL_AMD_shader_trinary_minmax")},
      {"shaderStorageBufferArrayDynamicIndexing", is_desktop},
      {"shaderUniformBufferArrayDynamicIndexing", has_shader5},
      // That ES has it only for textures is checked by itself.
      {"shaderStorageImageArrayDynamicIndexing", has_shader5},
      {"shaderSampledImageArrayDynamicIndexing", has_shader5},
      {"shaderImageGatherExtended", has_shader5},
      {"imageCubeArray", has_shader5},
      {"shaderStorageImageMultisample", is_desktop && gl_limit(GL_MAX_IMAGE_SAMPLES) >= 4},
      {"shaderStorageImageWriteWithoutFormat", is_desktop},
      {"shaderStorageImageReadWithoutFormat",
       is_desktop && has("GL_EXT_shader_image_load_formatted")},
      {"samplerMirrorClampToEdge", is_desktop || has("GL_EXT_texture_mirror_clamp_to_edge")},
      {"samplerAnisotropy", has("GL_EXT_texture_filter_anisotropic")},
  };
  DeviceFeatures features;
  for (const auto& [feature, is_offered] : offers)
    if (is_offered) features.insert(feature);
  return features;
}

DeviceInfo describe_context(GlDialect dialect) {
  const std::string renderer = gl_string(GL_RENDERER);
  const std::string version = gl_string(GL_VERSION);
  const bool is_software = renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe");
  return {.driver = first_word(is_software ? renderer : gl_string(GL_VENDOR)),
          .version = driver_version(version),
          .description = fmt::format("{}, {}", renderer, version),
          .is_hardware = !is_software,
          .newest_spirv = Version::V1_6,
          .features = offered_features(dialect)};
}

Finished play(const gl_replay::Plan& plan, const ExecuteGlsl& job) {
  gl_replay::Player player;
  for (const gl_replay::Step& step : plan) {
    const bool compiles = std::holds_alternative<gl_replay::MakeProgram>(step);
    enter_stage(compiles                                            ? "compile GLSL"
                : std::holds_alternative<gl_replay::Dispatch>(step) ? "dispatch"
                                                                    : "create the resources");
    compile_aside(compiles && job.compiles_aside, [&] { player.play(step); });
  }
  enter_stage("read the results");
  Finished finished;
  for (const Buffer& buffer : job.test.buffers) finished.outputs.push_back(buffer.bytes);
  for (auto& [buffer, contents] : player.read()) {
    finished.outputs[buffer] = std::move(contents.bytes);
    for (const auto& [at, actual] : contents.stray_writes)
      finished.stray_writes.push_back(
          {buffer, at, gl_replay::Player::guard_byte * 0x0101'0101U, actual});
  }
  return finished;
}

}  // namespace

GlDevices list_gl_devices(const ListGlDevices& job) {
  enter_stage("list the devices");
  GlDevices devices;
  const size_t count = load_vendor(job.library) ? gl_replay::list_devices().size() : 0;
  for (uint32_t index = 0; index < count; ++index)
    for (const bool is_es : {false, true}) {
      if (!gl_replay::open_context(index, is_es)) continue;
      GlDialect dialect{100 * gl_limit(GL_MAJOR_VERSION) + 10 * gl_limit(GL_MINOR_VERSION), is_es,
                        epoxy_is_desktop_gl()};
      if (is_es && dialect.is_desktop_api) dialect.version = 320;
      devices.list.push_back({{job.library, index, dialect}, describe_context(dialect)});
    }
  return devices;
}

Reply run_on_gl(const ExecuteGlsl& job) try {
  // Something else has reset the GPU meanwhile. Before any stage, the parent just starts anew.
  if (static bool has_run = false; std::exchange(has_run, true) && gl_replay::was_reset()) _exit(1);
  enter_stage("start the device");
  const auto& [library, device, dialect] = job.driver;
  static const bool is_open =
      load_vendor(library) && gl_replay::open_context(device, dialect.is_es);
  if (!is_open) return Fault{"the OpenGL driver no longer gives a context"};
  const auto plan = plan_for_gl(job.test, job.sources, dialect.is_es);
  if (const auto* reason = std::get_if<std::string>(&plan)) return Unsupported{*reason};
  return play(std::get<gl_replay::Plan>(plan), job);
} catch (const gl_replay::CannotRun& lack) {
  return Unsupported{lack.reason};
} catch (const gl_replay::Rejected& error) {
  return Refused{.message = error.log};
} catch (const gl_replay::Lost&) {
  return Crashed{"dispatch", 0, "the context was lost"};
}

}  // namespace spvhunt
