#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>

namespace spvhunt {

// A run of proposals, to be made together.
struct Chunk {
  size_t first;
  size_t end;
};

// Tries ever smaller runs of a list of proposals, from its end, down to runs of `smallest`.
// `count` gives the list's present length. `attempt` gets up to `width` runs, and says which one it
// took, if any; the list is then made anew. Returns whether any was taken.
bool try_halves(absl::FunctionRef<size_t()> count, size_t smallest, size_t width,
                absl::FunctionRef<std::optional<size_t>(std::span<const Chunk>)> attempt);

// The index of the first job that gives true. Job i runs in a thread of its own.
std::optional<size_t> first_true(size_t jobs, absl::FunctionRef<bool(size_t)> job);

}  // namespace spvhunt
