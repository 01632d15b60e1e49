#include "oracles/targets/support.h"

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {
namespace {

using spv::Capability;

// Vulkan's table of capabilities, as far as our executor goes. Empty means always there.
const std::map<Capability, std::string>& feature_table() {
  static const std::map<Capability, std::string> table = {
      {Capability::Shader, ""},
      {Capability::Matrix, ""},
      {Capability::Sampled1D, ""},
      {Capability::Image1D, ""},
      {Capability::SampledBuffer, ""},
      {Capability::ImageBuffer, ""},
      {Capability::ImageQuery, ""},
      {Capability::StorageImageExtendedFormats, ""},
      {Capability::GroupNonUniform, ""},
      // These five depend on the width; see float_controls_of().
      {Capability::DenormPreserve, ""},
      {Capability::DenormFlushToZero, ""},
      {Capability::SignedZeroInfNanPreserve, ""},
      {Capability::RoundingModeRTE, ""},
      {Capability::RoundingModeRTZ, ""},
      {Capability::Int8, "shaderInt8"},
      {Capability::Int16, "shaderInt16"},
      {Capability::Int64, "shaderInt64"},
      {Capability::Float16, "shaderFloat16"},
      {Capability::Float64, "shaderFloat64"},
      {Capability::Int64Atomics, "shaderBufferInt64Atomics"},
      {Capability::UniformBufferArrayDynamicIndexing, "shaderUniformBufferArrayDynamicIndexing"},
      {Capability::StorageBufferArrayDynamicIndexing, "shaderStorageBufferArrayDynamicIndexing"},
      {Capability::StorageBuffer8BitAccess, "storageBuffer8BitAccess"},
      {Capability::UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
      {Capability::StoragePushConstant8, "storagePushConstant8"},
      {Capability::StorageBuffer16BitAccess, "storageBuffer16BitAccess"},
      {Capability::UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
      {Capability::StoragePushConstant16, "storagePushConstant16"},
      {Capability::VariablePointersStorageBuffer, "variablePointersStorageBuffer"},
      {Capability::VariablePointers, "variablePointers"},
      {Capability::VulkanMemoryModel, "vulkanMemoryModel"},
      {Capability::VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
      {Capability::PhysicalStorageBufferAddresses, "bufferDeviceAddress"},
      {Capability::ExpectAssumeKHR, "shaderExpectAssume"},
      {Capability::ShaderClockKHR, "shaderSubgroupClock"},
      {Capability::DotProduct, "shaderIntegerDotProduct"},
      {Capability::DotProductInputAll, "shaderIntegerDotProduct"},
      {Capability::DotProductInput4x8Bit, "shaderIntegerDotProduct"},
      {Capability::DotProductInput4x8BitPacked, "shaderIntegerDotProduct"},
  };
  return table;
}

std::optional<std::string> over_limits(const DeviceLimits& limits, const Case& test,
                                       const Dispatch& dispatch) {
  const Pipeline& pipeline = test.pipelines[dispatch.pipeline];
  const Extent size = workgroup_size(test, pipeline).value_or(Extent{1, 1, 1});
  for (size_t i = 0; i < 3; ++i) {
    if (dispatch.groups[i] > limits.workgroup_count[i]) return "maxComputeWorkGroupCount";
    if (size[i] > limits.workgroup_size[i]) return "maxComputeWorkGroupSize";
  }
  if (uint64_t{size[0]} * size[1] * size[2] > limits.workgroup_invocations)
    return "maxComputeWorkGroupInvocations";
  if (pipeline.push_constants.size() > limits.push_constant_bytes) return "maxPushConstantsSize";
  uint32_t storage = 0;
  uint32_t uniform = 0;
  for (const Binding& binding : pipeline.bindings) {
    const bool is_storage = binding.kind == DescriptorKind::Storage;
    if (binding.slot.set >= limits.descriptor_sets) return "maxBoundDescriptorSets";
    if (binding.offset % limits.offset_alignment != 0) return "buffer offset alignment";
    if (binding.size_in(test.buffers[binding.buffer]) >
        (is_storage ? limits.storage_range : limits.uniform_range))
      return "buffer range";
    if (is_storage ? ++storage > limits.storage_buffers : ++uniform > limits.uniform_buffers)
      return "descriptors for one stage";
  }
  return std::nullopt;
}

// By the names of the device's properties.
std::vector<std::string> float_controls_of(const Module& module) {
  using enum spv::ExecutionMode;
  std::vector<std::string> names;
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpExecutionMode && each.operands[1] >= word(DenormPreserve) &&
        each.operands[1] <= word(RoundingModeRTZ))
      names.push_back("shader" + name_of("ExecutionMode", each.operands[1]) + "Float" +
                      std::to_string(each.operands[2]));
  return names;
}

bool has_extension(const Module& module, std::string_view name) {
  return std::ranges::any_of(module.instructions, [&](const Instruction& each) {
    return each.op == Op::OpExtension && string_at(each, 0) == name;
  });
}

std::optional<std::string> beyond_device(const Target& target, const Case& test) {
  const DeviceInfo& device = target.device;
  if (*target.retired) return "the GPU was taken out after a hang or a lost device";
  for (const Shader& shader : test.shaders) {
    if (shader.module.version > device.newest_spirv)
      return "lacks SPIR-V " + to_string(shader.module.version);
    if (device.newest_spirv < Version::V1_6 &&
        has_extension(shader.module, "SPV_KHR_non_semantic_info"))
      return "lacks non-semantic instructions";
    for (const std::string& control : float_controls_of(shader.module))
      if (!device.features.contains(control)) return "lacks " + control;
    for (const Capability capability : capabilities_of(shader.module))
      if (!feature_table().contains(capability))
        return "spvhunt cannot enable the capability " + name_of("Capability", word(capability));
  }
  for (const std::string& feature : needed_features(test))
    if (!device.features.contains(feature)) return "lacks " + feature;
  for (const Step& step : test.steps)
    if (const auto limit = over_limits(device.limits, test, std::get<Dispatch>(step)))
      return "over the limit on " + *limit;
  return std::nullopt;
}

bool is_early_cross(const Target& target) {
  return target.role == Role::Cross && target.version < "1.4";
}

// Where the language has no way to say it, SPIRV-Cross makes no claim.
std::optional<std::string> beyond_glsl(const Module& module) {
  if (contains(capabilities_of(module), Capability::VariablePointersStorageBuffer) ||
      contains(capabilities_of(module), Capability::VariablePointers))
    return "GLSL has no variable pointers";
  if (contains(capabilities_of(module), Capability::ExpectAssumeKHR))
    return "GLSL has no assumptions";
  if (!float_controls_of(module).empty()) return "GLSL has no float controls";
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::Aliased))
      return "glslang does not mark the buffers that may alias";
  if (std::ranges::any_of(module.instructions, &Instruction::wide_literals))
    return "GLSL has no switch on 64 bits";
  return std::nullopt;
}

}  // namespace

DeviceFeatures needed_features(const Case& test) {
  DeviceFeatures features = test.features;
  for (const Buffer& buffer : test.buffers)
    if (!buffer.addresses.empty()) features.insert("bufferDeviceAddress");
  for (const Shader& shader : test.shaders) {
    for (const Capability capability : capabilities_of(shader.module))
      if (const auto row = feature_table().find(capability);
          row != feature_table().end() && !row->second.empty())
        features.insert(row->second);
    for (const Instruction& each : shader.module.instructions) {
      if (each.op == Op::OpFunction) break;
      if (each.op == Op::OpExecutionModeId) features.insert("maintenance4");
      if (each.op == Op::OpExtInstImport && string_at(each, 0) == "SPV_AMD_shader_trinary_minmax")
        features.insert("shaderTrinaryMinMax");
    }
  }
  return features;
}

std::optional<std::string> why_unsupported(const Target& target, const Case& test) {
  if (target.role == Role::Driver) return beyond_device(target, test);
  if (target.role != Role::Cross) return std::nullopt;
  for (const Shader& shader : test.shaders) {
    if (auto reason = beyond_glsl(shader.module)) return reason;
    if (is_early_cross(target) && contains(capabilities_of(shader.module), Capability::DotProduct))
      return "it came before integer dot products";
  }
  return std::nullopt;
}

bool declines_feature(const Target& target, std::string_view message) {
  constexpr std::string_view phrases[] = {
      "not supported",  "does not support",    "Unsupported",  "unsupported",
      "only supported", "cannot be expressed", "Unimplemented"};
  return target.role == Role::Cross && std::ranges::any_of(phrases, [&](std::string_view phrase) {
           return message.find(phrase) != message.npos;
         });
}

Profile within(const Target& target, Profile profile) {
  if (target.role == Role::Cross)
    for (const Feature each :
         {Feature::Aliasing, Feature::Assumptions, Feature::BufferPointers,
          Feature::VariablePointers, Feature::SignedZero, Feature::RoundEven, Feature::RoundToZero,
          Feature::KeepDenormals16, Feature::KeepDenormals32, Feature::FlushDenormals})
      profile.features.set(each, false);
  if (is_early_cross(target)) profile.features.set(Feature::DotProducts, false);
  if (target.role != Role::Driver) return profile;
  return {profile.features & Features::offered_by(target.device.features),
          std::min(profile.newest, target.device.newest_spirv)};
}

}  // namespace spvhunt
