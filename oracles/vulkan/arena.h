#pragma once

#include "oracles/vulkan/device.h"

namespace spvhunt {

// One mapped buffer that holds all of a case's buffers, with guard bytes around each.
class Arena {
 public:
  explicit Arena(const Device& device) : device_(device) {}

  void fill(const std::vector<Buffer>& buffers);
  VkDescriptorBufferInfo range_of(const Binding& binding, const Buffer& buffer) const {
    return {buffer_, starts_[binding.buffer] + binding.offset, binding.size_in(buffer)};
  }
  Finished read(const std::vector<Buffer>& buffers) const;

 private:
  void reserve(size_t size);

  const Device& device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::span<uint8_t> mapped_;
  VkDeviceAddress address_ = 0;
  // Each buffer's offset, and then where another would start.
  std::vector<size_t> starts_;
};

}  // namespace spvhunt
