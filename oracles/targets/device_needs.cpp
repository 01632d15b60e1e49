#include "oracles/targets/device_needs.h"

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

bool has_extension(const Module& module, std::string_view name) {
  return std::ranges::any_of(module.instructions, [&](const Instruction& each) {
    return each.op == Op::OpExtension && string_at(each, 0) == name;
  });
}

}  // namespace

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
    if (const auto* dispatch = std::get_if<Dispatch>(&step))
      if (const auto limit = over_limits(device.limits, test, *dispatch))
        return "over the limit on " + *limit;
  return std::nullopt;
}

}  // namespace spvhunt
