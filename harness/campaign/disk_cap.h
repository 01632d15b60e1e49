// Keeps a campaign's folder under a size.
#pragma once

#include "oracles/worker/interrupt.h"
#include "spirv/support/files.h"

namespace spvhunt {

class DiskCap {
 public:
  DiskCap(Path folder, uint64_t bytes) : folder_(std::move(folder)), bytes_(bytes) {}

  // False once the folder is near its cap even without the cases that are no findings, which it
  // deletes, oldest first. Measures only as often as is cheap.
  bool has_room();
  std::string complaint() const;

 private:
  Path folder_;
  uint64_t bytes_;
  Clock::time_point next_measurement_;
};

// A tool that cannot write its output would seem to fail. Throws BadInput.
void check_temporary_space();

}  // namespace spvhunt
