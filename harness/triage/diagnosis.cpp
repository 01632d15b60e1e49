#include "harness/triage/diagnosis.h"

#include <fmt/format.h>

#include "harness/steering/gpu_safety.h"
#include "harness/steering/ingredients.h"
#include "harness/steering/omission.h"
#include "harness/steering/shape.h"
#include "harness/steering/steer.h"
#include "harness/triage/first_wrong.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

constexpr size_t max_title_length = 160;
constexpr Seconds time_for_learning{20};

// The pass after which the output is first bad.
std::string blamed_pass(Runner& runner, const Failure& failure) {
  const Passes passes = runner.toolbox().expand(*failure.judgement.blame, failure.test.opt_passes);
  Case shorter = failure.test;
  shorter.opt_passes.clear();
  for (const std::string& pass : passes) {
    shorter.opt_passes.push_back(pass);
    if (shorter.opt_passes == passes || try_variant(runner, failure.route, shorter).failed())
      return pass;
  }
  return "";
}

// The plainest arithmetic on constants goes wrong in the trigger's place too.
bool fails_whatever_the_operation(Runner& runner, const Failure& failure, const Learned& site) {
  constexpr std::string_view plainest[] = {"OpIAdd", "OpISub", "OpIMul"};
  if (failure.judgement.verdict != Verdict::WrongResult) return false;
  // A value that is wrong already goes wrong in any user.
  const Outline outline(failure.test.shaders[site.shader].module);
  for (const Id id : outline.module().instructions[site.position].operands)
    if (const Instruction* source = outline.definition(id);
        source == nullptr ||
        (source->op != Op::OpConstant && source->op != Op::OpConstantComposite))
      return false;
  int failing = contains(plainest, site.trigger.opcode) ? 1 : 0;
  for (const auto& [opcode, variant] : with_other_operations(failure.test, site))
    if (contains(plainest, name_of(opcode)) && try_variant(runner, failure.route, variant).failed())
      ++failing;
  return failing > 1;
}

std::string title_of(const Finding& finding, const std::string& symptom, const std::string& cause) {
  static const std::map<Verdict, std::string> phrases = {
      {Verdict::WrongResult, "wrong result"},
      {Verdict::Crash, "crash"},
      {Verdict::Hang, "hang"},
      {Verdict::InvalidOutput, "invalid output"},
      {Verdict::IntroducedUb, "undefined behaviour introduced"},
      {Verdict::Rejected, "valid input refused"},
      {Verdict::AcceptedInvalid, "invalid input accepted"}};
  std::string title =
      fmt::format("{}{}: {}", finding.blame, finding.pass.empty() ? "" : " " + finding.pass,
                  phrases.at(finding.verdict));
  if (!cause.empty()) title += " with " + cause;
  if (!symptom.empty()) title += ": " + symptom.substr(0, symptom.find(" < "));
  if (title.size() <= max_title_length) return title;
  return title.substr(0, title.rfind(' ', max_title_length - 4) + 1) + "...";
}

// In a branch or a loop, the way to the first wrong instruction may be at fault.
bool is_in_plain_sight(const Case& reduced, const Finding& finding) {
  const std::optional<WrongInstruction>& wrong = finding.first_wrong;
  if (!wrong || wrong->actual.empty() || wrong->shader >= reduced.shaders.size()) return false;
  const Outline outline(reduced.shaders[wrong->shader].module);
  const FunctionRange* function = outline.function_at(wrong->position);
  return function != nullptr && function->blocks.size() == 1;
}

bool has_names(const Case& test) {
  return std::ranges::any_of(test.shaders, [](const Shader& shader) {
    return std::ranges::count(shader.module.instructions, Op::OpName, &Instruction::op) != 0;
  });
}

std::optional<Learned> find_trigger(Runner& runner, const Failure& failure,
                                    std::span<const Trigger> known, const Finding& finding) {
  const Clock::time_point start = now_but_for_turns();
  const Patience patience = is_runaway(failure.judgement) ? Patience::Short : Patience::Usual;
  // Names reach a result only through source text. Elsewhere they only move the memory that it is
  // wrongly read from.
  const bool keeps_names = failure.judgement.verdict == Verdict::WrongResult &&
                           !failure.route.has(Role::Cross) && has_names(failure.test);
  std::optional<Learned> learned =
      learn_trigger(failure.test, known, finding.first_wrong, [&](const Case& variant) {
        if (keeps_names && !has_names(variant)) return false;
        if (now_but_for_turns() - start > time_for_learning || runner.why_illegal(variant))
          return false;
        // The other form may hold a known trigger.
        const Case tried = steer(variant, known).value_or(variant);
        if (endangers(failure.route, tried, failure.test)) return false;
        const Outcome outcome = interpret(tried);
        return outcome.status != Status::Undefined &&
               runner.run(failure.route, tried, outcome, patience).verdict == Verdict::Pass;
      });
  const bool only_disturbs = learned && says_little(learned->trigger) &&
                             is_in_plain_sight(failure.test, finding) &&
                             (learned->shader != finding.first_wrong->shader ||
                              learned->position != finding.first_wrong->position);
  return only_disturbs ? std::nullopt : learned;
}

struct Cause {
  std::string in_signature;
  std::string in_title = in_signature;
};

// A title may be cut short, so what the bug most likely needs comes first there.
Cause cause_in(Shape shape) {
  const auto listed = [&] { return fmt::format("{}", fmt::join(shape, ", ")); };
  Cause cause{listed()};
  std::ranges::stable_partition(shape, [essence = essence_of(shape)](const std::string& each) {
    return contains(essence, each);
  });
  cause.in_title = listed();
  return cause;
}

// Makes experiments on a reduced case, and notes in the finding what they show.
Cause find_cause(Runner& runner, const Failure& failure, std::span<const Trigger> known,
                 Finding& finding) {
  const Judgement& seen = failure.judgement;
  if (seen.blame->role == Role::Optimizer) finding.pass = blamed_pass(runner, failure);
  if (seen.blame->role == Role::Cross && is_glslangs_fault(runner, failure)) {
    finding.blame = "glslang";
    finding.blame_version = runner.catalog().find("glslang").version;
  }
  if (seen.verdict == Verdict::WrongResult) finding.first_wrong = find_first_wrong(runner, failure);
  const std::optional<Learned> learned = find_trigger(runner, failure, known, finding);
  if (learned && finding.first_wrong && learned->shader < finding.first_wrong->shader)
    finding.first_wrong.reset();
  if (seen.verdict == Verdict::WrongResult && !finding.first_wrong)
    finding.first_wrong =
        learned ? explain_instruction(failure.test, learned->shader, learned->position)
                : explain_wrong_store(failure);
  if (!learned) {
    const std::optional<Trigger> culprit = culprit_of(failure.test, finding);
    return culprit ? Cause{to_string(*culprit)} : cause_in(shape_of(failure.test, {}));
  }
  if (!finding.pass.empty() && fails_whatever_the_operation(runner, failure, *learned)) {
    finding.avoided_shapes = {{finding.pass}};
    return {"any operation in " + finding.pass};
  }
  finding.triggers = {learned->trigger};
  return {to_string(learned->trigger)};
}

// The one that shows whether another target has the failure too; nothing if it cannot have it.
std::optional<Route> route_like(const Failure& failure, const Target& other, Catalog& catalog) {
  if (other.role == Role::Reference || other.role == Role::Glslang) return std::nullopt;
  if (const Target* mutator = failure.judgement.mutator)
    return other.name == failure.route.last().name ? std::optional(Route({mutator, &other}))
                                                   : std::nullopt;
  // SPIRV-Cross writes other text for OpenGL.
  if (other.role == Role::Cross && failure.route.last().role == Role::OpenGl)
    return Route({&other, &failure.route.last()});
  return route_for(other, catalog);
}

// One cause can be in two programs only when one holds the other.
bool shares_code(const Target& target, const Target& blamed) {
  return target.name == blamed.name || target.embeds == blamed.name ||
         (target.is_driver() && blamed.is_driver() && target.device.driver == blamed.device.driver);
}

}  // namespace

std::optional<Trigger> culprit_of(const Case& reduced, const Finding& finding) {
  if (!is_in_plain_sight(reduced, finding)) return std::nullopt;
  const TraitReader reader(reduced, finding.first_wrong->shader);
  // A value that is partly open is seen to be wrong only once a part is taken out.
  const size_t position = reader.producer_at(finding.first_wrong->position);
  const std::optional<Trigger> culprit = omission_at(reader, position);
  // Wrong memory shows in whatever reads it first, and an earlier stage's fault in any input.
  const bool only_passes_on = culprit && culprit->opcode.ends_with("Load");
  return only_passes_on && reader.of_state(position).empty() ? std::nullopt : culprit;
}

bool is_glslangs_fault(Runner& runner, const Failure& failure) {
  std::vector<Runner::GlslCompiler> ways;
  if (is_miscompilation(failure.judgement.verdict)) ways.push_back({.folds_constants = false});
  for (const Target* other : runner.catalog().with_role(Role::Glslang))
    if (!other->is_newest) ways.push_back({other});
  return std::ranges::any_of(ways, [&](const Runner::GlslCompiler& way) {
    runner.use_compiler(way);
    const Verdict verdict = try_variant(runner, failure.route, failure.test).verdict;
    runner.use_compiler({});
    return verdict == Verdict::Pass;
  });
}

Finding describe(Runner& runner, const Failure& failure, bool is_reduced,
                 std::span<const Trigger> known) {
  const Judgement& seen = failure.judgement;
  Finding finding{.verdict = seen.verdict,
                  .route = failure.route.full_name(),
                  .blame = seen.blame->name,
                  .blame_version = seen.blame->version,
                  .activity = seen.activity,
                  .message = seen.message,
                  .signal = seen.signal,
                  .stack = seen.stack,
                  .repeats_failed = failure.rate.failures,
                  .repeats_run = failure.rate.runs,
                  .needs_history = !failure.test.prelude.empty(),
                  .is_reduced = is_reduced,
                  .instructions = count_instructions(failure.test),
                  .affected = {failure.route.stages[seen.blamed_stage]->full_name()},
                  .origin = failure.test.history.empty() ? "" : failure.test.history.front()};
  const Cause cause = !is_reduced || seen.mutator != nullptr
                          ? Cause()
                          : find_cause(runner, failure, known, finding);
  const std::string symptom = symptom_of(seen);
  const bool goes_by_cause = !names_its_cause(symptom);
  const bool is_on_mutant = seen.mutator != nullptr && seen.verdict != Verdict::AcceptedInvalid;
  finding.title = title_of(finding, symptom,
                           is_on_mutant ? "invalid input (" + rule_in(finding.route) + ")"
                           : goes_by_cause || !finding.triggers.empty() ? cause.in_title
                                                                        : "");
  if (tests_robustness(finding.route)) finding.title.insert(0, "robustness: ");
  if (!is_reduced) finding.title += " (not reduced)";
  finding.signatures = {signature_of(seen) + (goes_by_cause ? cause.in_signature : "")};
  finding.id = id_for(finding.signatures[0]);
  return finding;
}

void add_sightings(Runner& runner, const Failure& reduced, Finding& finding) {
  const Target& blamed = *reduced.route.stages[reduced.judgement.blamed_stage];
  const Outcome outcome = interpret(reduced.test);
  const bool may_lose_a_gpu =
      (finding.verdict == Verdict::Hang || has_fragile_loop(reduced.test) ||
       (finding.verdict == Verdict::Crash && finding.activity == "dispatch")) &&
      !runner.catalog().options().repeats_gpu_hangs;
  std::vector<const Target*> targets = runner.catalog().all();
  if (!contains(targets, &blamed))
    for (const Target* each : runner.catalog().registered())
      if (shares_code(*each, blamed)) targets.push_back(each);
  for (const Target* target : targets) {
    const std::optional<Route> route = route_like(reduced, *target, runner.catalog());
    if (!route || runner.catalog().is_spared(route->last())) continue;
    if (target == &blamed) {
      finding.sightings.push_back({target->full_name(), to_string(finding.verdict)});
      continue;
    }
    if (may_lose_a_gpu && route->last().device.is_hardware) continue;
    const Judgement seen = runner.run(*route, reduced.test, outcome);
    // Another stage of its route may be the one that fails.
    const bool fails = seen.failed() && route->stages[seen.blamed_stage] == target;
    finding.sightings.push_back(
        {target->full_name(),
         to_string(seen.failed() && !fails ? Verdict::Unsupported : seen.verdict)});
    if (fails && shares_code(*target, blamed) && !contains(finding.affected, target->full_name()))
      finding.affected.push_back(target->full_name());
  }
}

}  // namespace spvhunt
