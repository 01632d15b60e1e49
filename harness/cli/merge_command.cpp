#include <fmt/core.h>

#include "harness/campaign/disk_cap.h"
#include "harness/campaign/merge.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/progress.h"
#include "reports/campaign/night.h"
#include "spirv/support/errors.h"

namespace spvhunt {

ExitStatus merge_command(const Arguments& arguments) {
  const FailOn fail_on = parse_fail_on(arguments.fail_on);
  DiskCap disk_cap(arguments.out, parse_bytes(arguments.max_disk));
  Catalog catalog(target_options(arguments));
  Runner runner(catalog);
  Progress progress;
  std::optional<Store> into;
  Merged merged;
  for (const std::string& folder : arguments.paths) {
    progress.status("Merging " + folder);
    std::optional<Store> from;
    try {
      from.emplace(folder, Store::Mode::Existing);
    } catch (const BadInput& error) {
      // One machine's failure must not cost the others' night.
      merged.complaints.emplace_back(error.what());
      continue;
    }
    if (!into) into.emplace(arguments.out, Store::Mode::Campaign);
    if (!disk_cap.has_room())
      merged.complaints.push_back(fmt::format("{} is left out: {}", folder, disk_cap.complaint()));
    else if (!std::filesystem::equivalent(folder, into->folder()))
      merge_folder(runner, *from, *into, merged);
  }
  for (const std::string& complaint : merged.complaints) progress.say("spvhunt: " + complaint);
  progress.clear();
  if (!into) return WrongUsage;

  const Night night(*into, merged.runs, {merged.added.begin(), merged.added.end()});
  // To repeat a merge does not wipe out what it first said.
  if (!merged.runs.empty() || !merged.added.empty() ||
      !std::filesystem::exists(into->folder() / "index.html"))
    write_summaries(*into, night);
  if (arguments.json) {
    Json list = Json::array();
    for (const Finding& finding : into->findings()) list.push_back(finding_json(finding, *into));
    print_json({{"runs", merged.runs.size()},
                {"grouped", merged.grouped},
                {"summary", night.json()},
                {"pending", night.pending},
                {"errors", merged.complaints},
                {"findings", list}});
  } else {
    fmt::print("Runs merged into {}: {}.\n{}", arguments.out, merged.runs.size(), night.text());
  }
  return merged.complaints.empty() ? status_for(night, fail_on) : WrongUsage;
}

}  // namespace spvhunt
