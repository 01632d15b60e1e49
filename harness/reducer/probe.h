// Finds the first wrong value in one run, by giving every value an output of its own.
#pragma once

#include "harness/reducer/subject.h"

namespace spvhunt {

struct Probe {
  struct Watch {
    Id id;
    uint32_t component;
    uint32_t shift;  // 32 for the upper half of a 64-bit integer; any float is watched as 32 bits
  };

  Case test;
  uint32_t buffer = 0;
  // By the first of the words, one for each invocation, that it goes to.
  std::map<uint32_t, Watch> watches;

  const Watch* watch_at(const Difference& wrong) const;
};

// Nothing when the subject is too large, or has no value to watch.
std::optional<Probe> make_probe(const Subject& subject, uint32_t shader);

}  // namespace spvhunt
