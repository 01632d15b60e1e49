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

constexpr int store_format = 2;

// A failure that waits to be reduced and grouped.
struct PendingFailure {
  std::string route;
  Path folder;

  std::string name() const { return folder.filename(); }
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
  // By its id, the start of it, or an id that it had before a merge. Throws BadInput.
  Finding find(std::string_view id) const;
  // Its cases must be on disk first, so that a listed finding is always whole.
  void add(const Finding& finding);
  // Reads, changes and writes in one transaction, so that no other process's change is lost.
  Finding update(const std::string& id, absl::FunctionRef<void(Finding&)> change);

  // All the changes or none, for the price of one commit. May be nested.
  void transaction(absl::FunctionRef<void()> changes);

  // A record takes the place of an earlier one with the same number; 0 adds it. Returns its number.
  int64_t save_run(int64_t number, const RunRecord& record);
  // Oldest first.
  std::vector<RunRecord> runs() const;
  std::vector<RunRecord> latest_runs(uint32_t count) const;
  std::map<std::string, int64_t> run_numbers_by_id() const;
  RunRecord run(int64_t number) const;

  PendingFailure add_pending(const std::string& route, const Case& test);
  // A copy of another folder's.
  void add_pending(const PendingFailure& failure);
  void remove_pending(const PendingFailure& failure);
  std::vector<PendingFailure> pending() const;

 private:
  using Row = std::vector<std::string>;
  std::vector<Row> query(const char* sql, const Row& parameters = {}) const;

  void clear_up_after_kill();

  Path folder_;
  Descriptor lock_;
  mutable std::recursive_mutex mutex_;
  bool is_in_transaction_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace spvhunt
