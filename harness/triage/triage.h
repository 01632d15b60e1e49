// Decides whether a failure is a known bug or a new one, and files it.
#pragma once

#include "harness/triage/diagnosis.h"
#include "harness/triage/knowledge.h"

namespace spvhunt {

struct Filed {
  KnownFinding finding;
  bool is_new = false;
};

// Told of each finding that a reduction ends in. Says whether that happens often enough to keep
// whole cases off its routes.
using IsFrequent = absl::FunctionRef<bool(const std::string& id)>;

class Triage {
 public:
  Triage(Knowledge& knowledge, bool reduces) : knowledge_(knowledge), reduces_(reduces) {}

  // Without a reduction: by its symptom, or by which known trigger it cannot fail without. When it
  // fails without any of them, the failure becomes that of the case without them.
  KnownFinding recognise(Runner& runner, Failure& failure) const;

  // Reduces and groups a confirmed failure. For a known bug, learns what steering missed.
  Filed file(Runner& runner, Failure failure, IsFrequent is_frequent);
  // The same in turns. Nothing when the turn is over or the GPU is lost; the failure is then as
  // small as it has become.
  std::optional<Filed> advance(Runner& runner, Failure& failure, Headway& headway,
                               std::optional<Seconds> turn, IsFrequent is_frequent);
  // Of a case that has hung or lost a GPU, where no experiment can be made.
  Filed file_loss(Runner& runner, const Failure& failure);

 private:
  Filed file_unreduced(Runner& runner, const Failure& failure);
  std::optional<Filed> advance_on_mutants(Runner& runner, Failure& failure, Headway& headway,
                                          std::optional<Seconds> turn);
  Filed group(Runner& runner, const Failure& reduced, Finding finding, const Case& original,
              const Target& found_on, IsFrequent is_frequent);
  // Saves what `learn_more` adds to a new finding, which is listed already.
  Filed complete(const Finding& finding, absl::FunctionRef<void()> learn_more);
  KnownFinding find_twin(Runner& runner, const Failure& reduced, const Finding& finding) const;
  // Gives `again` a remedy, if its trigger will not keep the twin's bug away.
  void mend_steering(Runner& runner, const Finding& twin, const Failure& reduced, Finding& again,
                     const Target& found_on, bool is_frequent);
  KnownFinding absorb(Runner& runner, const Finding& twin, const Failure& reduced, Finding again);
  std::mutex& grouping_of(const std::string& blame);

  Knowledge& knowledge_;
  bool reduces_;
  std::mutex mutex_;
  // Two threads with one bug must not both find that it has no twin.
  std::map<std::string, std::mutex> grouping_;
  // By id: how many reductions in a row have taught nothing about a bug that steering misses.
  std::map<std::string, uint32_t> fruitless_;
};

}  // namespace spvhunt
