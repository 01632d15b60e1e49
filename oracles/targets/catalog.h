// The targets on this machine.
#pragma once

#include <deque>
#include <mutex>

#include "oracles/targets/target.h"

namespace spvhunt {

// The user's own builds.
struct TargetOptions {
  std::vector<std::pair<std::string, Path>> icds;
  std::vector<Path> prefixes;
  std::vector<std::pair<std::string, std::string>> tools;
  // Variables for a target's workers, by NAME or NAME@VERSION.
  std::map<std::string, Environment> environments;
  // Names of drivers that are only to create pipelines.
  std::set<std::string> compile_only;
  bool validation_layer = false;
  // A GPU that hangs or is lost stays in use, and the case is repeated and reduced like any other.
  bool repeats_gpu_hangs = false;
  // Each thread has a worker of its own on a GPU, as on any other target.
  bool compiles_for_gpus_at_once = false;
};

// Those that the user has given for it.
Environment variables_for(const Target& target, const TargetOptions& options);

// Probing takes time, so each kind of target is looked for when it is first asked for.
class Catalog {
 public:
  explicit Catalog(TargetOptions options = {});

  // "NAME", "NAME@VERSION" or "NAME@LABEL". The first gives null where the second throws BadInput.
  const Target* lookup(std::string_view spelling);
  const Target& find(std::string_view spelling);
  // By name, newest first. Neither has the registered targets, which are used only when named.
  std::vector<const Target*> with_role(Role role);
  std::vector<const Target*> all();
  // Those of scripts/build-target and scripts/get-radv. A driver that does not start is left out.
  std::vector<const Target*> registered();
  // The target if it has fuzzer coverage, or else a build of its name that has. Null if none.
  const Target* for_fuzzer(const Target& target);

  // Any case may cost a GPU its device. From now on, only the devices of these targets get one.
  void spare_other_gpus(const std::vector<const Target*>& chosen) { chosen_ = chosen; }
  bool is_spared(const Target& target) const;

  const TargetOptions& options() const { return options_; }

 private:
  void discover(Role role);
  void configure(Target& target) const;
  std::deque<Target>& registrations();
  // Probes a driver when it is first wanted.
  const Target& ready(Target& registered);

  TargetOptions options_;
  std::mutex mutex_;
  std::map<Role, std::deque<Target>> found_;
  std::optional<std::deque<Target>> registered_;
  std::optional<std::vector<const Target*>> chosen_;
};

// Of the names that no user's build can have.
std::optional<Role> fixed_role(std::string_view name);
// Throws BadInput unless a user's tool can have that name and command.
void check_tool(const std::string& name, const std::string& command);

// The parts of discovery. Each lists the user's own builds first.
std::vector<Target> discover_drivers(const TargetOptions& options);
std::vector<Target> discover_gl_drivers(const TargetOptions& options);
std::vector<Target> discover_tools(Role role, const TargetOptions& options);
// The drivers among these have no device until they are probed, which throws BadInput.
std::vector<Target> discover_registered();
void probe_registered(Target& driver);

}  // namespace spvhunt
