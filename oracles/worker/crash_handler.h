// Memory that a worker shares with its parent, so that what it wrote there outlives a crash.
#pragma once

#include <cstdint>

namespace spvhunt {

struct BlackBox {
  struct Frame {
    char library[256];  // empty for code made at run time
    uint64_t offset;
  };
  static constexpr int max_frames = 48;

  char stage[64];
  int frame_count;
  Frame frames[max_frames];
};

// Tells a command where the box is.
constexpr const char* black_box_variable = "SPVHUNT_BLACK_BOX";

// Null on failure.
BlackBox* map_black_box(int file);

// On a fatal signal, or SIGQUIT, notes the stack and then lets the signal end the process.
void record_crashes_in(BlackBox& box);
// Does nothing outside a worker.
void enter_stage(const char* stage);

}  // namespace spvhunt
