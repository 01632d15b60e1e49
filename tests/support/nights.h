// Short campaigns on the faulty tool, through the built program.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/cli.h"

namespace spvhunt {

class Nights : public testing::Test {
 protected:
  using Strings = std::vector<std::string>;
  // To look for drivers and to try each finding on them would take most of the time.
  static constexpr const char* no_drivers = "VK_DRIVER_FILES=/nonexistent";

  std::string at(const std::string& name) const { return folder_.path() / name; }

  // With --json, and with the faulty tool installed.
  static Ran with_tool(const std::string& faults, Strings arguments);
  // The arguments of a small campaign in "out", as far as `more` does not say otherwise.
  Strings campaign(Strings more) const;
  Ran fuzz(const std::string& faults, const Strings& more = {}) const {
    return with_tool(faults, campaign(more));
  }
  Json findings(const std::string& folder = "out") const;

  TemporaryFolder folder_;
  // A crash is told by its stack, and to reduce it would take most of the time.
  bool reduces_ = false;
};

}  // namespace spvhunt
