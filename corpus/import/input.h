// What `run` and `reduce` are given, as a case.
#pragma once

#include "oracles/routes/toolbox.h"

namespace spvhunt {

// As on the command line. They override what a case folder says.
struct InputOptions {
  std::vector<std::string> buffers;  // SET:BINDING=u32:1,2,3
  std::vector<std::string> specs;    // ID=VALUE
  std::string push;
  std::string groups;
  std::string entry;
  std::string opt_passes;
  uint64_t seed = 0;  // fills what is not given
};

// The case is legal; otherwise this throws BadInput.
Case load_input(const Path& path, const InputOptions& options, Toolbox& toolbox);

// A .spv or .spvasm file, valid or not. Throws BadInput when it is neither.
Module load_module(const Path& path, Toolbox& toolbox);

// A valid module with a pipeline round it. Resources are found by reflection.
Case case_for_module(Module module, const InputOptions& options);
void apply_options(const InputOptions& options, Case& test);

}  // namespace spvhunt
