#include "bench/figures.h"

#include <fmt/core.h>

#include "harness/cli/commands.h"
#include "harness/run/jobs.h"

namespace spvhunt {

void in_parallel(Catalog& catalog, uint64_t count,
                 absl::FunctionRef<void(Runner&, uint64_t)> work) {
  share_among_jobs(catalog, {job_count({})}, count, work, [](size_t /*index*/) {});
}

namespace {

int run(int argc, char** argv) try {
  TargetOptions options;
  for (; argc > 2 && std::string_view(argv[1]) == "--prefix"; argc -= 2, argv += 2)
    options.prefixes.emplace_back(argv[2]);
  const std::string name = argc > 1 ? argv[1] : "";

  const std::map<std::string, void (*)(Catalog&, const FigureArguments&)> figures = {
      {"validity", validity_figure},       {"breadth", breadth_figure},
      {"sensitivity", sensitivity_figure}, {"overhead", overhead_figure},
      {"reduction", reduction_figure},     {"stability", stability_figure},
      {"steering", steering_figure},       {"peer", peer_figure}};
  if (!figures.contains(name) || argc < 3) {
    std::fputs(
        "Usage: bench_figures [--prefix DIR]... FIGURE, which is one of\n"
        "                     validity COUNT\n"
        "                     breadth COUNT\n"
        "                     sensitivity COUNT\n"
        "                     overhead DRIVER COUNT\n"
        "                     reduction FAILURES_PER_ROUTE PEER PEER_SECONDS ROUTE...\n"
        "                     peer SPIRV_FUZZ REFERENCES CPU_SECONDS SEED FOLDER|- ROUTE...\n"
        "                     stability ROUTE COUNT FEATURES\n"
        "                     steering CAMPAIGN_FOLDER\n",
        stderr);
    return 2;
  }
  Catalog catalog(options);
  figures.at(name)(catalog, {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

}  // namespace
}  // namespace spvhunt

int main(int argc, char** argv) {
  spvhunt::serve_if_worker(argc, argv);
  return spvhunt::run(argc, argv);
}
