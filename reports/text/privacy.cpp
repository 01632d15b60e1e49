#include "reports/text/privacy.h"

#include <pwd.h>
#include <unistd.h>

#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

struct Secret {
  std::string text;
  std::string_view stand_in;
};

// Longest first, since the home folder often holds the user's name.
std::vector<Secret> find_secrets() {
  std::vector<Secret> secrets;
  const auto add = [&](const char* value, std::string_view stand_in) {
    std::string text = value != nullptr ? value : "";
    text.erase(text.find_last_not_of('/') + 1);
    if (!text.empty()) secrets.push_back({text, stand_in});
  };
  add(std::getenv("HOME"), "$HOME");
  add(std::getenv("USER"), "$USER");
  if (const passwd* account = getpwuid(getuid())) {
    add(account->pw_dir, "$HOME");
    add(account->pw_name, "$USER");
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  add(host.data(), "$HOSTNAME");
  std::ranges::replace(host, '.', '\0');
  add(host.data(), "$HOSTNAME");
  std::ranges::stable_sort(secrets, std::greater(),
                           [](const Secret& each) { return each.text.size(); });
  return secrets;
}

bool is_in_word(std::string_view text, size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

void hide(std::string& text) { text = anonymous(text); }

// In each debug instruction, a string is the last operand.
void hide_string_of(Instruction& debug) {
  std::optional<size_t> first;
  walk_operands(debug, [&](const OperandView& operand) {
    if (operand.form == OperandForm::String) first = operand.position;
  });
  if (!first) return;
  const std::string text = anonymous(string_at(debug, *first));
  debug.operands.resize(*first);
  // A stand-in may be longer than what it hides, and an instruction has at most 65,535 words.
  append_string(debug.operands, std::string_view(text).substr(0, (0xfffe - 2 - *first) * 4));
}

}  // namespace

std::string anonymous(std::string_view text) {
  static const std::vector<Secret> secrets = find_secrets();
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const bool may_start = at == 0 || text[at] == '/' || !is_in_word(text, at - 1);
    const auto found = std::ranges::find_if(secrets, [&](const Secret& each) {
      return may_start && text.substr(at).starts_with(each.text) &&
             !is_in_word(text, at + each.text.size());
    });
    result += found != secrets.end() ? found->stand_in : text.substr(at, 1);
    at += found != secrets.end() ? found->text.size() : 1;
  }
  return result;
}

Case anonymous(Case test) {
  for (Buffer& buffer : test.buffers) hide(buffer.name);
  for (Shader& shader : test.shaders) {
    if (anonymous(shader.name) != shader.name)
      shader.name = "module" + std::to_string(&shader - test.shaders.data());
    for (Instruction& each : shader.module.instructions)
      if (is_debug(each.op)) hide_string_of(each);
  }
  for (Case& earlier : test.prelude) earlier = anonymous(std::move(earlier));
  std::ranges::for_each(test.history, hide);
  return test;
}

Finding anonymous(Finding finding) {
  hide(finding.title);
  hide(finding.message);
  for (StackFrame& frame : finding.stack) hide(frame.library);
  if (finding.first_wrong) {
    hide(finding.first_wrong->text);
    std::ranges::for_each(finding.first_wrong->operands, hide);
  }
  return finding;
}

}  // namespace spvhunt
