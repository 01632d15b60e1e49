#include "reports/bundle/evidence.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include "oracles/gl/two_dimensions.h"
#include "oracles/routes/legality.h"
#include "reports/text/privacy.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

std::vector<Stage> stages_of(const std::string& route, Catalog& catalog) {
  const std::vector<std::string> spellings = absl::StrSplit(route, '+');
  std::vector<Stage> stages;
  for (const std::string& spelling : spellings) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(spelling, '@');
    const Target* namesake = catalog.lookup(parts.first);
    const Role if_gone = &spelling != &spellings.back()
                             ? (parts.first == "cross" ? Role::Cross : Role::UserTool)
                             : (parts.first.starts_with("gl") ? Role::OpenGl : Role::Driver);
    stages.push_back({parts.first, parts.second, namesake != nullptr ? namesake->role : if_gone,
                      catalog.lookup(spelling)});
  }
  return stages;
}

// Workers inherit our variables, and these change what a driver's compiler does.
Environment inherited_driver_settings() {
  constexpr std::string_view prefixes[] = {"LP_",   "GALLIVM_", "NIR_",
                                           "RADV_", "ACO_",     "INTEL_DEBUG"};
  Environment settings;
  for (char** each = environ; *each != nullptr; ++each)
    for (const std::string_view prefix : prefixes)
      if (std::string_view(*each).starts_with(prefix))
        settings.insert(
            std::pair<std::string, std::string>(absl::StrSplit(*each, absl::MaxSplits('=', 1))));
  return settings;
}

Environment environment_of(const std::vector<Stage>& stages, const TargetOptions& options) {
  Environment all = contains(std::array{Role::Driver, Role::OpenGl}, stages.back().role)
                        ? inherited_driver_settings()
                        : Environment();
  for (const Stage& stage : stages)
    if (stage.installed != nullptr)
      for (const auto& [name, value] : stage.installed->settings) all[name] = value;
  for (const Stage& stage : stages) {
    const Target named{.name = stage.name, .version = stage.version};
    for (const auto& [name, value] :
         variables_for(stage.installed != nullptr ? *stage.installed : named, options))
      all[name] = value;
  }
  for (auto& [name, value] : all) value = anonymous(value);
  return all;
}

// Returns why the failure was not seen again; empty if it was.
std::string replay(Runner& runner, Evidence& evidence) {
  const Finding& finding = evidence.finding;
  std::vector<const Target*> targets;
  for (const Stage& stage : evidence.stages) {
    if (stage.installed == nullptr)
      return fmt::format("{}{}{} is not installed", stage.name, stage.version.empty() ? "" : " ",
                         stage.version);
    targets.push_back(stage.installed);
  }
  if (finding.verdict == Verdict::Hang && !evidence.breaks_rule())
    return "a hang leaves nothing more to collect";
  if (finding.verdict == Verdict::Crash && targets.back()->device.is_hardware)
    return "it could take the GPU down";

  const Route route(targets);
  Judgement seen;
  for (uint32_t left = evidence.tries(); left != 0 && seen.verdict != finding.verdict; --left)
    seen = runner.run(route, evidence.test, evidence.reference, Patience::Long);
  if (seen.verdict != finding.verdict)
    return fmt::format("the verdict on {} is now {}", finding.route, to_string(seen.verdict));
  evidence.blamed_stage = seen.blamed_stage;
  evidence.replay = std::move(seen);
  return "";
}

std::optional<Case> lowered_case(const Evidence& evidence, Toolbox& toolbox) try {
  if (!binds_1d_array_storage_image(evidence.test)) return std::nullopt;
  Case lowered = evidence.test;
  for (size_t i = 0; i <= evidence.blamed_stage; ++i)
    for (Shader& shader : lowered.shaders)
      for (const auto& [name, contents] : evidence.replay.artifacts)
        if (name == fmt::format("{}-{}.{}.spv", i + 1, evidence.stages[i].name, shader.name))
          shader.module = parse_module(contents);
  for (const Shader& shader : lowered.shaders)
    if (why_invalid(shader.module, lowered, toolbox)) return std::nullopt;
  if (follow_lowering(lowered) || lowered.images == evidence.test.images) return std::nullopt;
  return lowered;
} catch (const BadInput&) {
  return std::nullopt;  // what a tool wrote is no module
}

std::optional<GlEvidence> gl_evidence(const Evidence& evidence, Toolbox& toolbox) {
  const std::vector<Stage>& stages = evidence.stages;
  if (stages.size() < 2 || stages.back().role != Role::OpenGl ||
      evidence.blamed_stage + 2 < stages.size())
    return std::nullopt;
  const Target* cross = stages[stages.size() - 2].installed;
  const std::optional<Case>& input =
      stages.size() == 2 ? evidence.test : evidence.replay.blamed_input;
  if (stages.back().installed == nullptr)
    return GlEvidence{{.dialect = stages.back().name.starts_with("gles") ? GlDialect{320, true}
                                                                         : GlDialect{450, false}}};
  if (cross == nullptr || !input) return GlEvidence{stages.back().installed->gl};
  return gather_gl_evidence(toolbox, *cross, *stages.back().installed, *input);
}

}  // namespace

Evidence gather_evidence(Runner& runner, const Finding& finding, const Case& test) {
  Catalog& catalog = runner.catalog();
  Evidence evidence{.finding = anonymous(finding),
                    .test = anonymous(test),
                    .stages = stages_of(finding.route, catalog),
                    .validator_version = catalog.find("val").version};
  if (std::ranges::count(evidence.stages, Role::Cross, &Stage::role) != 0)
    evidence.glslang_version = catalog.find("glslang").version;
  // No validator may be left to vouch for a generated case that crashes the newest.
  const bool crashes_validator =
      finding.route == "val@" + evidence.validator_version && finding.verdict == Verdict::Crash;
  if (const auto complaint = runner.why_illegal(evidence.test); complaint && !crashes_validator)
    throw BadInput(fmt::format("the case of {} is not legal: {}", finding.id, *complaint));
  evidence.reference = interpret(evidence.test, {.record = true});
  evidence.environment = environment_of(evidence.stages, catalog.options());
  // Unless it is a stage itself, glslang is a part of the one that SPIRV-Cross names.
  const bool is_a_stage = std::ranges::count(evidence.stages, finding.blame, &Stage::name) != 0;
  const std::string blame = finding.blame == "glslang" && !is_a_stage ? "cross" : finding.blame;
  for (size_t i = 0; i < evidence.stages.size(); ++i)
    if (evidence.stages[i].name == blame) evidence.blamed_stage = i;
  evidence.why_not_replayed = replay(runner, evidence);
  evidence.lowered = lowered_case(evidence, runner.toolbox());
  evidence.gl = gl_evidence(evidence, runner.toolbox());
  evidence.pictures = pictures_of(evidence.test, evidence.reference.buffers,
                                  evidence.replay.differences, evidence.replay.outputs);
  return evidence;
}

}  // namespace spvhunt
