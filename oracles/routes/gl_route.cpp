// The end of a route on which SPIRV-Cross's text goes to an OpenGL driver.

#include <fmt/core.h>

#include "oracles/gl/dialect.h"
#include "oracles/gl/gl_case.h"
#include "oracles/gl/precision.h"
#include "oracles/routes/replies.h"
#include "oracles/routes/runner.h"
#include "oracles/targets/support.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

// The push constants have become buffers, which the route's own case does not have.
Reply without_added_buffers(Reply reply, const Case& test) {
  if (auto* finished = std::get_if<Finished>(&reply)) {
    finished->outputs.resize(test.buffers.size());
    std::erase_if(finished->stray_writes,
                  [&](const Difference& each) { return each.buffer >= test.buffers.size(); });
  }
  return reply;
}

}  // namespace

// glslang turns the very text that the driver gets into modules, and the reference runs those.
Judgement Runner::judge_gl_text(const Target& cross, Case shaped,
                                const std::vector<std::string>& sources, Outcome reference,
                                Limits limits) {
  for (const std::string& source : sources) {
    Shader& shader = shaped.shaders.emplace_back(Shader{"gl"});
    Judgement judgement = compile_back(cross, source, shader, StageKind::Compute, limits);
    if (judgement.verdict == Verdict::InvalidOutput && judgement.blame == &cross &&
        std::holds_alternative<Finished>(
            toolbox_.compile_glsl(glslang(), source, std::nullopt, limits)))
      return skipped(glslang(), "it takes the text only by OpenGL's rules, and so gives no module");
    if (judgement.verdict != Verdict::Pass) return judgement;
    put_units_in_sets(shader.module);
    complete_relaxed_precision(shader.module);
    if (has_label_beyond_precision(shader.module))
      return skipped(cross, "its text has a case label beyond the RelaxedPrecision of a selector");
  }
  const size_t own_buffers = reference.buffers.size();
  for (const Buffer& added : std::span(shaped.buffers).subspan(own_buffers))
    reference.buffers.push_back({added.bytes, std::vector(added.bytes.size(), ByteState::Exact)});
  Judgement judgement = judge_output(cross, shaped, reference);
  if (judgement.outcome) {
    Outcome outcome = *judgement.outcome;
    outcome.buffers.resize(own_buffers);
    judgement.outcome = std::make_shared<const Outcome>(std::move(outcome));
  }
  return judgement;
}

Judgement Runner::finish_on_gl(const Target& cross, const Target& driver, const Case& test,
                               const Outcome& reference) {
  if (const auto reason = why_unsupported(cross, test)) return skipped(cross, *reason);
  if (const auto reason = why_not_run(driver, test, reference)) return skipped(driver, *reason);

  const Limits limits = limits_for(cross, test, reference);
  std::vector<GlProgram> programs;
  std::vector<std::string> sources;
  std::vector<Artifact> artifacts;
  const auto with_artifacts = [&](Judgement judgement) {
    judgement.artifacts = std::move(artifacts);
    return judgement;
  };
  toolbox_.begin_case(cross, test);
  const Case separate = with_separate_entry_points(test);
  for (const Pipeline& pipeline : separate.pipelines) {
    const auto& [name, module] = separate.shaders[pipeline.shader];
    Reply reply =
        toolbox_.cross_compile(cross, write_module(module), pipeline, driver.gl.dialect, limits);
    auto* program = std::get_if<GlProgram>(&reply);
    if (program == nullptr) return with_artifacts(judge(cross, reply));
    const std::string& source = sources.emplace_back(program->source);
    artifacts.push_back(
        {fmt::format("{}.{}.comp", cross.name, name), {source.begin(), source.end()}});
    programs.push_back(std::move(*program));
  }
  const Case shaped = shape_for_gl(test, programs, driver.gl.dialect);

  // The text is judged when the driver has failed on it; for a GPU, before it gets there.
  std::optional<Judgement> text;
  const auto is_text_right = [&] {
    if (!text) text = judge_gl_text(cross, shaped, sources, reference, limits);
    return text->verdict == Verdict::Pass;
  };
  if (driver.device.is_hardware && !is_text_right()) return with_artifacts(*text);

  const Reply reply = without_added_buffers(
      toolbox_.execute_glsl(driver, test, shaped, sources, limits_for(driver, test, reference)),
      test);
  Judgement judgement = judge_run(driver, reply, test, reference);
  if (judgement.verdict == Verdict::Rejected)
    for (const std::string& source : sources) {
      const Reply check = toolbox_.compile_glsl(glslang(), source, std::nullopt, limits);
      if (const auto* refusal = std::get_if<Refused>(&check))
        return with_artifacts(refused_glsl(cross, refusal->message));
    }
  if (judgement.failed() && !is_text_right()) return with_artifacts(*text);
  if (judgement.verdict != Verdict::WrongResult) return with_artifacts(judgement);

  // The text may allow a float more than the module did.
  if (text->outcome) judgement = judge_run(driver, reply, test, *text->outcome);
  if (const auto reason = unpromised_by_opengl(driver, test); reason && judgement.failed())
    return with_artifacts(skipped(driver, *reason));
  return with_artifacts(judgement);
}

}  // namespace spvhunt
