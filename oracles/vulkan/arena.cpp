#include "oracles/vulkan/arena.h"

#include <bit>

namespace spvhunt {
namespace {

// Also the largest offset alignment that a device may ask for.
constexpr size_t guard_size = 256;
constexpr uint8_t guard_byte = 0xa7;
constexpr uint32_t guard_word = guard_byte * 0x0101'0101U;

uint32_t host_memory_type(VkPhysicalDevice device, uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  constexpr uint32_t needed =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // Reading uncached memory back is very slow.
  for (const uint32_t wanted : {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed})
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
      if ((allowed >> i & 1) != 0 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
  throw VulkanError("finding host-visible memory", VK_ERROR_FEATURE_NOT_PRESENT);
}

}  // namespace

void Arena::reserve(size_t size) {
  if (size <= mapped_.size()) return;
  size = std::bit_ceil(std::max<size_t>(size, 1 << 20));
  mapped_ = {};
  vkDestroyBuffer(device_.handle, std::exchange(buffer_, VK_NULL_HANDLE), nullptr);
  vkFreeMemory(device_.handle, std::exchange(memory_, VK_NULL_HANDLE), nullptr);

  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  if (device_.has_addresses) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  check(vkCreateBuffer(device_.handle, &info, nullptr, &buffer_), "vkCreateBuffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_.handle, buffer_, &needs);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = device_.has_addresses ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = host_memory_type(device_.physical, needs.memoryTypeBits)};
  check(vkAllocateMemory(device_.handle, &allocation, nullptr, &memory_), "vkAllocateMemory");
  check(vkBindBufferMemory(device_.handle, buffer_, memory_, 0), "vkBindBufferMemory");
  void* data = nullptr;
  check(vkMapMemory(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &data), "vkMapMemory");
  mapped_ = {static_cast<uint8_t*>(data), size};
  const VkBufferDeviceAddressInfo whole{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer_};
  if (device_.has_addresses) address_ = vkGetBufferDeviceAddress(device_.handle, &whole);
}

void Arena::fill(const std::vector<Buffer>& buffers) {
  starts_ = {guard_size};
  for (const Buffer& buffer : buffers)
    starts_.push_back(starts_.back() + round_up(size32(buffer.bytes), guard_size) + guard_size);
  reserve(starts_.back());
  std::ranges::fill(mapped_.first(starts_.back()), guard_byte);
  for (size_t i = 0; i < buffers.size(); ++i) {
    std::ranges::copy(buffers[i].bytes, &mapped_[starts_[i]]);
    for (const uint32_t offset : buffers[i].addresses)
      store_bits(mapped_, starts_[i] + offset, 64,
                 address_ + starts_[i] + load_bits(buffers[i].bytes, offset, 64));
  }
}

Finished Arena::read(const std::vector<Buffer>& buffers) const {
  Finished finished;
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    const std::span<const uint8_t> contents = mapped_.subspan(starts_[i], buffers[i].bytes.size());
    finished.outputs.emplace_back(contents.begin(), contents.end());
    const auto check_guard = [&](size_t first, size_t end) {
      for (size_t at = first; at < end; ++at) {
        if (mapped_[at] == guard_byte) continue;
        const size_t aligned = at / 4 * 4;
        const int64_t index =
            (static_cast<int64_t>(aligned) - static_cast<int64_t>(starts_[i])) / 4;
        finished.stray_writes.push_back(
            {i, index, guard_word, to_words(mapped_.subspan(aligned, 4))[0]});
        at = aligned + 3;
      }
    };
    if (i == 0) check_guard(0, guard_size);
    check_guard(starts_[i] + contents.size(), starts_[i + 1]);
  }
  return finished;
}

}  // namespace spvhunt
