#include "oracles/targets/installation.h"

#include <sstream>

namespace spvhunt {

Path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

Path preload_library() { return own_path().parent_path() / SPVHUNT_PRELOAD; }

std::vector<Path> built_in_prefixes() { return split_paths(SPVHUNT_PREFIXES); }

std::vector<Path> split_paths(std::string_view list) {
  std::vector<Path> paths;
  std::istringstream entries{std::string(list)};
  for (std::string entry; std::getline(entries, entry, ':');)
    if (!entry.empty()) paths.emplace_back(entry);
  return paths;
}

}  // namespace spvhunt
