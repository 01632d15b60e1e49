#include "harness/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "reports/text/terminal.h"

namespace spvhunt {
namespace {

constexpr std::chrono::seconds log_interval{10};

// The work goes on when nobody is listening any more.
void write(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::status(const std::string& line) {
  if (is_terminal_) {
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    // A line that wraps cannot be overwritten.
    write("\r" + line.substr(0, (window.ws_col > 0 ? window.ws_col : 80) - 1U) + "\033[K");
    has_status_ = true;
  } else if (Clock::now() - last_logged_ >= log_interval) {
    last_logged_ = Clock::now();
    say(line);
  }
}

void Progress::say(const std::string& line) {
  clear();
  write(printable(line) + "\n");
}

void Progress::clear() {
  if (std::exchange(has_status_, false)) write("\r\033[K");
}

}  // namespace spvhunt
