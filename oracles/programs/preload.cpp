#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "oracles/worker/crash_handler.h"

namespace {

[[gnu::constructor]] void watch_this_process() {
  const char* path = std::getenv(spvhunt::black_box_variable);
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return;
  if (spvhunt::BlackBox* box = spvhunt::map_black_box(file)) spvhunt::record_crashes_in(*box);
  close(file);
}

}  // namespace
