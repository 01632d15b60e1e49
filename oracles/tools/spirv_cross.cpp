// SPIRV-Cross through its C API, whose ABI is stable, so that any version can be loaded.

#include <dlfcn.h>
#include <fmt/core.h>
#include <spirv_cross_c.h>

#include <memory>

#include "oracles/tools/tools.h"
#include "oracles/worker/crash_handler.h"
#include "spirv/support/errors.h"

namespace spvhunt {

#define SPVC(name) reinterpret_cast<decltype(&spvc_##name)>(dlsym(library, "spvc_" #name))

Reply run_tool(const CrossCompile& job) {
  enter_stage("cross-compile");
  // It stays loaded; a worker serves one version.
  static void* const library = dlopen(job.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw BadInput(fmt::format("cannot load SPIRV-Cross: {}", dlerror()));

  spvc_context context = nullptr;
  SPVC(context_create)(&context);
  const std::unique_ptr<spvc_context_s, decltype(&spvc_context_destroy)> owner(
      context, SPVC(context_destroy));
  spvc_parsed_ir parsed = nullptr;
  spvc_compiler compiler = nullptr;
  spvc_compiler_options options = nullptr;
  const char* text = nullptr;
  const bool failed =
      SPVC(context_parse_spirv)(context, job.module.data(), job.module.size(), &parsed) < 0 ||
      SPVC(context_create_compiler)(context, SPVC_BACKEND_GLSL, parsed,
                                    SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) < 0 ||
      SPVC(compiler_set_entry_point)(compiler, job.entry.c_str(), SpvExecutionModelGLCompute) < 0 ||
      SPVC(compiler_create_compiler_options)(compiler, &options) < 0 ||
      SPVC(compiler_options_set_uint)(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460) < 0 ||
      SPVC(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_GLSL_ES, 0) < 0 ||
      SPVC(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 1) < 0 ||
      SPVC(compiler_install_compiler_options)(compiler, options) < 0 ||
      SPVC(compiler_compile)(compiler, &text) < 0;
  if (failed) return Refused{.message = SPVC(context_get_last_error_string)(context)};
  const std::string_view glsl = text;
  return Finished{{Bytes(glsl.begin(), glsl.end())}};
}

}  // namespace spvhunt
