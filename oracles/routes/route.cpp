#include "oracles/routes/route.h"

#include <fmt/core.h>

#include "oracles/targets/support.h"
#include "oracles/tools/lower_1d.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

std::string joined(const std::vector<const Target*>& stages, std::string (Target::*name)() const) {
  std::string text;
  for (const Target* stage : stages) text += (text.empty() ? "" : "+") + (stage->*name)();
  return text;
}

// The targets of one device, such as lavapipe at each vector width, share that device's cases.
Route driver_route(const Target* driver, const std::vector<const Target*>& drivers) {
  const auto is_alike = [&](const Target* other) { return other->retired == driver->retired; };
  Route route({driver});
  route.turn = static_cast<uint32_t>(
      std::count_if(drivers.begin(), std::ranges::find(drivers, driver), is_alike));
  route.turns = static_cast<uint32_t>(std::ranges::count_if(drivers, is_alike));
  return route;
}

Route occasional(std::vector<const Target*> targets) {
  Route route(std::move(targets));
  route.is_occasional = true;
  return route;
}

bool has_turn(const Route& route, uint64_t seed) {
  return digest("turn", seed) % route.turns == route.turn;
}

// With every rule, a case costs some fifty validations.
Route usual_invalid_route(Catalog& catalog) {
  Route route = occasional({&catalog.find("invalid"), &catalog.find("val")});
  route.turns = 16;
  return route;
}

// Any other lookup takes the start of a version for all of it.
void check_rule(std::string_view spelling, Catalog& catalog) {
  if (!spelling.starts_with("invalid@")) return;
  const std::vector<const Target*> mutators = catalog.with_role(Role::Mutator);
  if (std::ranges::count(mutators, spelling, &Target::full_name) != 0) return;
  std::string names;
  for (const Target* each : std::span(mutators).subspan(1)) names += " " + each->version;
  throw BadInput(fmt::format("\"{}\" names no rule; there are:{}", spelling, names));
}

// After a slip in a name, the driver that was meant would run the cases.
void check_compile_only(Catalog& catalog) {
  for (const std::string& spelling : catalog.options().compile_only) catalog.find(spelling);
}

void check_invalid_modules(const Route& route) {
  if (!route.has(Role::Mutator)) return;
  if (route.stages.size() != 2 || !takes_invalid_modules(route.last()))
    throw BadInput(fmt::format(
        "\"{}\" is no route: invalid modules go only to a validator or to a Vulkan driver for the "
        "CPU, as in invalid+val or invalid+lavapipe",
        route.name));
}

std::vector<Route> default_routes(Catalog& catalog) {
  const std::vector<const Target*> drivers = catalog.with_role(Role::Driver);
  if (drivers.empty())
    throw BadInput(
        "no Vulkan driver was found; install one (on Debian: mesa-vulkan-drivers), name one with "
        "--icd NAME=FILE.json, or test tools alone with --route opt+ref");
  std::vector<Route> routes;
  routes.reserve(drivers.size());
  for (const Target* driver : drivers) routes.push_back(driver_route(driver, drivers));
  routes.push_back(route_for(catalog.find("opt"), catalog));
  const Target* lavapipe = catalog.lookup("lavapipe");
  const Target* usual_driver = lavapipe != nullptr ? lavapipe : drivers[0];
  if (const Target* cross = catalog.lookup("cross")) {
    routes.push_back(route_for(*cross, catalog));
    routes.emplace_back(std::vector{cross, usual_driver});
    for (const Target* driver : catalog.with_role(Role::OpenGl))
      if (driver->is_newest) routes.emplace_back(std::vector{cross, driver});
    if (const Target* gles = catalog.lookup("gles"))
      routes.push_back(occasional({&catalog.find("lower-1d"), cross, gles}));
  }
  routes.push_back(occasional({&catalog.find("glslang"), usual_driver}));
  routes.push_back(usual_invalid_route(catalog));
  for (const Target* tool : catalog.with_role(Role::UserTool))
    routes.push_back(route_for(*tool, catalog));
  return routes;
}

[[noreturn]] void refuse_order(std::string_view spelling) {
  throw BadInput(fmt::format(
      "\"{}\" is no route: a route is any tools and then one executor, such as opt+ref", spelling));
}

}  // namespace

Route::Route(std::vector<const Target*> targets)
    : stages(std::move(targets)), name(joined(stages, &Target::label)) {}

bool Route::has(Role role) const { return std::ranges::count(stages, role, &Target::role) != 0; }

std::string Route::full_name() const { return joined(stages, &Target::full_name); }

void check_ending(std::string_view spelling) {
  const std::string_view last = spelling.substr(spelling.rfind('+') + 1);
  if (const auto role = fixed_role(last.substr(0, last.find('@')));
      role && Target{.role = *role}.is_tool())
    refuse_order(spelling);
}

Route parse_route(std::string_view spelling, Catalog& catalog) {
  check_compile_only(catalog);
  Route route;
  route.name = spelling;
  for (size_t first = 0; first <= spelling.size();) {
    const size_t end = std::min(spelling.find('+', first), spelling.size());
    check_rule(spelling.substr(first, end - first), catalog);
    const Target& target = catalog.find(spelling.substr(first, end - first));
    const bool ends_route = target.is_executor() || target.role == Role::Validator;
    if (end == spelling.size() ? !ends_route : !target.is_tool()) refuse_order(spelling);
    if (target.role == Role::OpenGl && (route.stages.empty() || route.last().role != Role::Cross))
      throw BadInput(fmt::format("\"{0}\" is no route: {1} takes GLSL, as in cross+{1}", spelling,
                                 target.name));
    route.stages.push_back(&target);
    first = end + 1;
  }
  check_invalid_modules(route);
  return route;
}

std::vector<Route> choose_routes(const std::vector<std::string>& spellings, Catalog& catalog) {
  if (spellings.empty()) {
    check_compile_only(catalog);
    return default_routes(catalog);
  }
  std::vector<Route> routes;
  for (const std::string& spelling : spellings)
    if (std::ranges::count(routes, spelling, &Route::name) == 0)
      routes.push_back(parse_route(spelling, catalog));
  return routes;
}

Route route_for(const Target& target, Catalog& catalog) {
  if (target.role == Role::OpenGl) return Route({&catalog.find("cross"), &target});
  if (target.role == Role::Mutator) return Route({&target, &catalog.find("val")});
  if (target.is_tool()) return Route({&target, &catalog.find("ref")});
  return Route({&target});
}

Route narrowed(const Route& route, const Target* mutator) {
  return mutator != nullptr ? Route({mutator, &route.last()}) : route;
}

std::string rule_in(std::string_view full_name) {
  constexpr std::string_view start = "invalid@";
  if (!full_name.starts_with(start)) return "";
  return std::string(full_name.substr(start.size(), full_name.find('+') - start.size()));
}

bool tests_robustness(std::string_view full_name) {
  return !rule_in(full_name).empty() && full_name.find("+val@") == full_name.npos;
}

// By a hash, so that no shard is left with only some of the routes.
const Route& leading_route(uint64_t seed, const std::vector<Route>& routes) {
  std::vector<const Route*> leaders;
  for (const Route& route : routes)
    if (!route.is_occasional && has_turn(route, seed)) leaders.push_back(&route);
  const uint64_t draw = digest("lead", seed);
  return leaders.empty() ? routes[draw % routes.size()] : *leaders[draw % leaders.size()];
}

bool concerns(const Route& route, const Case& test) {
  if (!route.is_occasional) return true;
  // Whoever runs a shader of their own is not asking about the validator.
  if (route.breaks_rules()) return false;
  const Target& tool = *route.stages[0];
  if (tool.role != Role::Lowering) return !why_unsupported(tool, test);
  return std::ranges::any_of(test.shaders, has_1d_array_storage_image, &Shader::module);
}

bool is_due(const Route& route, uint64_t seed, const Case& test) {
  return has_turn(route, seed) && (route.breaks_rules() || concerns(route, test));
}

Profile profile_for(const Route& route, Profile wanted) {
  for (const Target* stage : route.stages) wanted = within(*stage, wanted);
  return wanted;
}

}  // namespace spvhunt
