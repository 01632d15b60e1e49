#include "harness/campaign/merge.h"

#include <fmt/core.h>

#include <unordered_map>

#include "corpus/cases/case_folder.h"
#include "corpus/cases/json.h"
#include "harness/campaign/recheck.h"
#include "harness/guided/kept_inputs.h"
#include "harness/triage/twins.h"
#include "reports/bundle/bundle.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;

// For one finding. It keeps a merge linear, at the price of a duplicate now and then.
constexpr size_t most_comparisons = 8;

// Files in a campaign's folder are replaced and never rewritten, so two folders can share them.
void add_files(const Path& from, const Path& to) {
  fs::create_directories(to);
  for (const auto& entry : fs::recursive_directory_iterator(from)) {
    const Path copy = to / entry.path().lexically_relative(from);
    if (entry.is_symlink() || copy.filename() == ".lock" || fs::exists(copy)) continue;
    std::error_code cannot_link;
    if (entry.is_directory())
      fs::create_directory(copy);
    else
      fs::create_hard_link(entry.path(), copy, cannot_link);
    // A campaign that still runs there may have deleted it.
    if (cannot_link && fs::exists(entry.path())) fs::copy_file(entry.path(), copy);
  }
}

void copy_folder(const Path& from, const Path& to) {
  fs::remove_all(to);
  add_files(from, to);
}

// An input is named after its contents, and the next guided run deletes those that add nothing.
void copy_guided_corpora(const Store& from, const Store& into) {
  if (const Path corpora = from.folder() / corpora_folder;
      fs::is_directory(fs::symlink_status(corpora)))
    add_files(corpora, into.folder() / corpora_folder);
}

void copy_cases_set_aside(const Store& from, const Store& into) {
  std::error_code absent;
  for (const char* kind : {"lost-gpu", "faults", "unrepeatable"})
    for (const auto& entry : fs::directory_iterator(from.folder() / kind, absent))
      if (const Path copy = into.folder() / kind / entry.path().filename();
          fs::exists(entry.path() / "why.txt") && !fs::exists(copy / "why.txt"))
        copy_folder(entry.path(), copy);
}

// A finding that one machine no longer has is not fixed while another still sees it.
void reopen_if_seen_since(Finding& finding) {
  if (finding.state == FindingState::Fixed && finding.changed_at != 0 &&
      finding.changed_at < finding.last_seen * 1000)
    finding.reopen();
}

void join(Finding& known, const Finding& other) {
  absorb_knowledge(known, other);
  std::vector<std::string> ids = other.aliases;
  ids.push_back(other.id);
  for (const std::string& id : ids)
    if (id != known.id && !contains(known.aliases, id)) known.aliases.push_back(id);
  known.first_seen = std::min(known.first_seen, other.first_seen);
  known.last_seen = std::max(known.last_seen, other.last_seen);

  const auto age = [](const Finding& of) {
    return std::pair(of.changed_at, of.state != FindingState::New);
  };
  const bool is_later = age(other) > age(known);
  for (const TriedBuild& tried : other.builds)
    if (is_later || !contains(known.builds, TriedBuild{tried.target, tried.build, !tried.fails}))
      known.note_build(tried);
  for (const Sighting& seen : other.sightings)
    if (std::ranges::count(known.sightings, seen.target, &Sighting::target) == 0)
      known.sightings.push_back(seen);
  if (is_later && (known.state != FindingState::Ignored || other.state != FindingState::Fixed)) {
    known.state = other.state;
    known.is_ignored_by_pattern = other.is_ignored_by_pattern;
    known.changed_at = other.changed_at;
  }
  if (known.link.empty() || (is_later && !other.link.empty())) known.link = other.link;
}

class Merger {
 public:
  Merger(Runner& runner, const Store& from, Store& into, Merged& merged)
      : runner_(runner), from_(from), into_(into), merged_(merged), ours_(into.findings()) {
    for (size_t i = 0; i < ours_.size(); ++i) {
      stored_.push_back(json_text(ours_[i]));
      by_id_[ours_[i].id] = i;
      for (const std::string& signature : ours_[i].signatures) by_signature_.emplace(signature, i);
    }
    for (size_t i = 0; i < ours_.size(); ++i)
      for (const std::string& alias : ours_[i].aliases) by_id_.emplace(alias, i);
  }

  // Their cases are in place before commit() lists them.
  void take_findings(const std::vector<Finding>& theirs) {
    std::vector<const Finding*> strangers;
    for (const Finding& each : theirs)
      if (const std::optional<size_t> same = with_same_id(each))
        attempt(each, [&] { take_as(*same, each); });
      else
        strangers.push_back(&each);
    for (const Finding* each : strangers)
      attempt(*each, [&] {
        const Case test = load_case(from_.case_of(*each));
        std::optional<size_t> twin = with_same_signature(*each);
        if (!twin) twin = with_same_cause(*each, test);
        if (!twin) return take_as_new(*each);
        take_as(*twin, *each);
        ++merged_.grouped;
      });
  }

  // Hits come with the runs that made them, which is why none is counted twice.
  void take_runs(const std::vector<RunRecord>& theirs) {
    const std::map<std::string, int64_t> numbers = into_.run_numbers_by_id();
    for (const RunRecord& each : theirs) {
      const auto found = numbers.find(each.id);
      const int64_t number = found != numbers.end() ? found->second : 0;
      RunRecord before = number != 0 ? into_.run(number) : RunRecord();
      if (number != 0 && before.seconds >= each.seconds) continue;
      RunRecord run = with_our_ids(each, before);
      const int64_t end = run.started + static_cast<int64_t>(run.seconds);
      for (const auto& [id, hits] : run.hits)
        if (const size_t at = by_id_.at(id); !is_new(at))
          ours_[at].hits += hits - std::min(hits, before.hits[id]);
      for (const auto& [id, status] : run.rechecked)
        if (status == RecheckStatus::StillFailing || status == RecheckStatus::Back) {
          int64_t& last_seen = ours_[by_id_.at(id)].last_seen;
          last_seen = std::max(last_seen, end);
        }
      runs_.emplace_back(number, std::move(run));
    }
  }

  bool has_new_runs() const { return !runs_.empty(); }

  void take_pending(const std::vector<PendingFailure>& theirs) {
    for (const PendingFailure& failure : theirs) {
      try {
        load_case(failure.folder);
      } catch (const BadInput& error) {
        merged_.complaints.emplace_back(error.what());
        continue;
      }
      into_.add_pending(failure);
    }
  }

  void commit() {
    into_.transaction([&] {
      for (size_t i = 0; i < ours_.size(); ++i) {
        Finding& finding = ours_[i];
        reopen_if_seen_since(finding);
        if (!is_new(i) && finding.is_open() &&
            Json::parse(stored_[i]).get<Finding>().state == FindingState::Fixed)
          for (auto& [number, run] : runs_)
            if (run.hits.contains(finding.id)) run.rechecked[finding.id] = RecheckStatus::Back;
        if (is_new(i))
          into_.add(finding);
        else if (json_text(finding) != stored_[i])
          into_.update(finding.id, [&](Finding& stored) {
            // Somebody may have marked it meanwhile.
            if (stored.changed_at > finding.changed_at) join(finding, stored);
            stored = finding;
          });
      }
      for (const auto& [number, run] : runs_) into_.save_run(number, run);
    });
    for (size_t i = stored_.size(); i < ours_.size(); ++i) merged_.added.push_back(ours_[i].id);
    for (auto& [number, run] : runs_) {
      for (const std::string& name : run.settled)
        into_.remove_pending({.folder = into_.folder() / "pending" / plain(name)});
      merged_.runs.push_back(std::move(run));
    }
    for (const size_t i : needing_bundles_)
      attempt(ours_[i], [&] { update_bundle(runner_, into_, ours_[i].id, Refresh::IfOutdated); });
  }

 private:
  bool is_new(size_t index) const { return index >= stored_.size(); }

  // Names from another folder become paths in ours.
  static std::string plain(const std::string& name) {
    if (name.empty() || name.find_first_not_of("0123456789abcdef") != name.npos)
      throw BadInput(fmt::format("\"{}\" is no id", name));
    return name;
  }

  // One damaged finding must not cost the others.
  void attempt(const Finding& finding, absl::FunctionRef<void()> action) {
    if (stop_requested()) throw Interrupted();
    try {
      plain(finding.id);
      if (finding.signatures.empty()) throw BadInput("it has no signature");
      action();
    } catch (const BadInput& error) {
      merged_.complaints.push_back(
          fmt::format("finding {} of {}: {}", finding.id, from_.folder().string(), error.what()));
    }
  }

  std::optional<size_t> with_same_id(const Finding& theirs) const {
    const auto found = by_id_.find(theirs.id);
    if (found == by_id_.end()) return std::nullopt;
    const std::vector<std::string>& signatures = ours_[found->second].signatures;
    const bool is_same =
        std::ranges::find_first_of(signatures, theirs.signatures) != signatures.end();
    return is_same ? std::optional(found->second) : std::nullopt;
  }

  std::optional<size_t> with_same_signature(const Finding& theirs) const {
    for (const std::string& signature : theirs.signatures)
      for (auto [at, end] = by_signature_.equal_range(signature); at != end; ++at) {
        const std::vector<std::string>& affected = ours_[at->second].affected;
        // Their campaign has kept two apart that have one signature in different versions.
        if (!taken_.contains(at->second) ||
            std::ranges::find_first_of(affected, theirs.affected) != affected.end())
          return at->second;
      }
    return std::nullopt;
  }

  // Those of ours that their folder has too were compared with it there.
  std::optional<size_t> with_same_cause(const Finding& theirs, const Case& test) {
    std::vector<size_t> suspects;
    for (size_t i = 0; i < stored_.size(); ++i)
      if (may_be_twins(ours_[i], theirs) && !taken_.contains(i)) suspects.push_back(i);
    if (suspects.empty() || !theirs.is_reduced) return std::nullopt;
    std::ranges::sort(suspects, {},
                      [&](size_t i) { return std::pair(ours_[i].title != theirs.title, i); });
    suspects.resize(std::min(suspects.size(), most_comparisons));
    Failure failure{.test = test};
    try {
      failure.route = todays_route(theirs.route, runner_.catalog());
    } catch (const BadInput&) {
      return std::nullopt;
    }
    if (endangers_gpu(theirs, failure.route, runner_.catalog())) return std::nullopt;
    failure.judgement = try_variant(runner_, failure.route, test);
    if (!failure.judgement.failed()) return std::nullopt;
    for (const size_t i : suspects)
      if (are_twins(runner_, failure, theirs, ours_[i], load_case(into_.case_of(ours_[i]))))
        return i;
    return std::nullopt;
  }

  void take_as(size_t index, const Finding& theirs) {
    Finding& ours = ours_[index];
    if (theirs.is_reduced && is_better_case(theirs, ours)) {
      replace_case(load_case(from_.case_of(theirs)), into_.case_of(ours));
      ours.take_case_from(theirs);
      needing_bundles_.insert(index);
    }
    join(ours, theirs);
    taken_.insert(index);
    place_of_[theirs.id] = index;
  }

  void take_as_new(const Finding& theirs) {
    Finding ours = theirs;
    while (by_id_.contains(ours.id)) ours.id = fmt::format("{:08x}", digest(ours.id) >> 32);
    copy_folder(from_.folder_of(theirs), into_.folder_of(ours));
    if (ours.id != theirs.id) needing_bundles_.insert(ours_.size());
    by_id_[ours.id] = place_of_[theirs.id] = ours_.size();
    ours_.push_back(std::move(ours));
  }

  RunRecord with_our_ids(const RunRecord& theirs, const RunRecord& before) const {
    RunRecord run = theirs;
    run.hits.clear();
    run.rechecked.clear();
    run.new_findings = before.new_findings;
    if (run.why_cut_short == unfinished_run) run.why_cut_short = "a run had not ended";
    const auto with_ours = [&](const std::string& id, const auto& action) {
      if (const auto place = place_of_.find(id); place != place_of_.end())
        action(ours_[place->second].id, is_new(place->second));
    };
    for (const auto& hit : theirs.hits)
      with_ours(hit.first, [&](const std::string& id, bool) { run.hits[id] += hit.second; });
    for (const auto& entry : theirs.rechecked)
      with_ours(entry.first,
                [&](const std::string& id, bool) { run.rechecked[id] = entry.second; });
    for (const std::string& their_id : theirs.new_findings)
      with_ours(their_id, [&](const std::string& id, bool is_new_here) {
        if (is_new_here) run.new_findings.push_back(id);
      });
    return run;
  }

  Runner& runner_;
  const Store& from_;
  Store& into_;
  Merged& merged_;
  // Those that `into_` had come first; `stored_` has them as they were.
  std::vector<Finding> ours_;
  std::vector<std::string> stored_;
  // These lead to indices into `ours_`.
  std::unordered_map<std::string, size_t> by_id_;
  std::multimap<std::string, size_t> by_signature_;
  std::unordered_map<std::string, size_t> place_of_;  // by their id
  std::set<size_t> taken_;
  std::set<size_t> needing_bundles_;
  // Each with the number of the record that it replaces.
  std::vector<std::pair<int64_t, RunRecord>> runs_;
};

}  // namespace

void merge_folder(Runner& runner, const Store& from, Store& into, Merged& merged) {
  std::vector<RunRecord> runs;
  std::vector<Finding> findings;
  std::vector<PendingFailure> pending;
  try {
    // In this order, so that a campaign that still runs there names no finding that we lack.
    runs = from.runs();
    findings = from.findings();
    pending = from.pending();
  } catch (const BadInput& error) {
    merged.complaints.emplace_back(error.what());
    return;
  }
  Merger merger(runner, from, into, merged);
  merger.take_findings(findings);
  merger.take_runs(runs);
  // Otherwise we have had them, and may have dealt with them since.
  if (merger.has_new_runs()) {
    merger.take_pending(pending);
    copy_cases_set_aside(from, into);
    copy_guided_corpora(from, into);
  }
  merger.commit();
}

std::vector<std::string> adopt_findings(Runner& runner, const Store& from, Store& into,
                                        Shard shard) {
  std::vector<Finding> findings = from.findings();
  for (Finding& each : findings) each.hits = 0;
  std::set<std::string> settled;
  for (const RunRecord& run : into.runs()) settled.insert(run.settled.begin(), run.settled.end());
  Merged merged;
  Merger merger(runner, from, into, merged);
  merger.take_findings(findings);
  std::vector<PendingFailure> pending = from.pending();
  std::erase_if(pending, [&](const PendingFailure& each) {
    return digest(each.name()) % shard.count != shard.index || settled.contains(each.name());
  });
  merger.take_pending(pending);
  copy_guided_corpora(from, into);
  merger.commit();
  return merged.complaints;
}

}  // namespace spvhunt
