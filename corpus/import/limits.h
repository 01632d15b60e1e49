// What is too large to be a real shader. docs/inputs.md lists these. All checks throw BadInput.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

constexpr uint64_t max_source_bytes = uint64_t{16} << 20;
constexpr uint64_t max_buffer_bytes = uint64_t{64} << 20;
constexpr uint64_t max_memory_bytes = uint64_t{256} << 20;
constexpr uint64_t max_descriptors = 4096;
constexpr uint64_t max_steps = 10'000;
constexpr uint64_t max_nesting = 255;

void check_limit(std::string_view what, uint64_t amount, uint64_t limit);
void check_size(std::string_view what, uint64_t bytes, uint64_t limit);

// For a module that may be invalid: the validator itself takes minutes over these.
void check_shape(const Module& module);
// The modules must be valid.
void check_demands(const Case& test);

// In its first level, with each sample. It is capped far above any limit, and far below overflow.
uint64_t count_texels(const Image& image);

// At most 2^64 - 1. A workgroup whose size the reference cannot tell counts as one invocation,
// and a draw as its vertices.
uint64_t count_invocations(const Case& test);

}  // namespace spvhunt
