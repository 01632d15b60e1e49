#include "oracles/vulkan/executor.h"

#include <deque>

#include "oracles/vulkan/compute_pipeline.h"
#include "oracles/worker/crash_handler.h"

namespace spvhunt {
namespace {

void run_steps(const Device& device, const Case& test,
               const std::deque<ComputePipeline>& pipelines) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(device.commands, &begin), "vkBeginCommandBuffer");
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                       VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_HOST_READ_BIT};
  for (const Step& step : test.steps) {
    const auto& [pipeline, groups] = std::get<Dispatch>(step);
    pipelines[pipeline].bind(device.commands);
    vkCmdDispatch(device.commands, groups[0], groups[1], groups[2]);
    vkCmdPipelineBarrier(device.commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
  }
  check(vkEndCommandBuffer(device.commands), "vkEndCommandBuffer");

  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &device.commands};
  check(vkQueueSubmit(device.queue, 1, &submit, device.fence), "vkQueueSubmit");
  // The parent keeps the time.
  check(vkWaitForFences(device.handle, 1, &device.fence, VK_TRUE, UINT64_MAX), "vkWaitForFences");
  check(vkResetFences(device.handle, 1, &device.fence), "vkResetFences");
  check(vkResetCommandPool(device.handle, device.command_pool, 0), "vkResetCommandPool");
}

}  // namespace

Reply list_devices() try {
  enter_stage("list devices");
  const Instance instance(false);
  Devices found;
  const std::vector<VkPhysicalDevice> devices = instance.devices();
  for (uint32_t i = 0; i < devices.size(); ++i)
    if (std::optional<DeviceInfo> info = describe(devices[i])) {
      info->index = i;
      found.list.push_back(std::move(*info));
    }
  return found;
} catch (const VulkanError& error) {
  return Refused{.message = error.what()};
}

struct VulkanExecutor::Session {
  struct Open {
    Open(VkPhysicalDevice physical, const DeviceFeatures& features) : device(physical, features) {}
    Device device;
    Arena arena{device};
  };

  explicit Session(const Execute& job)
      : instance(job.validation_layer), physical(instance.devices().at(job.device)) {
    features = describe(physical).value().features;
    for (const std::string& name : robustness_in(features)) features.erase(name);
    for (const DeviceFeature& row : device_features())
      if (row.is_recent && job.validation_layer) features.erase(row.name);
  }

  Open& open_for(const Case& test) {
    DeviceFeatures enabled = robustness_in(test.features);
    const DeviceFeatures key = enabled;
    enabled.insert(features.begin(), features.end());
    Open& open = devices.try_emplace(key, physical, enabled).first->second;
    volkLoadDevice(open.device.handle);
    return open;
  }

  Instance instance;
  VkPhysicalDevice physical;
  DeviceFeatures features;
  std::map<DeviceFeatures, Open> devices;
};

VulkanExecutor::VulkanExecutor() = default;
VulkanExecutor::~VulkanExecutor() = default;

Reply VulkanExecutor::run(const Execute& job) {
  const Case& test = job.test;
  Session::Open* open = nullptr;
  try {
    enter_stage("start the device");
    if (!session_) session_ = std::make_unique<Session>(job);
    open = &session_->open_for(test);
    open->arena.fill(test.buffers);
  } catch (const VulkanError& error) {
    // No shader has been seen yet, so this is no finding.
    return Fault{std::string("cannot start the Vulkan device: ") + error.what(), true};
  }
  try {
    std::deque<ComputePipeline> pipelines;
    enter_stage("create the pipeline");
    for (const Pipeline& pipeline : test.pipelines)
      pipelines.emplace_back(open->device).create(test, pipeline, open->arena);
    enter_stage("dispatch");
    run_steps(open->device, test, pipelines);
    enter_stage("destroy the pipeline");
  } catch (const VulkanError& error) {
    if (error.result == VK_ERROR_DEVICE_LOST) return Crashed{"dispatch", 0, error.what()};
    return Refused{.message = error.what()};
  }
  if (const std::string complaints = session_->instance.take_complaints(); !complaints.empty())
    return Fault{"the validation layer objects: " + complaints};
  return open->arena.read(test.buffers);
}

}  // namespace spvhunt
