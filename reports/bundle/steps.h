// The module as a reader needs it: marked, and with the values that lead to the right answer.
#pragma once

#include "corpus/store/finding.h"

namespace spvhunt {

struct Listing {
  std::vector<std::string> lines;
  std::optional<size_t> marked;  // index into `lines`
  std::string mark;              // what is known about that line
};

// Of the module with the first wrong instruction. A long one is cut down to the part round that.
Listing marked_listing(const Case& test, const Finding& finding);

// The instructions that the wrong one depends on, a line for each, with the values that the
// reference recorded. Empty when no instruction is known to be wrong.
std::string steps_to_expected(const Case& test, const Outcome& recorded, const Finding& finding);

}  // namespace spvhunt
