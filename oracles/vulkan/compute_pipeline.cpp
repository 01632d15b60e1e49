#include "oracles/vulkan/compute_pipeline.h"

#include "spirv/case/reflection.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

constexpr VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;

VkDescriptorType type_of(const Binding& binding) {
  return binding.kind == DescriptorKind::Storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                 : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

}  // namespace

ComputePipeline::~ComputePipeline() {
  vkDestroyPipeline(device_, pipeline_, nullptr);
  vkDestroyShaderModule(device_, module_, nullptr);
  vkDestroyPipelineLayout(device_, layout_, nullptr);
  vkDestroyDescriptorPool(device_, pool_, nullptr);
  for (VkDescriptorSetLayout each : set_layouts_)
    vkDestroyDescriptorSetLayout(device_, each, nullptr);
}

void ComputePipeline::create(const Case& test, const Pipeline& pipeline, const Arena& arena) {
  push_constants_ = pipeline.push_constants;
  create_layouts(pipeline);
  if (!set_layouts_.empty()) create_sets(test, pipeline, arena);
  compile(test.shaders[pipeline.shader].module, pipeline);
}

void ComputePipeline::create_layouts(const Pipeline& pipeline) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const Binding& binding : pipeline.bindings) {
    if (binding.element != 0) continue;
    sets.resize(std::max<size_t>(sets.size(), binding.slot.set + 1));
    const auto count = std::ranges::count(pipeline.bindings, binding.slot, &Binding::slot);
    sets[binding.slot.set].push_back(
        {binding.slot.binding, type_of(binding), static_cast<uint32_t>(count), compute});
  }
  for (const auto& bindings : sets) {
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = size32(bindings),
        .pBindings = bindings.data()};
    check(vkCreateDescriptorSetLayout(device_, &info, nullptr, &set_layouts_.emplace_back()),
          "vkCreateDescriptorSetLayout");
  }
  const VkPushConstantRange range{compute, 0, size32(push_constants_)};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = size32(set_layouts_),
                                        .pSetLayouts = set_layouts_.data(),
                                        .pushConstantRangeCount = range.size != 0 ? 1U : 0U,
                                        .pPushConstantRanges = &range};
  check(vkCreatePipelineLayout(device_, &info, nullptr, &layout_), "vkCreatePipelineLayout");
}

void ComputePipeline::create_sets(const Case& test, const Pipeline& pipeline, const Arena& arena) {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(pipeline.bindings.size());
  for (const Binding& binding : pipeline.bindings) sizes.push_back({type_of(binding), 1});
  const VkDescriptorPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = size32(set_layouts_),
                                             .poolSizeCount = size32(sizes),
                                             .pPoolSizes = sizes.data()};
  check(vkCreateDescriptorPool(device_, &pool_info, nullptr, &pool_), "vkCreateDescriptorPool");
  const VkDescriptorSetAllocateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool_,
      .descriptorSetCount = size32(set_layouts_),
      .pSetLayouts = set_layouts_.data()};
  sets_.resize(set_layouts_.size());
  check(vkAllocateDescriptorSets(device_, &set_info, sets_.data()), "vkAllocateDescriptorSets");

  for (const Binding& binding : pipeline.bindings) {
    const VkDescriptorBufferInfo range = arena.range_of(binding, test.buffers[binding.buffer]);
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[binding.slot.set],
                                     .dstBinding = binding.slot.binding,
                                     .dstArrayElement = binding.element,
                                     .descriptorCount = 1,
                                     .descriptorType = type_of(binding),
                                     .pBufferInfo = &range};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }
}

void ComputePipeline::compile(const Module& module, const Pipeline& pipeline) {
  const Words words = write_module(module);
  const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = words.size() * 4,
                                             .pCode = words.data()};
  check(vkCreateShaderModule(device_, &module_info, nullptr, &module_), "vkCreateShaderModule");

  const SpecializationData given = specialization_data(module, pipeline);
  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(given.entries.size());
  for (const auto& [id, offset, size] : given.entries) entries.push_back({id, offset, size});
  const VkSpecializationInfo specialization{size32(entries), entries.data(), given.bytes.size(),
                                            given.bytes.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      pipeline.subgroup_size};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = compute,
                .module = module_,
                .pName = pipeline.entry.c_str(),
                .pSpecializationInfo = entries.empty() ? nullptr : &specialization},
      .layout = layout_};
  if (pipeline.subgroup_size != 0) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (replay::can_require_subgroup_size(replay::properties13_of(physical_)))
      info.stage.pNext = &required;
  }
  check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_),
        "vkCreateComputePipelines");
}

void ComputePipeline::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  if (!sets_.empty())
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, size32(sets_),
                            sets_.data(), 0, nullptr);
  if (!push_constants_.empty())
    vkCmdPushConstants(commands, layout_, compute, 0, size32(push_constants_),
                       push_constants_.data());
}

}  // namespace spvhunt
