#pragma once

#include <string>

#include "oracles/worker/interrupt.h"

namespace spvhunt {

// On standard error. A terminal gets one line that changes in place, and a log a line now and then.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void status(const std::string& line);
  // Stays on the screen.
  void say(const std::string& line);
  void clear();

 private:
  bool is_terminal_;
  bool has_status_ = false;
  Clock::time_point last_logged_ = Clock::now();
};

}  // namespace spvhunt
