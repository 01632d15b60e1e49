// Where an instruction is, in the words of whoever wrote the shader.
#pragma once

#include "corpus/import/input.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// Why the reference stopped; for undefined behaviour, with the line and names that the input has.
std::string explain_stop(const Input& input, const Outcome& outcome, Toolbox& toolbox);

// The first store that left an undefined value in a buffer. Empty for a run too large to trace.
std::string explain_poison(const Input& input, const Outcome& outcome, Toolbox& toolbox);

}  // namespace spvhunt
