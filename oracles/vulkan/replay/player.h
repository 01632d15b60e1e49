// Runs a plan.
#pragma once

#include "oracles/vulkan/replay/graphics.h"

namespace replay {

// A device, and what is kept on it from plan to plan.
struct Context {
  Context(VkPhysicalDevice physical, const std::vector<Feature>& features)
      : device(physical, features) {}

  Device device;
  Arena arena{device};
  HostBuffer staging{device};
  Scope scope{device.handle};
  std::map<std::string, Compiled> helpers;
};

// Call create_resources, compile and run, in that order. The results are then in the arena.
class Player {
 public:
  Player(Context& context, const Plan& plan)
      : context_(context), device_(context.device), plan_(plan) {}

  void create_resources() {
    context_.arena.fill(plan_.buffers);
#ifndef WITHOUT_IMAGES
    images_.create();
#endif
  }

  void compile() {
    for (const Pipeline& each : plan_.pipelines) {
      if (!each.helper.empty() && !context_.helpers.contains(each.helper))
        context_.helpers.emplace(each.helper, compile(context_.scope, each));
      const Pipeline* twin =
          std::find_if(plan_.pipelines.data(), &each,
                       [&](const Pipeline& earlier) { return compile_alike(earlier, each); });
      compiled_.push_back(!each.helper.empty() ? context_.helpers.at(each.helper)
                          : twin != &each ? *(compiled_.begin() + (twin - plan_.pipelines.data()))
                                          : compile(pipelines_, each));
    }
  }

  void run() {
    device_.begin();
#ifndef WITHOUT_IMAGES
    images_.record_upload();
#endif
    for (const Step& step : plan_.steps) {
      std::visit([&](const auto& each) { this->record(each); }, step);
      device_.barrier();
    }
#ifndef WITHOUT_IMAGES
    images_.record_download();
#endif
    device_.submit_and_wait();
#ifndef WITHOUT_IMAGES
    images_.finish_download();
#endif
  }

  bool echoes_agree() const {
    return std::all_of(plan_.echoes.begin(), plan_.echoes.end(), [&](const Echo& echo) {
      const Buffer& original = plan_.buffers[echo.original];
      return std::memcmp(original.initial.data(), context_.arena.at(echo.copy), original.size) == 0;
    });
  }

 private:
  Compiled compile(Scope& scope, const Pipeline& pipeline) const {
#ifndef WITHOUT_GRAPHICS
    if (pipeline.graphics) return compile_graphics(scope, pipeline, *pipeline.graphics);
#endif
    return compile_compute(device_, scope, pipeline);
  }

  void write(VkDescriptorSet set, const Descriptor& each) const {
    VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                               .dstSet = set,
                               .dstBinding = each.binding,
                               .dstArrayElement = each.element,
                               .descriptorCount = 1,
                               .descriptorType = each.type};
    VkDescriptorBufferInfo range{context_.arena.handle, each.offset, each.range};
    if (each.buffer != none) {
      range.offset += context_.arena.starts[each.buffer];
      write.pBufferInfo = &range;
    }
#ifndef WITHOUT_IMAGES
    const VkDescriptorImageInfo image{
        each.sampler != none ? images_.sampler(each.sampler) : VK_NULL_HANDLE,
        each.view != none ? images_.view(each.view) : VK_NULL_HANDLE, Images::general};
    VkBufferView texels = each.view != none ? images_.texels(each.view) : VK_NULL_HANDLE;
    if (each.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
        each.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
      write.pTexelBufferView = &texels;
    else if (each.buffer == none)
      write.pImageInfo = &image;
#endif
    vkUpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
  }

  // Each step gets sets of its own, with the views and samplers as they are by then.
  std::vector<VkDescriptorSet> create_sets(const Pipeline& pipeline, const Compiled& compiled) {
    std::vector<VkDescriptorPoolSize> sizes;
    sizes.reserve(pipeline.descriptors.size());
    for (const Descriptor& each : pipeline.descriptors) sizes.push_back({each.type, 1});
    std::vector<VkDescriptorSet> sets(compiled.set_layouts.size());
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = count(sets),
                                          .poolSizeCount = count(sizes),
                                          .pPoolSizes = sizes.data()};
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = CREATE(batch_, DescriptorPool, pool),
                                           .descriptorSetCount = count(sets),
                                           .pSetLayouts = compiled.set_layouts.data()};
    CHECK(vkAllocateDescriptorSets, device_.handle, &info, sets.data());
    for (const Descriptor& each : pipeline.descriptors) write(sets[each.set], each);
    return sets;
  }

  void bind(uint32_t index, VkPipelineBindPoint point) {
    const Pipeline& pipeline = plan_.pipelines[index];
    const Compiled& compiled = compiled_[index];
    vkCmdBindPipeline(device_.commands, point, compiled.handle);
    if (!pipeline.descriptors.empty()) {
      const std::vector<VkDescriptorSet> sets = create_sets(pipeline, compiled);
      vkCmdBindDescriptorSets(device_.commands, point, compiled.layout, 0, count(sets), sets.data(),
                              0, nullptr);
    }
    if (!pipeline.push_constants.empty())
      vkCmdPushConstants(device_.commands, compiled.layout, compiled.stages, 0,
                         count(pipeline.push_constants) * 4, pipeline.push_constants.data());
  }

  void record(const Dispatch& step) {
    bind(step.pipeline, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(device_.commands, step.x, step.y, step.z);
  }

#ifndef WITHOUT_GRAPHICS
  void record(const Draw& step) {
    const Graphics& graphics = plan_.pipelines[step.pipeline].graphics.value();
    begin_render_pass(device_.commands, batch_, step, graphics,
                      compiled_[step.pipeline].render_pass, images_);
    bind(step.pipeline, VK_PIPELINE_BIND_POINT_GRAPHICS);
    record_draws(device_.commands, batch_, step, graphics, context_.arena);
    vkCmdEndRenderPass(device_.commands);
  }
#endif

#ifndef WITHOUT_IMAGES
  void record(const CopyImage& step) { images_.record_copy(step); }

  template <class Recreation>
  void record(const Recreation& step) {
    device_.submit_and_wait();
    batch_.clear();
    images_.recreate(step);
    device_.begin();
  }
#endif

  Context& context_;
  const Device& device_;
  const Plan& plan_;
#ifndef WITHOUT_IMAGES
  Images images_{device_, plan_, context_.arena, context_.staging};
#endif
  Scope pipelines_{device_.handle};
  Scope batch_{device_.handle};  // what only the commands not yet submitted need
  std::vector<Compiled> compiled_;
};

}  // namespace replay
