#include <fcntl.h>
#include <poll.h>

#include <csignal>
#include <thread>

#include "oracles/tools/tools.h"
#include "oracles/vulkan/executor.h"
#include "oracles/worker/usage.h"
#include "oracles/worker/worker.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// However the parent ends, its end of the socket closes.
void end_with_parent() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  pollfd socket{.fd = worker_socket, .events = POLLRDHUP};
  while (poll(&socket, 1, -1) < 0) {
  }
  kill(0, SIGKILL);
}

Reply answer(const Request& request, VulkanExecutor& vulkan) try {
  return std::visit(Overloaded{
                        [&](const ListDevices&) -> Reply { return list_devices(); },
                        [&](const Execute& job) { return vulkan.run(job); },
                        [](const auto& job) { return run_tool(job); },
                    },
                    request);
} catch (const BadInput& error) {
  return Fault{error.what(), true};
}

}  // namespace

void serve() {
  BlackBox* box = map_black_box(worker_black_box);
  if (box == nullptr || getpgrp() != getpid()) throw BadInput("only spvhunt itself starts workers");
  for (const int number : {worker_socket, worker_black_box}) fcntl(number, F_SETFD, FD_CLOEXEC);
  const rlimit no_cores{};
  setrlimit(RLIMIT_CORE, &no_cores);
  record_crashes_in(*box);
  std::thread(end_with_parent).detach();

  // An exception out of the code under test is a crash of that code, and should keep its stack.
  []() noexcept {
    VulkanExecutor vulkan;
    while (const std::optional<std::string> message = receive_message(worker_socket)) {
      Reply reply = answer(decode<Request>(*message), vulkan);
      send_message(worker_socket, encode(Answer{std::move(reply), cpu_seconds_so_far()}));
    }
    _exit(0);
  }();
  __builtin_unreachable();
}

}  // namespace spvhunt
