// What a worker's reply means for a route.
#pragma once

#include "oracles/routes/judgement.h"

namespace spvhunt {

// Driver and tool failures are data. A reply that brings a result passes, as far as this can tell.
Judgement judge(const Target& target, const Reply& reply);

Judgement skipped(const Target& target, const std::string& reason);
Judgement invalid_output(const Target& tool, std::string message);
Judgement refused_glsl(const Target& cross, const std::string& log);

// Why the last stage of a route must not be given the case.
std::optional<std::string> why_not_run(const Target& last, const Case& test,
                                       const Outcome& reference);

}  // namespace spvhunt
