// Deliberate miscompilations, for checking that the oracles see them.
#pragma once

#include "generators/core/choices.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// Each instruction of those opcodes ("OpIAdd", "SMax") gets the lowest bit of its result flipped.
Module with_faults(const Module& module, const std::vector<std::string>& opcodes);

// Flips one bit in one leaf of a randomly chosen executed instruction's result.
Case with_one_changed_result(const Case& test, const Outcome& outcome, Choices& choices);

}  // namespace spvhunt
