// Some instructions have no equivalent form. To leave one kind of them out of a case changes its
// results, but keeps far more of the language under test than to leave out the case.
#pragma once

#include "harness/steering/shape.h"

namespace spvhunt {

// A shape of one trait, which names the first such instruction with its types. Nothing when the
// reduced case has none, or has control flow that could as well be the cause.
std::optional<Shape> omission_for(const Case& reduced);

// With a constant in place of each instruction that one of the shapes names; nothing if none does.
std::optional<Case> with_omissions(const Case& test, std::span<const Shape> shapes);

}  // namespace spvhunt
