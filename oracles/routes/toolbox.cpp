#include "oracles/routes/toolbox.h"

#include <fmt/core.h>

#include "oracles/tools/tools.h"
#include "oracles/vulkan/layer_bugs.h"

namespace spvhunt {
namespace {

// Assertions check all of the IR after each pass.
constexpr double instrumented_slowdown = 10;

bool is_shared(const Target& target, const Catalog& catalog) {
  return target.device.is_hardware && !catalog.options().compiles_for_gpus_at_once;
}

bool is_command(const Target& tool) { return !tool.path.empty() && tool.library.empty(); }

bool has_scalar_layout(const Case& test) { return test.features.contains("scalarBlockLayout"); }

Passes passes_of(const Case& test) {
  return test.opt_passes.empty() ? Passes{"-O"} : test.opt_passes;
}

std::string stock_command(const Target& target, const std::string& flags) {
  return shell_quoted(target.path.string()) + " " + flags;
}

}  // namespace

std::string validator_flags(const Case& test, Version version) {
  return fmt::format("--target-env {} --allow-localsizeid{} {{in}}", vulkan_environment(version),
                     has_scalar_layout(test) ? " --scalar-block-layout" : "");
}

std::string optimizer_flags(const Case& test, Version version) {
  std::string flags = "--target-env=" + vulkan_environment(version) + " --skip-validation";
  for (const std::string& pass : passes_of(test)) flags += " " + shell_quoted(pass);
  return flags + " {in} -o {out}";
}

std::string glslang_flags(Version version) {
  const std::string vulkan = vulkan_environment(version == Version::V1_4 ? Version::V1_3 : version);
  return fmt::format("--target-env {} --target-env spirv{} --quiet {{in}} -o {{out}}", vulkan,
                     to_string(version));
}

Station& Toolbox::station(const Target& target) {
  return stations_.try_emplace(&target, target, is_shared(target, catalog_)).first->second;
}

Reply Toolbox::call(const Target& target, const Request& request, Limits limits) {
  if (is_in_process_ && !std::holds_alternative<RunCommand>(request)) {
    if (run_in_process_.insert(&target).second)
      for (const auto& [name, value] : target.environment) setenv(name.c_str(), value.c_str(), 1);
    Reply reply = answer_here(request);
    if (const auto* fault = std::get_if<Fault>(&reply)) throw std::runtime_error(fault->message);
    return reply;
  }
  if (target.is_instrumented) {
    limits.time *= instrumented_slowdown;
    limits.memory_bytes *= 2;
  }
  return station(target).call(request, limits);
}

Reply Toolbox::run_command(const Target& target, const std::string& command, Bytes input,
                           const std::string& input_name, Limits limits) {
  if (!folder_) folder_.emplace();
  return call(target, RunCommand{command, std::move(input), folder_->path(), input_name}, limits);
}

Reply Toolbox::validate(const Target& validator, const Words& module, const Case& test,
                        Limits limits) {
  if (!is_command(validator))
    return call(validator, Validate{module, has_scalar_layout(test), validator.library}, limits);
  return run_command(validator,
                     stock_command(validator, validator_flags(test, Version{module.at(1)})),
                     to_bytes(module), "in.spv", limits);
}

Reply Toolbox::transform(const Target& tool, const Words& module, const Case& test, Limits limits) {
  if (tool.role == Role::Lowering) return call(tool, Lower1d{module}, limits);
  if (tool.role == Role::Optimizer && !is_command(tool))
    return call(tool, Optimize{module, passes_of(test), tool.library}, limits);
  const std::string command =
      tool.role == Role::UserTool
          ? tool.command
          : stock_command(tool, optimizer_flags(test, Version{module.at(1)}));
  Reply reply = run_command(tool, command, to_bytes(module), "in.spv", limits);
  const auto* refusal = std::get_if<Refused>(&reply);
  if (tool.role == Role::Optimizer && refusal != nullptr &&
      refusal->message.find("Unknown flag") != std::string::npos)
    return Unsupported{"this spirv-opt lacks one of the passes"};
  return reply;
}

Reply Toolbox::cross_compile(const Target& cross, const Words& module, const ShaderStage& stage,
                             Limits limits) {
  return call(cross, CrossCompile{cross.path, module, stage.entry, stage.kind}, limits);
}

Reply Toolbox::cross_compile(const Target& cross, const Words& module, const Pipeline& pipeline,
                             GlDialect dialect, Limits limits) {
  return call(cross, CrossCompileForGl{cross.path, module, pipeline, dialect}, limits);
}

Reply Toolbox::compile_glsl(const Target& glslang, const std::string& source,
                            std::optional<Version> version, Limits limits, StageKind stage) {
  if (glslang.path.empty()) return call(glslang, CompileGlsl{source, version, stage}, limits);
  return run_command(glslang, stock_command(glslang, version ? glslang_flags(*version) : "{in}"),
                     Bytes(source.begin(), source.end()), "in." + glsl_extension(stage), limits);
}

bool Toolbox::retires(const Target& driver, const Reply& reply) const {
  const auto* crash = std::get_if<Crashed>(&reply);
  return driver.device.is_hardware && !catalog_.options().repeats_gpu_hangs &&
         (std::holds_alternative<TimedOut>(reply) ||
          (crash != nullptr && crash->stage == "dispatch"));
}

template <class Job>
Reply Toolbox::run_on_driver(const Target& driver, const Case& test, Job job, Limits limits) {
  if (catalog_.is_spared(driver)) return Unsupported{"a GPU gets work only when a route names it"};
  job.compiles_aside =
      driver.device.is_hardware && !is_in_process_ && catalog_.options().compiles_for_gpus_at_once;
  const auto may_go_on = [&] {
    if (!*driver.retired && !stop_requested()) return true;
    station(driver).stop();
    if (stop_requested()) throw Interrupted();
    return false;
  };
  Turn turn = turn_on(driver);
  if (turn && !may_go_on()) return Unsupported{gpu_taken_out};
  begin_case(driver, test);
  Reply reply = call(driver, std::move(job), limits);
  while (std::holds_alternative<Paused>(reply)) {
    if (turn) {
      turn.unlock();
    } else {
      turn = turn_on(driver);
      if (!may_go_on()) return Unsupported{gpu_taken_out};
    }
    reply = station(driver).resume(limits);
  }
  reply = without_layer_failure(std::move(reply));
  if (retires(driver, reply)) *driver.retired = true;
  return reply;
}

Reply Toolbox::execute_glsl(const Target& driver, const Case& test, const Case& shaped,
                            const std::vector<std::string>& sources, Limits limits) {
  return run_on_driver(driver, test, ExecuteGlsl{driver.gl, shaped, sources}, limits);
}

Reply Toolbox::execute(const Target& driver, const Case& test, Limits limits) {
  return run_on_driver(driver, test,
                       Execute{driver.device.index, catalog_.options().validation_layer, test,
                               driver.is_compile_only},
                       limits);
}

Passes Toolbox::expand(const Target& optimizer, const Passes& passes) {
  const auto recipe_of = [&](const std::string& name) {
    if (optimizer.path.empty()) return expand_linked_recipe(name);
    const Reply help =
        run_command(optimizer, stock_command(optimizer, "--help >{out}"), {}, "in", {});
    const auto* text = std::get_if<Finished>(&help);
    if (text == nullptr) return Passes{name};
    return expand_recipe_from_help(name, {text->outputs[0].begin(), text->outputs[0].end()});
  };
  Passes expanded;
  for (const std::string& pass : passes.empty() ? Passes{"-O"} : passes)
    std::ranges::copy(pass == "-O" || pass == "-Os" ? recipe_of(pass) : Passes{pass},
                      std::back_inserter(expanded));
  return expanded;
}

void Toolbox::begin_case(const Target& target, const Case& test) {
  if (!is_in_process_) station(target).begin_case(test);
}

double Toolbox::cpu_seconds() const {
  double total = 0;
  for (const auto& [target, each] : stations_) total += each.cpu_seconds();
  return total;
}

double Toolbox::target_cpu_seconds() const {
  double total = 0;
  for (const auto& [target, each] : stations_)
    if (target->role != Role::Validator || !target->is_newest) total += each.cpu_seconds();
  return total;
}

// A shared one ends with its last thread.
void Toolbox::stop_workers() {
  for (auto& [target, each] : stations_)
    if (!is_shared(*target, catalog_)) each.stop();
}

}  // namespace spvhunt
