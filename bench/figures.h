// The measurements behind docs/performance.md. Each prints its own result.
#pragma once

#include <absl/functional/function_ref.h>

#include "oracles/routes/runner.h"

namespace spvhunt {

using FigureArguments = std::vector<std::string>;

void validity_figure(Catalog& catalog, const FigureArguments& arguments);
void breadth_figure(Catalog& catalog, const FigureArguments& arguments);
void sensitivity_figure(Catalog& catalog, const FigureArguments& arguments);
void overhead_figure(Catalog& catalog, const FigureArguments& arguments);
void reduction_figure(Catalog& catalog, const FigureArguments& arguments);
void peer_figure(Catalog& catalog, const FigureArguments& arguments);
void stability_figure(Catalog& catalog, const FigureArguments& arguments);
void steering_figure(Catalog& catalog, const FigureArguments& arguments);

// Calls `work(runner, i)` for each i below `count`, on all cores.
void in_parallel(Catalog& catalog, uint64_t count, absl::FunctionRef<void(Runner&, uint64_t)> work);

inline double percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace spvhunt
