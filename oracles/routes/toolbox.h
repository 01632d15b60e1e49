// One thread's way to the workers, and the request that each kind of target needs for a job.
#pragma once

#include "oracles/routes/station.h"
#include "oracles/targets/catalog.h"
#include "oracles/tools/passes.h"

namespace spvhunt {

class Toolbox {
 public:
  explicit Toolbox(Catalog& catalog) : catalog_(catalog) {}

  Catalog& catalog() const { return catalog_; }

  Reply validate(const Target& validator, const Words& module, const Case& test, Limits limits);
  // The optimizer, the lowering or a user's tool.
  Reply transform(const Target& tool, const Words& module, const Case& test, Limits limits);
  Reply cross_compile(const Target& cross, const Words& module, const ShaderStage& stage,
                      Limits limits);
  // Gives a GlProgram where the other gives Finished.
  Reply cross_compile(const Target& cross, const Words& module, const Pipeline& pipeline,
                      GlDialect dialect, Limits limits);
  // Without a version, it only checks the text, by OpenGL's rules.
  Reply compile_glsl(const Target& glslang, const std::string& source,
                     std::optional<Version> version, Limits limits,
                     StageKind stage = StageKind::Compute);
  // These two begin the case themselves.
  Reply execute(const Target& driver, const Case& test, Limits limits);
  Reply execute_glsl(const Target& driver, const Case& test, const Case& shaped,
                     const std::vector<std::string>& sources, Limits limits);
  // Whether that reply has taken the target, a GPU, out of this run.
  bool retires(const Target& driver, const Reply& reply) const;
  // With -O and -Os spelled out as that optimizer's passes.
  Passes expand(const Target& optimizer, const Passes& passes);

  // See Station.
  void begin_case(const Target& target, const Case& test);
  void restart(const Target& target) { station(target).restart(); }
  CaseHistory take_history(const Target& target) { return station(target).take_history(); }
  Edges take_edges(const Target& target) { return station(target).take_edges(); }
  // From now on only commands go to workers. All else runs in this process, without limits.
  void work_in_process() { is_in_process_ = true; }

  // Of all workers, and of those that hold code under test.
  double cpu_seconds() const;
  double target_cpu_seconds() const;
  void stop_workers();

 private:
  Station& station(const Target& target);
  Reply call(const Target& target, const Request& request, Limits limits);
  template <class Job>
  Reply run_on_driver(const Target& driver, const Case& test, Job job, Limits limits);
  Reply run_command(const Target& target, const std::string& command, Bytes input,
                    const std::string& input_name, Limits limits);

  Catalog& catalog_;
  std::optional<TemporaryFolder> folder_;
  std::map<const Target*, Station> stations_;
  bool is_in_process_ = false;
  std::set<const Target*> run_in_process_;
};

// The stock command lines, with {in} and {out} for the files.
std::string validator_flags(const Case& test, Version version);
std::string optimizer_flags(const Case& test, Version version);
std::string glslang_flags(Version version);

}  // namespace spvhunt
