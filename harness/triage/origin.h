// A reduced failure may be only the echo of another, earlier on its route or inside its target.
#pragma once

#include "harness/triage/failure.h"

namespace spvhunt {

// The failure becomes the one that it comes from, reduced in its turn. Throws Interrupted.
// An earlier pass may have made what a `known` trigger cures. The triggers are then dropped, since
// no candidate would get past them and any rewrite would seem a cure.
void trace_to_origin(Runner& runner, Failure& reduced, std::vector<Trigger>& known);

}  // namespace spvhunt
