// A logical device with one queue and one command buffer.
#pragma once

#include <functional>
#include <stdexcept>

#include "oracles/vulkan/replay/features.h"
#include "oracles/vulkan/replay/plan.h"

namespace replay {

inline std::string result_name(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "VK_ERROR_OUT_OF_HOST_MEMORY";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "VK_ERROR_OUT_OF_DEVICE_MEMORY";
    case VK_ERROR_INITIALIZATION_FAILED: return "VK_ERROR_INITIALIZATION_FAILED";
    case VK_ERROR_DEVICE_LOST: return "VK_ERROR_DEVICE_LOST";
    case VK_ERROR_LAYER_NOT_PRESENT: return "VK_ERROR_LAYER_NOT_PRESENT";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "VK_ERROR_FEATURE_NOT_PRESENT";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "VK_ERROR_INCOMPATIBLE_DRIVER";
    case VK_ERROR_UNKNOWN: return "VK_ERROR_UNKNOWN";
    default: return "VkResult " + std::to_string(result);
  }
}

struct Error : std::runtime_error {
  Error(const std::string& call, VkResult failure)
      : std::runtime_error(call + " gave " + result_name(failure)), result(failure) {}

  VkResult result;
};

inline void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw Error(call, result);
}
#define CHECK(function, ...) replay::check(function(__VA_ARGS__), #function)

// Destroys objects in the reverse of the order in which they were made.
class Scope {
 public:
  explicit Scope(VkDevice owner) : device(owner) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { clear(); }

  template <class Handle, class Destroy>
  Handle keep(Handle handle, Destroy destroy) {
    cleanup_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }
  template <class Handle, class Info, class Create, class Destroy>
  Handle make(const char* call, Create create, Destroy destroy, const Info& info) {
    Handle made = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &made), call);
    return keep(made, destroy);
  }
  void clear() {
    for (; !cleanup_.empty(); cleanup_.pop_back()) cleanup_.back()();
  }

  VkDevice device;

 private:
  std::vector<std::function<void()>> cleanup_;
};
#define CREATE(scope, Kind, info) \
  (scope).make<Vk##Kind>("vkCreate" #Kind, vkCreate##Kind, vkDestroy##Kind, info)

struct Family {
  uint32_t index;
  VkQueueFlags flags;
};

// One that can compute, and if possible draw.
inline Family choose_family(VkPhysicalDevice physical) {
  uint32_t found = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &found, nullptr);
  std::vector<VkQueueFamilyProperties> families(found);
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &found, families.data());
  constexpr VkQueueFlags compute = VK_QUEUE_COMPUTE_BIT;
  for (const VkQueueFlags wanted : {compute | VK_QUEUE_GRAPHICS_BIT, compute})
    for (uint32_t i = 0; i < found; ++i)
      if ((families[i].queueFlags & wanted) == wanted) return {i, families[i].queueFlags};
  throw Error("finding a compute queue", VK_ERROR_FEATURE_NOT_PRESENT);
}

class Device {
 public:
  Device(VkPhysicalDevice of, const std::vector<Feature>& features) : physical(of) {
    const uint32_t family = choose_family(physical).index;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = family,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
    const FeatureChain chain(features);
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = chain.head,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue_info,
                                  .enabledExtensionCount = count(chain.extensions),
                                  .ppEnabledExtensionNames = chain.extensions.data()};
    CHECK(vkCreateDevice, physical, &info, nullptr, &handle);
    vkGetDeviceQueue(handle, family, 0, &queue);
    for (const Feature& each : features)
      if (std::string_view(each.name) == "bufferDeviceAddress") has_addresses = true;

    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool, handle, &pool_info, nullptr, &pool_);
    const VkCommandBufferAllocateInfo buffer_info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers, handle, &buffer_info, &commands);
    const VkFenceCreateInfo fence_info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECK(vkCreateFence, handle, &fence_info, nullptr, &fence);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    vkDestroyFence(handle, fence, nullptr);
    vkDestroyCommandPool(handle, pool_, nullptr);
    vkDestroyDevice(handle, nullptr);
  }

  // Of a type that has all the needed properties, and if possible the wanted ones.
  VkDeviceMemory allocate(Scope& scope, const VkMemoryRequirements& needs,
                          VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wanted,
                          const void* next = nullptr) const {
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(physical, &offered);
    for (const VkMemoryPropertyFlags flags : {needed | wanted, needed})
      for (uint32_t i = 0; i < offered.memoryTypeCount; ++i)
        if ((needs.memoryTypeBits >> i & 1) != 0 &&
            (offered.memoryTypes[i].propertyFlags & flags) == flags)
          return scope.make<VkDeviceMemory>(
              "vkAllocateMemory", vkAllocateMemory, vkFreeMemory,
              VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, needs.size, i});
    throw Error("finding a type of memory", VK_ERROR_FEATURE_NOT_PRESENT);
  }

  void begin() const {
    // An error may have left it half recorded.
    CHECK(vkResetCommandPool, handle, pool_, 0);
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    CHECK(vkBeginCommandBuffer, commands, &info);
  }

  // All that comes later, the host too, sees all that came earlier.
  void barrier() const {
    const VkMemoryBarrier all{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                               VK_ACCESS_MEMORY_WRITE_BIT |
                                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, 0, nullptr);
  }

  void wait() const {
    CHECK(vkWaitForFences, handle, 1, &fence, VK_TRUE, UINT64_MAX);
    CHECK(vkResetFences, handle, 1, &fence);
  }

  void submit_and_wait() const {
    CHECK(vkEndCommandBuffer, commands);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit, queue, 1, &submit, fence);
    wait();
    // Before the objects that the commands name are destroyed.
    CHECK(vkResetCommandPool, handle, pool_, 0);
  }

  VkPhysicalDevice physical;
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
  bool has_addresses = false;

 private:
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

}  // namespace replay
