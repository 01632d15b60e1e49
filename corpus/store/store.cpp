#include "corpus/store/store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>

#include "corpus/cases/case_folder.h"
#include "corpus/cases/json.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr const char* schema[] = {
    "CREATE TABLE findings (id TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE runs (number INTEGER PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE pending (name TEXT PRIMARY KEY, route TEXT NOT NULL)",
};

Descriptor lock_for_campaign(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  Descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.get() < 0)
    throw BadInput(
        fmt::format("cannot write to {}: {}", folder.string(),
                    (error ? error : std::error_code(errno, std::generic_category())).message()));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw BadInput(fmt::format("another campaign is running in {}", folder.string()));
  return lock;
}

template <class Item>
std::vector<Item> parse_rows(const std::vector<std::vector<std::string>>& rows) {
  std::vector<Item> items;
  items.reserve(rows.size());
  for (const auto& row : rows) items.push_back(Json::parse(row[0]).get<Item>());
  return items;
}

}  // namespace

Store::Store(Path folder, Mode mode)
    : folder_(std::move(folder)), database_(nullptr, sqlite3_close) {
  const Path file = folder_ / "store.sqlite";
  if (mode == Mode::Campaign)
    lock_ = lock_for_campaign(folder_);
  else if (!std::filesystem::exists(file))
    throw BadInput(
        fmt::format("{} is no campaign folder: it has no store.sqlite", folder_.string()));
  sqlite3* opened = nullptr;
  sqlite3_open(std::filesystem::absolute(file).c_str(), &opened);
  database_.reset(opened);
  sqlite3_busy_timeout(opened, 30'000);

  const int format = std::stoi(query("PRAGMA user_version")[0][0]);
  if (format > store_format)
    throw BadInput(fmt::format("{} has format {}, and this spvhunt reads formats up to {}",
                               file.string(), format, store_format));
  if (format != 0) return;
  query("BEGIN IMMEDIATE");
  for (const char* statement : schema) query(statement);
  query(fmt::format("PRAGMA user_version = {}", store_format).c_str());
  query("COMMIT");
}

Store::~Store() = default;

std::vector<Store::Row> Store::query(const char* sql, const Row& parameters) const {
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(database_.get(), sql, -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  std::vector<Row> rows;
  if (status == SQLITE_OK) {
    int index = 0;
    for (const std::string& each : parameters)
      sqlite3_bind_text(prepared, ++index, each.c_str(), -1, nullptr);
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(prepared); ++column)
        row.emplace_back(reinterpret_cast<const char*>(sqlite3_column_text(prepared, column)));
    }
  }
  if (status != SQLITE_DONE)
    throw BadInput(fmt::format("{}: {}", (folder_ / "store.sqlite").string(),
                               sqlite3_errmsg(database_.get())));
  return rows;
}

std::vector<Finding> Store::findings() const {
  return parse_rows<Finding>(query("SELECT json FROM findings ORDER BY rowid"));
}

Finding Store::find(std::string_view id) const {
  const std::vector<Finding> found = parse_rows<Finding>(
      query("SELECT json FROM findings WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' LIMIT 2",
            {std::string(id)}));
  if (found.size() != 1)
    throw BadInput(fmt::format("{} in {} has the id \"{}\"",
                               found.empty() ? "no finding" : "more than one finding",
                               folder_.string(), id));
  return found[0];
}

void Store::add(const Finding& finding) {
  query("INSERT INTO findings VALUES (?, ?)", {finding.id, json_text(finding)});
}

Finding Store::update(const std::string& id, absl::FunctionRef<void(Finding&)> change) {
  const std::scoped_lock lock(mutex_);
  query("BEGIN IMMEDIATE");
  try {
    Finding finding = find(id);
    change(finding);
    query("UPDATE findings SET json = ? WHERE id = ?", {json_text(finding), finding.id});
    query("COMMIT");
    return finding;
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

int64_t Store::save_run(int64_t number, const RunRecord& record) {
  return std::stoll(query("REPLACE INTO runs VALUES (NULLIF(?, '0'), ?) RETURNING number",
                          {std::to_string(number), json_text(record)})[0][0]);
}

std::vector<RunRecord> Store::runs() const {
  return parse_rows<RunRecord>(query("SELECT json FROM runs ORDER BY number"));
}

PendingFailure Store::add_pending(const std::string& route, const Case& test) {
  const std::string name = fmt::format("{:016x}", digest(route, digest(test)));
  PendingFailure failure{route, folder_ / "pending" / name};
  save_case(test, failure.folder);
  query("REPLACE INTO pending VALUES (?, ?)", {name, route});
  return failure;
}

void Store::remove_pending(const PendingFailure& failure) {
  query("DELETE FROM pending WHERE name = ?", {failure.folder.filename()});
  std::filesystem::remove_all(failure.folder);
}

std::vector<PendingFailure> Store::pending() const {
  std::vector<PendingFailure> failures;
  for (const Row& row : query("SELECT route, name FROM pending ORDER BY rowid"))
    failures.push_back({row[0], folder_ / "pending" / Path(row[1]).filename()});
  return failures;
}

}  // namespace spvhunt
