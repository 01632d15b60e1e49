// One input on the reference and along each route.
#pragma once

#include "corpus/import/input.h"
#include "harness/run/comparison.h"
#include "oracles/routes/runner.h"

namespace spvhunt {

struct RouteResult {
  std::string route;
  Judgement judgement;
  RepeatRate rate{1, 1};
  std::vector<ExpectResult> expects;
};

// Of the routes that ran on a driver, the first and the one least like it.
struct DriverComparison {
  std::vector<std::string> routes;
  std::string other;
  Comparison comparison;
};

struct Examination {
  Outcome reference;
  std::string reason;  // why the reference stopped
  std::string poison;  // where an undefined value was first stored
  std::vector<ExpectResult> expects;
  std::vector<RouteResult> results;
  // Only when the reference cannot run the input.
  std::optional<DriverComparison> drivers;

  // A target failed, drivers disagree, or an EXPECT is not met.
  bool found_something() const;
  // Empty when some route did check the input.
  std::string why_unchecked() const;
};

// An undefined shader can blame no target, so then drivers run only to show its EXPECT lines.
Examination examine(Runner& runner, const Input& input, std::vector<Route> routes);

}  // namespace spvhunt
