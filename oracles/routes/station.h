// One thread's place at a target's worker. The worker is its own, or on a GPU one for all threads.
#pragma once

#include <mutex>

#include "oracles/routes/case_log.h"
#include "oracles/targets/target.h"
#include "oracles/worker/worker.h"

namespace spvhunt {

// Only its holder starts, ends or has work on a GPU. A driver may lose the device as it switches
// between busy processes, for which a case would take the blame. And nothing is queued behind a
// case that does lose it.
using Turn = std::unique_lock<std::recursive_mutex>;
// Waits for it. An empty one at once, for what is no GPU.
[[nodiscard]] Turn turn_on(const Target& target);
// A clock that stands still while this thread waits for a turn, so that other jobs do not use up
// the time that a piece of work is allowed.
Clock::time_point now_but_for_turns();

// What a process had been given, up to one thread's last case.
struct CaseHistory {
  std::shared_ptr<const CaseLog> log;
  size_t size = 0;

  std::vector<Case> read() const { return log->read(size); }
};

class Station {
 public:
  Station(const Target& target, bool is_shared);
  Station(const Station&) = delete;
  Station& operator=(const Station&) = delete;
  ~Station();

  // Notes that the case is about to go to the worker, and replaces a worn one first.
  void begin_case(const Case& test);
  // On a GPU the caller has the turn, unless the worker is only to compile.
  Reply call(const Request& request, const Limits& limits);
  Reply resume(const Limits& limits);
  void stop();
  // This thread's next case gets a new process.
  void restart();
  // Ends the process.
  CaseHistory take_history();

  // Those that a target with fuzzer coverage has taken for this thread since the last call.
  Edges take_edges() { return std::exchange(edges_, {}); }
  // Of the worker, for this thread.
  double cpu_seconds() const { return cpu_seconds_; }

 private:
  struct Post {
    explicit Post(const Target& target) : worker(target.environment) {}

    Worker worker;
    std::shared_ptr<CaseLog> log;
    double collected_seconds = 0;
  };

  static std::shared_ptr<Post> shared_post(const Target& target);
  // Takes over what the worker has used and seen since the last call.
  void collect();

  bool is_gpu_;
  bool is_shared_;
  std::shared_ptr<Post> post_;
  bool wants_new_process_ = false;
  CaseHistory history_;
  Edges edges_;
  double cpu_seconds_ = 0;
};

}  // namespace spvhunt
