// What all pipelines have, and compute pipelines.
#pragma once

#include <deque>

#include "oracles/vulkan/replay/device.h"

namespace replay {

struct Compiled {
  VkShaderStageFlags stages = 0;
  std::vector<VkDescriptorSetLayout> set_layouts;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkRenderPass render_pass = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;
};

inline Compiled create_layouts(Scope& scope, const Pipeline& pipeline) {
  Compiled made;
  for (const Stage& stage : pipeline.stages) made.stages |= stage.kind;
  std::vector<std::map<uint32_t, VkDescriptorSetLayoutBinding>> sets;
  for (const Descriptor& each : pipeline.descriptors) {
    sets.resize(std::max(count(sets), each.set + 1));
    VkDescriptorSetLayoutBinding& binding = sets[each.set][each.binding];
    binding = {each.binding, each.type, binding.descriptorCount + 1, made.stages};
    if (each.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
      binding.stageFlags = VK_SHADER_STAGE_FRAGMENT_BIT;
  }
  for (const auto& set : sets) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(set.size());
    for (const auto& each : set) bindings.push_back(each.second);
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count(bindings),
        .pBindings = bindings.data()};
    made.set_layouts.push_back(CREATE(scope, DescriptorSetLayout, info));
  }
  const VkPushConstantRange range{made.stages, 0, count(pipeline.push_constants) * 4};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = count(made.set_layouts),
                                        .pSetLayouts = made.set_layouts.data(),
                                        .pushConstantRangeCount = range.size != 0 ? 1U : 0U,
                                        .pPushConstantRanges = &range};
  made.layout = CREATE(scope, PipelineLayout, info);
  return made;
}

struct StageInfos {
  StageInfos(Scope& scope, const Pipeline& pipeline) {
    for (const Stage& stage : pipeline.stages) {
      const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = stage.code.size() * 4,
                                            .pCode = stage.code.data()};
      specializations.push_back({count(stage.spec_entries), stage.spec_entries.data(),
                                 stage.spec_data.size() * 4, stage.spec_data.data()});
      list.push_back(
          {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
           .stage = stage.kind,
           .module = CREATE(scope, ShaderModule, module),
           .pName = stage.entry.c_str(),
           .pSpecializationInfo = stage.spec_entries.empty() ? nullptr : &specializations.back()});
    }
  }

  std::deque<VkSpecializationInfo> specializations;
  std::vector<VkPipelineShaderStageCreateInfo> list;
};

// True for compute pipelines that differ at most in what is bound and pushed.
inline bool compile_alike(const Pipeline& a, const Pipeline& b) {
  const Stage& first = a.stages[0];
  const Stage& second = b.stages[0];
  const auto same_id = [](const auto& x, const auto& y) { return x.constantID == y.constantID; };
  const auto same_slot = [](const Descriptor& x, const Descriptor& y) {
    return x.set == y.set && x.binding == y.binding && x.type == y.type;
  };
  return first.kind == VK_SHADER_STAGE_COMPUTE_BIT && first.kind == second.kind &&
         first.entry == second.entry && first.spec_data == second.spec_data &&
         a.subgroup_size == b.subgroup_size && a.push_constants.size() == b.push_constants.size() &&
         std::ranges::equal(first.spec_entries, second.spec_entries, same_id) &&
         std::ranges::equal(a.descriptors, b.descriptors, same_slot) && first.code == second.code;
}

inline Compiled compile_compute(const Device& device, Scope& scope, const Pipeline& pipeline) {
  Compiled made = create_layouts(scope, pipeline);
  const StageInfos stages(scope, pipeline);
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = stages.list[0],
                                   .layout = made.layout};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      pipeline.subgroup_size};
  if (pipeline.subgroup_size != 0) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (can_require_subgroup_size(properties13_of(device.physical))) info.stage.pNext = &required;
  }
  CHECK(vkCreateComputePipelines, device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &made.handle);
  scope.keep(made.handle, vkDestroyPipeline);
  return made;
}

}  // namespace replay
