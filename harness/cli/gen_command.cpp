#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"

namespace spvhunt {

ExitStatus gen_command(const Arguments& arguments) {
  const Profile profile = wanted_profile(arguments);
  const uint64_t count = arguments.count.value_or(1);
  uint64_t instructions = 0;
  for (uint64_t i = 0; i < count; ++i) {
    if (stop_requested()) throw Interrupted();
    const uint64_t seed = arguments.seed.value_or(0) + i;
    const Case test = generate(seed, arguments.size, profile);
    save_case(test, Path(arguments.out) / std::to_string(seed));
    instructions += count_instructions(test);
  }
  if (arguments.json)
    print_json({{"cases", count},
                {"instructions", instructions},
                {"out", std::filesystem::absolute(arguments.out)}});
  else
    fmt::print("Wrote {} case{} with {} instructions to {}\n", count, count == 1 ? "" : "s",
               instructions, arguments.out);
  return NothingFound;
}

}  // namespace spvhunt
