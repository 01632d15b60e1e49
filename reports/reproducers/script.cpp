#include "reports/reproducers/script.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "oracles/tools/tools.h"
#include "reports/text/privacy.h"
#include "reports/text/template.h"

namespace spvhunt {
namespace {

constexpr const char* never = "never";

// One stage's module on its way along the route. Its files are named as the runner names them.
struct Lane {
  std::string name;
  std::string file;
  std::string entry;
  StageKind kind;
  Version version;
};

// The shell is to put back what anonymous() has taken out of a path.
std::string quoted_but_for_home(std::string_view text) {
  return absl::StrReplaceAll(shell_quoted(text),
                             {{"$HOME", R"('"$HOME"')"}, {"$USER", R"x('"$(id -un)"')x"}});
}

std::string with_files(const std::string& command, const std::string& in, const std::string& out) {
  return absl::StrReplaceAll(command, {{"{in}", shell_quoted(in)}, {"{out}", shell_quoted(out)}});
}

class CommandWriter {
 public:
  explicit CommandWriter(const Evidence& evidence)
      : evidence_(evidence), finding_(evidence.finding), test_(evidence.test) {
    for (const Pipeline& pipeline : test_.pipelines)
      for (const ShaderStage& stage : stages_of(pipeline)) {
        const Shader& shader = test_.shaders[stage.shader];
        const std::string file = (shader.name.starts_with('-') ? "./" : "") + shader.name + ".spv";
        lanes_.push_back({shader.name, file, stage.entry, stage.kind, shader.module.version});
      }
  }

  StockCommands write() && {
    const Role blamed = evidence_.blamed().role;
    for (const Lane& lane : lanes_)
      validate(lane,
               blamed == Role::Validator && evidence_.blamed_stage == 0 ? own_failure() : never);
    if (evidence_.breaks_rule()) {
      give_mutant();
      return std::move(commands_);
    }
    const size_t tools = evidence_.stages.size() - (evidence_.gl ? 2 : 1);
    for (stage_ = 0; stage_ < tools && stage_ <= evidence_.blamed_stage; ++stage_)
      for (Lane& lane : lanes_) translate(lane);
    if (evidence_.gl)
      end_on_gl(*evidence_.gl);
    else if (blamed == Role::Driver || finding_.verdict == Verdict::WrongResult)
      execute();
    return std::move(commands_);
  }

 private:
  void add(const std::string& symptom, const std::string& line) {
    if (std::ranges::count(commands_.list, line, &StockCommand::line) == 0)
      commands_.list.push_back({symptom, line});
  }

  // How the blamed program itself ends.
  std::string own_failure() const {
    switch (finding_.verdict) {
      case Verdict::Crash: return finding_.signal != 0 ? "crash" : "any";
      case Verdict::Hang: return "hang";
      case Verdict::Rejected: return "error";
      case Verdict::AcceptedInvalid: return "accepted";
      default: return never;
    }
  }

  void validate(const Lane& lane, const std::string& symptom) {
    add(symptom, "spirv-val " + with_files(validator_flags(test_, lane.version), lane.file, ""));
  }

  void give_mutant() {
    const std::vector<Artifact>& mutants = evidence_.replay.artifacts;
    // Without it, a script can tell nothing.
    if (mutants.empty()) return add(never, "test -d stages");
    for (Lane& lane : lanes_) {
      if (mutants[0].file_name != fmt::format("1-invalid.{}.spv", lane.name)) continue;
      lane.file = "stages/" + mutants[0].file_name;
      if (evidence_.blamed().role == Role::Validator) validate(lane, own_failure());
    }
    if (evidence_.blamed().role == Role::Driver) execute();
  }

  void translate(Lane& lane) {
    const Stage& stage = evidence_.stages[stage_];
    const bool is_blamed = stage_ == evidence_.blamed_stage;
    const bool blames_glslang = is_blamed && finding_.blame == "glslang";
    const std::string bad_output =
        is_blamed && finding_.verdict == Verdict::InvalidOutput ? "error" : never;
    const auto run = [&](const std::string& symptom, const std::string& command,
                         const std::string& author, const char* extension) {
      const std::string out = fmt::format("{}-{}.{}.{}", stage_ + 1, author, lane.name, extension);
      const std::string line = with_files(command, lane.file, out);
      add(symptom, stage.role == Role::UserTool ? "sh -c " + quoted_but_for_home(line) : line);
      if (author == finding_.blame && is_blamed && evidence_.is_undefined())
        commands_.undefined_outputs.push_back(out);
      lane.file = out;
    };
    const std::string symptom = is_blamed && !blames_glslang ? own_failure() : never;
    const auto saved = [&](const std::string& author, const char* extension) {
      return fmt::format("stages/{}-{}.{}.{}", stage_ + 1, author, lane.name, extension);
    };
    if (stage.role == Role::Cross) {
      commands_.use_cross = true;
      if (&lane != lanes_.data()) lane.name += fmt::format("-{}", &lane - lanes_.data());
      const std::string extension = glsl_extension(lane.kind);
      run(symptom,
          fmt::format("spirv-cross {{in}} --entry {} --stage {} --output {{out}} "
                      "--vulkan-semantics --version 460 --no-es",
                      shell_quoted(std::exchange(lane.entry, "main")), extension),
          stage.name, extension.c_str());
      lane.version = std::max(lane.version, Version::V1_3);
      run(blames_glslang && own_failure() != never ? own_failure() : bad_output,
          "glslangValidator " + glslang_flags(lane.version), "glslang", "spv");
    } else if (stage.role == Role::Glslang) {
      lane.file = saved("twin", "comp");
      run(is_blamed ? own_failure() : never, "glslangValidator " + glslang_flags(lane.version),
          stage.name, "spv");
    } else if (stage.role == Role::Lowering) {
      // No stock command does this.
      lane.file = saved(stage.name, "spv");
    } else if (stage.role == Role::Optimizer) {
      run(symptom, "spirv-opt " + optimizer_flags(test_, lane.version), stage.name, "spv");
    } else {
      run(symptom,
          stage.installed != nullptr ? anonymous(stage.installed->command)
                                     : shell_quoted(stage.name) + " {in} {out}",
          stage.name, "spv");
    }
    const bool is_validators =
        stage_ + 1 == evidence_.blamed_stage && evidence_.blamed().role == Role::Validator;
    validate(lane, is_validators ? own_failure() : bad_output);
  }

  void execute() {
    const Stage& blamed = evidence_.blamed();
    const auto built = [&](const std::string& name) {
      add(never, fmt::format("c++ -std=c++20 {0}.cpp -o {0} -lvulkan", name));
      const uint32_t device = blamed.installed != nullptr ? blamed.installed->device.index : 0;
      return "./" + name + (device != 0 ? fmt::format(" --device {}", device) : "");
    };
    // The driver is a fair judge of a tool's output only if it gets the input right.
    if (blamed.role != Role::Driver) add(never, built("reproducer"));
    std::string line = built(evidence_.lowered ? "reproducer-2d" : "reproducer");
    if (commands_.use_cross) line += " --entry main";
    if (evidence_.breaks_rule() ||
        (blamed.installed != nullptr && blamed.installed->is_compile_only))
      line += " --compile-only";
    if (evidence_.stages.size() > 1)
      for (const Lane& lane : lanes_) line += " " + shell_quoted(lane.file);
    add(evidence_.breaks_rule() ? own_failure() : "any", line);
  }

  void cross_compile_for_gl(const GlEvidence& gl, Lane& lane) {
    const auto index = static_cast<size_t>(&lane - lanes_.data());
    if (index != 0) lane.name += fmt::format("-{}", index);
    const std::string text = fmt::format("{}-cross.{}.comp", stage_ + 1, lane.name);
    const bool blames_glslang = finding_.blame == "glslang";
    commands_.use_cross = true;
    add(blames_glslang ? never : own_failure(),
        with_files(fmt::format("spirv-cross {{in}} --entry {} --stage comp --output {{out}} {}",
                               shell_quoted(lane.entry), gl_cross_flags(gl.driver.dialect)),
                   gl.bound_modules.empty() ? lane.file : bound_module_name(index), text));
    const std::string bad_output = finding_.verdict == Verdict::InvalidOutput ? "error" : never;
    lane.version = Version::V1_3;
    lane.file = fmt::format("{}-glslang.{}.spv", stage_ + 1, lane.name);
    add(bad_output, "glslangValidator " + shell_quoted(text));
    add(blames_glslang && own_failure() != never ? own_failure() : bad_output,
        "glslangValidator " + with_files(glslang_flags(lane.version), text, lane.file));
    validate(lane, bad_output);
    if (evidence_.is_undefined() && test_.pipelines[index].specialization.empty())
      commands_.undefined_outputs.push_back(text);
    lane.file = text;
  }

  // The reproducer has the text that showed the bug, and takes a fresh one where that fits.
  void end_on_gl(const GlEvidence& gl) {
    const bool blames_driver = evidence_.blamed().role == Role::OpenGl;
    if (!blames_driver)
      for (Lane& lane : lanes_) cross_compile_for_gl(gl, lane);
    if (!blames_driver && finding_.verdict != Verdict::WrongResult) return;
    add(never, "c++ -std=c++20 gl-reproducer.cpp -o gl-reproducer -lepoxy");
    std::string line = "./gl-reproducer";
    if (gl.driver.device != 0) line += fmt::format(" --device {}", gl.driver.device);
    if (!blames_driver && !gl.bound_modules.empty())
      for (const Lane& lane : lanes_) line += " " + shell_quoted(lane.file);
    add("any", line);
  }

  const Evidence& evidence_;
  const Finding& finding_;
  const Case& test_;
  std::vector<Lane> lanes_;
  size_t stage_ = 0;
  StockCommands commands_;
};

}  // namespace

StockCommands stock_commands(const Evidence& evidence) { return CommandWriter(evidence).write(); }

std::string variable_settings(const Evidence& evidence) {
  std::vector<std::string> settings;
  settings.reserve(evidence.environment.size());
  for (const auto& [name, value] : evidence.environment)
    settings.push_back(quoted_but_for_home(fmt::format("{}={}", name, value)));
  return fmt::format("{}", fmt::join(settings, " "));
}

std::string reproducer_script(const Evidence& evidence, const StockCommands& commands) {
  const Finding& finding = evidence.finding;
  FieldList steps;
  for (const auto& [symptom, line] : commands.list)
    steps.emplace_back(Fields{{"symptom", symptom}, {"line", line}});
  FieldList undefined;
  for (const std::string& file : commands.undefined_outputs)
    undefined.emplace_back(
        // A module's header names the version of the program that wrote it.
        Fields{{"file", shell_quoted(file)}, {"header", file.ends_with(".spv") ? "20" : "0"}});
  return render("reproduce.sh", {{"title", finding.title},
                                 {"route", finding.route},
                                 {"quoted_route", shell_quoted(finding.route)},
                                 {"variables", unless_empty(variable_settings(evidence))},
                                 {"uses_cross", commands.use_cross},
                                 {"breaks_rule", evidence.breaks_rule()},
                                 {"tries", std::to_string(evidence.tries())},
                                 {"steps", steps},
                                 {"undefined", undefined},
                                 {"message", shell_quoted(finding.message)}});
}

}  // namespace spvhunt
