#pragma once

#include <atomic>

#include "oracles/worker/worker.h"
#include "spirv/support/files.h"

namespace spvhunt {

enum class Role : uint8_t { Validator, Optimizer, Cross, Glslang, UserTool, Reference, Driver };

struct Target {
  std::string name;
  Role role;
  std::string version;
  // A driver's ICD manifest, SPIRV-Cross's library or a stock command; empty for what we link.
  Path path;
  std::string command;  // of a user's tool
  Environment environment;
  DeviceInfo device;
  // The name of a tool that this target runs inside itself.
  std::string embeds;
  // Orders the versions of one name.
  std::vector<uint64_t> rank;
  bool is_newest = false;
  // A GPU that has hung or been lost gets no more work.
  std::shared_ptr<std::atomic<bool>> retired = std::make_shared<std::atomic<bool>>(false);

  bool is_executor() const { return role == Role::Reference || role == Role::Driver; }
  bool is_tool() const {
    return role == Role::Optimizer || role == Role::Cross || role == Role::UserTool;
  }
  // "lavapipe@22.3.6", which no other installed target shares.
  std::string full_name() const { return version.empty() ? name : name + "@" + version; }
  // The shortest way to say it today: the bare name for the newest.
  std::string label() const { return is_newest ? name : full_name(); }
};

// "check", "tool", "executor" or "helper".
std::string kind_of(const Target& target);

}  // namespace spvhunt
