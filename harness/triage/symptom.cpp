#include "harness/triage/symptom.h"

#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "oracles/worker/stack.h"

namespace spvhunt {
namespace {

constexpr size_t max_line_length = 400;

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream >> std::ws, line);)
    lines.push_back(line.substr(0, max_line_length));
  return lines;
}

const std::string* first_line_with(const std::vector<std::string>& lines,
                                   std::initializer_list<const char*> marks) {
  for (const char* mark : marks)
    for (const std::string& line : lines)
      if (line.find(mark) != std::string::npos) return &line;
  return nullptr;
}

std::string normalised(std::string line) {
  static const std::pair<std::regex, const char*> rules[] = {
      {std::regex(R"(^.*ERROR: \S*:\d+: |^error: (line \d+: )?)"), ""},
      {std::regex(R"(/[^\s:'"]*/)"), ""},
      {std::regex(R"('?\d+\[%\w+\]'?|%\w+|\b_\d\w*)"), "%"},
      {std::regex(
           R"(' ?(temp|const|global|in|inout|layout|uniform|buffer|specialization|noContraction)[^']*')"),
       "T"},
      {std::regex(R"(0x[0-9a-fA-F]+|\d+)"), "#"},
      {std::regex(R"(\s+)"), " "},
      {std::regex(R"(^ | $)"), ""},
  };
  for (const auto& [pattern, with] : rules) line = std::regex_replace(line, pattern, with);
  return line;
}

// Frames of the C and C++ libraries, which unrelated crashes share.
bool is_runtime(const StackFrame& frame) {
  constexpr std::string_view libraries[] = {"libc.so",    "libc_malloc", "libstdc++",
                                            "libgcc",     "libasan",     "libubsan",
                                            "libpthread", "ld-linux",    "libclang_rt"};
  return frame.function.find("std::") != std::string::npos || frame.function.starts_with("__") ||
         std::ranges::any_of(
             libraries, [&](std::string_view name) { return frame.library.starts_with(name); });
}

std::string crash_symptom(const Judgement& crash) {
  const std::vector<std::string> lines = lines_of(crash.message);
  if (const std::string* line =
          first_line_with(lines, {"SUMMARY:", "Assertion", "ASSERT", "LLVM ERROR", "UNREACHABLE",
                                  "used more than", "VK_ERROR"}))
    return normalised(
        line->substr(line->starts_with("spvhunt: ") || line->starts_with("SUMMARY: ") ? 9 : 0));
  // A validator may crash as it words a refusal, and each kind of mutant leads there another way.
  const size_t most_frames =
      crash.mutator != nullptr && crash.blame->role == Role::Validator ? 1 : 3;
  std::vector<std::string> frames;
  for (const StackFrame& frame : crash.stack) {
    const std::string name = frame.function.empty() ? to_string(frame) : frame.function;
    if (frames.size() < most_frames && !is_runtime(frame) && !contains(frames, name))
      frames.push_back(name);
  }
  const std::string signal = crash.signal != 0 ? signal_name(crash.signal) : "exit";
  if (!frames.empty()) return fmt::format("{} in {}", signal, fmt::join(frames, " < "));
  return fmt::format("{} during \"{}\" {}", signal, crash.activity,
                     lines.empty() || crash.mutator != nullptr ? "" : normalised(lines.back()));
}

std::string message_symptom(const std::string& message) {
  const std::vector<std::string> lines = lines_of(message);
  if (lines.empty()) return "no message";
  const std::string* telling = first_line_with(lines, {"ERROR:", "error:"});
  // An exit status alone says less than what the command printed.
  if (telling == nullptr)
    telling = &lines[lines.size() > 1 && lines[0].starts_with("exit status") ? 1 : 0];
  return normalised(*telling);
}

}  // namespace

std::string symptom_of(const Judgement& failure) {
  if (failure.verdict == Verdict::Crash) return crash_symptom(failure);
  if (is_miscompilation(failure.verdict) || failure.verdict == Verdict::Hang) return "";
  return message_symptom(failure.message);
}

bool names_its_cause(std::string_view symptom) {
  static const std::regex vague(
      R"(|no message|\S+ gave VK_ERROR_\w+|\S+ during "[^"]*" ?|\S+ in generated code|)"
      R"('=' : cannot convert from .*|\S+ : no matching overloaded function found|)"
      R"(T : non-matching or non-convertible constant type for const initializer)");
  return !std::regex_match(symptom.begin(), symptom.end(), vague);
}

bool is_told_by_signature(const Judgement& failure) {
  return failure.mutator != nullptr || names_its_cause(symptom_of(failure));
}

std::string gist_of(const std::string& symptom) {
  static const std::regex particulars(R"('[^']*'|\. .*)");
  return std::regex_replace(symptom, particulars, "");
}

std::string build_of(const std::string& target) {
  constexpr std::string_view widths[] = {"lavapipe-128", "lavapipe-256", "lavapipe-512"};
  if (target.starts_with("radv-")) return "radv";
  return contains(widths, target) ? "lavapipe" : target;
}

std::string signature_of(const Judgement& failure) {
  const std::string symptom = symptom_of(failure);
  std::string signature =
      fmt::format("{}|{}|{}", build_of(failure.blame->name), to_string(failure.verdict), symptom);
  // What happens on invalid input must never stand for the same thing on valid input.
  if (failure.mutator != nullptr)
    signature += "|invalid|" + (names_its_cause(symptom) ? "" : failure.mutator->version);
  return signature;
}

std::string id_for(const std::string& signature) {
  return fmt::format("{:08x}", digest(signature) >> 32);
}

}  // namespace spvhunt
