// Whether two findings are one bug, and making them one.
#pragma once

#include "harness/triage/diagnosis.h"

namespace spvhunt {

// A failure on a route through glslang may be blamed on either, so both count as "cross". OpenGL
// and OpenGL ES share a compiler.
std::string component_of(const std::string& blame);

// One bug may give both: damaged memory ends in a crash or in a wrong result.
bool may_be_one(Verdict a, Verdict b);
// False when they cannot be. Nothing is run.
bool may_be_twins(const Finding& a, const Finding& b);
// `finding` describes `reduced`. Throws Interrupted.
bool are_twins(Runner& runner, const Failure& reduced, const Finding& finding, const Finding& known,
               const Case& known_case);

bool is_better_case(const Finding& again, const Finding& twin);
// Adds the other's signatures, affected targets and ways to steer. Twice is the same as once.
void absorb_knowledge(Finding& known, const Finding& again);

}  // namespace spvhunt
