// Runs the built program as a user would.
#pragma once

#include <string>
#include <vector>

#include "corpus/cases/json.h"
#include "spirv/support/files.h"

namespace spvhunt {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

Ran shell(const std::string& command);
// `environment` goes before the program, as in "NAME=value".
Ran spvhunt_cli(const std::vector<std::string>& arguments, const std::string& environment = "");
std::string spvhunt_command(const std::vector<std::string>& arguments);

Path built_file(const std::string& name);
Path source_file(const std::string& name);

}  // namespace spvhunt
