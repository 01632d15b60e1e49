#include "oracles/routes/station.h"

#include <absl/cleanup/cleanup.h>

namespace spvhunt {
namespace {

thread_local Clock::duration waited{0};

Turn turn_if(bool is_gpu) {
  static std::recursive_mutex gpus;
  if (!is_gpu) return {};
  const Clock::time_point start = Clock::now();
  Turn turn(gpus);
  waited += Clock::now() - start;
  return turn;
}

}  // namespace

Turn turn_on(const Target& target) { return turn_if(target.device.is_hardware); }

Clock::time_point now_but_for_turns() { return Clock::now() - waited; }

std::shared_ptr<Station::Post> Station::shared_post(const Target& target) {
  static std::map<const Target*, std::weak_ptr<Post>> posts;
  const Turn turn = turn_on(target);
  std::shared_ptr<Post> post = posts[&target].lock();
  if (!post) posts[&target] = post = std::make_shared<Post>(target);
  return post;
}

Station::Station(const Target& target, bool is_shared)
    : is_gpu_(target.device.is_hardware),
      is_shared_(is_shared),
      post_(is_shared ? shared_post(target) : std::make_shared<Post>(target)) {}

Station::~Station() {
  const Turn turn = turn_if(is_gpu_);
  post_.reset();
}

void Station::collect() {
  const double total = post_->worker.cpu_seconds();
  cpu_seconds_ += total - std::exchange(post_->collected_seconds, total);
  std::ranges::set_union(take_edges(), post_->worker.take_edges(), std::back_inserter(edges_));
}

void Station::begin_case(const Case& test) {
  const Turn turn = turn_if(is_gpu_);
  if (std::exchange(wants_new_process_, false) || post_->worker.is_worn()) stop();
  // A history outlasts a crash, until the next process begins its own.
  if (!post_->worker.is_running() || !post_->log) post_->log = std::make_shared<CaseLog>();
  post_->log->append(test);
  history_ = {post_->log, post_->log->size()};
}

Reply Station::call(const Request& request, const Limits& limits) {
  const absl::Cleanup after = [this] { collect(); };
  return post_->worker.call(request, limits);
}

Reply Station::resume(const Limits& limits) {
  const absl::Cleanup after = [this] { collect(); };
  return post_->worker.resume(limits);
}

void Station::stop() {
  const Turn turn = turn_if(is_gpu_);
  post_->worker.stop();
  collect();
}

void Station::restart() {
  // Another thread would else be the first in the new process.
  if (is_shared_)
    wants_new_process_ = true;
  else
    stop();
}

CaseHistory Station::take_history() {
  const Turn turn = turn_if(is_gpu_);
  // Nothing may be added to the log while it is read.
  if (!is_shared_ || post_->log == history_.log) stop();
  if (post_->log == history_.log) post_->log.reset();
  return std::exchange(history_, {});
}

}  // namespace spvhunt
