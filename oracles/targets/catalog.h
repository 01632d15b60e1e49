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
  bool validation_layer = false;
  // A GPU that hangs or is lost stays in use, and the case is repeated and reduced like any other.
  bool repeats_gpu_hangs = false;
};

// Those that the user has given for it.
Environment variables_for(const Target& target, const TargetOptions& options);

// Probing takes time, so each kind of target is looked for when it is first asked for.
class Catalog {
 public:
  explicit Catalog(TargetOptions options = {});

  // "NAME" or "NAME@VERSION". The first gives null where the second throws BadInput.
  const Target* lookup(std::string_view spelling);
  const Target& find(std::string_view spelling);
  // By name, newest first.
  std::vector<const Target*> with_role(Role role);
  std::vector<const Target*> all();

  const TargetOptions& options() const { return options_; }

 private:
  void discover(Role role);

  TargetOptions options_;
  std::mutex mutex_;
  std::map<Role, std::deque<Target>> found_;
};

// The parts of discovery. Each lists the user's own builds first.
std::vector<Target> discover_drivers(const TargetOptions& options);
std::vector<Target> discover_gl_drivers(const TargetOptions& options);
std::vector<Target> discover_tools(Role role, const TargetOptions& options);

}  // namespace spvhunt
