// Replays a finding on today's targets.
#pragma once

#include "corpus/store/store.h"
#include "harness/campaign/builds.h"
#include "harness/triage/failure.h"

namespace spvhunt {

struct Recheck {
  RecheckStatus status = RecheckStatus::NotChecked;
  std::string detail;  // the route that decided, or why it was not checked
  std::vector<TriedBuild> builds;
  std::vector<Sighting> sightings;
  // The case now fails with another kind of verdict.
  std::optional<Failure> other_failure;

  // Says whether that changed it.
  bool apply_to(Finding& finding) const;
};

// The versions that are named, and for each that is gone, today's newest. Throws BadInput.
Route todays_route(const std::string& full_name, Catalog& catalog);
// To run its case there could hang a GPU, and the user has not asked for that.
bool endangers_gpu(const Finding& finding, const Route& route, const Catalog& catalog);

// By name and version, as in RunRecord::targets.
using TargetsInUse = std::map<std::string, std::string>;

// Some version of a target that has had the bug is in use.
bool is_about(const Finding& finding, const TargetsInUse& in_use);

// It is fixed when it passes on its own route, and on each target in use that has had it. Versions
// that are not in use are tried once, for the record.
Recheck recheck(Runner& runner, Builds& builds, const Store& store, const Finding& finding,
                const TargetsInUse& in_use);

// Ignores an open finding that a pattern matches, and opens one again that none matches any more. A
// pattern is the start of an id, or a shell pattern for the title. Says whether that changed it.
bool apply_ignore_patterns(Finding& finding, std::span<const std::string> patterns);

}  // namespace spvhunt
