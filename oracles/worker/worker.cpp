#include "oracles/worker/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "oracles/targets/installation.h"
#include "oracles/worker/diagnostics.h"
#include "oracles/worker/spawn.h"
#include "oracles/worker/stack.h"
#include "oracles/worker/usage.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr std::chrono::milliseconds poll_interval{100};
constexpr uint32_t requests_per_process = 400;
constexpr uint32_t requests_between_weighings = 16;
constexpr uint64_t worn_growth = uint64_t{128} << 20;
constexpr off_t log_tail_bytes = 8192;
constexpr off_t searched_log_bytes = 64 << 20;

bool is_readable(const Descriptor& socket, std::chrono::milliseconds wait) {
  pollfd wanted{.fd = socket.get(), .events = POLLIN};
  return poll(&wanted, 1, static_cast<int>(wait.count())) > 0;
}

}  // namespace

Worker::Worker(Environment environment)
    : environment_(std::move(environment)),
      log_(checked(memfd_create("log", MFD_CLOEXEC), "memfd_create")),
      box_file_(checked(memfd_create("black-box", MFD_CLOEXEC), "memfd_create")),
      box_(map_black_box(box_file_.get())) {
  checked(box_ != nullptr ? ftruncate(box_file_.get(), sizeof(BlackBox)) : -1, "mmap");
  checked(fcntl(log_.get(), F_SETFL, O_APPEND), "fcntl");
}

Worker::~Worker() {
  stop();
  munmap(box_, sizeof(BlackBox));
}

void Worker::start() {
  // Through /proc, a rebuild during a campaign does not change the workers.
  Spawned spawned = spawn("/proc/self/exe", {own_path(), "worker"},
                          {{STDOUT_FILENO, log_.get()},
                           {STDERR_FILENO, log_.get()},
                           {worker_black_box, box_file_.get()}},
                          environment_);
  process_ = spawned.process;
  socket_ = std::move(spawned.socket);
  requests_ = 0;
  warm_bytes_ = grown_bytes_ = 0;
}

int Worker::reap() {
  int status = 0;
  rusage usage{};
  kill(-process_, SIGKILL);
  // A process that is stuck in a GPU's kernel driver may never end.
  const Clock::time_point start = Clock::now();
  while (wait4(process_, &status, WNOHANG, &usage) == 0 &&
         Clock::now() - start < Seconds(stop_requested() ? 0.5 : 10))
    std::this_thread::sleep_for(std::chrono::microseconds(200) + (Clock::now() - start) / 8);
  past_cpu_seconds_ += std::max(std::exchange(current_cpu_seconds_, 0), cpu_seconds_in(usage));
  process_ = 0;
  socket_ = {};
  return status;
}

void Worker::stop() {
  if (is_running()) reap();
}

bool Worker::is_worn() const {
  return is_running() && (requests_ >= requests_per_process || grown_bytes_ > worn_growth);
}

// From its size after the first request, which has loaded the driver.
void Worker::watch_growth() {
  if (!is_running() || requests_ % requests_between_weighings != 1) return;
  const uint64_t bytes = resident_bytes_of(process_);
  if (requests_ == 1) warm_bytes_ = bytes;
  grown_bytes_ = bytes - std::min(bytes, warm_bytes_);
}

std::string Worker::stage() const {
  return {box_->stage, strnlen(box_->stage, sizeof box_->stage)};
}

std::string Worker::log_tail() const { return log_ending(log_tail_bytes); }

std::string Worker::last_words() const {
  return diagnostic_in(log_ending(searched_log_bytes)).value_or(log_tail());
}

std::string Worker::log_ending(off_t bytes) const {
  const off_t size = lseek(log_.get(), 0, SEEK_END);
  std::string text(static_cast<size_t>(std::min(size, bytes)), '\0');
  checked(pread(log_.get(), text.data(), text.size(), size - std::ssize(text)), "pread");
  text.erase(text.find_last_not_of(" \n") + 1);
  return text;
}

Reply Worker::call(const Request& request, const Limits& limits) {
  if (stop_requested() || Clock::now() > limits.deadline) throw Interrupted();
  // An idle worker has nothing to say, unless something has ended it.
  if (is_running() && is_readable(socket_, {})) stop();
  // For callers that never ask is_worn(), such as the validator's.
  if (requests_ >= 4 * requests_per_process || grown_bytes_ > 2 * worn_growth) stop();
  box_->stage[0] = '\0';
  box_->frame_count = 0;
  checked(ftruncate(log_.get(), 0), "ftruncate");
  const bool is_fresh = !is_running();
  if (is_fresh) start();
  ++requests_;
  send_message(socket_.get(), encode(request));
  Reply reply = await_reply(limits, std::holds_alternative<RunCommand>(request));
  // Slurm and systemd signal every process of a job, and what that does to a worker is no bug.
  if (stop_requested() && !std::holds_alternative<Finished>(reply)) {
    stop();
    throw Interrupted();
  }
  // An earlier case has spoilt its heap, and it died while it was still reading this request.
  if (!is_fresh && !is_running() && stage().empty()) return call(request, limits);
  reply = complete(std::move(reply));
  watch_growth();
  return reply;
}

Reply Worker::resume(const Limits& limits) {
  send_message(socket_.get(), {});
  Reply reply = await_reply(limits, false);
  if (stop_requested() && !std::holds_alternative<Finished>(reply)) throw Interrupted();
  return complete(std::move(reply));
}

Reply Worker::await_reply(const Limits& limits, bool has_children) {
  const Clock::time_point start = Clock::now();
  double last_cpu = current_cpu_seconds_;
  Seconds asleep{0};
  while (!is_readable(socket_, poll_interval)) {
    const GroupUsage usage = has_children ? usage_of_group(process_) : usage_of_process(process_);
    const bool is_stalled = !usage.is_busy && usage.cpu_seconds <= last_cpu;
    asleep = is_stalled ? asleep + Seconds(poll_interval) : Seconds(0);
    last_cpu = usage.cpu_seconds;
    if (stop_requested() || Clock::now() > limits.deadline) {
      stop();
      throw Interrupted();
    }
    if (usage.resident_bytes > limits.memory_bytes) {
      stop();
      return Crashed{stage(), SIGKILL,
                     fmt::format("used more than {} MiB of memory", limits.memory_bytes >> 20)};
    }
    if (std::max(asleep, Seconds(last_cpu - current_cpu_seconds_)) > limits.time ||
        (limits.is_by_the_clock && Clock::now() - start > limits.time)) {
      current_cpu_seconds_ = last_cpu;
      return give_up_on_hang();
    }
  }
  if (const std::optional<std::string> message = receive_message(socket_.get())) {
    auto answer = decode<Answer>(*message);
    current_cpu_seconds_ = answer.cpu_seconds;
    std::ranges::set_union(take_edges(), answer.edges, std::back_inserter(edges_));
    return std::move(answer.reply);
  }
  const int status = reap();
  // Our own signal may be on its way.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)
    std::this_thread::sleep_for(poll_interval);
  if (stage().empty()) return Fault{"a worker ended before it began its work: " + log_tail()};
  return Crashed{stage(), WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

Reply Worker::give_up_on_hang() {
  // Makes it note its stack.
  kill(-process_, SIGQUIT);
  is_readable(socket_, poll_interval * 3);
  stop();
  return TimedOut{stage(), read_stack(*box_)};
}

// Adds what only the parent can see.
Reply Worker::complete(Reply reply) {
  if (auto* crash = std::get_if<Crashed>(&reply)) {
    if (crash->message.empty()) crash->message = last_words();
    crash->stack = read_stack(*box_);
    stop();
  } else if (auto* refusal = std::get_if<Refused>(&reply)) {
    refusal->stage = stage();
    if (const std::string log = log_tail(); !log.empty()) refusal->message += "\n" + log;
  } else if (const auto* fault = std::get_if<Fault>(&reply)) {
    if (fault->is_users) throw BadInput(fault->message + " " + log_tail());
    throw std::runtime_error(fault->message);
  }
  return reply;
}

}  // namespace spvhunt
