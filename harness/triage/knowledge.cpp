#include "harness/triage/knowledge.h"

#include <ctime>

#include "corpus/cases/case_folder.h"
#include "harness/steering/shape.h"
#include "harness/triage/symptom.h"

namespace spvhunt {
namespace {

constexpr size_t passed_cases_kept = 24;
// Once there are enough, one in so many takes the place of the oldest.
constexpr uint64_t passes_for_each_kept = 8;

}  // namespace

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
  // Another bug may show the same signature, in a version that does not have the first.
  while (std::ranges::count(all(), finding.id, [](const KnownFinding& each) { return each->id; }) !=
         0)
    finding.id = id_for(finding.id);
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
  KnownFinding changed;
  // The store's lock keeps two changes of one finding in order.
  store_.transaction([&] {
    changed = std::make_shared<Finding>(store_.update(id, change));
    const std::scoped_lock lock(mutex_);
    for (KnownFinding& each : findings_)
      if (each->id == id) each = changed;
  });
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
  if (hits.empty()) return;
  store_.transaction([&] {
    for (const auto& hit : hits)
      update(hit.first, [&](Finding& finding) {
        finding.hits += hit.second;
        finding.last_seen = std::time(nullptr);
        if (finding.state == FindingState::Fixed) finding.reopen();
      });
  });
}

void Knowledge::note_pass(const Route& route, const Case& test) {
  SharedCase copy;
  const Shape shape = route.last().device.is_hardware ? shape_of(test, {}) : Shape();
  const std::scoped_lock lock(mutex_);
  for (const Target* stage : route.stages) {
    if (stage->role == Role::Reference) continue;
    auto& [cases, count, traits] = passed_[stage];
    traits.insert(shape.begin(), shape.end());
    ++count;
    if (count > passed_cases_kept && count % passes_for_each_kept != 0) continue;
    if (!copy) {
      Case bare = test;
      for (Buffer& buffer : bare.buffers) buffer.bytes = Bytes();
      copy = std::make_shared<const Case>(std::move(bare));
    }
    cases.push_back(copy);
    if (cases.size() > passed_cases_kept) cases.pop_front();
  }
}

std::vector<SharedCase> Knowledge::passed_on(const Target& target) const {
  const std::scoped_lock lock(mutex_);
  const auto found = passed_.find(&target);
  if (found == passed_.end()) return {};
  return {found->second.cases.begin(), found->second.cases.end()};
}

std::vector<std::string> Knowledge::novelties_for(const Target& gpu, const Case& test) const {
  Shape shape = shape_of(test, {});
  const std::scoped_lock lock(mutex_);
  if (const auto found = passed_.find(&gpu); found != passed_.end())
    std::erase_if(shape,
                  [&](const std::string& each) { return found->second.traits.contains(each); });
  return shape;
}

std::vector<Trigger> triggers_of(std::span<const KnownFinding> findings) {
  std::vector<Trigger> triggers;
  for (const KnownFinding& each : findings)
    for (const std::vector<Trigger>* list : {&each->triggers, &each->omissions})
      triggers.insert(triggers.end(), list->begin(), list->end());
  return triggers;
}

}  // namespace spvhunt
