#include <fcntl.h>
#include <poll.h>

#include <csignal>
#include <thread>

#include "oracles/gl/executor.h"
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

// Only our own exception is caught, here and above. One out of the code under test ends the worker
// where it is thrown, with its stack.
[[noreturn]] void answer_requests() {
  while (const std::optional<std::string> message = receive_message(worker_socket)) {
    Answer done;
    try {
      done.reply = answer_here(decode<Request>(*message));
    } catch (const BadInput& error) {
      done.reply = Fault{error.what(), true};
    }
    done.edges = take_own_edges();
    done.cpu_seconds = cpu_seconds_so_far();
    send_message(worker_socket, encode(done));
  }
  _exit(0);
}

}  // namespace

Reply answer_here(const Request& request) {
  // Never destroyed: by the time of exit, its driver may be gone.
  static VulkanExecutor& vulkan = *new VulkanExecutor;
  return std::visit(Overloaded{
                        [](const ListDevices&) -> Reply { return list_devices(); },
                        [](const Execute& job) { return vulkan.run(job); },
                        [](const ListGlDevices& job) -> Reply { return list_gl_devices(job); },
                        [](const ExecuteGlsl& job) { return run_on_gl(job); },
                        [](const auto& job) { return run_tool(job); },
                    },
                    request);
}

void serve_if_worker(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "worker") return;
  BlackBox* box = map_black_box(worker_black_box);
  if (box == nullptr || getpgrp() != getpid()) {
    std::fputs("spvhunt: only spvhunt itself starts workers\n", stderr);
    _exit(2);
  }
  for (const int number : {worker_socket, worker_black_box}) fcntl(number, F_SETFD, FD_CLOEXEC);
  const rlimit no_cores{};
  setrlimit(RLIMIT_CORE, &no_cores);
  record_crashes_in(*box);
  std::thread(end_with_parent).detach();

  answer_requests();
}

}  // namespace spvhunt
