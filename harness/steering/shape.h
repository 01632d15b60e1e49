// The rarer things that a case holds. Where no rewrite keeps a bug away, a campaign leaves out the
// cases that have all that the bug's reduced case has.
#pragma once

#include "harness/steering/traits.h"

namespace spvhunt {

using Shape = Traits;

// `passes` are those that the optimizer would run, spelled out; empty on a route without it.
Shape shape_of(const Case& test, const std::vector<std::string>& passes);

inline bool is_pass(const std::string& trait) { return trait.starts_with("-"); }

// Only its evaluation stage declares OutputVertices.
bool has_late_patch_size(const Case& test);

}  // namespace spvhunt
