#pragma once

#include "corpus/cases/json.h"
#include "corpus/store/store.h"

namespace spvhunt {

void print_json(const Json& document);

// All that the store has on it, and where its cases are.
Json finding_json(const Finding& finding, const Store& store);

// The lines under a finding's title: the culprit and where else it fails.
std::string blame_text(const Finding& finding);

}  // namespace spvhunt
