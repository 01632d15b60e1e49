// How a load or a store gets from a variable to its place, and where a loaded value goes.
#pragma once

#include "spirv/assembler/editor.h"

namespace spvhunt {

struct AccessPath {
  Pointer variable;
  std::vector<Code::Index> steps;
};

inline bool is_chain(const Instruction& instruction) {
  return instruction.op == Op::OpAccessChain || instruction.op == Op::OpInBoundsAccessChain;
}

// Nothing unless access chains alone lead from a variable to the pointer.
std::optional<AccessPath> path_of(const Editor& editor, Id pointer);

// Of the result of an instruction in a function.
std::vector<size_t> users_of(const Outline& outline, size_t position);
// All its users are extracts.
bool is_only_taken_apart(const Outline& outline, size_t position);

}  // namespace spvhunt
