#include "oracles/worker/usage.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

namespace spvhunt {
namespace {

// Fields of /proc/PID/stat, counted from the state.
enum Field : uint8_t { State = 0, Group = 2, FirstTime = 11, LastTime = 14, Pages = 21 };

// Empty when the process has gone.
std::vector<std::string> read_stat(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  std::istringstream rest(line.substr(line.rfind(')') + 1));
  std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
  if (fields.size() <= Pages) fields.clear();
  return fields;
}

std::filesystem::path folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

uint64_t resident_bytes_in(const std::vector<std::string>& fields) {
  return std::stoull(fields[Pages]) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

// A driver's first thread sleeps while its others work, or wait for the processor.
bool has_busy_thread(const std::filesystem::path& process) {
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(process / "task", gone), end; thread != end;
       thread.increment(gone)) {
    const std::vector<std::string> fields = read_stat(thread->path());
    if (!fields.empty() && fields[State] != "S" && fields[State] != "Z") return true;
  }
  return false;
}

void add_usage(pid_t process, GroupUsage& usage) {
  const std::filesystem::path folder = folder_of(process);
  const std::vector<std::string> fields = read_stat(folder);
  if (fields.empty()) return;
  for (size_t i = FirstTime; i <= LastTime; ++i)
    usage.cpu_seconds += std::stod(fields[i]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  usage.resident_bytes += resident_bytes_in(fields);
  usage.is_busy = usage.is_busy || has_busy_thread(folder);
}

}  // namespace

GroupUsage usage_of_group(pid_t group) {
  GroupUsage usage;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (process > 0 && getpgid(process) == group) add_usage(process, usage);
  }
  return usage;
}

GroupUsage usage_of_process(pid_t process) {
  GroupUsage usage;
  add_usage(process, usage);
  return usage;
}

uint64_t resident_bytes_of(pid_t process) {
  const std::vector<std::string> fields = read_stat(folder_of(process));
  return fields.empty() ? 0 : resident_bytes_in(fields);
}

uint64_t resident_bytes_of_children() {
  uint64_t bytes = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) bytes += resident_bytes_of(child);
  }
  return bytes;
}

double cpu_seconds_in(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double cpu_seconds_so_far() {
  rusage own{};
  rusage children{};
  getrusage(RUSAGE_SELF, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return cpu_seconds_in(own) + cpu_seconds_in(children);
}

}  // namespace spvhunt
