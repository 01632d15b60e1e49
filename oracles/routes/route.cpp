#include "oracles/routes/route.h"

#include <fmt/core.h>

#include "oracles/targets/support.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

std::string joined(const std::vector<const Target*>& stages, std::string (Target::*name)() const) {
  std::string text;
  for (const Target* stage : stages) text += (text.empty() ? "" : "+") + (stage->*name)();
  return text;
}

std::vector<Route> default_routes(Catalog& catalog) {
  const std::vector<const Target*> drivers = catalog.with_role(Role::Driver);
  if (drivers.empty())
    throw BadInput(
        "no Vulkan driver was found; install one (on Debian: mesa-vulkan-drivers), name one with "
        "--icd NAME=FILE.json, or test tools alone with --route opt+ref");
  std::vector<Route> routes;
  routes.reserve(drivers.size());
  for (const Target* driver : drivers) routes.emplace_back(std::vector{driver});
  routes.push_back(route_for(catalog.find("opt"), catalog));
  if (const Target* cross = catalog.lookup("cross")) {
    const Target* lavapipe = catalog.lookup("lavapipe");
    routes.push_back(route_for(*cross, catalog));
    routes.emplace_back(std::vector{cross, lavapipe != nullptr ? lavapipe : drivers[0]});
  }
  for (const Target* tool : catalog.with_role(Role::UserTool))
    routes.push_back(route_for(*tool, catalog));
  return routes;
}

}  // namespace

Route::Route(std::vector<const Target*> targets)
    : stages(std::move(targets)), name(joined(stages, &Target::label)) {}

bool Route::has(Role role) const { return std::ranges::count(stages, role, &Target::role) != 0; }

std::string Route::full_name() const { return joined(stages, &Target::full_name); }

Route parse_route(std::string_view spelling, Catalog& catalog) {
  Route route;
  route.name = spelling;
  for (size_t first = 0; first <= spelling.size();) {
    const size_t end = std::min(spelling.find('+', first), spelling.size());
    const Target& target = catalog.find(spelling.substr(first, end - first));
    const bool ends_route = target.is_executor() || target.role == Role::Validator;
    if (end == spelling.size() ? !ends_route : !target.is_tool())
      throw BadInput(fmt::format(
          "\"{}\" is no route: a route is any tools and then one executor, such as opt+ref",
          spelling));
    route.stages.push_back(&target);
    first = end + 1;
  }
  return route;
}

std::vector<Route> choose_routes(const std::vector<std::string>& spellings, Catalog& catalog) {
  if (spellings.empty()) return default_routes(catalog);
  std::vector<Route> routes;
  for (const std::string& spelling : spellings)
    if (std::ranges::count(routes, spelling, &Route::name) == 0)
      routes.push_back(parse_route(spelling, catalog));
  return routes;
}

Route route_for(const Target& target, Catalog& catalog) {
  if (target.role == Role::Glslang) return route_for(catalog.find("cross"), catalog);
  if (target.is_tool()) return Route({&target, &catalog.find("ref")});
  return Route({&target});
}

Profile profile_for(const Route& route, Profile wanted) {
  for (const Target* stage : route.stages) wanted = within(*stage, wanted);
  return wanted;
}

}  // namespace spvhunt
