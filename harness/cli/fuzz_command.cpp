#include <fmt/format.h>

#include <random>

#include "corpus/import/numbers.h"
#include "harness/campaign/campaign.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/progress.h"
#include "reports/campaign/summaries.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

Shard parse_shard(const std::string& text) {
  const auto [index, count] = split_at(text, '/', "I/N");
  constexpr NumberType u32{NumberType::Unsigned, 32};
  const Shard shard{parse_number(index, u32) - 1, parse_number(count, u32)};
  if (shard.index >= shard.count)
    throw BadInput(fmt::format("there is no shard {}; shards count from 1", text));
  return shard;
}

CampaignOptions campaign_options(const Arguments& arguments) {
  CampaignOptions options{time_limit(arguments), arguments.count,
                          // Far enough apart that two nights do not meet, and exact in JSON.
                          arguments.seed.value_or(uint64_t{std::random_device()()} << 20),
                          parse_shard(arguments.shard), arguments.size, wanted_profile(arguments),
                          job_count(arguments), !arguments.no_reduce, !arguments.no_steer};
  if (!options.time && !options.count) options.time = Seconds(60);
  return options;
}

std::string status_line(const RunRecord& run) {
  const auto seconds = static_cast<uint64_t>(run.seconds);
  return fmt::format("{}:{:02}:{:02}  {} cases  {:.0f} instructions/s  {} new findings",
                     seconds / 3600, seconds / 60 % 60, seconds % 60, run.cases,
                     static_cast<double>(run.instructions) / std::max(run.seconds, 0.001),
                     run.new_findings.size());
}

uint64_t count_of(const RouteTally& route, Verdict verdict) {
  const auto found = route.verdicts.find(to_string(verdict));
  return found == route.verdicts.end() ? 0 : found->second;
}

std::string routes_table(const RunRecord& run) {
  std::vector<std::vector<std::string>> rows{
      {"ROUTE", "TESTED", "FAILED", "KNOWN", "UNSUPPORTED", "AVOIDED"}};
  for (const RouteTally& route : run.routes) {
    rows.push_back({route.route});
    for (const uint64_t count : {route.tested(), route.tested() - count_of(route, Verdict::Pass),
                                 route.known, count_of(route, Verdict::Unsupported), route.avoided})
      rows.back().push_back(std::to_string(count));
  }
  return table(rows);
}

Json summary_json(const RunRecord& run, const std::vector<Finding>& hit, const Store& store) {
  Json json = run;
  json.erase("hits");
  for (size_t i = 0; i < run.routes.size(); ++i) {
    Json& route = json["routes"][i];
    for (const char* key : {"verdicts", "opcodes", "features"}) route.erase(key);
    for (const Verdict verdict : all_verdicts)
      route[to_string(verdict)] = count_of(run.routes[i], verdict);
  }
  json["findings"] = Json::array();
  for (const Finding& finding : hit) json["findings"].push_back(finding_json(finding, store));
  json["pending"] = store.pending().size();
  return json;
}

}  // namespace

ExitStatus fuzz_command(const Arguments& arguments) {
  const CampaignOptions options = campaign_options(arguments);
  Catalog catalog(target_options(arguments));
  const std::vector<Route> routes = choose_routes(arguments.routes, catalog);
  Store store(arguments.out, Store::Mode::Campaign);
  const size_t pending_before = store.pending().size();

  Progress progress;
  std::vector<std::string> names;
  names.reserve(routes.size());
  for (const Route& route : routes) names.push_back(route.full_name());
  progress.say(fmt::format("Testing {} from seed {}, with {} jobs", fmt::join(names, ", "),
                           options.first_seed, options.jobs));
  const RunRecord run =
      run_campaign(catalog, routes, store, options,
                   {[&](const Finding& found) {
                      progress.say(fmt::format("New finding {}: {}", found.id, found.title));
                    },
                    [&](const std::string& note) { progress.say(note); },
                    [&](const RunRecord& so_far) { progress.status(status_line(so_far)); }});
  progress.clear();
  const Path page = write_page(store);
  write_junit(store);

  std::vector<Finding> hit = store.findings();
  std::erase_if(hit, [&](const Finding& each) { return !run.hits.contains(each.id); });
  const size_t pending = store.pending().size();
  if (arguments.json) {
    print_json(summary_json(run, hit, store));
  } else {
    fmt::print("\n{}\n\n{}\n{}", status_line(run), routes_table(run), findings_table(hit));
    fmt::print("\nThe campaign's page is {}.\n", page.string());
    if (!hit.empty())
      fmt::print("Cases and bug reports are in {}.\n", (store.folder() / "findings").string());
    if (pending != 0)
      fmt::print("Failures not yet reduced: {}. The next run in this folder starts with them.\n",
                 pending);
  }

  if (run.internal_faults != 0) return OwnFault;
  const auto counts = [](const Finding& each) { return each.state != FindingState::Ignored; };
  if (pending > pending_before || std::ranges::any_of(hit, counts)) return Found;
  if (std::ranges::any_of(run.routes, [](const RouteTally& route) { return route.tested() != 0; }))
    return NothingFound;
  progress.say("spvhunt: no route tested a case");
  return WrongUsage;
}

}  // namespace spvhunt
