// A plan's images, views and samplers. Images are optimally tiled and in the general layout.
#pragma once

#include <deque>

#include "oracles/vulkan/replay/buffers.h"

namespace replay {

class Images {
 public:
  Images(const Device& device, const Plan& plan, const Arena& arena, HostBuffer& staging)
      : device_(device), plan_(plan), arena_(arena), staging_(staging), scope_(device.handle) {}

  void create() {
    images_.resize(plan_.images.size());
    for (uint32_t i = 0; i < count(plan_.images); ++i)
      if (plan_.images[i].texel_usage != 0)
        create_texel_buffer(i);
      else
        create_image(i);
    staging_.reserve(staged_bytes_);
    for (uint32_t i = 0; i < count(plan_.views); ++i) {
      views_.emplace_back(device_.handle);
      recreate(RecreateView{i, plan_.views[i]});
    }
    for (uint32_t i = 0; i < count(plan_.samplers); ++i) {
      samplers_.emplace_back(device_.handle);
      recreate(RecreateSampler{i, plan_.samplers[i]});
    }
  }

  void recreate(const RecreateView& step) {
    Replaceable& view = views_[step.view];
    view.scope.clear();
    const Image& image = plan_.images[step.state.image];
    if (image.texel_usage != 0) {
      const VkBufferViewCreateInfo info{
          .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
          .buffer = images_[step.state.image].texels,
          .format = image.info.format,
          .offset = arena_.starts[image.buffer],
          .range = VkDeviceSize{image.info.extent.width} * image.texel_bytes};
      view.texels = CREATE(view.scope, BufferView, info);
    } else {
      VkImageViewCreateInfo info = step.state.info;
      info.image = images_[step.state.image].handle;
      view.view = CREATE(view.scope, ImageView, info);
    }
  }

  void recreate(const RecreateSampler& step) {
    Replaceable& sampler = samplers_[step.sampler];
    sampler.scope.clear();
    sampler.sampler = CREATE(sampler.scope, Sampler, step.state);
  }

  VkImageView view(uint32_t index) const { return views_[index].view; }
  VkBufferView texels(uint32_t index) const { return views_[index].texels; }
  VkSampler sampler(uint32_t index) const { return samplers_[index].sampler; }

  void record_upload() const {
    for (uint32_t i = 0; i < count(images_); ++i) {
      if (images_[i].handle == VK_NULL_HANDLE) continue;
      const VkImageMemoryBarrier transition{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
          .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
          .newLayout = general,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = images_[i].handle,
          .subresourceRange = {plan_.images[i].aspect, 0, VK_REMAINING_MIP_LEVELS, 0,
                               VK_REMAINING_ARRAY_LAYERS}};
      vkCmdPipelineBarrier(device_.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                           &transition);
    }
    for (const Level& level : levels_) {
      std::memcpy(staging_.bytes + level.region.bufferOffset, level.home, level.size);
      vkCmdCopyBufferToImage(device_.commands, staging_.handle, level.image, general, 1,
                             &level.region);
    }
    if (!images_.empty()) device_.barrier();
  }

  void record_copy(const CopyImage& step) const {
    const Image& image = plan_.images[step.from];
    const VkImageSubresourceLayers layers{image.aspect, 0, 0, image.info.arrayLayers};
    const VkImageCopy region{layers, {}, layers, {}, image.info.extent};
    vkCmdCopyImage(device_.commands, images_[step.from].handle, general, images_[step.to].handle,
                   general, 1, &region);
  }

  void record_download() const {
    for (const Level& level : levels_)
      vkCmdCopyImageToBuffer(device_.commands, level.image, general, staging_.handle, 1,
                             &level.region);
    if (!levels_.empty()) device_.barrier();
  }

  // Once the commands have run.
  void finish_download() const {
    for (const Level& level : levels_)
      std::memcpy(level.home, staging_.bytes + level.region.bufferOffset, level.size);
  }

  static constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;

 private:
  struct Made {
    VkImage handle = VK_NULL_HANDLE;
    VkBuffer texels = VK_NULL_HANDLE;
  };
  // It holds one of the three.
  struct Replaceable {
    explicit Replaceable(VkDevice device) : scope(device) {}

    Scope scope;
    VkImageView view = VK_NULL_HANDLE;
    VkBufferView texels = VK_NULL_HANDLE;
    VkSampler sampler = VK_NULL_HANDLE;
  };
  struct Level {
    VkImage image;
    VkBufferImageCopy region;
    uint8_t* home;  // in the arena
    size_t size;
  };

  // Another buffer over the arena's memory, since a view's format must allow all of its buffer's
  // uses.
  void create_texel_buffer(uint32_t index) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = arena_.starts.back(),
                                  .usage = plan_.images[index].texel_usage};
    images_[index].texels = CREATE(scope_, Buffer, info);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_.handle, images_[index].texels, &needs);
    CHECK(vkBindBufferMemory, device_.handle, images_[index].texels, arena_.memory, 0);
  }

  void create_image(uint32_t index) {
    const Image& image = plan_.images[index];
    VkImage handle = images_[index].handle = CREATE(scope_, Image, image.info);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_.handle, handle, &needs);
    VkDeviceMemory memory =
        device_.allocate(memory_, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if ((image.info.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) == 0) {
      CHECK(vkBindImageMemory, device_.handle, handle, memory, 0);
    } else {
      const VkSparseMemoryBind whole{.size = needs.size, .memory = memory};
      const VkSparseImageOpaqueMemoryBindInfo bind{handle, 1, &whole};
      const VkBindSparseInfo info{.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                                  .imageOpaqueBindCount = 1,
                                  .pImageOpaqueBinds = &bind};
      CHECK(vkQueueBindSparse, device_.queue, 1, &info, device_.fence);
      device_.wait();
    }
    if (image.info.samples == VK_SAMPLE_COUNT_1_BIT) stage_levels(image, handle);
  }

  // A copy must start at a multiple of 4 and of the texel's size, which the arena does not give.
  void stage_levels(const Image& image, VkImage handle) {
    uint8_t* home = arena_.at(image.buffer);
    for (uint32_t level = 0; level < image.info.mipLevels; ++level) {
      const auto shrunk = [&](uint32_t size) { return std::max(size >> level, 1U); };
      const VkExtent3D extent{shrunk(image.info.extent.width), shrunk(image.info.extent.height),
                              shrunk(image.info.extent.depth)};
      const size_t size = size_t{extent.width} * extent.height * extent.depth *
                          image.info.arrayLayers * image.texel_bytes;
      const VkBufferImageCopy region{
          .bufferOffset = align(staged_bytes_, size_t{64} * image.texel_bytes),
          .imageSubresource = {image.aspect, level, 0, image.info.arrayLayers},
          .imageExtent = extent};
      levels_.push_back({handle, region, home, size});
      home += size;
      staged_bytes_ = region.bufferOffset + size;
    }
  }

  const Device& device_;
  const Plan& plan_;
  const Arena& arena_;
  HostBuffer& staging_;
  // In this order, so that views go before images, and images before their memory.
  Scope memory_{device_.handle};
  Scope scope_;
  std::deque<Replaceable> views_;
  std::deque<Replaceable> samplers_;
  std::vector<Made> images_;
  std::vector<Level> levels_;
  size_t staged_bytes_ = 0;
};

}  // namespace replay
