// The man page and the shells' completions, from the command line's own definition.
#pragma once

#include <string>
#include <vector>

namespace spvhunt {

struct OptionHelp {
  std::string name;   // "--time", or "DIR" for a positional argument
  std::string value;  // "TIME"; empty for a flag
  std::string text;
  bool is_required = false;
  bool is_list = false;
  std::vector<std::string> choices;

  bool is_positional() const { return !name.starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::string footer;  // indented lines are examples
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

std::string man_page(const CommandHelp& program, const std::string& version);
std::string bash_completion(const CommandHelp& program);
std::string zsh_completion(const CommandHelp& program);

}  // namespace spvhunt
