#include "reports/campaign/night.h"

#include <fmt/core.h>

#include "corpus/cases/json.h"
#include "oracles/routes/route.h"
#include "reports/campaign/summaries.h"
#include "reports/text/terminal.h"

namespace spvhunt {
namespace {

struct Section {
  std::vector<Finding> Night::* findings;
  const char* key;
  const char* heading;
};

constexpr Section sections[] = {
    {&Night::fresh, "new", "New"},
    {&Night::back, "back", "Back again"},
    {&Night::fixed, "fixed", "Fixed"},
    {&Night::still_failing, "still_failing", "Still failing"},
    {&Night::not_checked, "not_checked", "Not checked"},
    {&Night::ignored, "ignored", "Ignored"},
    {&Night::robustness, "robustness", "Robustness, on invalid modules"},
};

// What the runs have seen of one finding.
struct Seen {
  bool is_new = false;
  bool is_hit = false;
  std::set<RecheckStatus> statuses;
};

}  // namespace

Night::Night(const Store& store, std::span<const RunRecord> runs,
             const std::set<std::string>& also_new)
    : pending(store.pending().size()) {
  std::map<std::string, Seen> seen;
  std::set<std::string> in_use;
  for (const std::string& id : also_new) seen[id].is_new = true;
  for (const RunRecord& run : runs) {
    for (const std::string& id : run.new_findings) seen[id].is_new = true;
    for (const auto& [id, hits] : run.hits) seen[id].is_hit = true;
    for (const auto& [id, status] : run.rechecked) seen[id].statuses.insert(status);
    for (const auto& [target, build] : run.targets) in_use.insert(target);
    replaced.insert(run.replaced.begin(), run.replaced.end());
    lost_gpus.insert(run.lost_gpus.begin(), run.lost_gpus.end());
    if (!run.why_cut_short.empty()) cut_short.insert(run.why_cut_short);
    internal_faults += run.internal_faults;
  }
  for (Finding& finding : store.findings()) {
    const auto found = seen.find(finding.id);
    if (found == seen.end()) continue;
    const auto& [is_new, is_hit, statuses] = found->second;
    const bool is_back = statuses.contains(RecheckStatus::Back);
    const bool fails_again = is_back || statuses.contains(RecheckStatus::StillFailing);
    const bool is_under_test = std::ranges::any_of(
        finding.affected, [&](const std::string& target) { return in_use.contains(target); });
    has_failures |= finding.is_open() && (is_new || is_hit || (fails_again && is_under_test));
    std::vector<Finding>& section = finding.state == FindingState::Ignored ? ignored
                                    : finding.state == FindingState::Fixed ? fixed
                                    : tests_robustness(finding.route)      ? robustness
                                    : is_new                               ? fresh
                                    : is_back                              ? back
                                    : is_hit || fails_again                ? still_failing
                                                                           : not_checked;
    section.push_back(std::move(finding));
  }
}

std::string Night::text() const {
  std::string text = fmt::format("{} new, {} still failing, {} fixed, {} back again\n",
                                 fresh.size(), still_failing.size(), fixed.size(), back.size());
  for (const std::string& change : replaced) text += fmt::format("Replaced: {}\n", change);
  for (const std::string& gpu : lost_gpus)
    text += fmt::format("Taken out after a hang or a lost device: {}\n", gpu);
  for (const std::string& reason : cut_short) text += fmt::format("Cut short: {}\n", reason);
  if (internal_faults != 0)
    text += fmt::format("Faults in spvhunt: {}. Their cases are in faults/.\n", internal_faults);
  if (pending != 0)
    text += fmt::format(
        "Failures not yet reduced: {}. The next run on their routes starts with them.\n", pending);
  for (const Section& section : sections)
    if (const std::vector<Finding>& findings = this->*section.findings; !findings.empty())
      text += fmt::format("\n{}:\n{}", section.heading, findings_table(findings));
  return printable(text);
}

Json Night::json() const {
  Json json = {{"replaced", replaced}, {"lost_gpus", lost_gpus}, {"cut_short", cut_short}};
  for (const Section& section : sections) {
    Json& ids = json[section.key] = Json::array();
    for (const Finding& finding : this->*section.findings) ids.push_back(finding.id);
  }
  return json;
}

void write_summaries(const Store& store, const Night& night) {
  write_file(store.folder() / "summary.txt", night.text());
  write_junit(store);
  write_page(store);
}

}  // namespace spvhunt
