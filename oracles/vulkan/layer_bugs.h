// The validation layer specializes modules with a spirv-opt of its own, whose bugs are neither a
// driver's nor ours.
#pragma once

#include "oracles/worker/protocol.h"

namespace spvhunt {

// True for a complaint about the layer's own specialized copy of a module.
bool is_about_specialized_copy(std::string_view complaint);

// Turns a crash or a hang in the layer itself into Unsupported. The layer is also on the stack of a
// driver that it has called, so only the innermost frame outside the system's libraries counts.
Reply without_layer_failure(Reply reply);

}  // namespace spvhunt
