// The parent's side of a worker process. It starts on demand, and again after it dies.
#pragma once

#include "oracles/worker/crash_handler.h"
#include "oracles/worker/descriptor.h"
#include "oracles/worker/interrupt.h"
#include "oracles/worker/protocol.h"

namespace spvhunt {

// Added to our own.
using Environment = std::map<std::string, std::string>;

struct Limits {
  // Of CPU time, or of sleep with no use of the processor: waiting for a busy machine is neither.
  Seconds time{10};
  // The time is also by the clock, since waiting for a GPU may be neither sleep nor work.
  bool is_by_the_clock = false;
  uint64_t memory_bytes = uint64_t{4} << 30;
  // After this, call() throws Interrupted.
  Clock::time_point deadline = Clock::time_point::max();
};

class Worker {
 public:
  explicit Worker(Environment environment = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Never gives a Fault: that is thrown.
  Reply call(const Request& request, const Limits& limits = {});
  // After Paused. The time limit starts anew.
  Reply resume(const Limits& limits);
  void stop();

  bool is_running() const { return process_ != 0; }
  // It has served long or grown large, and should be stopped before its next request.
  bool is_worn() const;
  // Over all the processes that it has been.
  double cpu_seconds() const { return past_cpu_seconds_ + current_cpu_seconds_; }
  // Those that its answers have brought since the last call.
  Edges take_edges() { return std::exchange(edges_, {}); }

 private:
  void start();
  Reply await_reply(const Limits& limits, bool has_children);
  void watch_growth();
  Reply complete(Reply reply);
  Reply give_up_on_hang();
  int reap();
  std::string stage() const;
  std::string log_tail() const;
  std::string last_words() const;
  std::string log_ending(off_t bytes) const;

  Environment environment_;
  Descriptor socket_;
  Descriptor log_;
  Descriptor box_file_;
  BlackBox* box_;
  pid_t process_ = 0;
  uint32_t requests_ = 0;
  uint64_t warm_bytes_ = 0;
  uint64_t grown_bytes_ = 0;  // since then
  double past_cpu_seconds_ = 0;
  double current_cpu_seconds_ = 0;
  Edges edges_;
};

// Workers are copies of the running program, so each main() calls this first, outside any try
// block. In a worker it answers requests until the parent goes, and does not return.
void serve_if_worker(int argc, char** argv);

// As a worker would, but in this process, which a crash then ends. For one thread, and one driver.
Reply answer_here(const Request& request);

}  // namespace spvhunt
