#include "oracles/routes/runner.h"

#include <fmt/core.h>

#include "oracles/routes/legality.h"
#include "oracles/targets/support.h"
#include "oracles/tools/glsl_text.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr uint32_t repeats_when_steady = 3;
// A failure that comes and goes gets this many tries.

constexpr uint32_t repeats_for_rate = 10;

Judgement skipped(const Target& target, const std::string& reason) {
  return {.verdict = Verdict::Unsupported, .message = target.label() + ": " + reason};
}

// Driver and tool failures are data. A reply of Finished passes, as far as this can tell.
Judgement judge(const Target& target, Reply& reply) {
  return std::visit(
      Overloaded{
          [&](Unsupported& skip) { return skipped(target, skip.reason); },
          [&](Refused& error) {
            if (declines_feature(target, error.message)) return skipped(target, error.message);
            return Judgement{Verdict::Rejected, &target, 0, error.stage, error.message};
          },
          [&](Crashed& crash) {
            return Judgement{Verdict::Crash, &target,      0,          crash.stage,
                             crash.message,  crash.signal, crash.stack};
          },
          [&](TimedOut& hang) {
            return Judgement{Verdict::Hang, &target, 0, hang.stage, "", 0, hang.stack};
          },
          [](auto&) { return Judgement(); },
      },
      reply);
}

Judgement invalid_output(const Target& tool, std::string message) {
  return {.verdict = Verdict::InvalidOutput, .blame = &tool, .message = std::move(message)};
}

// GLSL has one entry point to a file, so each pipeline gets its own module.
void separate_entry_points(Case& test) {
  std::vector<Shader> shaders;
  for (Pipeline& pipeline : test.pipelines) {
    shaders.push_back(test.shaders[pipeline.shader]);
    pipeline.shader = size32(shaders) - 1;
    if (pipeline.shader != 0) shaders.back().name += fmt::format("-{}", pipeline.shader);
  }
  test.shaders = std::move(shaders);
}

bool is_same_failure(const Judgement& a, const Judgement& b) {
  return a.verdict == b.verdict && a.blame == b.blame;
}

}  // namespace

void Runner::use_compiler(const GlslCompiler& compiler) {
  compiler_ = compiler;
  translated_ = {};
}

std::optional<std::string> Runner::why_illegal(const Case& test) {
  return spvhunt::why_illegal(test, toolbox_, {.deadline = deadline_});
}

// Even the usual limit is some fifty times what a case of that size takes.
Limits Runner::limits_for(const Target& target, const Case& test, const Outcome& reference) const {
  const double size = static_cast<double>(count_instructions(test)) / 1000;
  double seconds = 1 + size + size * size / 20;
  if (target.role == Role::Driver)
    seconds = 2 * seconds + static_cast<double>(reference.steps) / 1e7;
  // A GPU is asleep to us while it works, starts up or serves others.
  if (target.device.is_hardware) return {.time = Seconds(seconds + 30), .deadline = deadline_};
  if (reference.status != Status::Defined) seconds += 5;
  constexpr double factors[] = {0.2, 1, 5};
  return {.time = Seconds(seconds * factors[word(patience_)]), .deadline = deadline_};
}

Judgement Runner::translate_module(const Target& tool, Case& test, uint32_t shader, Limits limits) {
  auto& [name, module] = test.shaders[shader];
  const Words words = write_module(module);
  const bool via_glsl = tool.role == Role::Cross;
  Reply reply = via_glsl ? toolbox_.cross_compile(tool, words, test.pipelines[shader].entry, limits)
                         : toolbox_.transform(tool, words, test, limits);
  Judgement judgement = judge(tool, reply);
  if (judgement.verdict != Verdict::Pass) return judgement;

  std::vector<Artifact> artifacts;
  const Target* author = &tool;
  if (via_glsl) {
    const Bytes& glsl = std::get<Finished>(reply).outputs[0];
    artifacts.push_back({fmt::format("{}.{}.comp", tool.name, name), glsl});
    author = &glslang();
    test.pipelines[shader].entry = "main";
    const std::string source(glsl.begin(), glsl.end());
    reply = toolbox_.compile_glsl(*author,
                                  compiler_.folds_constants ? source : with_literals_hidden(source),
                                  std::max(module.version, Version::V1_3), limits);
    judgement = judge(*author, reply);
    if (judgement.verdict == Verdict::Rejected)
      judgement = invalid_output(tool, "the GLSL does not compile: " + judgement.message);
  }
  if (judgement.verdict == Verdict::Pass) {
    const Bytes& bytes = std::get<Finished>(reply).outputs[0];
    artifacts.push_back({fmt::format("{}.{}.spv", author->name, name), bytes});
    try {
      module = parse_module(bytes);
    } catch (const BadInput& error) {
      judgement = invalid_output(*author, error.what());
    }
  }
  judgement.artifacts = std::move(artifacts);
  return judgement;
}

const Runner::Translation& Runner::translate(const Target& tool, const Case& test,
                                             const Outcome& reference) {
  const std::pair key{&tool, digest(test)};
  if (translated_ == key && !translation_.judgement.failed()) return translation_;
  translated_ = {};
  translation_ = {.output = test};
  auto& [judgement, output] = translation_;
  if (const auto reason = why_unsupported(tool, test)) {
    judgement = skipped(tool, *reason);
    return translation_;
  }
  toolbox_.begin_case(tool, test);
  if (tool.role == Role::Cross) separate_entry_points(output);
  std::vector<Artifact> artifacts;
  for (uint32_t i = 0; i < output.shaders.size() && judgement.verdict == Verdict::Pass; ++i) {
    judgement = translate_module(tool, output, i, limits_for(tool, test, reference));
    std::ranges::move(judgement.artifacts, std::back_inserter(artifacts));
  }
  if (judgement.verdict == Verdict::Pass && output.shaders != test.shaders) {
    if (auto reason = why_illegal(output)) {
      // Whatever GLSL it accepts, glslang has to give a valid module.
      judgement = invalid_output(tool.role == Role::Cross ? glslang() : tool, *reason);
      // A validator that crashes has not said that the output is invalid.
      if (Judgement check = finish(catalog().find("val"), output, reference);
          check.verdict == Verdict::Crash)
        judgement = std::move(check);
    } else if (reference.status == Status::Defined) {
      judgement = judge_translation(output, reference);
      if (judgement.failed()) judgement.blame = &tool;
    }
  }
  judgement.artifacts = std::move(artifacts);
  translated_ = key;
  return translation_;
}

Judgement Runner::finish(const Target& last, const Case& test, const Outcome& reference) {
  const bool is_defined = reference.status == Status::Defined;
  if (last.role == Role::Reference)
    return is_defined ? Judgement() : skipped(last, "cannot run " + reference.stop.reason);
  if (last.role == Role::Validator) {
    for (const Shader& shader : test.shaders) {
      Reply reply = toolbox_.validate(last, write_module(shader.module), test,
                                      limits_for(last, test, reference));
      if (Judgement judgement = judge(last, reply); judgement.failed()) return judgement;
    }
    return {};
  }
  if (const auto reason = why_unsupported(last, test)) return skipped(last, *reason);
  if (last.device.is_hardware && !is_defined)
    return skipped(last, "a GPU gets only what the reference has run to the end");

  toolbox_.begin_case(last, test);
  Reply reply = toolbox_.execute(last, test, limits_for(last, test, reference));
  Judgement judgement = judge(last, reply);
  const bool is_lost = judgement.verdict == Verdict::Hang ||
                       (judgement.verdict == Verdict::Crash && judgement.activity == "dispatch");
  if (last.device.is_hardware && is_lost) *last.retired = true;
  if (auto* finished = std::get_if<Finished>(&reply)) {
    if (is_defined) {
      judgement.differences = compare(reference.buffers, finished->outputs);
      std::ranges::copy(finished->stray_writes, std::back_inserter(judgement.differences));
    }
    if (!judgement.differences.empty()) {
      judgement.verdict = Verdict::WrongResult;
      judgement.blame = &last;
    }
    if (!is_defined)
      judgement = skipped(last, "it ran, but the reference cannot run " + reference.stop.reason);
    judgement.outputs = std::move(finished->outputs);
  }
  return judgement;
}

Judgement Runner::run_once(const Route& route, const Case& test, const Outcome& reference) {
  std::optional<Case> current;
  std::shared_ptr<const Outcome> of_current;
  const auto expected = [&]() -> const Outcome& { return of_current ? *of_current : reference; };
  std::vector<Artifact> artifacts;
  Judgement judgement;
  size_t stage = 0;
  for (; stage + 1 < route.stages.size(); ++stage) {
    const Translation& step =
        translate(*route.stages[stage], current ? *current : test, expected());
    for (const auto& [name, contents] : step.judgement.artifacts)
      artifacts.push_back({fmt::format("{}-{}", stage + 1, name), contents});
    if (step.judgement.verdict != Verdict::Pass) {
      judgement = step.judgement;
      break;
    }
    current = step.output;
    if (step.judgement.outcome) of_current = step.judgement.outcome;
  }
  if (judgement.verdict == Verdict::Pass)
    judgement = finish(route.last(), current ? *current : test, expected());
  judgement.artifacts = std::move(artifacts);
  judgement.blamed_stage = stage;
  if (judgement.failed()) judgement.blamed_input = std::move(current);
  return judgement;
}

void Runner::restart(const Route& route) {
  translated_ = {};
  for (const Target* stage : route.stages) toolbox_.restart(*stage);
  if (route.has(Role::Cross)) toolbox_.restart(glslang());
}

Judgement Runner::run(const Route& route, const Case& test, const Outcome& reference,
                      Patience patience) {
  patience_ = patience;
  if (test.prelude.empty()) return run_once(route, test, reference);
  restart(route);
  for (const Case& earlier : test.prelude) run_once(route, earlier, interpret(earlier));
  Case alone = test;
  alone.prelude.clear();
  return run_once(route, alone, reference);
}

Runner::Confirmation Runner::confirm(const Route& route, const Case& test, const Outcome& reference,
                                     Judgement failure) {
  // A GPU that has hung is not asked to do so again.
  if (*failure.blame->retired) return {std::move(failure), {1, 1}};
  const auto repeat = [&](const Route& along, const Case& what) {
    restart(along);
    return run(along, what, reference, Patience::Long);
  };
  const CaseLog log = toolbox_.take_history(*failure.blame);
  Confirmation result{repeat(route, test), {1, 1}};
  // What only needed more time is no hang, and a real one is too dear to repeat again.
  if (failure.verdict == Verdict::Hang || result.judgement.verdict == Verdict::Hang) return result;
  // What fails in another way is still a failure.
  if (result.judgement.failed())
    failure = result.judgement;
  else
    result.rate.failures = 0;

  const auto is_steady = [&] { return result.rate.failures == result.rate.runs; };
  while (result.rate.runs < (is_steady() ? repeats_when_steady : repeats_for_rate) &&
         !*failure.blame->retired) {
    ++result.rate.runs;
    if (Judgement again = repeat(route, test); is_same_failure(again, failure)) {
      result.judgement = std::move(again);
      ++result.rate.failures;
    }
  }
  if (result.rate.failures != 0 || log.size() < 2) return result;

  std::vector<Case> history = log.read();
  Case last = std::move(history.back());
  history.pop_back();
  last.prelude = std::move(history);
  Route alone = route_for(*failure.blame, catalog());
  if (Judgement again = repeat(alone, last); is_same_failure(again, failure))
    return {std::move(again), {1, 1}, std::pair{std::move(last), std::move(alone)}};
  return result;
}

}  // namespace spvhunt
