#pragma once

#include "harness/triage/diagnosis.h"

namespace spvhunt {

// The first instruction whose result differs from the reference's. Nothing when looking at the
// values makes the bug go away.
std::optional<WrongInstruction> find_first_wrong(Runner& runner, const Failure& failure);

// With its operands and result as the reference saw them.
WrongInstruction explain_instruction(const Case& test, uint32_t shader, size_t position);
// The store that should have written the first wrong word, if there is one.
std::optional<WrongInstruction> explain_wrong_store(const Failure& failure);

}  // namespace spvhunt
