// Runs cases on a Vulkan device, inside a worker. The environment picks the driver.
#pragma once

#include <memory>

#include "oracles/worker/protocol.h"

namespace spvhunt {

// Devices, or Refused with the reason why the driver offers none.
Reply list_devices();

class VulkanExecutor {
 public:
  VulkanExecutor();
  ~VulkanExecutor();

  // The first job chooses the device and the layer for all later ones.
  Reply run(const Execute& job);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace spvhunt
