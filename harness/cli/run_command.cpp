#include <fmt/format.h>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "oracles/routes/runner.h"
#include "oracles/worker/stack.h"
#include "reports/text/terminal.h"

namespace spvhunt {
namespace {

constexpr size_t most_words_shown = 16;
constexpr size_t most_differences_listed = 1000;

struct Result {
  std::string route;
  Judgement judgement;
  RepeatRate rate{1, 1};
};

Json reference_json(const Case& test, const Outcome& reference) {
  Json json{{"status", to_string(reference.status)}, {"buffers", Json::object()}};
  if (reference.status != Status::Defined) {
    json["reason"] = describe_stop(test, reference);
    return json;
  }
  for (uint32_t i = 0; i < test.buffers.size(); ++i) {
    Json& words = json["buffers"][buffer_label(test, i)] = Json::array();
    for (size_t at = 0; at * 4 < test.buffers[i].bytes.size(); ++at) {
      const std::optional<uint32_t> value = reference.buffers[i].word_at(at);
      words.push_back(value ? Json(*value) : Json());
    }
  }
  return json;
}

Json result_json(const Case& test, const Result& result) {
  const Judgement& seen = result.judgement;
  Json json{{"route", result.route},
            {"verdict", to_string(seen.verdict)},
            {"blame", seen.blame != nullptr ? Json(seen.blame->name) : Json()},
            {"message", seen.message}};
  if (!seen.failed()) return json;
  json["blame_version"] = seen.blame->version;
  json["repeats"] = {{"failed", result.rate.failures}, {"run", result.rate.runs}};
  if (!seen.activity.empty()) json["stage"] = seen.activity;
  if (seen.signal != 0) json["signal"] = signal_name(seen.signal);
  for (const StackFrame& frame : seen.stack) json["stack"].push_back(to_string(frame));
  for (const Difference& each :
       std::span(seen.differences)
           .first(std::min(seen.differences.size(), most_differences_listed)))
    json["differences"].push_back({{"buffer", buffer_label(test, each.buffer)},
                                   {"word", each.word},
                                   {"expected", each.expected},
                                   {"actual", each.actual}});
  return json;
}

// The buffers that the shader changed.
void print_reference(const Case& test, const Outcome& reference) {
  fmt::print("reference: {}\n", reference.status == Status::Defined
                                    ? "defined"
                                    : printable(describe_stop(test, reference)));
  for (uint32_t i = 0; reference.status == Status::Defined && i < test.buffers.size(); ++i) {
    const ExpectedBuffer& expected = reference.buffers[i];
    if (expected.bytes == test.buffers[i].bytes) continue;
    const size_t count = (expected.bytes.size() + 3) / 4;
    std::vector<std::string> words;
    for (size_t at = 0; at < std::min(count, most_words_shown); ++at) {
      const std::optional<uint32_t> value = expected.word_at(at);
      words.push_back(value ? std::to_string(*value) : "?");
    }
    fmt::print("  {} = {}{}\n", printable(buffer_label(test, i)), fmt::join(words, " "),
               count > most_words_shown ? fmt::format(" ... ({} words)", count) : "");
  }
  if (reference.stored_poison())
    fmt::print("  The shader stores undefined values; those words are not compared.\n");
}

void print_result(const Case& test, const Result& result) {
  const Judgement& seen = result.judgement;
  fmt::print("{}: {}{}{}\n{}", result.route, to_string(seen.verdict),
             seen.blame != nullptr ? ", in " + seen.blame->full_name() : "",
             result.rate.failures != result.rate.runs
                 ? fmt::format(", repeats {} times in {}", result.rate.failures, result.rate.runs)
                 : "",
             failure_details(test, seen));
}

Result run_route(Runner& runner, const Route& route, const Case& test, const Outcome& reference) {
  Result result{route.name, runner.run(route, test, reference)};
  if (!result.judgement.failed()) return result;
  Runner::Confirmation repeat = runner.confirm(route, test, reference, result.judgement);
  return {route.name, std::move(repeat.judgement), repeat.rate};
}

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  Catalog catalog(target_options(arguments));
  Runner runner(catalog);
  const Case test = load_input(arguments.path, arguments.input, runner.toolbox());
  const std::vector<Route> routes = choose_routes(arguments.routes, catalog);
  const Outcome reference = interpret(test);
  if (!arguments.json && reference.status != Status::Undefined) print_reference(test, reference);

  // An undefined shader can blame no target, so none is run.
  std::vector<Result> results;
  for (const Route& route : reference.status == Status::Undefined ? std::vector<Route>() : routes) {
    results.push_back(run_route(runner, route, test, reference));
    if (!arguments.json) print_result(test, results.back());
  }
  if (arguments.json) {
    Json list = Json::array();
    for (const Result& result : results) list.push_back(result_json(test, result));
    print_json({{"reference", reference_json(test, reference)}, {"results", list}});
  }

  if (std::ranges::any_of(results, [](const Result& each) { return each.judgement.failed(); }))
    return Found;
  if (std::ranges::any_of(
          results, [](const Result& each) { return each.judgement.verdict == Verdict::Pass; }))
    return NothingFound;
  fmt::print(
      stderr, "spvhunt: {}\n",
      reference.status == Status::Undefined
          ? "the shader's behaviour is undefined: " + printable(describe_stop(test, reference))
          : "no route could check this input: " + printable(results[0].judgement.message));
  return WrongUsage;
}

}  // namespace spvhunt
