// Deliberate miscompilations, for checking that the oracles see them.
#pragma once

#include "generators/core/choices.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

bool has_opcode(const Module& module, const std::string& name);
// In any of its modules.
bool has_opcode(const Case& test, const std::string& name);

// Each instruction of those opcodes ("OpIAdd", "SMax") gets the lowest bit of its result flipped.
Module with_faults(const Module& module, const std::vector<std::string>& opcodes);

// Likewise each operation but OpBitwiseXor that takes the result of that opcode directly.
Module with_faulty_users(const Module& module, const std::string& opcode);

// What is stored to an output that has a struct as a member gets its lowest bit flipped.
Module with_faulty_nested_outputs(const Module& module);

// Flips one bit in one leaf of a randomly chosen executed instruction's result.
Case with_one_changed_result(const Case& test, const Outcome& outcome, Choices& choices);

}  // namespace spvhunt
