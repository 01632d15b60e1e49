#pragma once

#include <functional>

#include "harness/reducer/refusals.h"
#include "harness/reducer/subject.h"
#include "oracles/routes/runner.h"

namespace spvhunt {

// The wrong words if the candidate fails as the original does, which may be none; else nothing.
// It is called in several threads at once, each with its own runner.
using Interest =
    std::function<std::optional<std::vector<Difference>>(Runner&, const Case&, const Outcome&)>;

struct ReduceOptions {
  // Whose passes to spell out and shorten.
  const Target* optimizer = nullptr;
  // Set when the test sees only the module, so buffers and dispatches have to stay as they are.
  bool module_only = false;
  // After this, the best case so far is taken for the result. Its prelude then gets as much again.
  std::optional<Seconds> enough_time;
  // Called with each smaller case.
  std::function<void(const Case&)> on_progress;
  // With these, no change that has been refused is tried again, which gives a slightly larger
  // result sooner.
  Refusals* refusals = nullptr;
  // A result that is late keeps its ids, so that the refusals still hold for it.
  bool may_go_on = false;
};

struct Reduction {
  Case test;
  uint64_t tests = 0;
  bool complete = true;  // false when it was interrupted
  bool is_late = false;  // it had `enough_time` before it was done
};

// Every candidate that `interest` sees is legal; if the start is defined, so is each candidate.
// The start must be interesting, with these wrong words.
Reduction reduce(Case start, std::vector<Difference> wrong, std::span<Runner* const> runners,
                 const Interest& interest, const ReduceOptions& options = {});

// For a module that is not valid: whole instructions go, with no regard for what they mean.
Reduction reduce_invalid(Case start, std::span<Runner* const> runners, const Interest& interest,
                         const ReduceOptions& options);

}  // namespace spvhunt
