#include "reports/bundle/report.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "oracles/targets/support.h"
#include "oracles/targets/version_number.h"
#include "reports/bundle/inputs.h"
#include "reports/bundle/steps.h"
#include "reports/reproducers/amber.h"
#include "reports/text/privacy.h"
#include "reports/text/template.h"
#include "reports/text/terminal.h"

namespace spvhunt {
namespace {

constexpr size_t most_output_lines = 80;

// From a file of "key=value" or "key : value" lines.
std::string setting_in(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    line.erase(0, line.find_first_not_of("\t :=\"", key.size()));
    return line.substr(0, line.find('"'));
  }
  return "";
}

std::string system_text() {
  utsname system{};
  uname(&system);
  std::vector<std::string> parts{
      setting_in("/etc/os-release", "PRETTY_NAME"),
      fmt::format("{} {} {}", system.sysname, system.release, system.machine),
      setting_in("/proc/cpuinfo", "model name")};
  std::erase(parts, "");
  return anonymous(fmt::format("{}", fmt::join(parts, "; ")));
}

std::string component_of(const Finding& finding) {
  static const std::map<std::string, std::string> names = {{"opt", "spirv-opt (SPIRV-Tools)"},
                                                           {"val", "spirv-val (SPIRV-Tools)"},
                                                           {"cross", "SPIRV-Cross"},
                                                           {"gl", "The OpenGL driver"},
                                                           {"gles", "The OpenGL ES driver"}};
  const auto found = names.find(finding.blame);
  return found != names.end() ? found->second : finding.blame;
}

// What other versions of the blamed target make of the case.
std::string regression_text(const Finding& finding) {
  std::vector<std::string> sentences;
  for (const auto& [target, verdict] : finding.sightings) {
    if (!target.starts_with(finding.blame + "@") || verdict == to_string(Verdict::Unsupported))
      continue;
    const std::string version = target.substr(finding.blame.size() + 1);
    if (version == finding.blame_version) continue;
    const bool is_newer = version_parts(version) > version_parts(finding.blame_version);
    sentences.push_back(
        verdict != to_string(Verdict::Pass)
            ? fmt::format("The {} {} fails too.", is_newer ? "newer" : "older", version)
        : is_newer ? fmt::format("The newer {} passes, so this may be fixed already.", version)
                   : fmt::format("Yes: the older {} passes.", version));
  }
  return sentences.empty() ? "Not known: no other version ran it."
                           : fmt::format("{}", fmt::join(sentences, " "));
}

std::string assembly_text(const Evidence& evidence) {
  const std::vector<Artifact>& mutants = evidence.replay.artifacts;
  Listing listing = evidence.breaks_rule() && !mutants.empty()
                        ? mutant_listing(mutants[0].contents, evidence.finding)
                        : marked_listing(evidence.test, evidence.finding);
  if (listing.marked) listing.lines[*listing.marked] += "    ; <-- " + listing.mark;
  return fmt::format("{}", fmt::join(listing.lines, "\n"));
}

std::string symptom_text(const Evidence& evidence) {
  const Finding& finding = evidence.finding;
  const Judgement seen{.activity = finding.activity,
                       .message = finding.message,
                       .signal = finding.signal,
                       .stack = finding.stack,
                       .differences = evidence.replay.differences};
  return failure_details(evidence.test, seen, most_output_lines);
}

std::string commands_text(const Evidence& evidence, const StockCommands& commands) {
  const std::string variables = variable_settings(evidence);
  std::string text = variables.empty() ? "" : "export " + variables + "\n";
  const auto suspects = std::ranges::count_if(
      commands.list, [](const StockCommand& each) { return each.symptom != "never"; });
  for (const auto& [symptom, line] : commands.list)
    text += line + (symptom == "never"      ? "\n"
                    : symptom == "accepted" ? "    # should fail\n"
                    : suspects > 1          ? "    # one of these fails\n"
                                            : "    # fails\n");
  return text;
}

FieldList picture_rows(const Evidence& evidence) {
  FieldList rows;
  for (const Pictures& each : evidence.pictures) {
    Fields row{{"caption", each.caption}};
    for (const char* kind : picture_kinds) row.emplace(kind, picture_file(rows.size(), kind));
    rows.emplace_back(row);
  }
  return rows;
}

FieldList glsl_outputs(const Judgement& replay) {
  FieldList outputs;
  for (const auto& [name, contents] : replay.artifacts)
    if (!name.ends_with(".spv") &&
        std::cmp_less_equal(std::ranges::count(contents, '\n'), most_output_lines))
      outputs.emplace_back(
          Fields{{"name", name},
                 {"code", code_block(std::string(contents.begin(), contents.end()), "glsl")}});
  return outputs;
}

}  // namespace

bool amber_shows_bug(const Evidence& evidence) {
  const std::vector<Stage>& stages = evidence.stages;
  if (why_not_amber(evidence.test)) return false;
  if (stages.size() == 1) return stages[0].role == Role::Driver;
  // Amber has a spirv-opt of its own, but neither validates nor examines what that writes.
  return stages.size() == 2 && stages[0].role == Role::Optimizer &&
         evidence.finding.verdict != Verdict::InvalidOutput && !evidence.is_undefined();
}

std::string report_text(const Evidence& evidence, const StockCommands& commands) {
  const Finding& finding = evidence.finding;
  const Case& test = evidence.test;
  const Stage& blamed = evidence.blamed();
  const std::string device =
      blamed.installed != nullptr ? blamed.installed->device.description : "";
  const std::optional<std::string> why_no_amber =
      evidence.breaks_rule() ? "Amber validates each module before it uses it"
                             : why_not_amber(test);
  const bool has_mutant = evidence.breaks_rule() && !evidence.replay.artifacts.empty();
  FieldList sightings;
  for (const auto& [target, verdict] : finding.sightings)
    sightings.emplace_back(Fields{{"target", target}, {"result", verdict}});
  return render(
      "report.md",
      {{"title", finding.title},
       {"id", finding.id},
       {"spvhunt", SPVHUNT_VERSION},
       {"component", component_of(finding)},
       {"version", finding.blame_version},
       {"pass", unless_empty(finding.pass)},
       {"device", unless_empty(anonymous(device))},
       {"features", unless_empty(fmt::format("{}", fmt::join(needed_features(test), ", ")))},
       {"system", system_text()},
       {"verdict", to_string(finding.verdict)},
       {"route", finding.route},
       {"failed", std::to_string(finding.repeats_failed)},
       {"runs", std::to_string(finding.repeats_run)},
       {"was_repeated", finding.repeats_run != 0},
       {"needs_history", !test.prelude.empty()},
       {"regression", regression_text(finding)},
       {"validator", evidence.validator_version},
       {"glslang", commands.use_cross ? Field(evidence.glslang_version) : Field(false)},
       {"origin", unless_empty(test.history.empty() ? "" : test.history.front())},
       {"rule", unless_empty(rule_in(finding.route))},
       {"mutant", unless_empty(has_mutant ? evidence.replay.artifacts[0].file_name : "")},
       {"is_robustness", tests_robustness(finding.route)},
       {"crashes_validator", evidence.stages.size() == 1 && blamed.role == Role::Validator &&
                                 finding.verdict == Verdict::Crash &&
                                 blamed.version == evidence.validator_version},
       {"is_compile_only", blamed.installed != nullptr && blamed.installed->is_compile_only},
       {"is_instrumented", blamed.installed != nullptr && blamed.installed->is_instrumented},
       {"is_defined", evidence.reference.status == Status::Defined},
       {"is_driver", blamed.role == Role::Driver || blamed.role == Role::OpenGl},
       {"is_vulkan", blamed.role == Role::Driver},
       {"is_opengl", evidence.gl.has_value()},
       {"is_mesa", device.find("Mesa") != std::string::npos},
       {"is_wrong_result", finding.verdict == Verdict::WrongResult},
       {"is_hang", finding.verdict == Verdict::Hang},
       {"is_undefined", evidence.is_undefined()},
       {"why_not_replayed", unless_empty(evidence.why_not_replayed)},
       {"has_stages", !evidence.replay.artifacts.empty() && !has_mutant},
       {"symptom", code_block(symptom_text(evidence))},
       {"has_pictures", !evidence.pictures.empty()},
       {"pictures", picture_rows(evidence)},
       {"commands", code_block(commands_text(evidence, commands), "sh")},
       {"is_reduced", finding.is_reduced},
       {"instructions", std::to_string(count_instructions(test))},
       {"assembly", code_block(assembly_text(evidence))},
       {"inputs", code_block(inputs_text(test))},
       {"steps", code_block(steps_to_expected(evidence))},
       {"outputs", glsl_outputs(evidence.replay)},
       {"has_sightings", !sightings.empty()},
       {"sightings", sightings},
       {"amber", why_no_amber ? Field(false) : Field(amber_command(test))},
       {"amber_shows_bug", amber_shows_bug(evidence)},
       {"why_no_amber", unless_empty(why_no_amber.value_or(""))}});
}

}  // namespace spvhunt
