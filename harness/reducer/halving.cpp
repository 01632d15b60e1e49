#include "harness/reducer/halving.h"

#include <future>
#include <vector>

namespace spvhunt {

bool try_halves(absl::FunctionRef<size_t()> count, size_t smallest, size_t width,
                absl::FunctionRef<std::optional<size_t>(std::span<const Chunk>)> attempt) {
  bool progress = false;
  size_t length = count();
  for (size_t size = length; size >= smallest && size != 0;
       size = size == 1 ? 0 : std::min((size + 1) / 2, length)) {
    // Counted from the end, which a change further up the list does not move.
    for (size_t refused = 0; refused < length;) {
      std::vector<Chunk> chunks;
      for (size_t end = length - refused; end != 0 && chunks.size() < width;
           end = chunks.back().first)
        chunks.push_back({end - std::min(end, size), end});
      const std::optional<size_t> taken = attempt(chunks);
      refused = length - (taken ? chunks[*taken].end : chunks.back().first);
      if (taken) length = count();
      progress |= taken.has_value();
    }
  }
  return progress;
}

std::optional<size_t> first_true(size_t jobs, absl::FunctionRef<bool(size_t)> job) {
  std::vector<std::future<bool>> results;
  results.reserve(jobs);
  for (size_t i = 0; i < jobs; ++i)
    results.push_back(std::async(i == 0 ? std::launch::deferred : std::launch::async, job, i));
  std::optional<size_t> first;
  for (size_t i = 0; i < jobs; ++i)
    if (results[i].get() && !first) first = i;
  return first;
}

}  // namespace spvhunt
