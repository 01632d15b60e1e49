// One stage of a pipeline, run on one batch of invocations after another.
#pragma once

#include "spirv/interpreter/buffer_memory.h"

namespace spvhunt {

class Launch {
 public:
  // A batch has at most `lanes` invocations, in whole groups.
  Launch(Run& run, BufferMemory& memory, const Program& program, uint32_t lanes, GroupShape shape);

  Machine& machine() { return machine_; }
  // Those of the entry point's variables that live in cells.
  const std::vector<GlobalVariable>& variables() const { return variables_; }

  // Takes the invocations with the next `count` numbers from `first` on, which is a multiple of the
  // group size, and gives their variables their starting values. Inputs are the caller's to fill.
  void start(uint32_t first, uint32_t count);
  // Throws Halt, after it has put the invocation into the outcome's stop.
  void run();

 private:
  Run& run_;
  Machine machine_;
  std::vector<Lane> lanes_;
  std::vector<GlobalVariable> variables_;
};

}  // namespace spvhunt
