// What a campaign has put before each route.
#pragma once

#include "corpus/store/run_record.h"

namespace spvhunt {

struct Coverage {
  // Of instructions that ran or declare something, each once.
  std::vector<std::string> opcodes;
  // Device features and SPIR-V versions.
  std::set<std::string> features;

  void add_to(RouteTally& route) const;
};

Coverage coverage_of(const Case& test, const Outcome& reference);

}  // namespace spvhunt
