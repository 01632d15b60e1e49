#pragma once

#include "generators/generate.h"
#include "oracles/targets/catalog.h"

namespace spvhunt {

// Zero or more tools, and then an executor or a validator.
struct Route {
  std::vector<const Target*> stages;
  std::string name;  // as the user spelled it

  // These are set only in default routes. Those that are much alike take turns at a campaign's
  // seeds, and an occasional one gets only the cases that give its first tool something to do.
  uint32_t turn = 0;
  uint32_t turns = 1;
  bool is_occasional = false;
  // Those that a mutator leaves alone, since their findings are known.
  std::set<std::string> spared_rules;

  Route() = default;
  explicit Route(std::vector<const Target*> targets);

  const Target& last() const { return *stages.back(); }
  bool has(Role role) const;
  // Its last stage gets invalid modules. The case itself stays valid.
  bool breaks_rules() const { return stages[0]->role == Role::Mutator; }
  // With every version spelled out, so that it means the same after an upgrade.
  std::string full_name() const;
};

// Throws BadInput.
Route parse_route(std::string_view spelling, Catalog& catalog);
// Throws the same if it ends in a built-in tool. No target is looked up.
void check_ending(std::string_view spelling);
// The spelled routes; with none, the defaults.
std::vector<Route> choose_routes(const std::vector<std::string>& spellings, Catalog& catalog);
// The shortest route that tests the target.
Route route_for(const Target& target, Catalog& catalog);

// With the mutator for one rule in place of the one for all. Any other route stays as it is.
Route narrowed(const Route& route, const Target* mutator);
// The rule in a route's full name, such as "invalid@switch-selector+val@2026.4"; or else empty.
std::string rule_in(std::string_view full_name);
// Whether that name is of a route that gives invalid modules to a driver, which owes them nothing.
bool tests_robustness(std::string_view full_name);

// The one that a campaign makes the seed's case for.
const Route& leading_route(uint64_t seed, const std::vector<Route>& routes);
// False for a case that an occasional route does not get.
bool concerns(const Route& route, const Case& test);
// Whether a campaign gives it the seed's case.
bool is_due(const Route& route, uint64_t seed, const Case& test);

Profile profile_for(const Route& route, Profile wanted);

}  // namespace spvhunt
