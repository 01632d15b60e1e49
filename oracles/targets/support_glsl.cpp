#include "oracles/targets/support_glsl.h"

#include "oracles/targets/device_needs.h"
#include "oracles/targets/image_access.h"
#include "spirv/case/reflection.h"

namespace spvhunt {
namespace {

using Reason = std::optional<std::string>;
using Mode = spv::ExecutionMode;

// By the device features that cases need for them.
constexpr std::pair<const char*, const char*> beyond_by_feature[] = {
    {"variablePointers", "GLSL has no variable pointers"},
    {"variablePointersStorageBuffer", "GLSL has no variable pointers"},
    {"shaderExpectAssume", "GLSL has no assumptions"},
    {"shaderFloatControls2", "GLSL has no fast-math flags"},
    {"vulkanMemoryModel", "SPIRV-Cross drops the operands of the Vulkan memory model"},
    {"shaderSubgroupUniformControlFlow", "SPIRV-Cross drops the reconvergence modes"},
    {"shaderMaximalReconvergence", "SPIRV-Cross drops the reconvergence modes"},
};

Reason beyond_glsl(const Instruction& each, const Case& test) {
  if (each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::Aliased))
    return "glslang does not mark the buffers that may alias";
  if (each.wide_literals) return "GLSL has no switch on 64 bits";
  if (each.op == Op::OpAtomicFMinEXT || each.op == Op::OpAtomicFMaxEXT)
    return "SPIRV-Cross leaves atomic minima and maxima of floats unimplemented";
  const bool is_modulo = each.op == Op::OpSMod ||
                         (each.op == Op::OpSpecConstantOp && each.operands[0] == word(Op::OpSMod));
  if (is_modulo && test.features.contains("maintenance8"))
    return "GLSL's % is undefined for negative numbers";
  if (each.op >= Op::OpGroupAll && each.op <= Op::OpGroupSMax)
    return "SPIRV-Cross leaves the uniform group operations unimplemented";
  return std::nullopt;
}

Reason trinaries_beyond_glsl(const Outline& outline, const TypeTable& types) {
  for (const Instruction& each : outline.module().instructions)
    if (each.op == Op::OpExtInst && outline.set_of(each) == "SPV_AMD_shader_trinary_minmax" &&
        !contains(std::array{16U, 32U}, types[each.type]->width))
      return "GLSL's min3, mid3 and max3 take 16 or 32 bits";
  return std::nullopt;
}

Reason images_beyond_glsl(const Outline& outline, const TypeTable& types) {
  // By combined variable: whether its lookups compare.
  std::map<const Instruction*, bool> compares;
  for (const ImageAccess& access : image_accesses(outline, types)) {
    const ImageTraits& traits = access.image->image;
    if (traits.sampled == 2 && access.source != nullptr &&
        access.source->op == Op::OpFunctionParameter)
      return "GLSL cannot give a parameter an image's format";
    if (!access.is_combined || access.is_named("Query")) continue;
    const bool is_shadow = access.is_named("Dref");
    if (compares.try_emplace(access.source, is_shadow).first->second != is_shadow)
      return "in GLSL a shadow sampler does nothing but compare";
  }
  return std::nullopt;
}

std::set<Mode> modes_of(const Case& test, const Pipeline& pipeline, StageKind kind) {
  std::set<Mode> modes;
  for (const ShaderStage& stage : stages_of(pipeline)) {
    if (stage.kind != kind) continue;
    const Module& module = test.shaders[stage.shader].module;
    const Id function = entry_function(module, stage.entry, kind);
    for (const Instruction& each : module.instructions)
      if (each.op == Op::OpExecutionMode && each.operands[0] == function)
        modes.insert(static_cast<Mode>(each.operands[1]));
  }
  return modes;
}

// SPIR-V lets either stage declare any of them.
bool has_misplaced_tessellation_mode(const Case& test, const Pipeline& pipeline) {
  std::set<Mode> control = modes_of(test, pipeline, StageKind::TessControl);
  const std::set<Mode> evaluation = modes_of(test, pipeline, StageKind::TessEvaluation);
  if (control.erase(Mode::OutputVertices) == 0 && evaluation.contains(Mode::OutputVertices))
    return true;
  return !std::ranges::includes(evaluation, control);
}

}  // namespace

Reason beyond_glsl(const Case& test) {
  const DeviceFeatures needed = needed_features(test);
  for (const auto& [feature, reason] : beyond_by_feature)
    if (needed.contains(feature)) return reason;
  for (const auto& [name, module] : test.shaders) {
    if (!float_controls_of(module).empty()) return "GLSL has no float controls";
    for (const Instruction& each : module.instructions)
      if (auto reason = beyond_glsl(each, test)) return reason;
    const Outline outline(module);
    const TypeTable types(module);
    if (auto reason = trinaries_beyond_glsl(outline, types)) return reason;
    if (auto reason = images_beyond_glsl(outline, types)) return reason;
  }
  for (const Pipeline& pipeline : test.pipelines)
    if (has_misplaced_tessellation_mode(test, pipeline))
      return "GLSL gives each tessellation mode its own stage";
  return std::nullopt;
}

}  // namespace spvhunt
