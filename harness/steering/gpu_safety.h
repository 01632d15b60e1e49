// A GPU that never finishes is lost for the rest of the run.
#pragma once

#include "oracles/routes/route.h"

namespace spvhunt {

// A loop that may go round again, and in which nothing that decides that changes from trip to trip,
// ends on its first trip or never. One wrong value is then enough to make it spin.
bool has_fragile_loop(const Case& test);

// The route ends on a GPU, and the variant has such a loop or a late patch size where the original
// had none. Or it ends on any driver, and only the variant goes astray in helper invocations.
bool endangers(const Route& route, const Case& variant, const Case& original);

}  // namespace spvhunt
