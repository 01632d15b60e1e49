#include "reports/reproducers/plan_text.h"

#include <fmt/format.h>

#include <bit>

#include "corpus/import/amber/names.h"
#include "reports/reproducers/literals.h"
#include "spirv/images/formats.h"

namespace spvhunt {
namespace {

std::string vulkan_name(std::string_view prefix, std::string_view rest) {
  std::string name = fmt::format("VK_{}_{}", prefix, rest);
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return name;
}

// `Ours` has the values of the Vulkan enumeration.
template <class Ours, class Theirs>
std::string enumerant(std::string_view prefix, Theirs value) {
  return vulkan_name(prefix, spelling(static_cast<Ours>(value)));
}

// `names` go by the bits' numbers.
std::string flags(std::string_view prefix, uint32_t bits,
                  std::initializer_list<std::string_view> names) {
  std::vector<std::string> set;
  for (; bits != 0; bits &= bits - 1)
    set.push_back(vulkan_name(prefix, names.begin()[std::countr_zero(bits)]) + "_BIT");
  return set.empty() ? "0" : fmt::format("{}", fmt::join(set, " | "));
}

std::string index(uint32_t number) {
  return number == replay::none ? "none" : std::to_string(number);
}

std::string text(VkFormat format) {
  return vulkan_name("FORMAT", format_info(Format{word(format)}).name);
}

std::string text(VkSampleCountFlagBits samples) {
  return fmt::format("VK_SAMPLE_COUNT_{}_BIT", word(samples));
}

std::string aspect(VkImageAspectFlags bits) {
  return flags("IMAGE_ASPECT", bits, {"color", "depth"});
}

std::string text(const replay::Buffer& buffer) {
  return fmt::format(
      "{{.size = {}, .initial = {}{}}}", buffer.size, word_list(buffer.initial),
      buffer.addresses.empty() ? "" : ",\n    .addresses = " + word_list(buffer.addresses));
}

std::string text(const replay::Image& image) {
  const VkImageCreateInfo& info = image.info;
  const std::string start =
      fmt::format("{{.buffer = {}, .texel_bytes = {}, ", index(image.buffer), image.texel_bytes);
  if (image.texel_usage != 0)
    return fmt::format("{}.info = {{.format = {}, .extent = {{{}}}}},\n    .texel_usage = {}}}",
                       start, text(info.format), info.extent.width,
                       flags("BUFFER_USAGE", image.texel_usage,
                             {"", "", "uniform-texel-buffer", "storage-texel-buffer"}));
  return fmt::format(
      "{}.aspect = {}, .info = {{\n    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .flags = {},\n"
      "    .imageType = {}, .format = {}, .extent = {{{}, {}, {}}},\n"
      "    .mipLevels = {}, .arrayLayers = {}, .samples = {},\n    .usage = {}}}}}",
      start, aspect(image.aspect),
      flags("IMAGE_CREATE", info.flags,
            {"sparse-binding", "sparse-residency", "", "", "cube-compatible"}),
      enumerant<ImageKind>("IMAGE_TYPE", info.imageType), text(info.format), info.extent.width,
      info.extent.height, info.extent.depth, info.mipLevels, info.arrayLayers, text(info.samples),
      flags("IMAGE_USAGE", info.usage,
            {"transfer-src", "transfer-dst", "sampled", "storage", "color-attachment",
             "depth-stencil-attachment", "", "input-attachment"}));
}

std::string text(const replay::View& view) {
  const VkImageViewCreateInfo& info = view.info;
  if (info.format == VK_FORMAT_UNDEFINED) return fmt::format("{{.image = {}}}", view.image);
  std::vector<std::string> swizzle;
  for (const VkComponentSwizzle each :
       {info.components.r, info.components.g, info.components.b, info.components.a})
    swizzle.push_back(enumerant<Swizzle>("COMPONENT_SWIZZLE", each));
  if (std::ranges::count(swizzle, "VK_COMPONENT_SWIZZLE_IDENTITY") == 4) swizzle.clear();
  const VkImageSubresourceRange& range = info.subresourceRange;
  return fmt::format(
      "{{.image = {}, .info = {{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,\n"
      "    .viewType = {}, .format = {}, .components = {{{}}},\n"
      "    .subresourceRange = {{{}, {}, {}, {}, {}}}}}}}",
      view.image, enumerant<ViewKind>("IMAGE_VIEW_TYPE", info.viewType), text(info.format),
      fmt::join(swizzle, ", "), aspect(range.aspectMask), range.baseMipLevel, range.levelCount,
      range.baseArrayLayer, range.layerCount);
}

std::string text(const VkSamplerCreateInfo& info) {
  const auto address = [](VkSamplerAddressMode mode) {
    return enumerant<AddressMode>("SAMPLER_ADDRESS_MODE", mode);
  };
  return fmt::format(
      "{{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,\n"
      "    .magFilter = {}, .minFilter = {},\n    .mipmapMode = {},\n"
      "    .addressModeU = {},\n    .addressModeV = {},\n    .addressModeW = {},\n"
      "    .mipLodBias = {}, .anisotropyEnable = {}, .maxAnisotropy = {},\n"
      "    .compareEnable = {}, .compareOp = {}, .minLod = {}, .maxLod = {},\n"
      "    .borderColor = {}, .unnormalizedCoordinates = {}}}",
      enumerant<Filter>("FILTER", info.magFilter), enumerant<Filter>("FILTER", info.minFilter),
      enumerant<Filter>("SAMPLER_MIPMAP_MODE", info.mipmapMode), address(info.addressModeU),
      address(info.addressModeV), address(info.addressModeW), float_literal(info.mipLodBias),
      info.anisotropyEnable, float_literal(info.maxAnisotropy), info.compareEnable,
      enumerant<CompareOp>("COMPARE_OP", info.compareOp), float_literal(info.minLod),
      float_literal(info.maxLod), enumerant<Border>("BORDER_COLOR", info.borderColor),
      info.unnormalizedCoordinates);
}

std::string text(const replay::Descriptor& each) {
  constexpr std::string_view types[] = {"sampler",
                                        "combined-image-sampler",
                                        "sampled-image",
                                        "storage-image",
                                        "uniform-texel-buffer",
                                        "storage-texel-buffer",
                                        "uniform-buffer",
                                        "storage-buffer",
                                        "",
                                        "",
                                        "input-attachment"};
  return fmt::format(
      "{{.set = {}, .binding = {}, .element = {}, .type = {},\n       {}}}", each.set, each.binding,
      each.element, vulkan_name("DESCRIPTOR_TYPE", types[each.type]),
      each.buffer != replay::none
          ? fmt::format(".buffer = {}, .offset = {}, .range = {}", each.buffer, each.offset,
                        each.range)
          : fmt::format(".view = {}, .sampler = {}", index(each.view), index(each.sampler)));
}

std::string text(const replay::Stage& stage) {
  std::string entries;
  for (const auto& [id, offset, size] : stage.spec_entries)
    entries += fmt::format("{{{}, {}, {}}}, ", id, offset, size);
  return fmt::format("{{.kind = {}, .entry = {}, .code = {}{}}}",
                     flags("SHADER_STAGE", stage.kind,
                           {"vertex", "tessellation-control", "tessellation-evaluation", "geometry",
                            "fragment", "compute"}),
                     string_literal(stage.entry), word_list(stage.code),
                     entries.empty()
                         ? ""
                         : fmt::format(",\n      .spec_entries = {{{}}},\n      .spec_data = {}",
                                       entries, word_list(stage.spec_data)));
}

std::string text(const replay::Attribute& each) {
  return fmt::format(
      "{{.location = {}, .format = {}, .buffer = {}, .offset = {}, .stride = {},\n"
      "       .rate = VK_VERTEX_INPUT_RATE_{}}}",
      each.location, text(each.format), each.buffer, each.offset, each.stride,
      each.rate == VK_VERTEX_INPUT_RATE_VERTEX ? "VERTEX" : "INSTANCE");
}

std::string text(const replay::Attachment& each) {
  return fmt::format("{{.view = {}, .format = {}, .samples = {}}}", each.view, text(each.format),
                     text(each.samples));
}

std::string text(const VkDrawIndexedIndirectCommand& each) {
  return fmt::format(
      "{{.indexCount = {}, .instanceCount = {}, .firstIndex = {}, .vertexOffset = {}, "
      ".firstInstance = {}}}",
      each.indexCount, each.instanceCount, each.firstIndex, each.vertexOffset, each.firstInstance);
}

template <class Item>
std::string list(const std::vector<Item>& items) {
  std::string all;
  for (const Item& each : items)
    if constexpr (std::is_integral_v<Item>)
      all += (all.empty() ? "" : ", ") + index(each);
    else
      all += "\n      " + text(each) + ",";
  return "{" + all + "}";
}

std::string text(const replay::Graphics& state) {
  return fmt::format(
      "Graphics{{\n    .attributes = {},\n    .topology = {}, .patch_points = {},\n"
      "    .cull = {}, .front = VK_FRONT_FACE_{}CLOCKWISE,\n    .samples = {}, .depth_test = {},\n"
      "    .attachments = {},\n    .colors = {}, .inputs = {}, .depth = {}}}",
      list(state.attributes),
      vulkan_name("PRIMITIVE_TOPOLOGY", amber_name(static_cast<Topology>(state.topology))),
      state.patch_points, flags("CULL_MODE", state.cull, {"front", "back"}),
      state.front == VK_FRONT_FACE_CLOCKWISE ? "" : "COUNTER_", text(state.samples),
      enumerant<CompareOp>("COMPARE_OP", state.depth_test), list(state.attachments),
      list(state.colors), list(state.inputs), index(state.depth));
}

std::string text(const replay::Pipeline& pipeline) {
  std::string all = fmt::format("{{\n    .stages = {},\n    .descriptors = {}",
                                list(pipeline.stages), list(pipeline.descriptors));
  const auto add = [&](const char* field, const std::string& value) {
    all += fmt::format(",\n    .{} = {}", field, value);
  };
  if (!pipeline.push_constants.empty()) add("push_constants", word_list(pipeline.push_constants));
  if (pipeline.subgroup_size != 0) add("subgroup_size", std::to_string(pipeline.subgroup_size));
  if (!pipeline.helper.empty()) add("helper", string_literal(pipeline.helper));
  if (pipeline.graphics) add("graphics", text(*pipeline.graphics));
  return all + "}";
}

std::string text(const replay::Step& step) {
  return std::visit(
      Overloaded{
          [](const replay::Dispatch& each) {
            return fmt::format("Dispatch{{.pipeline = {}, .x = {}, .y = {}, .z = {}}}",
                               each.pipeline, each.x, each.y, each.z);
          },
          [](const replay::Draw& each) {
            return fmt::format(
                "Draw{{.pipeline = {}, .width = {}, .height = {}, .layers = {}, .commands = {},\n"
                "    .indices = {}, .indirect = {}}}",
                each.pipeline, each.width, each.height, each.layers, list(each.commands),
                index(each.indices), index(each.indirect));
          },
          [](const replay::CopyImage& each) {
            return fmt::format("CopyImage{{.from = {}, .to = {}}}", each.from, each.to);
          },
          [](const replay::RecreateView& each) {
            return fmt::format("RecreateView{{.view = {}, .state = {}}}", each.view,
                               text(each.state));
          },
          [](const replay::RecreateSampler& each) {
            return fmt::format("RecreateSampler{{.sampler = {}, .state = {}}}", each.sampler,
                               text(each.state));
          }},
      step);
}

std::string text(const replay::Echo& echo) {
  return fmt::format("{{.original = {}, .copy = {}}}", echo.original, echo.copy);
}

template <class Item>
std::string statements(const char* member, const std::vector<Item>& items, size_t first = 0,
                       size_t end = SIZE_MAX) {
  std::string all;
  for (size_t i = first; i < std::min(end, items.size()); ++i)
    all += fmt::format("  plan->{}.push_back({});\n", member, text(items[i]));
  return all;
}

}  // namespace

std::string plan_statements(const Case& test, const replay::Plan& plan) {
  std::string all = statements("buffers", plan.buffers) + statements("images", plan.images) +
                    statements("views", plan.views) + statements("samplers", plan.samplers);
  for (size_t i = 0; i < test.pipelines.size(); ++i) {
    for (const ShaderStage& stage : stages_of(test.pipelines[i]))
      all += "  // " + string_literal(test.shaders[stage.shader].name + ".spvasm") + "\n";
    all += statements("pipelines", plan.pipelines, i, i + 1);
  }
  return all + statements("pipelines", plan.pipelines, test.pipelines.size()) +
         statements("steps", plan.steps) + statements("echoes", plan.echoes);
}

}  // namespace spvhunt
