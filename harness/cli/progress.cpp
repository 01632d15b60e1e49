#include "harness/cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "reports/text/terminal.h"

namespace spvhunt {
namespace {

constexpr std::chrono::seconds log_interval{10};

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::status(const std::string& line) {
  if (is_terminal_) {
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    // A line that wraps cannot be overwritten.
    fmt::print(stderr, "\r{}\033[K", line.substr(0, (window.ws_col > 0 ? window.ws_col : 80) - 1U));
    has_status_ = true;
  } else if (Clock::now() - last_logged_ >= log_interval) {
    last_logged_ = Clock::now();
    say(line);
  }
}

void Progress::say(const std::string& line) {
  clear();
  fmt::print(stderr, "{}\n", printable(line));
}

void Progress::clear() {
  if (std::exchange(has_status_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace spvhunt
