// Two implementations of one shader, on the same random inputs.
#pragma once

#include "harness/run/examination.h"

namespace spvhunt {

struct TwinDifference {
  // Nothing when one side's whole run is undefined.
  std::optional<Difference> word;
  // For each side: empty, or where and why it is undefined.
  std::array<std::string, 2> undefined;
  std::string excuse;
};

struct TwinReport {
  Likeness likeness = Likeness::Same;
  std::string executor = "ref";
  uint64_t compared = 0;
  uint64_t skipped = 0;     // inputs on which both are undefined, or one cannot run
  std::string why_skipped;  // the first time
  uint64_t open_words = 0;  // that the reference fixes on neither side

  // The input that differs or that a route fails on; failing that, the last one.
  uint64_t seed = 0;
  std::array<Input, 2> sides;
  std::array<Examination, 2> exams;
  std::optional<TwinDifference> difference;
};

// Inputs come from consecutive seeds. Both sides also go along `routes`, which may be empty.
TwinReport compare_twins(Runner& runner, const std::array<Path, 2>& paths,
                         const InputOptions& options, const std::vector<Route>& routes,
                         uint64_t count);

}  // namespace spvhunt
