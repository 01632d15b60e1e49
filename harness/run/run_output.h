// What `run` prints.
#pragma once

#include "corpus/cases/json.h"
#include "harness/run/twins.h"

namespace spvhunt {

Json examination_json(const Case& test, const Examination& exam);
std::string examination_text(const Case& test, const Examination& exam);

// `names` are the two inputs as the user gave them.
Json twins_json(const TwinReport& report, const std::array<Path, 2>& names);
std::string twins_text(const TwinReport& report, const std::array<Path, 2>& names);

}  // namespace spvhunt
