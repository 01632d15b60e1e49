// A worker's side of taking turns on a GPU.
#pragma once

#include <absl/functional/function_ref.h>

namespace spvhunt {

// A job that takes turns starts with the GPU to itself. It answers Paused before this step, to give
// its turn away, and again after it, to wait for another.
void compile_aside(bool takes_turns, absl::FunctionRef<void()> compile);

}  // namespace spvhunt
