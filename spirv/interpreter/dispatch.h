#pragma once

#include "spirv/interpreter/interpreter.h"
#include "spirv/interpreter/program.h"

namespace spvhunt {

// Runs every workgroup, updating the outcome's buffers, steps and traces. Throws Halt, after it
// has put the invocation into the outcome's stop.
void run_dispatch(const Case& test, const Dispatch& dispatch, const Program& program,
                  const RunOptions& options, Outcome& outcome);

}  // namespace spvhunt
