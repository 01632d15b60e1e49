// What a device is and what it can do.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

struct DeviceLimits {
  Extent workgroup_size{};
  Extent workgroup_count{};
  uint32_t workgroup_invocations = 0;
  uint32_t push_constant_bytes = 0;
  uint32_t descriptor_sets = 0;
  uint32_t storage_buffers = 0;
  uint32_t uniform_buffers = 0;
  uint32_t storage_range = 0;
  uint32_t uniform_range = 0;
  uint32_t offset_alignment = 0;
  uint32_t workgroup_memory_bytes = 0;
  // The sum of the sizes to which it can pin full subgroups in a compute pipeline.
  uint32_t subgroup_sizes = 0;
};
SPVHUNT_FIELDS(DeviceLimits, size, count, invocations, push, sets, storage_buffers, uniform_buffers,
               storage_range, uniform_range, alignment, workgroup_memory, subgroup_sizes)

struct DeviceInfo {
  uint32_t index = 0;  // among its driver's devices
  std::string driver;  // "lavapipe"
  std::string version;
  std::string description;
  bool is_hardware = false;
  Version newest_spirv = Version::V1_0;
  DeviceFeatures features;
  DeviceLimits limits;
};
SPVHUNT_FIELDS(DeviceInfo, index, driver, version, description, hardware, spirv, features, limits)

}  // namespace spvhunt
