#pragma once

#include <volk.h>

#include <list>
#include <stdexcept>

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
  Device(VkPhysicalDevice of, bool with_extensions);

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

// The features that we know and the device has, chained for vkCreateDevice.
class FeatureChain {
 public:
  explicit FeatureChain(VkPhysicalDevice device, bool with_extensions = true);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  const VkPhysicalDeviceFeatures2* head() const { return &head_; }
  const DeviceFeatures& names() const { return names_; }
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  struct ExtensionStructure {
    uint32_t type;
    void* next = nullptr;
    VkBool32 members[2] = {};
  };

  void add_extensions(VkPhysicalDevice device);
  VkPhysicalDeviceFeatures2 head_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  std::list<ExtensionStructure> structures_;
  std::vector<const char*> extensions_;
  DeviceFeatures names_;
};

}  // namespace spvhunt
