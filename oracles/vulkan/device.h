#pragma once

#include <volk.h>

#include <stdexcept>

#include "oracles/vulkan/feature_table.h"
#include "oracles/vulkan/replay/features.h"
#include "oracles/worker/protocol.h"

namespace spvhunt {

struct VulkanError : std::runtime_error {
  VulkanError(const char* call, VkResult failure);

  VkResult result;
};

inline void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw VulkanError(call, result);
}

// These two last as long as their worker, which is ended rather than wound down.
class Instance {
 public:
  explicit Instance(bool validation_layer);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  std::vector<VkPhysicalDevice> devices() const;
  // What the validation layer has reported since the last call.
  std::string take_complaints() { return std::exchange(complaints_, {}); }

 private:
  VkInstance handle_ = VK_NULL_HANDLE;
  std::string complaints_;
};

struct Device {
  Device(VkPhysicalDevice of, const DeviceFeatures& enabled);

  VkPhysicalDevice physical;
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkCommandPool command_pool = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
  bool has_addresses = false;
};

// Nothing for a device older than Vulkan 1.1.
std::optional<DeviceInfo> describe(VkPhysicalDevice device);

inline replay::Feature to_replay(const DeviceFeature& row) {
  return {row.name, row.extension, row.structure, row.member};
}

}  // namespace spvhunt
