#include "oracles/routes/runner.h"

#include <absl/functional/function_ref.h>
#include <fmt/core.h>

#include "generators/pixels/twin.h"
#include "oracles/gl/two_dimensions.h"
#include "oracles/routes/legality.h"
#include "oracles/routes/replies.h"
#include "oracles/routes/spelled_out.h"
#include "oracles/targets/support.h"
#include "oracles/tools/glsl_text.h"
#include "oracles/tools/tools.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// A failure that comes and goes gets this many tries.
constexpr uint32_t repeats_for_rate = 10;

// Puts what the tool wrote in the module's place.
Judgement take_module(const Target& tool, const Reply& reply, Shader& shader) {
  Judgement judgement = judge(tool, reply);
  if (judgement.verdict != Verdict::Pass) return judgement;
  const Bytes& bytes = std::get<Finished>(reply).outputs[0];
  try {
    shader.module = parse_module(bytes);
  } catch (const BadInput& error) {
    judgement = invalid_output(tool, error.what());
  }
  judgement.artifacts = {{fmt::format("{}.{}.spv", tool.name, shader.name), bytes}};
  return judgement;
}

std::vector<ShaderStage> all_stages_of(const Case& test) {
  std::vector<ShaderStage> stages;
  for (const Pipeline& pipeline : test.pipelines)
    std::ranges::copy(stages_of(pipeline), std::back_inserter(stages));
  return stages;
}

void for_each_stage(Case& test,
                    absl::FunctionRef<void(uint32_t& shader, std::string& entry)> visit) {
  for (Pipeline& pipeline : test.pipelines) {
    visit(pipeline.shader, pipeline.entry);
    if (!pipeline.graphics) continue;
    for (ShaderStage& stage : pipeline.graphics->later_stages) visit(stage.shader, stage.entry);
  }
}

bool is_same_failure(const Judgement& a, const Judgement& b) {
  return a.verdict == b.verdict && a.blame == b.blame;
}

}  // namespace

Case with_separate_entry_points(Case test) {
  std::vector<Shader> shaders;
  for_each_stage(test, [&](uint32_t& shader, std::string& /*entry*/) {
    shaders.push_back(test.shaders[shader]);
    shader = size32(shaders) - 1;
    if (shader != 0) shaders.back().name += fmt::format("-{}", shader);
  });
  test.shaders = std::move(shaders);
  return test;
}

void Runner::use_compiler(const GlslCompiler& compiler) {
  compiler_ = compiler;
  translated_ = {};
}

std::optional<std::string> Runner::why_illegal(const Case& test) {
  const Limits limits{.deadline = deadline_};
  const std::optional<Illegality> found = find_illegality(test, toolbox_, limits);
  if (!found) return std::nullopt;
  if (found->validator_failure)
    for (const Target* other : catalog().with_role(Role::Validator))
      if (!other->is_newest && !find_illegality(test, toolbox_, limits, other)) return std::nullopt;
  return found->reason;
}

// Even the usual limit is some fifty times what a case of that size takes.
Limits Runner::limits_for(const Target& target, const Case& test, const Outcome& reference) const {
  // A draw takes about as long as a compute shader of a third of its size.
  const bool only_draws = std::ranges::all_of(
      test.pipelines, [](const Pipeline& each) { return each.graphics.has_value(); });
  const double size = static_cast<double>(count_instructions(test)) / (only_draws ? 3000 : 1000);

  double seconds = 1 + size + size * size / 20;
  if (target.is_driver()) seconds = 2 * seconds + static_cast<double>(reference.steps) / 1e7;
  // A GPU may have to start up, or to serve others.
  if (target.device.is_hardware)
    return {.time = Seconds(seconds + 30), .is_by_the_clock = true, .deadline = deadline_};
  if (reference.status != Status::Defined) seconds += 5;
  constexpr double factors[] = {0.2, 1, 5};
  return {.time = Seconds(seconds * factors[word(patience_)]), .deadline = deadline_};
}

Judgement Runner::compile_back(const Target& cross, const std::string& glsl, Shader& shader,
                               StageKind stage, Limits limits) {
  const Reply reply = toolbox_.compile_glsl(
      glslang(), compiler_.folds_constants ? glsl : with_literals_hidden(glsl),
      std::max(shader.module.version, Version::V1_3), limits, stage);
  Judgement judgement = take_module(glslang(), reply, shader);
  return judgement.verdict == Verdict::Rejected ? refused_glsl(cross, judgement.message)
                                                : judgement;
}

Judgement Runner::through_glsl(const Target& cross, Shader& shader, const ShaderStage& stage,
                               Limits limits) {
  const Reply reply = toolbox_.cross_compile(cross, write_module(shader.module), stage, limits);
  Judgement judgement = judge(cross, reply);
  if (judgement.verdict != Verdict::Pass) return judgement;
  const Bytes& glsl = std::get<Finished>(reply).outputs[0];
  judgement = compile_back(cross, {glsl.begin(), glsl.end()}, shader, stage.kind, limits);
  judgement.artifacts.insert(
      judgement.artifacts.begin(),
      {fmt::format("{}.{}.{}", cross.name, shader.name, glsl_extension(stage.kind)), glsl});
  return judgement;
}

Judgement Runner::translate_modules(const Target& tool, Case& test, Limits limits) {
  if (tool.role == Role::Cross) test = with_separate_entry_points(std::move(test));
  const std::vector<ShaderStage> stages = all_stages_of(test);
  Judgement judgement;
  std::vector<Artifact> artifacts;
  for (size_t i = 0; i < test.shaders.size() && judgement.verdict == Verdict::Pass; ++i) {
    Shader& shader = test.shaders[i];
    if (tool.role == Role::Cross) {
      judgement = through_glsl(tool, shader, stages[i], limits);
    } else if (tool.role == Role::Glslang) {
      const std::string twin = glsl_twin_of(shader.module).value_or("");
      artifacts.push_back({fmt::format("twin.{}.comp", shader.name), {twin.begin(), twin.end()}});
      judgement = take_module(
          tool, toolbox_.compile_glsl(tool, twin, shader.module.version, limits), shader);
    } else {
      judgement = take_module(
          tool, toolbox_.transform(tool, write_module(shader.module), test, limits), shader);
    }
    std::ranges::move(judgement.artifacts, std::back_inserter(artifacts));
  }
  if (tool.role == Role::Cross)
    for_each_stage(test, [](uint32_t& /*shader*/, std::string& entry) { entry = "main"; });
  judgement.artifacts = std::move(artifacts);
  return judgement;
}

Judgement Runner::judge_output(const Target& tool, const Case& output, const Outcome& reference) {
  if (const auto found = find_illegality(output, toolbox_, {.deadline = deadline_})) {
    if (found->validator_failure) return judge(catalog().find("val"), *found->validator_failure);
    // Whatever GLSL it accepts, glslang has to give a valid module. Whether that still fits
    // its pipeline depends on the text, and so does whether it needs the scalar layout.
    const auto is_invalid = [&](const Shader& shader) {
      const Case lenient{.features = {"scalarBlockLayout"}};
      return why_invalid(shader.module, lenient, toolbox_, {.deadline = deadline_}).has_value();
    };
    const bool is_glslangs = tool.role == Role::Cross && found->is_invalid &&
                             std::ranges::any_of(output.shaders, is_invalid);
    return invalid_output(is_glslangs ? glslang() : tool, found->reason);
  }
  if (reference.status != Status::Defined) return {};
  Judgement judgement = judge_translation(output, reference);
  if (judgement.failed()) judgement.blame = &tool;
  return judgement;
}

const Runner::Translation& Runner::translate(const Target& tool, const Case& test,
                                             const Outcome& reference) {
  const std::pair key{&tool, digest(test)};
  if (translated_ == key && !translation_.judgement.failed()) return translation_;
  translated_ = {};
  translation_ = {.output = test};
  Judgement& judgement = translation_.judgement;
  Case& output = translation_.output;
  if (const auto reason = why_unsupported(tool, test)) {
    judgement = skipped(tool, *reason);
    return translation_;
  }
  toolbox_.begin_case(tool, test);
  judgement = translate_modules(tool, output, limits_for(tool, test, reference));
  std::vector<Artifact> artifacts = std::move(judgement.artifacts);
  if (judgement.verdict == Verdict::Pass && output.shaders != test.shaders) {
    const auto is_valid = [&](const Shader& shader) {
      return !why_invalid(shader.module, output, toolbox_, {.deadline = deadline_});
    };
    const bool may_have_lowered = (tool.role == Role::Lowering || tool.role == Role::UserTool) &&
                                  binds_1d_array_storage_image(test) &&
                                  std::ranges::all_of(output.shaders, is_valid);
    if (const auto reason = may_have_lowered ? follow_lowering(output) : std::nullopt)
      judgement = skipped(tool, *reason);
    else
      judgement = judge_output(tool, output, reference);
    if (judgement.verdict == Verdict::InvalidOutput &&
        is_about_spelled_out(judgement.message, artifacts))
      judgement.blame = &tool;
  }
  judgement.artifacts = std::move(artifacts);
  translated_ = key;
  return translation_;
}

Judgement Runner::finish(const Target& last, const Case& test, const Outcome& reference) {
  if (last.role == Role::Reference)
    return reference.status == Status::Defined
               ? Judgement()
               : skipped(last, "cannot run " + reference.stop.reason);
  if (const auto reason = why_not_run(last, test, reference)) return skipped(last, *reason);
  const Limits limits = limits_for(last, test, reference);
  if (last.role == Role::Validator) {
    for (const Shader& shader : test.shaders) {
      const Reply reply = toolbox_.validate(last, write_module(shader.module), test, limits);
      if (Judgement judgement = judge(last, reply); judgement.failed()) return judgement;
    }
    return {};
  }
  return judge_run(last, toolbox_.execute(last, test, limits), test, reference);
}

Judgement Runner::judge_run(const Target& driver, Reply reply, const Case& test,
                            const Outcome& reference) {
  Judgement judgement = judge(driver, reply);
  if (toolbox_.retires(driver, reply)) lost_gpus_.push_back({&driver, test, judgement});
  auto* finished = std::get_if<Finished>(&reply);
  if (finished == nullptr) return judgement;
  if (reference.status == Status::Defined) {
    judgement.differences = compare(reference.buffers, finished->outputs);
    std::ranges::copy(finished->stray_writes, std::back_inserter(judgement.differences));
    if (!judgement.differences.empty()) {
      judgement.verdict = Verdict::WrongResult;
      judgement.blame = &driver;
    }
  } else {
    judgement = skipped(driver, "it ran, but the reference cannot run " + reference.stop.reason);
  }
  judgement.outputs = std::move(finished->outputs);
  return judgement;
}

Judgement Runner::run_once(const Route& route, const Case& test, const Outcome& reference) {
  std::optional<Case> current;
  std::shared_ptr<const Outcome> of_current;
  const auto expected = [&]() -> const Outcome& { return of_current ? *of_current : reference; };
  std::vector<Artifact> artifacts;
  Judgement judgement;
  size_t stage = 0;
  const auto keep_artifacts = [&](const Judgement& step) {
    for (const auto& [name, contents] : step.artifacts)
      artifacts.push_back({fmt::format("{}-{}", stage + 1, name), contents});
  };
  // SPIRV-Cross and an OpenGL driver end a route together, with no module between them.
  const bool ends_on_gl = route.last().role == Role::OpenGl;
  for (; stage + (ends_on_gl ? 2 : 1) < route.stages.size(); ++stage) {
    const Translation& step =
        translate(*route.stages[stage], current ? *current : test, expected());
    keep_artifacts(step.judgement);
    if (step.judgement.verdict != Verdict::Pass) {
      judgement = step.judgement;
      break;
    }
    current = step.output;
    if (step.judgement.outcome) of_current = step.judgement.outcome;
  }
  if (judgement.verdict == Verdict::Pass) {
    const Case& input = current ? *current : test;
    judgement = ends_on_gl ? finish_on_gl(*route.stages[stage], route.last(), input, expected())
                           : finish(route.last(), input, expected());
    keep_artifacts(judgement);
    if (judgement.blame == &route.last()) stage = route.stages.size() - 1;
  }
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
  if (route.breaks_rules()) return run_mutants(route, test, reference);
  if (test.prelude.empty()) return run_once(route, test, reference);
  // No other thread's case may come between these.
  const Turn turn = turn_on(route.last());
  restart(route);
  for (const Case& earlier : test.prelude) run_once(route, earlier, interpret(earlier));
  Case alone = test;
  alone.prelude.clear();
  return run_once(route, alone, reference);
}

Runner::Confirmation Runner::confirm(const Route& route, const Case& test, const Outcome& reference,
                                     Judgement failure, uint32_t steady_runs) {
  if (Route of_rule = narrowed(route, failure.mutator); of_rule.stages != route.stages) {
    Confirmation result = confirm(of_rule, test, reference, std::move(failure), steady_runs);
    result.with_history.emplace(test, std::move(of_rule));
    return result;
  }
  // A GPU that has hung is not asked to do so again.
  if (*failure.blame->retired) return {std::move(failure), {0, 0}};
  const auto repeat = [&](const Route& along, const Case& what) {
    // What the tools hand a driver is judged by itself, so only the blamed side has to be fresh.
    translated_ = {};
    const bool is_drivers = failure.blame->is_driver();
    for (const Target* stage : along.stages)
      if (stage->is_driver() == is_drivers) toolbox_.restart(*stage);
    if (!is_drivers && along.has(Role::Cross)) toolbox_.restart(glslang());
    return run(along, what, reference, Patience::Long);
  };
  const CaseHistory log = toolbox_.take_history(*failure.blame);
  Confirmation result{repeat(route, test), {1, 1}};
  // What only needed more time is no hang, and a real one is too dear to repeat again.
  if (failure.verdict == Verdict::Hang || result.judgement.verdict == Verdict::Hang) return result;
  // What fails in another way is still a failure.
  if (result.judgement.failed())
    failure = result.judgement;
  else
    result.rate.failures = 0;

  const auto is_steady = [&] { return result.rate.failures == result.rate.runs; };
  while (result.rate.runs < (is_steady() ? steady_runs : repeats_for_rate) &&
         !*failure.blame->retired) {
    ++result.rate.runs;
    if (Judgement again = repeat(route, test); is_same_failure(again, failure)) {
      result.judgement = std::move(again);
      ++result.rate.failures;
    }
  }
  if (result.rate.failures != 0 || log.size < 2 || route.breaks_rules()) return result;

  std::vector<Case> history = log.read();
  // A full disk may have emptied it since.
  if (history.empty()) return result;
  Case last = std::move(history.back());
  history.pop_back();
  last.prelude = std::move(history);
  Route alone = route_for(*failure.blame, catalog());
  // Twice, since each test of its reduction replays all those cases, and proves nothing if it
  // passes by chance.
  if (!is_same_failure(repeat(alone, last), failure)) return result;
  if (Judgement again = repeat(alone, last); is_same_failure(again, failure))
    return {std::move(again), {2, 2}, std::pair{std::move(last), std::move(alone)}};
  return result;
}

}  // namespace spvhunt
