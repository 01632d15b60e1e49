// The limits and the formats that only the device itself can be asked about.

#include <fmt/core.h>

#include "oracles/vulkan/lowering.h"
#include "oracles/vulkan/replay/device.h"
#include "spirv/case/stage_interface.h"
#include "spirv/images/formats.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {
namespace {

std::string_view name_of(VkFormat format) { return format_info(Format{word(format)}).name; }

std::string_view use_named_by(VkFormatFeatureFlags2 features) {
  constexpr std::pair<VkFormatFeatureFlags2, std::string_view> uses[] = {
      {VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT, "sampled images"},
      {VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT, "storage images"},
      {VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT, "uniform texel buffers"},
      {VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT, "storage texel buffers"},
      {VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT, "colour attachments"},
      {VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT, "depth attachments"},
      {VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT, "vertex attributes"},
      {VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT, "linear filters"},
      {VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT, "depth comparisons"},
      {VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT, "undeclared reads"},
      {VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT, "undeclared writes"},
      {VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT, "image atomics"},
      {VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT, "texel buffer atomics"}};
  for (const auto& [bit, use] : uses)
    if ((features & bit) != 0) return use;
  return "copies";
}

// Four for each location up to the last, and one for each scalar of a built-in.
uint32_t components_in(const Ports& ports, bool of_patch = false) {
  uint32_t located = 0;
  uint32_t built_in = 0;
  for (const Port& port : ports) {
    if (port.is_patch != of_patch) continue;
    if (port.builtin)
      ++built_in;
    else
      located = std::max(located, 4 * (port.location + 1));
  }
  return located + built_in;
}

// Keeps the first reason that it finds.
class Checker {
 public:
  explicit Checker(VkPhysicalDevice device)
      : device_(device), properties_(replay::properties_of(device)), limits_(properties_.limits) {}

  void check(const Case& test, const Lowered& lowered) {
    const replay::Plan& plan = lowered.plan;
    for (size_t i = 0; i < plan.images.size(); ++i) check(plan.images[i], lowered.format_needs[i]);
    for (const VkSamplerCreateInfo& each : plan.samplers) check(each);
    within(plan.samplers.size(), limits_.maxSamplerAllocationCount, "maxSamplerAllocationCount");
    // The arena and the staging buffer take two more.
    within(plan.images.size() + 2, limits_.maxMemoryAllocationCount, "maxMemoryAllocationCount");
    for (const replay::Pipeline& each : plan.pipelines) check(each);
    for (const Pipeline& each : test.pipelines) {
      if (each.graphics) check_stages(test, each);
      if (each.subgroup_size != 0) check_subgroups(test, each);
    }
    for (const replay::Step& step : plan.steps) {
      if (const auto* draw = std::get_if<replay::Draw>(&step)) check(*draw, plan);
      if (const auto* sampler = std::get_if<replay::RecreateSampler>(&step)) check(sampler->state);
      if (const auto* dispatch = std::get_if<replay::Dispatch>(&step))
        within(dispatch->x, limits_.maxComputeWorkGroupCount[0], "maxComputeWorkGroupCount");
    }
  }

  std::optional<std::string> reason;

 private:
  void refuse(std::string why) {
    if (!reason) reason = std::move(why);
  }

  void within(uint64_t amount, uint64_t limit, const char* name) {
    if (amount > limit) refuse(std::string("over the limit on ") + name);
  }
#define WITHIN(amount, limit) within(amount, limits_.limit, #limit)

  bool queue_can(VkQueueFlags what) const {
    return (replay::choose_family(device_).flags & what) != 0;
  }

  void check_format(VkFormat format, bool in_buffer, VkFormatFeatureFlags2 needs) {
    VkFormatProperties3 wide{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    const bool has_wide = properties_.apiVersion >= VK_API_VERSION_1_3;
    VkFormatProperties2 all{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, has_wide ? &wide : nullptr};
    vkGetPhysicalDeviceFormatProperties2(device_, format, &all);
    VkFormatFeatureFlags2 offered = in_buffer ? wide.bufferFeatures : wide.optimalTilingFeatures;
    if (!has_wide) {
      offered = in_buffer ? all.formatProperties.bufferFeatures
                          : all.formatProperties.optimalTilingFeatures;
      // Older devices have no bits for these, which follow from features and the kind of format.
      offered |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
      if (format_info(Format{word(format)}).spirv != spv::ImageFormat::Unknown)
        offered |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
                   VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    }
    if ((needs & ~offered) != 0)
      refuse(fmt::format("lacks {} of {}", use_named_by(needs & ~offered), name_of(format)));
  }

  void check_sparse(const VkImageCreateInfo& info) {
    if (!queue_can(VK_QUEUE_SPARSE_BINDING_BIT)) refuse("lacks sparse binding on its first queue");
    VkSparseImageFormatProperties aspects[4];
    uint32_t found = std::size(aspects);
    vkGetPhysicalDeviceSparseImageFormatProperties(device_, info.format, info.imageType,
                                                   info.samples, info.usage, info.tiling, &found,
                                                   aspects);
    if (found == 0) refuse(fmt::format("lacks sparse images of {}", name_of(info.format)));
    for (const VkSparseImageFormatProperties& each : std::span(aspects, found))
      if ((each.aspectMask & VK_IMAGE_ASPECT_METADATA_BIT) != 0)
        refuse("spvhunt cannot bind the metadata of a sparse image");
  }

  void check(const replay::Image& image, VkFormatFeatureFlags2 needs) {
    const VkImageCreateInfo& info = image.info;
    if (image.texel_usage != 0) {
      check_format(info.format, true, needs);
      return WITHIN(info.extent.width, maxTexelBufferElements);
    }
    check_format(
        info.format, false,
        needs | VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT);
    if (reason) return;
    VkImageFormatProperties most;
    if (vkGetPhysicalDeviceImageFormatProperties(device_, info.format, info.imageType, info.tiling,
                                                 info.usage, info.flags, &most) != VK_SUCCESS)
      return refuse(fmt::format("lacks such {}D images of {}", word(info.imageType) + 1,
                                name_of(info.format)));
    if ((most.sampleCounts & info.samples) == 0)
      return refuse(
          fmt::format("lacks {} samples of {}", word(info.samples), name_of(info.format)));
    within(info.extent.width, most.maxExtent.width, "an image's width");
    within(info.extent.height, most.maxExtent.height, "an image's height");
    within(info.extent.depth, most.maxExtent.depth, "an image's depth");
    within(info.mipLevels, most.maxMipLevels, "an image's levels");
    within(info.arrayLayers, most.maxArrayLayers, "an image's layers");
    if ((info.usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                       VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)) != 0) {
      WITHIN(info.extent.width, maxFramebufferWidth);
      WITHIN(info.extent.height, maxFramebufferHeight);
    }
    if ((info.flags & VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT) != 0) check_sparse(info);
  }

  void check(const VkSamplerCreateInfo& sampler) {
    if (std::abs(sampler.mipLodBias) > limits_.maxSamplerLodBias)
      refuse("over the limit on maxSamplerLodBias");
    if (sampler.maxAnisotropy > limits_.maxSamplerAnisotropy)
      refuse("over the limit on maxSamplerAnisotropy");
  }

  void check(const replay::Pipeline& pipeline) {
    std::map<VkDescriptorType, uint32_t> counts;
    for (const replay::Descriptor& each : pipeline.descriptors) {
      ++counts[each.type];
      WITHIN(uint64_t{each.set} + 1, maxBoundDescriptorSets);
    }
    const uint32_t samplers = counts[VK_DESCRIPTOR_TYPE_SAMPLER];
    const uint32_t combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
    WITHIN(samplers + combined, maxPerStageDescriptorSamplers);
    WITHIN(combined + counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] +
               counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER],
           maxPerStageDescriptorSampledImages);
    WITHIN(
        counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER],
        maxPerStageDescriptorStorageImages);
    WITHIN(counts[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT], maxPerStageDescriptorInputAttachments);
    const size_t colors = pipeline.graphics ? pipeline.graphics->colors.size() : 0;
    WITHIN(pipeline.descriptors.size() - samplers + colors, maxPerStageResources);
    if (pipeline.graphics) check(*pipeline.graphics);
  }

  void check(const replay::Graphics& graphics) {
    if (!queue_can(VK_QUEUE_GRAPHICS_BIT)) refuse("lacks a queue that draws");
    WITHIN(graphics.colors.size(), maxColorAttachments);
    WITHIN(graphics.inputs.size(), maxPerStageDescriptorInputAttachments);
    WITHIN(graphics.attributes.size(), maxVertexInputBindings);
    if (graphics.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)
      WITHIN(graphics.patch_points, maxTessellationPatchSize);
    for (const replay::Attribute& each : graphics.attributes) {
      WITHIN(uint64_t{each.location} + 1, maxVertexInputAttributes);
      WITHIN(each.stride, maxVertexInputBindingStride);
      check_format(each.format, true, VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT);
    }
  }

  void check(const replay::Draw& draw, const replay::Plan& plan) {
    WITHIN(draw.layers, maxFramebufferLayers);
    if (draw.indirect != replay::none) WITHIN(draw.commands.size(), maxDrawIndirectCount);
    if (draw.indices == replay::none) return;
    const Words& indices = plan.buffers[draw.indices].initial;
    for (const VkDrawIndexedIndirectCommand& each : draw.commands)
      for (size_t i = each.firstIndex; i < indices.size() && i - each.firstIndex < each.indexCount;
           ++i)
        WITHIN(indices[i], maxDrawIndexedIndexValue);
  }

  void check(const StageInterface& stage) {
    const uint32_t in = components_in(stage.inputs);
    const uint32_t out = components_in(stage.outputs);
    const auto mode = [&](spv::ExecutionMode which) -> uint64_t {
      return stage.has(which) ? stage.modes.at(which) : 0;
    };
    const uint64_t vertices = mode(spv::ExecutionMode::OutputVertices);
    switch (stage.kind) {
      case StageKind::Vertex: return WITHIN(out, maxVertexOutputComponents);
      case StageKind::TessControl:
        WITHIN(vertices, maxTessellationPatchSize);
        WITHIN(in, maxTessellationControlPerVertexInputComponents);
        WITHIN(out, maxTessellationControlPerVertexOutputComponents);
        WITHIN(components_in(stage.outputs, true), maxTessellationControlPerPatchOutputComponents);
        return WITHIN(out * vertices + components_in(stage.outputs, true),
                      maxTessellationControlTotalOutputComponents);
      case StageKind::TessEvaluation:
        WITHIN(vertices, maxTessellationPatchSize);
        WITHIN(in, maxTessellationEvaluationInputComponents);
        return WITHIN(out, maxTessellationEvaluationOutputComponents);
      case StageKind::Geometry:
        WITHIN(mode(spv::ExecutionMode::Invocations), maxGeometryShaderInvocations);
        WITHIN(vertices, maxGeometryOutputVertices);
        WITHIN(in, maxGeometryInputComponents);
        WITHIN(out, maxGeometryOutputComponents);
        return WITHIN(out * vertices, maxGeometryTotalOutputComponents);
      default:
        WITHIN(in, maxFragmentInputComponents);
        for (const Port& port : stage.outputs)
          WITHIN(uint64_t{port.location} + 1, maxFragmentOutputAttachments);
    }
  }
#undef WITHIN

  void check_stages(const Case& test, const Pipeline& pipeline) {
    for (const ShaderStage& stage : stages_of(pipeline)) {
      const Module& module = test.shaders[stage.shader].module;
      const TypeTable types(module);
      check(stage_interface(Outline(module), [&](Id id) { return types[id]; }, stage));
    }
  }

  void check_subgroups(const Case& test, const Pipeline& pipeline) {
    const uint64_t most = replay::properties13_of(device_).maxComputeWorkgroupSubgroups *
                          uint64_t{pipeline.subgroup_size};
    // Working out the size is slow, and on most devices no workgroup can be too large.
    if (most >= limits_.maxComputeWorkGroupInvocations) return;
    const Extent size = workgroup_size(test, pipeline).value_or(Extent{1, 1, 1});
    within(uint64_t{size[0]} * size[1] * size[2], most, "maxComputeWorkgroupSubgroups");
  }

  VkPhysicalDevice device_;
  VkPhysicalDeviceProperties properties_;
  const VkPhysicalDeviceLimits& limits_;
};

}  // namespace

std::optional<std::string> beyond_limits(VkPhysicalDevice device, const Case& test,
                                         const Lowered& lowered) {
  Checker checker(device);
  checker.check(test, lowered);
  return checker.reason;
}

}  // namespace spvhunt
