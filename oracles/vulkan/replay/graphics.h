// Graphics pipelines and draws. Nothing blends, and all other state is at its default.
#pragma once

#include "oracles/vulkan/replay/images.h"
#include "oracles/vulkan/replay/pipelines.h"

namespace replay {

inline VkRenderPass create_render_pass(Scope& scope, const Graphics& graphics) {
  std::vector<VkAttachmentDescription> attachments;
  attachments.reserve(graphics.attachments.size());
  for (const Attachment& each : graphics.attachments)
    attachments.push_back({0, each.format, each.samples, VK_ATTACHMENT_LOAD_OP_LOAD,
                           VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                           VK_ATTACHMENT_STORE_OP_DONT_CARE, Images::general, Images::general});
  const auto references = [](const Words& indices) {
    std::vector<VkAttachmentReference> list;
    for (const uint32_t index : indices) list.push_back({index, Images::general});
    return list;
  };
  const auto inputs = references(graphics.inputs);
  const auto colors = references(graphics.colors);
  const VkAttachmentReference depth{graphics.depth, Images::general};
  const VkSubpassDescription subpass{
      .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
      .inputAttachmentCount = count(inputs),
      .pInputAttachments = inputs.data(),
      .colorAttachmentCount = count(colors),
      .pColorAttachments = colors.data(),
      .pDepthStencilAttachment = graphics.depth != none ? &depth : nullptr};
  const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                    .attachmentCount = count(attachments),
                                    .pAttachments = attachments.data(),
                                    .subpassCount = 1,
                                    .pSubpasses = &subpass};
  return CREATE(scope, RenderPass, info);
}

inline Compiled compile_graphics(Scope& scope, const Pipeline& pipeline, const Graphics& graphics) {
  Compiled made = create_layouts(scope, pipeline);
  made.render_pass = create_render_pass(scope, graphics);
  const StageInfos stages(scope, pipeline);
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const Attribute& each : graphics.attributes) {
    attributes.push_back({each.location, count(bindings), each.format, 0});
    bindings.push_back({count(bindings), each.stride, each.rate});
  }
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count(bindings),
      .pVertexBindingDescriptions = bindings.data(),
      .vertexAttributeDescriptionCount = count(attributes),
      .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = graphics.topology};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = graphics.patch_points};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = graphics.cull,
      .frontFace = graphics.front,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = graphics.samples};
  const VkBool32 has_depth = graphics.depth != none ? VK_TRUE : VK_FALSE;
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = has_depth,
      .depthWriteEnable = has_depth,
      .depthCompareOp = graphics.depth_test};
  const std::vector<VkPipelineColorBlendAttachmentState> writes(
      graphics.colors.size(), VkPipelineColorBlendAttachmentState{.colorWriteMask = 0xf});
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count(writes),
      .pAttachments = writes.data()};
  const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = 2,
      .pDynamicStates = states};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = count(stages.list),
      .pStages = stages.list.data(),
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pTessellationState =
          graphics.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation : nullptr,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .pDynamicState = &dynamic,
      .layout = made.layout,
      .renderPass = made.render_pass};
  CHECK(vkCreateGraphicsPipelines, scope.device, VK_NULL_HANDLE, 1, &info, nullptr, &made.handle);
  scope.keep(made.handle, vkDestroyPipeline);
  return made;
}

inline void begin_render_pass(VkCommandBuffer commands, Scope& scope, const Draw& draw,
                              const Graphics& graphics, VkRenderPass pass, const Images& images) {
  std::vector<VkImageView> views;
  views.reserve(graphics.attachments.size());
  for (const Attachment& each : graphics.attachments) views.push_back(images.view(each.view));
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = pass,
                                            .attachmentCount = count(views),
                                            .pAttachments = views.data(),
                                            .width = draw.width,
                                            .height = draw.height,
                                            .layers = draw.layers};
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = pass,
                                    .framebuffer = CREATE(scope, Framebuffer, framebuffer),
                                    .renderArea = {{0, 0}, {draw.width, draw.height}}};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  const VkViewport viewport{0, 0, static_cast<float>(draw.width), static_cast<float>(draw.height),
                            0, 1};
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &begin.renderArea);
}

// Where it can, at offset 0 of a buffer of their own: a case has no offset, and lavapipe 22 ignores
// one in indirect draws.
inline void bind_indices(VkCommandBuffer commands, Scope& scope, const Arena& arena,
                         uint32_t buffer) {
  const size_t start = arena.starts[buffer];
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = arena.starts[buffer + 1] - start - Arena::guard_size / 2,
                                .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
  VkBuffer own = CREATE(scope, Buffer, info);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(scope.device, own, &needs);
  if (start % needs.alignment != 0)
    return vkCmdBindIndexBuffer(commands, arena.handle, start, VK_INDEX_TYPE_UINT32);
  CHECK(vkBindBufferMemory, scope.device, own, arena.memory, start);
  vkCmdBindIndexBuffer(commands, own, 0, VK_INDEX_TYPE_UINT32);
}

inline void record_draws(VkCommandBuffer commands, Scope& scope, const Draw& draw,
                         const Graphics& graphics, const Arena& arena) {
  for (uint32_t i = 0; i < count(graphics.attributes); ++i) {
    const VkDeviceSize offset =
        arena.starts[graphics.attributes[i].buffer] + graphics.attributes[i].offset;
    vkCmdBindVertexBuffers(commands, i, 1, &arena.handle, &offset);
  }
  const bool is_indexed = draw.indices != none;
  if (is_indexed) bind_indices(commands, scope, arena, draw.indices);
  if (draw.indirect != none && is_indexed)
    return vkCmdDrawIndexedIndirect(commands, arena.handle, arena.starts[draw.indirect],
                                    count(draw.commands), sizeof(VkDrawIndexedIndirectCommand));
  if (draw.indirect != none)
    return vkCmdDrawIndirect(commands, arena.handle, arena.starts[draw.indirect],
                             count(draw.commands), sizeof(VkDrawIndirectCommand));
  for (const VkDrawIndexedIndirectCommand& each : draw.commands)
    if (is_indexed)
      vkCmdDrawIndexed(commands, each.indexCount, each.instanceCount, each.firstIndex,
                       each.vertexOffset, each.firstInstance);
    else
      vkCmdDraw(commands, each.indexCount, each.instanceCount, each.firstIndex, each.firstInstance);
}

}  // namespace replay
