#pragma once

#include "spirv/interpreter/run.h"

namespace spvhunt {

// Runs every workgroup, updating the outcome's buffers, steps and traces. Throws Halt.
void run_dispatch(Run& run, const Dispatch& dispatch);

}  // namespace spvhunt
