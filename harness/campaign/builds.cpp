#include "harness/campaign/builds.h"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "corpus/cases/json.h"
#include "oracles/targets/installation.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;

Path program_of(const std::string& command) {
  std::string program;
  std::istringstream(command) >> std::quoted(program, '\'');
  const char* search = std::getenv("PATH");
  std::error_code unreadable;
  if (!contains(program, '/') && search != nullptr)
    for (const Path& folder : split_paths(search))
      if (fs::is_regular_file(folder / program, unreadable)) return folder / program;
  return program;
}

// A manifest that leaves its library to the dynamic loader's search has to stand for it.
Path library_of(const Path& manifest) {
  const Json json = Json::parse(read_text(manifest), nullptr, false);
  const Json::json_pointer key("/ICD/library_path");
  const std::string library = json.contains(key) && json[key].is_string() ? json[key] : "";
  return contains(library, '/') ? manifest.parent_path() / library : manifest;
}

bool is_under(const Path& file, const Path& folder) {
  const Path outer = fs::canonical(folder);
  const Path inner = fs::weakly_canonical(file.parent_path());
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace

std::string Builds::of(const Target& target) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = builds_.try_emplace(&target);
  Build& build = entry->second;
  if (!is_new || (target.path.empty() && target.command.empty())) return build.hash;
  uint64_t hash = digest(target.command);
  try {
    const Path file = !target.command.empty()              ? program_of(target.command)
                      : target.path.extension() == ".json" ? library_of(target.path)
                                                           : target.path;
    hash = digest(read_text(file), hash);
    build.written = fs::last_write_time(file);
    build.file = file;
  } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): its version has to do
  }
  return build.hash = fmt::format("{:08x}", hash >> 32);
}

std::map<std::string, std::string> Builds::on(const std::vector<Route>& routes) {
  std::map<std::string, std::string> targets;
  for (const Route& route : routes)
    for (const Target* stage : route.stages)
      if (stage->role != Role::Reference) targets[stage->full_name()] = of(*stage);
  return targets;
}

std::vector<std::string> Builds::replaced(const std::map<std::string, std::string>& targets,
                                          std::span<const RunRecord> earlier) {
  std::vector<std::string> changes;
  for (const auto& [full_name, build] : targets) {
    const std::string name = name_in(full_name);
    const auto is_namesake = [&](const auto& each) { return name_in(each.first) == name; };
    const auto last = std::find_if(earlier.rbegin(), earlier.rend(), [&](const RunRecord& run) {
      return std::ranges::any_of(run.targets, is_namesake);
    });
    if (last == earlier.rend()) continue;
    if (const auto same = last->targets.find(full_name); same != last->targets.end()) {
      if (same->second != build) changes.push_back(full_name + " by another build of it");
      continue;
    }
    for (const auto& old : last->targets)
      if (is_namesake(old) && installed(old.first, catalog_) == nullptr)
        changes.push_back(fmt::format("{} by {}", old.first, full_name));
  }
  return changes;
}

const Target* Builds::changed_on_disk() const {
  const std::scoped_lock lock(mutex_);
  std::error_code gone;
  for (const auto& [target, build] : builds_)
    if (!build.file.empty() && fs::last_write_time(build.file, gone) != build.written)
      return target;
  return nullptr;
}

void Builds::note_sightings(Finding& finding) {
  const auto note = [&](const std::string& full_name, bool fails) {
    if (const Target* target = installed(full_name, catalog_))
      finding.note_build({full_name, of(*target), fails});
  };
  for (const std::string& target : finding.affected) note(target, true);
  for (const auto& [target, verdict] : finding.sightings)
    if (verdict == to_string(Verdict::Pass) && !contains(finding.affected, target) &&
        std::ranges::count(finding.affected, name_in(target), name_in) != 0)
      note(target, false);
}

const Target* installed(const std::string& full_name, Catalog& catalog) {
  const Target* target = catalog.lookup(full_name);
  return target != nullptr && target->full_name() == full_name ? target : nullptr;
}

Route route_within(const Route& route, std::span<const Path> prefixes, Catalog& catalog) {
  std::vector<const Target*> stages = route.stages;
  bool is_found = false;
  for (const Target*& stage : stages)
    for (const Target* other : catalog.with_role(stage->role))
      if (other->name == stage->name && !other->path.empty() &&
          std::ranges::any_of(prefixes,
                              [&](const Path& each) { return is_under(other->path, each); })) {
        stage = other;
        is_found = true;
        break;
      }
  if (!is_found)
    throw BadInput(fmt::format("{} holds no working build of a target on the route {}",
                               prefixes.front().string(), route.name));
  return Route(stages);
}

}  // namespace spvhunt
