#pragma once

#include "oracles/vulkan/arena.h"

namespace spvhunt {

// One pipeline of a case, with its descriptors.
class ComputePipeline {
 public:
  explicit ComputePipeline(const Device& device) : device_(device.handle), physical_(device.physical) {}
  ComputePipeline(const ComputePipeline&) = delete;
  ComputePipeline& operator=(const ComputePipeline&) = delete;
  ~ComputePipeline();

  // Apart from the constructor, so that a failure halfway destroys what was made.
  void create(const Case& test, const Pipeline& pipeline, const Arena& arena);
  void bind(VkCommandBuffer commands) const;

 private:
  void create_layouts(const Pipeline& pipeline);
  void create_sets(const Case& test, const Pipeline& pipeline, const Arena& arena);
  void compile(const Module& module, const Pipeline& pipeline);

  VkDevice device_;
  VkPhysicalDevice physical_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  std::vector<VkDescriptorSet> sets_;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkShaderModule module_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  Bytes push_constants_;
};

}  // namespace spvhunt
