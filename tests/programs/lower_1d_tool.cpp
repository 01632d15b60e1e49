// lower_1d_tool IN.spv OUT.spv [--zero-last]
// The lower-1d pass as a user's tool. With the flag it makes (u, layer, 0) of (u, layer).

#include <cstdio>

#include "oracles/tools/lower_1d.h"
#include "spirv/module/binary.h"
#include "spirv/support/files.h"

int main(int argc, char** argv) try {
  using namespace spvhunt;  // NOLINT(google-build-using-namespace)
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Module original = parse_module(read_bytes(arguments.at(0)));
  Module lowered = lower_1d(original);
  for (Instruction& each : lowered.instructions)
    if (contains(arguments, "--zero-last") && each.op == Op::OpCompositeConstruct &&
        each.result >= original.bound)
      std::swap(each.operands[1], each.operands[2]);
  write_file(arguments.at(1), to_bytes(write_module(lowered)));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
