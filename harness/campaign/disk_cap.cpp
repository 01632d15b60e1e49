#include "harness/campaign/disk_cap.h"

#include <fmt/core.h>

#include <map>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t block_bytes = 4096;
constexpr uint64_t least_temporary_bytes = uint64_t{1} << 20;
// Measuring takes at most one part in this many of one core.
constexpr int pause_for_each_measurement = 100;

// Other threads add and remove files meanwhile.
uint64_t bytes_in(const Path& path) {
  std::error_code gone;
  const fs::file_status status = fs::symlink_status(path, gone);
  if (fs::is_regular_file(status)) {
    const uint64_t size = fs::file_size(path, gone);
    return gone ? 0 : (size + block_bytes - 1) / block_bytes * block_bytes;
  }
  if (!fs::is_directory(status)) return 0;
  uint64_t sum = block_bytes;
  for (fs::directory_iterator entry(path, gone), end; !gone && entry != end; entry.increment(gone))
    sum += bytes_in(entry->path());
  return sum;
}

}  // namespace

bool DiskCap::has_room() {
  const Clock::time_point start = Clock::now();
  if (start < next_measurement_) return true;
  // The rest is for the work in hand and for the report.
  const uint64_t limit = bytes_ / 10 * 8;
  uint64_t used = bytes_in(folder_ / ".");
  next_measurement_ = start + (Clock::now() - start) * pause_for_each_measurement;
  if (used <= limit) return true;

  std::multimap<fs::file_time_type, Path> expendable;
  std::error_code absent;
  for (const char* kind : {"unrepeatable", "faults"})
    for (const auto& entry : fs::directory_iterator(folder_ / kind, absent))
      // One without it is still being written.
      if (fs::exists(entry.path() / "why.txt"))
        expendable.emplace(entry.last_write_time(), entry.path());
  for (const auto& [time, path] : expendable) {
    used -= std::min(used, bytes_in(path));
    fs::remove_all(path);
    if (used <= limit) return true;
  }
  next_measurement_ = start;
  return false;
}

std::string DiskCap::complaint() const {
  return fmt::format("{} is near its cap of {} MiB; raise --max-disk", folder_.string(),
                     bytes_ >> 20);
}

void check_temporary_space() {
  const Path folder = fs::temp_directory_path();
  const fs::space_info space = fs::space(folder);
  if (space.capacity != 0 && space.available < least_temporary_bytes)
    throw BadInput(fmt::format("no space is left in {}; free some or set TMPDIR", folder.string()));
}

}  // namespace spvhunt
