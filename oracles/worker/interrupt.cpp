#include "oracles/worker/interrupt.h"

#include <atomic>
#include <csignal>

namespace spvhunt {
namespace {

// A signal handler can reach nothing else.
std::atomic<bool> stopping = false;

}  // namespace

void stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    // What the caller has set to be ignored, as nohup does, stays so.
    if (std::signal(number, [](int) { request_stop(); }) == SIG_IGN && number == SIGHUP)
      std::signal(number, SIG_IGN);
}

void stop_on_broken_pipe() {
  std::signal(SIGPIPE, [](int) { request_stop(); });
}

void request_stop() { stopping = true; }
bool stop_requested() { return stopping; }
bool take_stop_request() { return stopping.exchange(false); }

}  // namespace spvhunt
