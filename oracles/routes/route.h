#pragma once

#include "generators/generate.h"
#include "oracles/targets/catalog.h"

namespace spvhunt {

// Zero or more tools, and then an executor or a validator.
struct Route {
  std::vector<const Target*> stages;
  std::string name;  // as the user spelled it

  Route() = default;
  explicit Route(std::vector<const Target*> targets);

  const Target& last() const { return *stages.back(); }
  bool has(Role role) const;
  // With every version spelled out, so that it means the same after an upgrade.
  std::string full_name() const;
};

// Throws BadInput.
Route parse_route(std::string_view spelling, Catalog& catalog);
// The spelled routes; with none, the defaults.
std::vector<Route> choose_routes(const std::vector<std::string>& spellings, Catalog& catalog);
// The shortest route that tests the target.
Route route_for(const Target& target, Catalog& catalog);

Profile profile_for(const Route& route, Profile wanted);

}  // namespace spvhunt
