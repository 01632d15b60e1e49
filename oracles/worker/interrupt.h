// Ctrl-C, SIGTERM and deadlines, for work that runs in many threads.
#pragma once

#include <chrono>
#include <exception>

namespace spvhunt {

using Clock = std::chrono::steady_clock;

// Thrown out of a wait for a worker once it is time to stop.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

void stop_on_signals();
// Likewise when the output's reader has gone, which would otherwise end the program at once.
void stop_on_broken_pipe();
void request_stop();
bool stop_requested();
// For work that winds up after a stop. Says whether there was one.
bool take_stop_request();

}  // namespace spvhunt
