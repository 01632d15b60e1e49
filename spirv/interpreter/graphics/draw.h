#pragma once

#include "spirv/interpreter/run.h"

namespace spvhunt {

// Runs every command of the draw, updating the run's buffers, steps and traces. Throws Halt.
void run_draw(Run& run, const Draw& draw);

}  // namespace spvhunt
