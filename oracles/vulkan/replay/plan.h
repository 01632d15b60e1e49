// A case in Vulkan's own terms. Numbers that name a buffer, an image, a view, a sampler or a
// pipeline are indices into the plan's lists.
#pragma once

#include <vulkan/vulkan.h>

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace replay {

using Words = std::vector<uint32_t>;

constexpr uint32_t none = ~0U;

template <class List>
uint32_t count(const List& list) {
  return static_cast<uint32_t>(list.size());
}

struct Buffer {
  uint32_t size;  // in bytes
  Words initial;
  Words addresses;  // where it holds an offset into itself, which becomes a device address
};

#ifndef WITHOUT_IMAGES
// With one sample, its texels come from its buffer and go back there, level by level and without
// gaps. With more, the plan's own steps must move them.
struct Image {
  uint32_t buffer;
  uint32_t texel_bytes;
  VkImageAspectFlags aspect;
  VkImageCreateInfo info;
  // Set for a texel buffer, which has the format and the width of `info`.
  VkBufferUsageFlags texel_usage = 0;
};

struct View {
  uint32_t image;
  VkImageViewCreateInfo info;
};

struct CopyImage {
  uint32_t from, to;
};

// These two wait for the earlier steps, destroy the object and make another.
struct RecreateView {
  uint32_t view;
  View state;
};
struct RecreateSampler {
  uint32_t sampler;
  VkSamplerCreateInfo state;
};
#endif

#ifndef WITHOUT_GRAPHICS
// Each has a vertex binding of its own.
struct Attribute {
  uint32_t location;
  VkFormat format;
  uint32_t buffer, offset, stride;
  VkVertexInputRate rate;
};

// It is loaded and stored.
struct Attachment {
  uint32_t view;
  VkFormat format;
  VkSampleCountFlagBits samples;
};

struct Graphics {
  std::vector<Attribute> attributes;
  VkPrimitiveTopology topology;
  uint32_t patch_points;
  VkCullModeFlags cull;
  VkFrontFace front;
  VkSampleCountFlagBits samples;
  VkCompareOp depth_test;
  std::vector<Attachment> attachments;
  // Indices into `attachments`, or none.
  Words colors, inputs;
  uint32_t depth = none;
};

// One render pass.
struct Draw {
  uint32_t pipeline;
  uint32_t width, height, layers;
  // Without indices, firstIndex is the first vertex.
  std::vector<VkDrawIndexedIndirectCommand> commands;
  uint32_t indices = none;   // a buffer
  uint32_t indirect = none;  // a buffer that holds the commands
};
#endif

struct Descriptor {
  uint32_t set, binding, element;
  VkDescriptorType type;
  uint32_t buffer = none, offset = 0, range = 0;
  uint32_t view = none, sampler = none;
};

struct Stage {
  VkShaderStageFlagBits kind;
  std::string entry;
  Words code;
  std::vector<VkSpecializationMapEntry> spec_entries;
  Words spec_data;
};

struct Pipeline {
  std::vector<Stage> stages;
  std::vector<Descriptor> descriptors;
  Words push_constants;
  uint32_t subgroup_size = 0;  // asks for full subgroups of just this size
  // Set for one that only moves texels. It is compiled once for all that have this name.
  std::string helper;
#ifndef WITHOUT_GRAPHICS
  std::optional<Graphics> graphics;
#endif
};

struct Dispatch {
  uint32_t pipeline, x, y, z;
};

using Step = std::variant<
#ifndef WITHOUT_IMAGES
    CopyImage, RecreateView, RecreateSampler,
#endif
#ifndef WITHOUT_GRAPHICS
    Draw,
#endif
    Dispatch>;

// The texels of a multisampled image, read back before any shader under test has run. They show
// whether the steps that move them can be trusted on this driver.
struct Echo {
  uint32_t original, copy;  // buffers
};

struct Plan {
  std::vector<Buffer> buffers;
#ifndef WITHOUT_IMAGES
  std::vector<Image> images;
  std::vector<View> views;
  std::vector<VkSamplerCreateInfo> samplers;
#endif
  std::vector<Pipeline> pipelines;
  std::vector<Step> steps;
  std::vector<Echo> echoes;
};

}  // namespace replay
