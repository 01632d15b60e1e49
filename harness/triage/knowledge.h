// The findings of a campaign folder, as its threads share them.
#pragma once

#include "corpus/store/store.h"
#include "oracles/routes/route.h"

namespace spvhunt {

using KnownFinding = std::shared_ptr<const Finding>;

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

 private:
  Store& store_;
  mutable std::mutex mutex_;
  std::vector<KnownFinding> findings_;
  std::map<std::string, uint64_t> unsaved_hits_;
};

std::vector<Trigger> triggers_of(std::span<const KnownFinding> findings);

}  // namespace spvhunt
