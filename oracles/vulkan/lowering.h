// Turns a case into a plan, which the executor runs and the C++ reproducer prints.
#pragma once

#include <volk.h>

#include "oracles/vulkan/replay/plan.h"
#include "spirv/case/case.h"

namespace spvhunt {

// Its lists start with the case's own buffers, images, views, samplers and pipelines.
struct Lowered {
  replay::Plan plan;
  // What each image's format must allow.
  std::vector<VkFormatFeatureFlags2> format_needs;
  // Beyond needed_features(), for the steps that move the texels of multisampled images.
  DeviceFeatures helper_features;
  // Set when a plan cannot say what the case does.
  std::optional<std::string> obstacle;
};

Lowered lower(const Case& test);

// For lower() and its parts.
replay::Image lower(const Image& image);
replay::View lower(const ImageView& view, const replay::Plan& plan);
// Adds the usage and the format feature that this takes.
void use_image(Lowered& lowered, uint32_t image, VkDescriptorType type);
void use_as_attachment(Lowered& lowered, uint32_t image);

// Puts steps before and after the others, which fill multisampled images and read them back.
void move_multisampled_texels(const Case& test, Lowered& lowered);

// The limit or the format that stands in the way, if one does.
std::optional<std::string> beyond_limits(VkPhysicalDevice device, const Case& test,
                                         const Lowered& lowered);

}  // namespace spvhunt
