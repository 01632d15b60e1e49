#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/build_info.h>

#include "oracles/tools/tools.h"
#include "oracles/worker/crash_handler.h"

namespace spvhunt {

std::string glslang_version() {
  return fmt::format("{}.{}.{}", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR,
                     GLSLANG_VERSION_PATCH);
}

std::string glsl_extension(StageKind stage) {
  constexpr const char* extensions[] = {"vert", "tesc", "tese", "geom", "frag", "comp"};
  return extensions[word(stage)];
}

Reply run_tool(const CompileGlsl& job) {
  enter_stage("compile GLSL");
  [[maybe_unused]] static const bool started = glslang::InitializeProcess();
  static_assert(word(EShLangCompute) == word(StageKind::Compute));
  const auto stage = static_cast<EShLanguage>(job.stage);
  glslang::TShader shader(stage);
  const char* source = job.source.c_str();
  shader.setStrings(&source, 1);
  if (!job.version)
    return shader.parse(GetDefaultResources(), 450, false, EShMsgDefault)
               ? Reply(Finished{})
               : Refused{.message = shader.getInfoLog()};

  shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan,
                      job.version == Version::V1_6   ? glslang::EShTargetVulkan_1_3
                      : job.version == Version::V1_5 ? glslang::EShTargetVulkan_1_2
                                                     : glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(*job.version));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (!shader.parse(GetDefaultResources(), 450, false, rules))
    return Refused{.message = shader.getInfoLog()};

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) return Refused{.message = program.getInfoLog()};
  Words words;
  glslang::SpvOptions options;
  // glslang reads GLSL's own way to ask for line numbers, and then ignores it.
  options.generateDebugInfo = job.source.ends_with("#pragma debug(on)\n");
  glslang::GlslangToSpv(*program.getIntermediate(stage), words, &options);
  return Finished{{to_bytes(words)}};
}

}  // namespace spvhunt
