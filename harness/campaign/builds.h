// Tells one build of a target from another, even where the version is the same.
#pragma once

#include "corpus/store/finding.h"
#include "corpus/store/run_record.h"
#include "oracles/routes/route.h"

namespace spvhunt {

// "lavapipe" from "lavapipe@22.3.6".
inline std::string name_in(const std::string& full_name) {
  return full_name.substr(0, full_name.find('@'));
}

// Any thread may use it.
class Builds {
 public:
  explicit Builds(Catalog& catalog) : catalog_(catalog) {}

  // A hash of its library or program, as it was when first asked for. Empty for what we link.
  std::string of(const Target& target);
  // For RunRecord::targets.
  std::map<std::string, std::string> on(const std::vector<Route>& routes);
  // For RunRecord::replaced: what the earlier runs last tested under these names, and is gone.
  std::vector<std::string> replaced(const std::map<std::string, std::string>& targets,
                                    std::span<const RunRecord> earlier);
  // One whose file has changed since of() read it; null if none has.
  const Target* changed_on_disk() const;

  // From a finding's affected targets and its sightings on their other versions.
  void note_sightings(Finding& finding);

 private:
  struct Build {
    std::string hash;
    Path file;
    std::filesystem::file_time_type written;
  };

  Catalog& catalog_;
  mutable std::mutex mutex_;
  std::map<const Target*, Build> builds_;
};

// The installed target of exactly that name and version, or null.
const Target* installed(const std::string& full_name, Catalog& catalog);

// Each stage that has a namesake under one of the prefixes gives way to it, even if that is not the
// newest. Throws BadInput when none has.
Route route_within(const Route& route, std::span<const Path> prefixes, Catalog& catalog);

}  // namespace spvhunt
