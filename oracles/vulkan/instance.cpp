#include "oracles/vulkan/instance.h"

namespace spvhunt {
namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                              VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                              const VkDebugUtilsMessengerCallbackDataEXT* data,
                                              void* complaints) {
  static_cast<std::vector<std::string>*>(complaints)->emplace_back(data->pMessage);
  return VK_FALSE;
}

// VK_KHR_maintenance8 came with these headers.
constexpr uint32_t knows_all_features = 1U << 22 | 4U << 12 | 305;

uint32_t version_of(std::string_view layer) {
  uint32_t count = 0;
  vkEnumerateInstanceLayerProperties(&count, nullptr);
  std::vector<VkLayerProperties> layers(count);
  vkEnumerateInstanceLayerProperties(&count, layers.data());
  for (const VkLayerProperties& each : layers)
    if (layer == each.layerName) return each.specVersion;
  return 0;
}

}  // namespace

Instance::Instance(bool validation_layer) {
  replay::check(volkInitialize(), "loading libvulkan.so.1");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "spvhunt",
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const uint32_t count = validation_layer ? 1 : 0;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = count,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = count,
                                  .ppEnabledExtensionNames = &extension};
  CHECK(vkCreateInstance, &info, nullptr, &handle_);
  // Through the loader, since there may be several logical devices.
  volkLoadInstance(handle_);
  if (!validation_layer) return;
  has_old_layer_ = version_of(layer) < knows_all_features;

  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = note_complaint,
      .pUserData = &complaints_};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  CHECK(vkCreateDebugUtilsMessengerEXT, handle_, &listener, nullptr, &messenger);
}

std::vector<VkPhysicalDevice> Instance::devices() const {
  uint32_t count = 0;
  CHECK(vkEnumeratePhysicalDevices, handle_, &count, nullptr);
  std::vector<VkPhysicalDevice> found(count);
  CHECK(vkEnumeratePhysicalDevices, handle_, &count, found.data());
  return found;
}

}  // namespace spvhunt
