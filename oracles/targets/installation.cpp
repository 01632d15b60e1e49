#include "oracles/targets/installation.h"

#include <sstream>

namespace spvhunt {
namespace {

// In a build tree the library lies beside the program.
bool is_installed() { return !std::filesystem::exists(own_path().parent_path() / SPVHUNT_PRELOAD); }

Path private_folder() {
  const Path programs = own_path().parent_path();
  return is_installed() ? programs.parent_path() / "lib/spvhunt" : programs;
}

}  // namespace

Path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

Path preload_library() { return private_folder() / SPVHUNT_PRELOAD; }

// Once installed it loads nothing from where the checkout was, which anybody may own by now.
std::vector<Path> built_in_prefixes() {
  return is_installed() ? std::vector{private_folder()} : split_paths(SPVHUNT_PREFIXES);
}

std::vector<Path> split_paths(std::string_view list) {
  std::vector<Path> paths;
  std::istringstream entries{std::string(list)};
  for (std::string entry; std::getline(entries, entry, ':');)
    if (!entry.empty()) paths.emplace_back(entry);
  return paths;
}

}  // namespace spvhunt
