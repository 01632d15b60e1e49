#include "reports/text/terminal.h"

#include <fmt/core.h>

#include <sstream>

#include "oracles/worker/stack.h"

#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

constexpr size_t most_differences = 12;
constexpr size_t most_frames = 12;
constexpr size_t most_lines = 12;

std::string difference_line(const Case& test, const Difference& wrong) {
  const bool outside =
      wrong.word < 0 || wrong.word * 4 >= std::ssize(test.buffers[wrong.buffer].bytes);
  if (wrong.allowed.width != 0)
    return fmt::format("  {} word {}: expected {}, actual {:.9g} ({:#010x})\n",
                       printable(buffer_label(test, wrong.buffer)), wrong.word,
                       to_string(wrong.allowed), decode_float(wrong.actual, 32), wrong.actual);
  return fmt::format("  {} word {}{}: expected {} ({:#010x}), actual {} ({:#010x})\n",
                     printable(buffer_label(test, wrong.buffer)), wrong.word,
                     outside ? ", outside the buffer" : "", wrong.expected, wrong.expected,
                     wrong.actual, wrong.actual);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe,
      [](unsigned char letter) {
        return std::iscntrl(letter) != 0 && letter != '\n' && letter != '\t';
      },
      '?');
  return safe;
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      text += fmt::format("{:{}}", printable(row[i]), widths[i] + 2);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string buffer_label(const Case& test, uint32_t buffer) {
  std::string label;
  for (const Pipeline& pipeline : test.pipelines)
    for (const Binding& binding : pipeline.bindings) {
      const std::string here = to_string(binding.slot) +
                               (binding.element != 0 ? fmt::format("[{}]", binding.element) : "");
      if (binding.buffer == buffer && label.empty()) label = here;
      // Two pipelines can bind different buffers to one slot; the first keeps it.
      if (binding.buffer != buffer || label != here) continue;
      for (const Pipeline& earlier : std::span(test.pipelines.data(), &pipeline))
        for (const Binding& other : earlier.bindings)
          if (other.slot == binding.slot && other.element == binding.element &&
              other.buffer != buffer)
            return test.buffers[buffer].name;
    }
  return label.empty() ? test.buffers[buffer].name : label;
}

std::string failure_details(const Case& test, const Judgement& judgement) {
  std::string text;
  if (!judgement.activity.empty())
    text += fmt::format("  stage: {}{}\n", judgement.activity,
                        judgement.signal != 0 ? ", " + signal_name(judgement.signal) : "");
  std::istringstream lines(printable(judgement.message));
  size_t count = 0;
  for (std::string line; count < most_lines && std::getline(lines, line); ++count)
    if (!line.empty()) text += "  " + line + "\n";
  for (size_t i = 0; i < std::min(judgement.stack.size(), most_frames); ++i)
    text += fmt::format("  #{} {}\n", i, printable(to_string(judgement.stack[i])));
  const std::vector<Difference>& wrong = judgement.differences;
  for (size_t i = 0; i < std::min(wrong.size(), most_differences); ++i)
    text += difference_line(test, wrong[i]);
  if (wrong.size() > most_differences)
    text += fmt::format("  and {} more words\n", wrong.size() - most_differences);
  return text;
}

std::string findings_table(const std::vector<Finding>& findings) {
  if (findings.empty()) return "No findings.\n";
  std::vector<std::vector<std::string>> rows{{"ID", "STATE", "VERDICT", "HITS", "SIZE", "TITLE"}};
  for (const Finding& each : findings)
    rows.push_back({each.id, to_string(each.state), to_string(each.verdict),
                    std::to_string(each.hits), std::to_string(each.instructions),
                    each.title + (each.link.empty() ? "" : "  " + each.link)});
  return table(rows);
}

}  // namespace spvhunt
