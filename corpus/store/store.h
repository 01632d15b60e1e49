// A campaign's folder: findings and runs in SQLite, and their cases beside it.
// docs/formats.md describes it. Any thread may use it, and several processes may at once.
#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <mutex>

#include "corpus/store/finding.h"
#include "corpus/store/run_record.h"

struct sqlite3;

namespace spvhunt {

constexpr int store_format = 1;

// A failure that waits to be reduced and grouped.
struct PendingFailure {
  std::string route;
  Path folder;
};

class Store {
 public:
  enum class Mode : uint8_t { Existing, Campaign };

  // Campaign makes the folder if need be, and refuses one that another campaign is using.
  // Throws BadInput.
  Store(Path folder, Mode mode);
  ~Store();

  const Path& folder() const { return folder_; }
  Path folder_of(const Finding& finding) const { return folder_ / "findings" / finding.id; }
  // The smallest case, and the first as it was found.
  Path case_of(const Finding& finding) const { return folder_of(finding) / "case"; }
  Path original_of(const Finding& finding) const { return folder_of(finding) / "original"; }

  // Oldest first.
  std::vector<Finding> findings() const;
  // By its id or the start of it. Throws BadInput.
  Finding find(std::string_view id) const;
  // Its cases must be on disk first, so that a listed finding is always whole.
  void add(const Finding& finding);
  // Reads, changes and writes in one transaction, so that no other process's change is lost.
  Finding update(const std::string& id, absl::FunctionRef<void(Finding&)> change);

  // A record takes the place of an earlier one with the same number; 0 adds it. Returns its number.
  int64_t save_run(int64_t number, const RunRecord& record);
  std::vector<RunRecord> runs() const;

  PendingFailure add_pending(const std::string& route, const Case& test);
  void remove_pending(const PendingFailure& failure);
  std::vector<PendingFailure> pending() const;

 private:
  using Row = std::vector<std::string>;
  std::vector<Row> query(const char* sql, const Row& parameters = {}) const;

  Path folder_;
  Descriptor lock_;
  mutable std::recursive_mutex mutex_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace spvhunt
