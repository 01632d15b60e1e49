#include <fmt/core.h>

#include <cstdlib>

#include "bench/figures.h"
#include "harness/campaign/campaign.h"
#include "harness/campaign/steering_plan.h"
#include "oracles/targets/support.h"
#include "oracles/vulkan/executor.h"
#include "oracles/worker/usage.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

// Executed pairs of an opcode and its result's type; for a comparison, its operands' type.
void add_pairs(const Case& test, std::set<std::string>& pairs) {
  const Outcome outcome = interpret(test);
  for (size_t shader = 0; shader < test.shaders.size(); ++shader) {
    const Module& module = test.shaders[shader].module;
    const Outline outline(module);
    const TypeTable types(module);
    for (size_t i = outline.code_start(); i < module.instructions.size(); ++i) {
      const Instruction& each = module.instructions[i];
      if (outcome.traces[shader].executions[i] == 0) continue;
      const bool compares = each.op >= Op::OpIEqual && each.op <= Op::OpFUnordGreaterThanEqual;
      const Type type = types[compares ? outline.type_id_of(each.operands[0]) : each.type];
      pairs.insert(name_of(outline.opcode_of(each)) + (type ? " " + short_name(type) : ""));
    }
  }
}

}  // namespace

// The bare loop runs in this process, on the cases of the campaign before it.
void overhead_figure(Catalog& catalog, const FigureArguments& arguments) {
  const std::vector routes{parse_route(arguments.at(0), catalog)};
  CampaignOptions options{.count = std::stoull(arguments.at(1)),
                          .first_seed = 600'000'000,
                          .reduces = false,
                          .steers = false};
  // The bare loop cannot outlive a crash of the driver, and these bring most of those.
  options.profile.features = Features::parse("-graphics,-sparse");
  const TemporaryFolder folder;
  Store store(folder.path(), Store::Mode::Campaign);
  const RunRecord run = run_campaign(catalog, routes, store, options, {});

  const Target& driver = routes[0].last();
  for (const auto& [name, value] : driver.environment) setenv(name.c_str(), value.c_str(), 1);
  VulkanExecutor vulkan;
  double cpu = 0;
  Seconds wall{0};
  for (uint64_t i = 0; i < *options.count; ++i) {
    const Execute job{driver.device.index, false,
                      campaign_case(options.first_seed + i, routes, options)};
    const Clock::time_point start = Clock::now();
    cpu -= cpu_seconds_so_far();
    vulkan.run(job);
    cpu += cpu_seconds_so_far();
    wall += Clock::now() - start;
  }
  fmt::print(
      "{} cases on {}: bare loop {:.1f} s ({:.1f} s of CPU), campaign {:.1f} s ({:.1f} s of CPU)\n",
      run.cases, driver.full_name(), wall.count(), cpu, run.seconds, run.cpu_seconds);
  fmt::print(
      "campaign rate: {:.0f}% of the bare loop's by the clock, {:.0f}% by CPU time; {:.0f} "
      "instructions a CPU-second; parent {} MB\n",
      100 * wall.count() / run.seconds, 100 * cpu / run.cpu_seconds,
      static_cast<double>(run.instructions) / run.cpu_seconds, run.peak_memory_bytes / 1'000'000);
}

// The folder's last run, after its second minute; and its findings' steering on fresh cases.
void steering_figure(Catalog& catalog, const FigureArguments& arguments) {
  constexpr double settled_after = 120;
  constexpr uint64_t cases_for_pairs = 1500;
  Store store(arguments.at(0), Store::Mode::Existing);
  const Knowledge knowledge(store);
  const RunRecord run = store.runs().back();
  const Sample& end = run.samples.back();
  const Sample& start = *std::ranges::find_if(run.samples, [&](const Sample& each) {
    return each.seconds >= std::min(settled_after, end.seconds);
  });
  fmt::print(
      "{:.0f} s, {} jobs, {} cases, {} findings, {} internal faults, parent {} MB; triage took "
      "{:.1f}% of the time after {:.0f} s\n",
      run.seconds, run.jobs, run.cases, run.new_findings.size(), run.internal_faults,
      run.peak_memory_bytes / 1'000'000,
      100 * (end.triage_seconds - start.triage_seconds) / (end.seconds - start.seconds) / run.jobs,
      start.seconds);

  std::vector<Route> routes;
  routes.reserve(run.routes.size());
  for (const RouteTally& route : run.routes) routes.push_back(parse_route(route.route, catalog));
  std::vector<std::string> lines(routes.size());
  in_parallel(catalog, routes.size(), [&](Runner& runner, uint64_t index) {
    const Route& route = routes[index];
    std::set<std::string> plain;
    std::set<std::string> steered;
    for (uint64_t seed = 0; seed < cases_for_pairs; ++seed) {
      const Case test = campaign_case(seed, routes, {});
      if (std::ranges::any_of(route.stages, [&](const Target* stage) {
            return why_unsupported(*stage, test).has_value();
          }))
        continue;
      add_pairs(test, plain);
      const SteeredCase plan =
          steer_for_route(test, seed, route, knowledge.on(route), runner.toolbox());
      // A trial would count what steering otherwise leaves out.
      if (!plan.is_avoided && !plan.on_trial) add_pairs(plan.rewritten.value_or(test), steered);
    }
    const uint64_t tested = end.tested[index] - start.tested[index];
    lines[index] = fmt::format(
        "{:18} {:6} tested, {:4.1f}% known, {:4.1f}% avoided; steering keeps {:.1f}% of {} pairs",
        route.name, tested, percent(end.known[index] - start.known[index], tested),
        percent(run.routes[index].avoided, run.routes[index].avoided + run.routes[index].tested()),
        percent(static_cast<uint64_t>(std::ranges::count_if(
                    plain, [&](const std::string& pair) { return steered.contains(pair); })),
                plain.size()),
        plain.size());
  });
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

}  // namespace spvhunt
