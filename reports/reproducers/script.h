// The stock commands that show a bug, and a shell script over them.
#pragma once

#include "reports/bundle/evidence.h"

namespace spvhunt {

struct StockCommand {
  // How it fails while the bug is there: "error", "crash", "hang" or "any". "never" if it does not.
  std::string symptom;
  std::string line;
};

struct StockCommands {
  // To be run in the bundle's folder.
  std::vector<StockCommand> list;
  // Files that they write and that hold undefined behaviour, which no run is sure to show.
  std::vector<std::string> undefined_outputs;
  bool use_cross = false;
};

StockCommands stock_commands(const Evidence& evidence);
// The variables that the route needs, as arguments of `export`.
std::string variable_settings(const Evidence& evidence);
std::string reproducer_script(const Evidence& evidence, const StockCommands& commands);

}  // namespace spvhunt
