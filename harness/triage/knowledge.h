// The findings of a campaign folder, as its threads share them.
#pragma once

#include <deque>

#include "corpus/store/store.h"
#include "oracles/routes/route.h"

namespace spvhunt {

using KnownFinding = std::shared_ptr<const Finding>;

using SharedCase = std::shared_ptr<const Case>;

class Knowledge {
 public:
  explicit Knowledge(Store& store);

  Store& store() const { return store_; }
  std::vector<KnownFinding> all() const;
  // Those that a stage of the route is known to have, and that are not fixed.
  std::vector<KnownFinding> on(const Route& route) const;
  KnownFinding with_signature(const std::string& signature) const;

  KnownFinding add(Finding finding, const Case& smallest, const Case& original);
  KnownFinding update(const std::string& id, absl::FunctionRef<void(Finding&)> change);
  // Hits are kept in memory until flush(). One on a fixed finding opens it again.
  void count_hit(const std::string& id);
  void flush();

  // A few of the latest cases that passed are kept, to tell what is common from what a bug needs.
  void note_pass(const Route& route, const Case& test);
  std::vector<SharedCase> passed_on(const Target& target) const;
  // The case's traits that no case has had which passed on that GPU in this run.
  std::vector<std::string> novelties_for(const Target& gpu, const Case& test) const;

 private:
  struct Passed {
    std::deque<SharedCase> cases;
    uint64_t count = 0;
    std::set<std::string> traits;  // of them all, on a GPU
  };

  Store& store_;
  // The store is never called with this held.
  mutable std::mutex mutex_;
  std::vector<KnownFinding> findings_;
  std::map<std::string, uint64_t> unsaved_hits_;
  std::map<const Target*, Passed> passed_;
};

// With their omissions.
std::vector<Trigger> triggers_of(std::span<const KnownFinding> findings);

}  // namespace spvhunt
