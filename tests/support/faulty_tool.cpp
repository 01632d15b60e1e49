#include "tests/support/faulty_tool.h"

#include "corpus/import/input.h"
#include "oracles/tools/tools.h"
#include "tests/support/cli.h"
#include "tests/support/planted_faults.h"

namespace spvhunt {

std::string faulty_command(const std::string& faults) {
  return shell_quoted(built_file("faulty_tool").string()) + " {in} {out} " + faults;
}

Case case_with(const std::string& opcode, uint32_t size) {
  for (uint64_t seed = 0;; ++seed) {
    Case test = generate(seed, size, {.features = Features::parse("-graphics,-pixels,-images")});
    Case changed = test;
    changed.shaders[0].module = with_faults(test.shaders[0].module, {opcode});
    if (judge_translation(changed, interpret(test)).verdict == Verdict::WrongResult) return test;
  }
}

std::string header_field(const std::string& name, const std::string& key) {
  const std::string text = read_text(source_file("corpus/known-bugs/" + name + ".spvasm"));
  const size_t first = text.find("; " + key + ": ") + key.size() + 4;
  return text.substr(first, text.find('\n', first) - first);
}

std::vector<Case> draws_with_faulty_nested_outputs(size_t count) {
  std::vector<Case> draws;
  for (uint64_t seed = 0; draws.size() < count; ++seed) {
    if (seed == 5000) throw std::logic_error("too few such draws are generated");
    Case test = generate(seed, 500, {Features::parse("none,+structs,vectors,+graphics")});
    Case faulty = test;
    faulty.shaders[0].module = with_faulty_nested_outputs(test.shaders[0].module);
    if (faulty.shaders != test.shaders && judge_translation(faulty, interpret(test)).failed())
      draws.push_back(std::move(test));
  }
  return draws;
}

Case known_bug(const std::string& name, Toolbox& toolbox) {
  const std::string tool = header_field(name, "tool");
  const InputOptions options{.buffers = {"0:0=u32:" + header_field(name, "input")},
                             .opt_passes = tool.starts_with("spirv-opt ") ? tool.substr(10) : ""};
  return load_input(source_file("corpus/known-bugs/" + name + ".spvasm"), options, toolbox);
}

}  // namespace spvhunt
