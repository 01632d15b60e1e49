#include "reports/bundle/inputs.h"

#include <fmt/format.h>

#include "reports/text/terminal.h"
#include "spirv/images/views.h"

namespace spvhunt {
namespace {

constexpr size_t most_words = 16;

std::string words_text(const Bytes& bytes) {
  const Words words = to_words(bytes);
  const size_t shown = std::min(words.size(), most_words);
  return fmt::format("{}{}", fmt::join(std::span(words).first(shown), " "),
                     shown < words.size() ? fmt::format(" ... ({} words)", words.size()) : "");
}

std::string text_of(const Case& test, const ImageView& view) {
  const Image& image = test.images[view.image];
  std::string text =
      fmt::format("{} of image {}", spelling(view.kind), buffer_label(test, image.buffer));
  if (view.levels != image.levels)
    text += fmt::format(", levels {} to {}", view.first_level, view.first_level + view.levels - 1);
  if (view.layers != image.layers)
    text += fmt::format(", layers {} to {}", view.first_layer, view.first_layer + view.layers - 1);
  for (uint32_t i = 0; i < 4 && is_swizzled(view); ++i)
    text += fmt::format("{} {}", i == 0 ? ", swizzle" : "", spelling(swizzle_of(view, i)));
  return text;
}

std::string text_of(const Sampler& sampler) {
  std::string text = fmt::format(
      "magnify {}, minify {}, mip {}; {}, {}, {}; LOD {} to {}", spelling(sampler.magnify),
      spelling(sampler.minify), spelling(sampler.mip), spelling(sampler.address[0]),
      spelling(sampler.address[1]), spelling(sampler.address[2]), sampler.min_lod, sampler.max_lod);
  if (sampler.lod_bias != 0) text += fmt::format(", bias {}", sampler.lod_bias);
  if (contains(sampler.address, AddressMode::ClampToBorder))
    text += fmt::format("; border {}", spelling(sampler.border));
  if (sampler.anisotropy != 0) text += fmt::format("; anisotropy {}", sampler.anisotropy);
  if (sampler.compare) text += fmt::format("; compare {}", spelling(*sampler.compare));
  return text + (sampler.unnormalized ? "; unnormalized coordinates" : "");
}

std::string text_of(const Case& test, const Graphics& graphics) {
  std::string text = fmt::format(
      "  {}{}, cull {}, {}clockwise is front\n", spelling(graphics.topology),
      graphics.topology == Topology::Patches ? fmt::format(" of {}", graphics.patch_points) : "",
      spelling(graphics.cull), graphics.clockwise_is_front ? "" : "counter-");
  for (const VertexAttribute& each : graphics.attributes)
    text += fmt::format("  attribute {}: {} for each {}, from buffer {} at byte {}, stride {}\n",
                        each.location, format_info(each.format).name,
                        each.per_instance ? "instance" : "vertex", buffer_label(test, each.buffer),
                        each.offset, each.stride);
  for (size_t i = 0; i < graphics.colors.size(); ++i)
    text += fmt::format("  colour {}: view {}\n", i, graphics.colors[i]);
  if (graphics.depth)
    text +=
        fmt::format("  depth: view {}, test {}\n", *graphics.depth, spelling(graphics.depth_test));
  return text;
}

std::string text_of(const Case& test, const Pipeline& pipeline) {
  std::vector<std::string> stages;
  for (const ShaderStage& stage : stages_of(pipeline))
    stages.push_back(fmt::format("{} of {}.spv", stage.entry, test.shaders[stage.shader].name));
  std::string text = fmt::format("{}\n", fmt::join(stages, ", "));
  if (pipeline.subgroup_size != 0)
    text += fmt::format("  full subgroups of {}\n", pipeline.subgroup_size);
  if (!pipeline.push_constants.empty())
    text += fmt::format("  push constants: {}\n", words_text(pipeline.push_constants));
  for (const auto& [id, bits] : pipeline.specialization)
    text += fmt::format("  specialization constant {}: {}\n", id, bits);
  for (const ImageBinding& each : pipeline.image_bindings)
    text +=
        fmt::format("  {}{}: {}{}{}\n", to_string(each.slot),
                    each.element != 0 ? fmt::format("[{}]", each.element) : "", spelling(each.use),
                    each.has_view() ? fmt::format(", view {}", each.view) : "",
                    each.has_sampler() ? fmt::format(", sampler {}", each.sampler) : "");
  return pipeline.graphics ? text + text_of(test, *pipeline.graphics) : text;
}

std::string text_of(const Case& test, const Draw& draw) {
  std::string text = fmt::format(
      "draw{} with pipeline {}{}:", draw.indirect ? " indirectly" : "", draw.pipeline,
      draw.indices ? " and the indices in buffer " + buffer_label(test, *draw.indices) : "");
  for (const DrawCommand& each : draw.commands)
    text += fmt::format("\n  {} {} from {}{}; {} instances from {}", each.count,
                        draw.indices ? "indices" : "vertices", each.first,
                        draw.indices ? fmt::format(", vertex offset {}", each.vertex_offset) : "",
                        each.instances, each.first_instance);
  return text;
}

std::string text_of(const Case& test, const Step& step) {
  return std::visit(
      Overloaded{[](const Dispatch& each) {
                   return fmt::format("dispatch pipeline {}: {} workgroups", each.pipeline,
                                      fmt::join(each.groups, " x "));
                 },
                 [&](const Draw& each) { return text_of(test, each); },
                 [&](const RecreateView& each) {
                   return fmt::format("recreate view {}: {}", each.view, text_of(test, each.state));
                 },
                 [](const RecreateSampler& each) {
                   return fmt::format("recreate sampler {}: {}", each.sampler, text_of(each.state));
                 }},
      step);
}

}  // namespace

std::string inputs_text(const Case& test) {
  std::string text;
  for (uint32_t i = 0; i < test.buffers.size(); ++i) {
    const auto image = std::ranges::find(test.images, i, &Image::buffer);
    const bool is_image = image != test.images.end();
    text += fmt::format("{} {}{}: {}\n", is_image ? "image" : "buffer", buffer_label(test, i),
                        is_image ? " (" + image_text(*image) + ")" : "",
                        words_text(test.buffers[i].bytes));
  }
  for (size_t i = 0; i < test.views.size(); ++i)
    text += fmt::format("view {}: {}\n", i, text_of(test, test.views[i]));
  for (size_t i = 0; i < test.samplers.size(); ++i)
    text += fmt::format("sampler {}: {}\n", i, text_of(test.samplers[i]));
  for (size_t i = 0; i < test.pipelines.size(); ++i)
    text += fmt::format("pipeline {}: {}", i, text_of(test, test.pipelines[i]));
  for (const Step& step : test.steps) text += text_of(test, step) + "\n";
  return text;
}

}  // namespace spvhunt
