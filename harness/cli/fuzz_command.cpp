#include <fmt/format.h>

#include <random>

#include "corpus/import/numbers.h"
#include "harness/campaign/merge.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/progress.h"
#include "harness/guided/guide.h"
#include "harness/guided/shapes.h"
#include "harness/variants/seed_corpus.h"
#include "reports/campaign/night.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// Older ones have all but lost their weight.
constexpr uint32_t earlier_runs_read = 200;

Shard parse_shard(const std::string& text) {
  const auto [index, count] = split_at(text, '/', "I/N");
  const Shard shard{uint64_t{parse_count(index)} - 1, parse_count(count)};
  if (shard.index >= shard.count)
    throw BadInput(fmt::format("there is no shard {}; shards count from 1", text));
  return shard;
}

CampaignOptions campaign_options(const Arguments& arguments) {
  CampaignOptions options{time_limit(arguments), arguments.count,
                          // Far enough apart that two nights do not meet, and exact in JSON.
                          arguments.seed.value_or(uint64_t{std::random_device()()} << 20),
                          parse_shard(arguments.shard), arguments.size, wanted_profile(arguments),
                          job_count(arguments), !arguments.no_reduce, !arguments.no_steer,
                          !arguments.no_recheck, arguments.ignore_patterns,
                          parse_bytes(arguments.max_disk)};
  if (arguments.guided && !arguments.corpus.empty())
    throw BadInput("--guided chooses generated cases, so it cannot go with --corpus");
  options.is_guided = arguments.guided;
  if (!options.time && !options.count) options.time = Seconds(60);
  return options;
}

std::vector<Route> campaign_routes(const Arguments& arguments, Catalog& catalog,
                                   Progress& progress) {
  if (!arguments.guided) return choose_routes(arguments.routes, catalog);
  std::vector<Route> routes = arguments.routes.empty() ? default_guided_routes(catalog)
                                                       : choose_routes(arguments.routes, catalog);
  for (const Route& route : routes) {
    entry_point_for(route);
    if (const Target& target = guiding_target(route); !target.has_fuzzer_coverage)
      progress.say(explain_lack_of_coverage(target, catalog));
  }
  return routes;
}

// Takes what the earlier parts of this run have used off the budget, and returns those parts.
std::vector<RunRecord> resume(const Store& store, CampaignOptions& options) {
  std::vector<RunRecord> parts = store.runs();
  std::erase_if(parts, [&](const RunRecord& run) {
    return run.first_seed != options.first_seed || run.shard != options.shard.name();
  });
  if (parts.empty()) return parts;
  options.resumes_at = parts.back().next_seed;
  const uint64_t seeds_done =
      (*options.resumes_at - options.shard.first_from(options.first_seed)) / options.shard.count;
  if (options.count) *options.count -= std::min(*options.count, seeds_done);
  for (RunRecord& part : parts) {
    if (options.time) *options.time -= std::min(*options.time, Seconds(part.seconds));
    part.why_cut_short.clear();
  }
  return parts;
}

// A run that was killed has told nobody of its findings, so they are new to this one.
std::set<std::string> findings_of_killed_runs(const Store& store, std::span<const RunRecord> runs) {
  int64_t since = INT64_MAX;
  for (; !runs.empty() && runs.back().why_cut_short == unfinished_run;
       runs = runs.first(runs.size() - 1))
    since = runs.back().started;
  std::set<std::string> ids;
  if (since != INT64_MAX)
    for (const Finding& finding : store.findings())
      if (finding.first_seen >= since) ids.insert(finding.id);
  return ids;
}

std::string counted(uint64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string status_line(const RunRecord& run) {
  const auto seconds = static_cast<uint64_t>(run.seconds);
  return fmt::format("{}:{:02}:{:02}  {}  {:.0f} instructions/s  {}", seconds / 3600,
                     seconds / 60 % 60, seconds % 60, counted(run.cases, "case"),
                     static_cast<double>(run.instructions) / std::max(run.seconds, 0.001),
                     counted(run.new_findings.size(), "new finding"));
}

uint64_t count_of(const RouteTally& route, Verdict verdict) {
  const auto found = route.verdicts.find(to_string(verdict));
  return found == route.verdicts.end() ? 0 : found->second;
}

// Empty without a corpus.
std::string variants_line(const RunRecord& run) {
  if (run.variants == 0) return "";
  uint64_t confirmed = run.variants;
  std::string causes;
  for (const auto& [cause, count] : run.unconfirmed_variants) {
    confirmed -= count;
    causes += fmt::format("; {}: {}", cause, count);
  }
  return fmt::format("The reference confirmed {} of {} variants{}\n", confirmed, run.variants,
                     causes);
}

std::string routes_table(const RunRecord& run) {
  std::vector<std::vector<std::string>> rows{
      {"ROUTE", "TESTED", "FAILED", "KNOWN", "UNSUPPORTED", "AVOIDED", "SHARE"}};
  const bool has_edges = std::ranges::any_of(run.routes, &RouteTally::edges);
  const bool has_corpus = std::ranges::any_of(run.routes, &RouteTally::corpus);
  if (has_edges) rows[0].emplace_back("EDGES");
  if (has_corpus) rows[0].emplace_back("CORPUS");
  for (const RouteTally& route : run.routes) {
    rows.push_back({route.route});
    for (const uint64_t count : {route.tested(), route.tested() - count_of(route, Verdict::Pass),
                                 route.known, count_of(route, Verdict::Unsupported), route.avoided})
      rows.back().push_back(std::to_string(count));
    rows.back().push_back(fmt::format("{:.0f}%", 100 * route.share));
    if (has_edges) rows.back().push_back(route.edges != 0 ? std::to_string(route.edges) : "-");
    if (has_corpus) rows.back().push_back(std::to_string(route.corpus));
  }
  return table(rows);
}

Json summary_json(const RunRecord& run, const Night& night, const Store& store) {
  Json json = run;
  for (const char* key : {"hits", "rechecked", "settled"}) json.erase(key);
  for (size_t i = 0; i < run.routes.size(); ++i) {
    Json& route = json["routes"][i];
    for (const char* key : {"verdicts", "opcodes", "features"}) route.erase(key);
    for (const Verdict verdict : all_verdicts)
      route[to_string(verdict)] = count_of(run.routes[i], verdict);
  }
  json["findings"] = Json::array();
  for (const Finding& finding : store.findings())
    if (run.hits.contains(finding.id)) json["findings"].push_back(finding_json(finding, store));
  json["pending"] = night.pending;
  json["summary"] = night.json();
  return json;
}

}  // namespace

ExitStatus fuzz_command(const Arguments& arguments) {
  CampaignOptions options = campaign_options(arguments);
  const FailOn fail_on = parse_fail_on(arguments.fail_on);
  Catalog catalog(target_options(arguments));
  stop_on_broken_pipe();
  Progress progress;
  const std::vector<Route> routes = campaign_routes(arguments, catalog, progress);
  std::vector<const Target*> executors;
  executors.reserve(routes.size());
  for (const Route& route : routes) executors.push_back(&route.last());
  catalog.spare_other_gpus(executors);
  if (!arguments.corpus.empty()) {
    Runner runner(catalog);
    options.corpus =
        std::make_shared<const SeedCorpus>(arguments.corpus, arguments.out, runner,
                                           [&](const std::string& line) { progress.say(line); });
  }
  std::optional<Store> known;
  if (!arguments.known.empty()) known.emplace(arguments.known, Store::Mode::Existing);
  Store store(arguments.out, Store::Mode::Campaign);

  for (const std::string& warning : unused_environments(catalog)) progress.say(warning);
  const std::vector<RunRecord> own_runs = store.latest_runs(earlier_runs_read);
  const std::set<std::string> unannounced = findings_of_killed_runs(store, own_runs);
  if (known && !std::filesystem::equivalent(known->folder(), store.folder())) {
    Runner runner(catalog);
    for (const std::string& complaint : adopt_findings(runner, *known, store, options.shard))
      progress.say(complaint);
    options.earlier_runs = known->latest_runs(earlier_runs_read);
  }
  options.earlier_runs.insert(options.earlier_runs.end(), own_runs.begin(), own_runs.end());
  std::vector<RunRecord> parts =
      arguments.resume ? resume(store, options) : std::vector<RunRecord>();
  const size_t pending_before = store.pending().size();

  std::vector<std::string> names;
  names.reserve(routes.size());
  for (const Route& route : routes) names.push_back(route.full_name());
  progress.say(fmt::format("Testing {} from seed {}, with {}", fmt::join(names, ", "),
                           options.resumes_at.value_or(options.first_seed),
                           counted(options.jobs, "job")));
  const RunRecord run =
      run_campaign(catalog, routes, store, options,
                   {[&](const Finding& found) {
                      progress.say(fmt::format("New finding {}: {}", found.id, found.title));
                    },
                    [&](const std::string& note) { progress.say(note); },
                    [&](const RunRecord& so_far) { progress.status(status_line(so_far)); }});
  progress.clear();
  parts.push_back(run);
  const Night night(store, parts, unannounced);
  write_summaries(store, night);
  if (arguments.json) {
    print_json(summary_json(run, night, store));
  } else {
    fmt::print("\n{}\n{}\n{}\n{}", status_line(run), variants_line(run), routes_table(run),
               night.text());
    fmt::print("\nThe campaign's page is {}.\n", (store.folder() / "index.html").string());
    if (night.has_failures)
      fmt::print("Cases and bug reports are in {}.\n", (store.folder() / "findings").string());
  }

  if (night.internal_faults != 0) return OwnFault;
  if (!run.why_cut_short.empty()) throw BadInput(run.why_cut_short);
  if (status_for(night, fail_on) == Found ||
      (fail_on == FailOn::Any && night.pending > pending_before))
    return Found;
  for (const RunRecord& part : parts)
    if (std::ranges::any_of(part.routes, &RouteTally::tested)) return NothingFound;
  progress.say("spvhunt: no route tested a case");
  return WrongUsage;
}

}  // namespace spvhunt
