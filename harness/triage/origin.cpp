#include "harness/triage/origin.h"

#include "harness/reducer/passes.h"
#include "harness/reducer/probe.h"
#include "harness/triage/symptom.h"
#include "oracles/tools/passes.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

// A pass that leaves a broken module makes any later one fail, in a way of its own. And where the
// passes before it only prepare the ground, their output is the plainer case.
std::optional<Failure> in_first_bad_pass(Runner& runner, const Failure& failure) {
  const Target& optimizer = *failure.judgement.blame;
  const Passes& passes = failure.test.opt_passes;
  if (optimizer.role != Role::Optimizer || failure.judgement.blamed_stage != 0 || passes.size() < 2)
    return std::nullopt;
  Failure first = failure;
  first.test.opt_passes.clear();
  Judgement before;
  for (const std::string& pass : passes) {
    first.test.opt_passes.push_back(pass);
    first.judgement = try_variant(runner, first.route, first.test);
    if (first.judgement.failed()) break;
    before = first.judgement;
  }
  if (first.judgement.blame != &optimizer) return std::nullopt;

  Failure alone = first;
  alone.test.opt_passes = {first.test.opt_passes.back()};
  std::vector<Shader>& shaders = alone.test.shaders;
  if (before.verdict == Verdict::Pass && before.artifacts.size() == shaders.size() &&
      meets_preconditions(alone.test.opt_passes)) {
    for (size_t i = 0; i < shaders.size(); ++i)
      shaders[i].module = parse_module(before.artifacts[i].contents);
    alone.judgement = try_variant(runner, alone.route, alone.test);
    if (alone.judgement.failed() && signature_of(alone.judgement) == signature_of(first.judgement))
      return alone;
  }
  return first.test.opt_passes == passes ? std::nullopt : std::optional(first);
}

// SwiftShader runs spirv-opt on each module, and a bug there is spirv-opt's.
std::optional<Failure> in_embedded_tool(Runner& runner, const Failure& failure) {
  const Judgement& seen = failure.judgement;
  const Target* tool =
      seen.blame->embeds.empty() ? nullptr : runner.catalog().lookup(seen.blame->embeds);
  if (tool == nullptr) return std::nullopt;
  Failure inner{route_for(*tool, runner.catalog()), failure.test};
  inner.judgement = try_variant(runner, inner.route, inner.test);
  const bool is_same =
      inner.judgement.verdict == Verdict::WrongResult && seen.verdict == Verdict::WrongResult
          ? inner.judgement.differences == seen.differences || !inner.judgement.message.empty()
          : inner.judgement.failed();
  return is_same ? std::optional(std::move(inner)) : std::nullopt;
}

// Undefined behaviour is often only where a wrong value ends up, as an index or a divisor. With
// an output for each value, and without that use, the value itself shows.
std::optional<Failure> as_wrong_result(Runner& runner, const Failure& failure,
                                       std::span<const Trigger> known) {
  if (failure.judgement.verdict != Verdict::IntroducedUb) return std::nullopt;
  const std::optional<Probe> probe =
      make_probe({failure.test, interpret(failure.test, {.record = true})}, 0);
  if (!probe) return std::nullopt;
  const Subject probed{probe->test, interpret(probe->test, {.record = true})};
  const Edits removals = fewer_effects(View(probed, 0));
  // Each round keeps one more of the stores, in the order in which they are written.
  for (size_t kept = 1; kept < std::min<size_t>(removals.size(), 200); ++kept) {
    Draft draft(probed, 0);
    for (const Edit& removal : std::span(removals).subspan(kept)) removal(draft);
    Failure shorter{failure.route, std::move(draft).finish(), {}, failure.rate};
    shorter.judgement = try_variant(runner, failure.route, shorter.test);
    if (shorter.judgement.verdict == Verdict::WrongResult &&
        shorter.judgement.blame == failure.judgement.blame &&
        !is_cured_by(runner, failure.route, shorter.test, known))
      return shorter;
  }
  return std::nullopt;
}

}  // namespace

void trace_to_origin(Runner& runner, Failure& reduced, std::vector<Trigger>& known) {
  const auto go_on_with = [&](std::optional<Failure> earlier) {
    if (!earlier) return;
    reduced = std::move(*earlier);
    if (depends_on(runner, reduced.route, reduced.test, reduced.judgement, known)) known.clear();
    reduce_or_throw(runner, reduced, known);
  };
  go_on_with(in_embedded_tool(runner, reduced));
  go_on_with(in_first_bad_pass(runner, reduced));
  go_on_with(as_wrong_result(runner, reduced, known));
}

}  // namespace spvhunt
