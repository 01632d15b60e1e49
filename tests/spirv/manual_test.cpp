// The example in docs/assembler.md is the text between the two markers below.

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "spirv/assembler/function_builder.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

// example begins
// Each of four invocations replaces its number n with 0 + 1 + ... + (n - 1).
Module triangle_shader() {
  Assembler assembler(Version::V1_3);
  const Type u32 = assembler.u32();
  const Pointer numbers =
      assembler.storage_buffer({0, 0}, {assembler.runtime_array(u32)}, Access::ReadWrite);
  const Pointer index = assembler.builtin(spv::BuiltIn::LocalInvocationIndex, u32);

  FunctionBuilder code(assembler, assembler.void_type());
  const Pointer mine = code.access(numbers, {0U, code.load(index)});
  const Value count = code.load(mine);
  const Values total = code.counted_loop(
      count, {assembler.u32(0)},
      [&](Value i, const Values& sum) { return Values{code.apply(Op::OpIAdd, {sum[0], i})}; });
  code.store(mine, total[0]);

  assembler.compute_entry(std::move(code).finish(), "main", {.x = 4});
  return std::move(assembler).finish();
}

// Gives 0, 0, 10 and 4950.
Words run_triangle_shader() {
  const Case test{.buffers = {{"numbers", to_bytes(Words{0, 1, 5, 100})}},
                  .shaders = {{"compute", triangle_shader()}},
                  .pipelines = {{.bindings = {{.slot = {0, 0}, .buffer = 0}}}},
                  .steps = {Dispatch{}}};
  const Outcome outcome = interpret(test);
  if (outcome.status != Status::Defined) throw std::runtime_error(describe_stop(test, outcome));
  return to_words(outcome.buffers[0].bytes);
}
// example ends

std::string source_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(SPVHUNT_SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}

TEST(AssemblerManual, TheExampleIsValidAndGivesWhatItSays) {
  EXPECT_EQ(validation_errors(triangle_shader()), "");
  EXPECT_EQ(run_triangle_shader(), (Words{0, 0, 10, 4950}));
}

TEST(AssemblerManual, ThePageShowsThisExample) {
  const std::string source = source_file("tests/spirv/manual_test.cpp");
  const size_t first = source.find('\n', source.find("// example begins"));
  const std::string example = source.substr(first, source.find("// example ends") - first);
  EXPECT_NE(source_file("docs/assembler.md").find("```cpp" + example + "```"), std::string::npos);
}

}  // namespace
}  // namespace spvhunt
