// A worker's side of taking turns on a GPU.
#pragma once

#include <absl/functional/function_ref.h>

namespace spvhunt {

// A job starts with the GPU to itself. If that is wanted, it answers Paused before this step, to
// give its turn away, and again after it, to wait for another.
void compile_aside(bool is_wanted, absl::FunctionRef<void()> compile);

}  // namespace spvhunt
