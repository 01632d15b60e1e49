#include "harness/cli/manual.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <sstream>

#include "oracles/tools/tools.h"

namespace spvhunt {
namespace {

// With a mark of no width in front, so that no line is taken for a request.
std::string roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}});
}

std::string roff_footer(const std::string& footer) {
  std::string text = ".PP\n";
  std::istringstream lines(footer);
  for (std::string line; std::getline(lines, line);)
    text += line.empty()            ? ".PP\n"
            : line.starts_with(' ') ? ".EX\n" + roff(line) + "\n.EE\n"
                                    : roff(line) + "\n";
  return text;
}

std::string synopsis(const CommandHelp& command) {
  std::string text;
  for (const OptionHelp& option : command.options) {
    const std::string dots = option.is_list ? "..." : "";
    if (option.is_positional())
      text += option.is_required ? " " + option.name + dots : " [" + option.name + "]" + dots;
    else if (option.is_required)
      text += " " + option.name + " " + option.value;
  }
  return text + " [OPTION]...";
}

std::string roff_options(const CommandHelp& command) {
  std::string text;
  for (const OptionHelp& option : command.options)
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name),
                        roff(option.is_positional() ? "" : option.value), roff(option.text));
  return text;
}

std::string offer(const std::vector<std::string>& words) {
  return fmt::format("mapfile -t COMPREPLY < <(compgen -W '{}' -- \"$word\")",
                     fmt::join(words, " "));
}

// Where it offers nothing, bash offers files.
std::string bash_case(const CommandHelp& command) {
  std::vector<std::string> names{"--help"};
  std::vector<std::string> positional_choices;
  size_t choice_position = 0;  // the command's name is at 0
  std::string text = "case $before in\n";
  for (const OptionHelp& option : command.options) {
    if (option.is_positional()) {
      if (positional_choices.empty()) {
        positional_choices = option.choices;
        ++choice_position;
      }
      continue;
    }
    names.push_back(option.name);
    if (!option.value.empty())
      text += fmt::format("        {}) {} ;;\n", option.name,
                          option.choices.empty() ? ":" : offer(option.choices));
  }
  for (const CommandHelp& each : command.commands) positional_choices.push_back(each.name);
  text += "        *) if [[ $word == -* ]]; then " + offer(names) + "; ";
  if (!positional_choices.empty())
    text += fmt::format("elif ((position == {})); then {}; ", choice_position,
                        offer(positional_choices));
  return text + "fi ;;\n      esac";
}

std::string zsh_spec(const OptionHelp& option) {
  const auto escaped = [](const std::string& text) {
    return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {":", "\\:"}, {"[", "\\["}, {"]", "\\]"}});
  };
  const std::string action =
      option.choices.empty() ? "_files" : fmt::format("({})", fmt::join(option.choices, " "));
  const std::string repeats = option.is_list ? "*" : "";
  if (option.is_positional()) return fmt::format("{}:{}:{}", repeats, option.name, action);
  if (option.value.empty()) return fmt::format("{}[{}]", option.name, escaped(option.text));
  return fmt::format("{}{}=[{}]:{}:{}", repeats, option.name, escaped(option.text),
                     escaped(option.value), action);
}

}  // namespace

std::string man_page(const CommandHelp& program, const std::string& version) {
  std::string text = fmt::format(
      ".TH SPVHUNT 1 \"\" \"spvhunt {}\" \"User Commands\"\n.ad l\n.nh\n.SH NAME\nspvhunt \\- "
      "{}\n.SH SYNOPSIS\n",
      version, program.summary);
  for (const CommandHelp& command : program.commands)
    text += fmt::format("\\fBspvhunt {}\\fR{}\n.br\n", command.name, roff(synopsis(command)));
  text += ".SH DESCRIPTION\n" + roff(program.summary) + "\n" + roff_options(program) +
          roff_footer(program.footer) + ".SH COMMANDS\n";
  for (const CommandHelp& command : program.commands)
    text += fmt::format(".SS {}\n{}.\n{}{}", command.name, roff(command.summary),
                        roff_options(command), roff_footer(command.footer));
  return text +
         ".SH SEE ALSO\nThe manual in\n.IR share/doc/spvhunt/ ,\n.BR spirv\\-val (1),\n.BR "
         "spirv\\-opt (1)\n";
}

std::string bash_completion(const CommandHelp& program) {
  std::string text = R"(# shellcheck shell=bash
_spvhunt() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' position=0 each
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $each == -* ]] && continue
    ((position++)) || command=$each
  done
  COMPREPLY=()
  case $command in
)";
  for (const CommandHelp& command : program.commands)
    text += fmt::format("    {})\n      {}\n      ;;\n", command.name, bash_case(command));
  return text + fmt::format("    '')\n      {}\n      ;;\n  esac\n}}\n", bash_case(program)) +
         "complete -o default -F _spvhunt spvhunt\n";
}

std::string zsh_completion(const CommandHelp& program) {
  std::string text = "#compdef spvhunt\n\nif ((CURRENT == 2)); then\n  local -a names=(\n";
  for (const CommandHelp& command : program.commands)
    text += "    " + shell_quoted(command.name + ":" + command.summary) + "\n";
  text +=
      "  )\n  _describe command names\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] "
      "in\n";
  for (const CommandHelp& command : program.commands) {
    text += "  " + command.name + ")\n    _arguments --help";
    for (const OptionHelp& option : command.options)
      text += " \\\n      " + shell_quoted(zsh_spec(option));
    text += "\n    ;;\n";
  }
  return text + "esac\n";
}

}  // namespace spvhunt
