#include "oracles/worker/turns.h"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include "oracles/worker/protocol.h"
#include "oracles/worker/usage.h"

namespace spvhunt {

void compile_aside(bool is_wanted, absl::FunctionRef<void()> compile) {
  if (!is_wanted) return compile();
  const auto await_parent = [] {
    send_message(worker_socket, encode(Answer{Paused{}, cpu_seconds_so_far()}));
    if (!receive_message(worker_socket)) _exit(0);
  };
  await_parent();
  // After a refusal too, since the resources are then freed.
  const absl::Cleanup await_turn = await_parent;
  compile();
}

}  // namespace spvhunt
