// What a device is and what it can do.

#include <fmt/core.h>

#include "oracles/targets/version_number.h"
#include "oracles/vulkan/device.h"
#include "oracles/vulkan/extensions.h"

namespace spvhunt {
namespace {

uint32_t api_version(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties.apiVersion;
}

std::string driver_name(const VkPhysicalDeviceDriverProperties& driver) {
  switch (driver.driverID) {
    case VK_DRIVER_ID_MESA_LLVMPIPE: return "lavapipe";
    case VK_DRIVER_ID_GOOGLE_SWIFTSHADER: return "swiftshader";
    case VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA: return "anv";
    case VK_DRIVER_ID_AMD_OPEN_SOURCE: return "amdvlk";
    default: break;
  }
  std::string name;
  for (const char* letter = driver.driverName; std::isalnum(*letter) != 0; ++letter)
    name += static_cast<char>(std::tolower(*letter));
  return name.empty() ? "vulkan" : name;
}

DeviceLimits limits_of(const VkPhysicalDeviceLimits& limits) {
  return {std::to_array(limits.maxComputeWorkGroupSize),
          std::to_array(limits.maxComputeWorkGroupCount),
          limits.maxComputeWorkGroupInvocations,
          limits.maxPushConstantsSize,
          limits.maxBoundDescriptorSets,
          limits.maxPerStageDescriptorStorageBuffers,
          limits.maxPerStageDescriptorUniformBuffers,
          limits.maxStorageBufferRange,
          limits.maxUniformBufferRange,
          static_cast<uint32_t>(std::max(limits.minStorageBufferOffsetAlignment,
                                         limits.minUniformBufferOffsetAlignment))};
}

// Properties, but a case needs them as it does features. A device that cannot set a mode for each
// width by itself is taken to lack it.
void add_float_controls(const VkPhysicalDeviceFloatControlsProperties& controls,
                        DeviceFeatures& names) {
  constexpr auto apart = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  const auto add = [&](bool usable, const std::string& name, std::array<VkBool32, 3> by_width) {
    for (uint32_t i = 0; i < 3; ++i)
      if (usable && by_width[i] != VK_FALSE) names.insert(name + std::to_string(16U << i));
  };
#define ADD(usable, name) \
  add(usable, #name, {controls.name##16, controls.name##32, controls.name##64})
  ADD(true, shaderSignedZeroInfNanPreserveFloat);
  ADD(controls.denormBehaviorIndependence == apart, shaderDenormPreserveFloat);
  ADD(controls.denormBehaviorIndependence == apart, shaderDenormFlushToZeroFloat);
  ADD(controls.roundingModeIndependence == apart, shaderRoundingModeRTEFloat);
  ADD(controls.roundingModeIndependence == apart, shaderRoundingModeRTZFloat);
#undef ADD
}

}  // namespace

FeatureChain::FeatureChain(VkPhysicalDevice device, bool with_extensions) {
  const uint32_t version = api_version(device);
  if (version >= VK_API_VERSION_1_2) {
    head_.pNext = &v11_;
    v11_.pNext = &v12_;
  }
  if (version >= VK_API_VERSION_1_3) v12_.pNext = &v13_;
  vkGetPhysicalDeviceFeatures2(device, &head_);

  // Others stay off: robustness, for one, would hide stray writes.
  const VkPhysicalDeviceFeatures has_v10 = std::exchange(head_.features, {});
  const auto has_v11 = std::exchange(v11_, {v11_.sType, v11_.pNext});
  const auto has_v12 = std::exchange(v12_, {v12_.sType, v12_.pNext});
  const auto has_v13 = std::exchange(v13_, {v13_.sType, v13_.pNext});
  VkPhysicalDeviceFeatures& v10_ = head_.features;  // NOLINT(readability-identifier-naming)
  const auto keep = [&](VkBool32& enabled, VkBool32 offered, const char* name) {
    enabled = offered;
    if (offered != VK_FALSE) names_.insert(name);
  };
#define KEEP(group, name) keep(group##_.name, has_##group.name, #name)
  KEEP(v10, shaderInt16);
  KEEP(v10, shaderInt64);
  KEEP(v10, shaderFloat64);
  KEEP(v10, shaderUniformBufferArrayDynamicIndexing);
  KEEP(v10, shaderStorageBufferArrayDynamicIndexing);
  KEEP(v11, storageBuffer16BitAccess);
  KEEP(v11, uniformAndStorageBuffer16BitAccess);
  KEEP(v11, storagePushConstant16);
  KEEP(v11, variablePointersStorageBuffer);
  KEEP(v11, variablePointers);
  KEEP(v12, storageBuffer8BitAccess);
  KEEP(v12, uniformAndStorageBuffer8BitAccess);
  KEEP(v12, storagePushConstant8);
  KEEP(v12, shaderInt8);
  KEEP(v12, shaderFloat16);
  KEEP(v12, shaderBufferInt64Atomics);
  KEEP(v12, shaderSharedInt64Atomics);
  KEEP(v12, scalarBlockLayout);
  KEEP(v12, uniformBufferStandardLayout);
  KEEP(v12, shaderSubgroupExtendedTypes);
  KEEP(v12, bufferDeviceAddress);
  KEEP(v12, vulkanMemoryModel);
  KEEP(v12, vulkanMemoryModelDeviceScope);
  KEEP(v13, shaderIntegerDotProduct);
  KEEP(v13, shaderZeroInitializeWorkgroupMemory);
  KEEP(v13, maintenance4);
#undef KEEP
  if (with_extensions) add_extensions(device);
}

void FeatureChain::add_extensions(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> offered(count);
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, offered.data());
  for (const ExtensionFeature& feature : extension_features) {
    if (std::ranges::none_of(offered, [&](const VkExtensionProperties& each) {
          return std::string_view(each.extensionName) == feature.extension;
        }))
      continue;
    if (feature.structure_type != 0) {
      ExtensionStructure& structure =
          structures_.emplace_back(ExtensionStructure{feature.structure_type});
      VkPhysicalDeviceFeatures2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &structure};
      vkGetPhysicalDeviceFeatures2(device, &query);
      if (structure.members[0] == VK_FALSE) continue;
      structure.next = std::exchange(head_.pNext, &structure);
    }
    extensions_.push_back(feature.extension);
    names_.insert(feature.name);
  }
}

std::optional<DeviceInfo> describe(VkPhysicalDevice device) {
  const uint32_t version = api_version(device);
  if (version < VK_API_VERSION_1_1) return std::nullopt;
  VkPhysicalDeviceFloatControlsProperties controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                          &controls};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  version >= VK_API_VERSION_1_2 ? &driver : nullptr};
  vkGetPhysicalDeviceProperties2(device, &all);
  const VkPhysicalDeviceProperties& core = all.properties;

  DeviceInfo info{.driver = driver_name(driver), .version = first_version_in(driver.driverInfo)};
  if (info.version.empty())
    info.version = fmt::format("{}.{}.{}", core.driverVersion >> 22,
                               core.driverVersion >> 12 & 0x3ff, core.driverVersion & 0xfff);
  info.description =
      fmt::format("{}, {}, Vulkan {}.{}.{}", core.deviceName,
                  driver.driverInfo[0] != '\0' ? driver.driverInfo : driver.driverName,
                  version >> 22 & 0x7f, version >> 12 & 0x3ff, version & 0xfff);
  info.is_hardware = core.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
  info.newest_spirv = version >= VK_API_VERSION_1_3   ? Version::V1_6
                      : version >= VK_API_VERSION_1_2 ? Version::V1_5
                                                      : Version::V1_3;
  info.features = FeatureChain(device).names();
  add_float_controls(controls, info.features);
  info.limits = limits_of(core.limits);
  return info;
}

}  // namespace spvhunt
