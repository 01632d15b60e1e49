// What `run` and `reduce` are given, as a case. All of these throw BadInput.
#pragma once

#include "corpus/import/amber/expect.h"
#include "corpus/import/source.h"

namespace spvhunt {

// As on the command line. They override what a case folder or a script says.
struct InputOptions {
  std::vector<std::string> buffers;  // SET:BINDING=u32:1,2,3
  std::vector<std::string> specs;    // ID=VALUE
  std::vector<std::string> images;   // SET:BINDING=X,Y,Z
  std::string push;
  std::string groups;
  std::string entry;
  std::string opt_passes;
  uint32_t subgroup_size = 0;
  uint64_t seed = 0;  // fills what is not given
};

struct Input {
  Case test;
  std::vector<Source> sources;  // by shader
  std::vector<Expect> expects;
  bool has_made_up_buffers = false;
  // Shaders, each with a SpecId that a script gives only to another stage of their pipeline.
  std::set<std::pair<uint32_t, uint32_t>> unspecialized;
};

// The case is legal and within the limits.
Input read_input(const Path& path, const InputOptions& options, Toolbox& toolbox);
Case load_input(const Path& path, const InputOptions& options, Toolbox& toolbox);

// Whether it can only be SPIR-V, in binary or as assembly.
bool is_module_file(const Path& path);
// Such a file, valid or not.
Module load_module(const Path& path, Toolbox& toolbox);

// True for a folder that is not itself a case.
bool is_folder_of_inputs(const Path& path);
// The case folders and the files of known kinds, at any depth, in order of name.
std::vector<Path> list_inputs(const Path& folder);

// A valid module with a pipeline round it. Resources are found by reflection.
Case case_for_module(Module module, const InputOptions& options);
void apply_options(const InputOptions& options, Case& test);

}  // namespace spvhunt
