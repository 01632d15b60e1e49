#include "harness/triage/knowledge.h"

#include <ctime>

#include "corpus/cases/case_folder.h"

namespace spvhunt {

Knowledge::Knowledge(Store& store) : store_(store) {
  for (Finding& finding : store.findings())
    findings_.push_back(std::make_shared<Finding>(std::move(finding)));
}

std::vector<KnownFinding> Knowledge::all() const {
  const std::scoped_lock lock(mutex_);
  return findings_;
}

std::vector<KnownFinding> Knowledge::on(const Route& route) const {
  std::set<std::string> stages;
  for (const Target* stage : route.stages) stages.insert(stage->full_name());
  std::vector<KnownFinding> found = all();
  std::erase_if(found, [&](const KnownFinding& each) {
    return each->state == FindingState::Fixed ||
           std::ranges::none_of(each->affected,
                                [&](const std::string& name) { return stages.contains(name); });
  });
  return found;
}

KnownFinding Knowledge::with_signature(const std::string& signature) const {
  for (const KnownFinding& each : all())
    if (contains(each->signatures, signature)) return each;
  return nullptr;
}

KnownFinding Knowledge::add(Finding finding, const Case& smallest, const Case& original) {
  finding.first_seen = finding.last_seen = std::time(nullptr);
  finding.hits = 0;
  finding.original_instructions = count_instructions(original);
  replace_case(smallest, store_.case_of(finding));
  replace_case(original, store_.original_of(finding));
  store_.add(finding);
  const std::scoped_lock lock(mutex_);
  return findings_.emplace_back(std::make_shared<Finding>(std::move(finding)));
}

KnownFinding Knowledge::update(const std::string& id, absl::FunctionRef<void(Finding&)> change) {
  const std::scoped_lock lock(mutex_);
  KnownFinding changed = std::make_shared<Finding>(store_.update(id, change));
  for (KnownFinding& each : findings_)
    if (each->id == id) each = changed;
  return changed;
}

void Knowledge::count_hit(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  ++unsaved_hits_[id];
}

void Knowledge::flush() {
  std::map<std::string, uint64_t> hits;
  {
    const std::scoped_lock lock(mutex_);
    hits.swap(unsaved_hits_);
  }
  for (const auto& hit : hits)
    update(hit.first, [&](Finding& finding) {
      finding.hits += hit.second;
      finding.last_seen = std::time(nullptr);
      if (finding.state == FindingState::Fixed) finding.state = FindingState::New;
    });
}

std::vector<Trigger> triggers_of(std::span<const KnownFinding> findings) {
  std::vector<Trigger> triggers;
  for (const KnownFinding& each : findings)
    triggers.insert(triggers.end(), each->triggers.begin(), each->triggers.end());
  return triggers;
}

}  // namespace spvhunt
