// Buffers that the host can read and write.
#pragma once

#include <bit>
#include <cstring>

#include "oracles/vulkan/replay/device.h"

namespace replay {

inline size_t align(size_t offset, size_t multiple) {
  return (offset + multiple - 1) / multiple * multiple;
}

// It stays mapped, and is kept from case to case.
class HostBuffer {
 public:
  explicit HostBuffer(const Device& device) : device_(device), scope_(device.handle) {}

  // What it held may be lost.
  void reserve(size_t size) {
    if (size <= capacity_) return;
    capacity_ = 0;
    scope_.clear();
    VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = std::bit_ceil(std::max<size_t>(size, 1 << 20)),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    if (device_.has_addresses) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    handle = CREATE(scope_, Buffer, info);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_.handle, handle, &needs);
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    // Reading uncached memory back is very slow.
    memory = device_.allocate(
        scope_, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        VK_MEMORY_PROPERTY_HOST_CACHED_BIT, device_.has_addresses ? &flags : nullptr);
    CHECK(vkBindBufferMemory, device_.handle, handle, memory, 0);
    void* mapped = nullptr;
    CHECK(vkMapMemory, device_.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    bytes = static_cast<uint8_t*>(mapped);
    const VkBufferDeviceAddressInfo whole{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = handle};
    if (device_.has_addresses) address = vkGetBufferDeviceAddress(device_.handle, &whole);
    capacity_ = info.size;
  }

  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  uint8_t* bytes = nullptr;
  VkDeviceAddress address = 0;

 private:
  const Device& device_;
  Scope scope_;
  size_t capacity_ = 0;
};

// All of a plan's buffers in one, with guard bytes round each that show stray writes.
struct Arena : HostBuffer {
  // Also the largest offset alignment that a device may ask for.
  static constexpr size_t guard_size = 256;
  static constexpr uint8_t guard_byte = 0xa7;

  using HostBuffer::HostBuffer;

  void fill(const std::vector<Buffer>& buffers) {
    starts = {guard_size};
    for (const Buffer& buffer : buffers)
      starts.push_back(starts.back() + align(buffer.size, guard_size) + guard_size);
    reserve(starts.back());
    std::memset(bytes, guard_byte, starts.back());
    for (uint32_t i = 0; i < count(buffers); ++i) {
      if (buffers[i].size != 0) std::memcpy(at(i), buffers[i].initial.data(), buffers[i].size);
      for (const uint32_t offset : buffers[i].addresses) {
        VkDeviceAddress pointer = 0;
        std::memcpy(&pointer, at(i) + offset, 8);
        pointer += address + starts[i];
        std::memcpy(at(i) + offset, &pointer, 8);
      }
    }
  }

  uint8_t* at(uint32_t buffer) const { return bytes + starts[buffer]; }

  // The words round a buffer in which a guard byte has changed, counted from the buffer's start.
  std::vector<int64_t> stray_writes(uint32_t buffer, size_t size) const {
    std::vector<int64_t> words;
    const auto search = [&](size_t first, size_t end) {
      for (size_t place = first; place < end; ++place) {
        if (bytes[place] == guard_byte) continue;
        words.push_back(static_cast<int64_t>(place / 4) - static_cast<int64_t>(starts[buffer] / 4));
        place |= 3;
      }
    };
    if (buffer == 0) search(0, guard_size);
    search(starts[buffer] + size, starts[buffer + 1]);
    return words;
  }

  // Each buffer's offset, and then where another would start.
  std::vector<size_t> starts;
};

}  // namespace replay
