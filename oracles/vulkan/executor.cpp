#include "oracles/vulkan/executor.h"

#include "oracles/vulkan/instance.h"
#include "oracles/vulkan/layer_bugs.h"
#include "oracles/vulkan/lowering.h"
#include "oracles/vulkan/replay/player.h"
#include "oracles/worker/crash_handler.h"
#include "oracles/worker/turns.h"

namespace spvhunt {
namespace {

Finished results_in(const replay::Arena& arena, const Case& test) {
  Finished finished;
  for (uint32_t i = 0; i < test.buffers.size(); ++i) {
    const size_t size = test.buffers[i].bytes.size();
    finished.outputs.emplace_back(arena.at(i), arena.at(i) + size);
    for (const int64_t index : arena.stray_writes(i, size))
      finished.stray_writes.push_back({i, index, replay::Arena::guard_byte * 0x0101'0101U,
                                       to_words({arena.at(i) + index * 4, 4})[0]});
  }
  return finished;
}

Reply compile(replay::Context& context, const replay::Plan& plan) {
  replay::Player player(context, plan);
  enter_stage("create the pipeline");
  player.compile();
  enter_stage("destroy the pipeline");
  return PipelinesMade{};
}

Reply play(replay::Context& context, const Execute& job, const replay::Plan& plan) {
  replay::Player player(context, plan);
  try {
    enter_stage("create the resources");
    player.create_resources();
  } catch (const replay::Error& error) {
    if (error.result == VK_ERROR_DEVICE_LOST) throw;
    // No shader has been seen yet, so this is no finding.
    return Unsupported{std::string("cannot create the case's resources: ") + error.what()};
  }
  enter_stage("create the pipeline");
  compile_aside(job.compiles_aside, [&] { player.compile(); });
  enter_stage("dispatch");

  // The parent keeps the time.
  player.run();
  enter_stage("destroy the pipeline");
  if (!player.echoes_agree())
    return Unsupported{"it does not give back the texels of a multisampled image as they came"};
  return results_in(context.arena, job.test);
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
} catch (const replay::Error& error) {
  return Refused{.message = error.what()};
}

struct VulkanExecutor::Session {
  explicit Session(const Execute& job)
      : instance(job.validation_layer),
        physical(instance.devices().at(job.device)),
        features(describe(physical).value().features) {
    for (const std::string& name : robustness_in(features)) features.erase(name);
    for (const DeviceFeature& row : device_features())
      if (row.is_recent && instance.has_old_layer()) features.erase(row.name);
  }

  replay::Context& context_for(const Case& test) {
    const DeviceFeatures robustness = robustness_in(test.features);
    if (const auto open = contexts.find(robustness); open != contexts.end()) return open->second;
    DeviceFeatures names = features;
    names.insert(robustness.begin(), robustness.end());
    std::vector<replay::Feature> enabled;
    for (const DeviceFeature& row : rows_for(names)) enabled.push_back(row);
    return contexts.try_emplace(robustness, physical, enabled).first->second;
  }

  Instance instance;
  VkPhysicalDevice physical;
  DeviceFeatures features;                             // on in every context
  std::map<DeviceFeatures, replay::Context> contexts;  // by robustness
};

VulkanExecutor::VulkanExecutor() = default;
VulkanExecutor::~VulkanExecutor() = default;

Reply VulkanExecutor::run(const Execute& job) {
  replay::Context* context = nullptr;
  try {
    enter_stage("start the device");
    if (!session_) session_ = std::make_unique<Session>(job);
    context = &session_->context_for(job.test);
  } catch (const replay::Error& error) {
    // No shader has been seen yet, so this is no finding.
    return Fault{std::string("cannot start the Vulkan device: ") + error.what(), true};
  }
  const Lowered lowered = lower(job.test);
  if (lowered.obstacle) return Unsupported{*lowered.obstacle};
  for (const std::string& feature : lowered.helper_features)
    if (!session_->features.contains(feature))
      return Unsupported{"lacks " + feature + ", with which spvhunt fills multisampled images"};
  if (const auto reason = beyond_limits(session_->physical, job.test, lowered))
    return Unsupported{*reason};

  Reply reply;
  try {
    reply = job.compile_only ? compile(*context, lowered.plan) : play(*context, job, lowered.plan);
  } catch (const replay::Error& error) {
    if (error.result == VK_ERROR_DEVICE_LOST) return Crashed{"dispatch", 0, error.what()};
    reply = Refused{.message = error.what()};
  }
  std::string objections;
  for (const std::string& complaint : session_->instance.take_complaints())
    if (is_about_specialized_copy(complaint))
      reply = Unsupported{"the validation layer breaks the module as it specializes it"};
    else
      objections += complaint + "\n";
  if (!objections.empty()) return Fault{"the validation layer objects: " + objections};
  return reply;
}

}  // namespace spvhunt
