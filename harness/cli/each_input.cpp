#include "harness/cli/each_input.h"

#include <fmt/core.h>

#include "harness/cli/output.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {

ExitStatus for_each_input(const Arguments& arguments,
                          const std::function<InputReport(const Path&)>& handle) {
  if (!is_folder_of_inputs(arguments.path)) {
    const InputReport report = handle(arguments.path);
    if (arguments.json)
      print_json(report.json);
    else
      fmt::print("{}", report.text);
    if (report.status == WrongUsage) throw BadInput(report.error);
    return report.status;
  }
  Json list = Json::array();
  std::map<ExitStatus, size_t> counts;
  for (const Path& path : list_inputs(arguments.path)) {
    InputReport report;
    try {
      report = handle(path);
    } catch (const BadInput& error) {
      report = {.status = WrongUsage, .error = error.what()};
    }
    ++counts[report.status];
    report.json.update({{"input", path.string()}, {"exit_status", int{report.status}}});
    if (report.status == WrongUsage) {
      report.json["error"] = report.error;
      report.text += "refused: " + printable(report.error) + "\n";
    }
    list.push_back(arguments.json ? std::move(report.json) : Json());
    if (!arguments.json) fmt::print("== {}\n{}\n", printable(path.string()), report.text);
    std::fflush(stdout);
  }
  if (arguments.json)
    print_json({{"inputs", list}});
  else
    fmt::print("{} inputs: {} clean, {} with a finding, {} refused\n", list.size(),
               counts[NothingFound], counts[Found], counts[WrongUsage]);
  if (counts[Found] != 0) return Found;
  if (counts[WrongUsage] == 0) return NothingFound;
  throw BadInput(fmt::format("{} of {} inputs were refused", counts[WrongUsage], list.size()));
}

}  // namespace spvhunt
