// A Vulkan driver that passes another off as a GPU, and loses the device on request.
//   FRAGILE_GPU_DRIVER  the other's library
//   FRAGILE_GPU_LOG     a file that gets a line for each submission
//   FRAGILE_GPU_LIFE    how many lines that may have before every submission loses the device
//   FRAGILE_GPU_OPCODE  if set, a submission after a module with this opcode loses it too
// Two processes that use the device at once leave the file LOG.device, and two that compile at once
// LOG.compiler. The folder LOG.processes gets an entry for each that makes a device.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>

namespace {

template <class Function>
Function of_driver(const char* name) {
  static void* const library = dlopen(std::getenv("FRAGILE_GPU_DRIVER"), RTLD_NOW);
  return reinterpret_cast<Function>(dlsym(library, name));
}

PFN_vkGetPhysicalDeviceProperties real_properties;
PFN_vkGetPhysicalDeviceProperties2 real_properties2;
PFN_vkGetDeviceProcAddr real_device_address;
PFN_vkQueueSubmit real_submit;
PFN_vkCreateDevice real_create_device;
PFN_vkCreateComputePipelines real_compile;
PFN_vkCreateShaderModule real_create_module;
bool is_doomed = false;

void occupy(const std::string& part) {
  const std::string mark = std::getenv("FRAGILE_GPU_LOG") + ("." + part);
  const int lock = open((mark + ".lock").c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0600);
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) std::ofstream(mark) << '\n';
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  close(lock);
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* made) {
  occupy("device");
  std::filesystem::create_directories(std::getenv("FRAGILE_GPU_LOG") +
                                      (".processes/" + std::to_string(getpid())));
  return real_create_device(physical, info, allocator, made);
}

VkResult compile(VkDevice device, VkPipelineCache cache, uint32_t count,
                 const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                 VkPipeline* made) {
  occupy("compiler");
  return real_compile(device, cache, count, infos, allocator, made);
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* made) {
  if (const char* opcode = std::getenv("FRAGILE_GPU_OPCODE"))
    for (size_t at = 5; at < info->codeSize / 4; at += info->pCode[at] >> 16)
      is_doomed |= (info->pCode[at] & 0xffff) == std::stoul(opcode);
  return real_create_module(device, info, allocator, made);
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  real_properties(device, properties);
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  real_properties2(device, properties);
  properties->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  occupy("device");
  const char* log = std::getenv("FRAGILE_GPU_LOG");
  std::ofstream(log, std::ios::app) << '\n';
  if (!is_doomed && std::filesystem::file_size(log) <= std::stoull(std::getenv("FRAGILE_GPU_LIFE")))
    return real_submit(queue, count, work, fence);
  // As a real one, it takes a while to notice, in which others could submit.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  return VK_ERROR_DEVICE_LOST;
}

template <class Function>
PFN_vkVoidFunction wrap(PFN_vkVoidFunction theirs, Function& kept, Function ours) {
  if (theirs == nullptr) return nullptr;
  kept = reinterpret_cast<Function>(theirs);
  return reinterpret_cast<PFN_vkVoidFunction>(ours);
}

PFN_vkVoidFunction device_address(VkDevice device, const char* name) {
  const PFN_vkVoidFunction theirs = real_device_address(device, name);
  const std::string_view wanted = name;
  if (wanted == "vkCreateComputePipelines") return wrap(theirs, real_compile, compile);
  if (wanted == "vkCreateShaderModule") return wrap(theirs, real_create_module, create_module);
  return wanted == "vkQueueSubmit" ? wrap(theirs, real_submit, submit) : theirs;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader's names
extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  *version = std::min(*version, 5U);
  return of_driver<VkResult (*)(uint32_t*)>(__func__)(version);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction theirs = of_driver<PFN_vkGetInstanceProcAddr>(__func__)(instance, name);
  const std::string_view wanted = name;
  if (wanted == "vkGetPhysicalDeviceProperties")
    return wrap(theirs, real_properties, get_properties);
  if (wanted == "vkGetPhysicalDeviceProperties2")
    return wrap(theirs, real_properties2, get_properties2);
  if (wanted == "vkCreateDevice") return wrap(theirs, real_create_device, create_device);
  if (wanted == "vkGetDeviceProcAddr") return wrap(theirs, real_device_address, device_address);
  return theirs;
}
// NOLINTEND(readability-identifier-naming)
