#include <fmt/core.h>

#include "bench/figures.h"
#include "tests/support/planted_faults.h"

namespace spvhunt {
namespace {

// No test and no tuning uses these seeds.
constexpr uint64_t first_seed = 500'000'000;

}  // namespace

void validity_figure(Catalog& catalog, const FigureArguments& arguments) {
  const uint64_t count = std::stoull(arguments.at(0));
  std::atomic<uint64_t> illegal = 0;
  std::atomic<uint64_t> not_defined = 0;
  in_parallel(catalog, count, [&](Runner& runner, uint64_t i) {
    const Case test = generate(first_seed + i);
    if (const auto complaint = runner.why_illegal(test)) {
      ++illegal;
      return fmt::print("seed {}: {}\n", first_seed + i, *complaint);
    }
    if (const Outcome outcome = interpret(test);
        outcome.status != Status::Defined || outcome.stored_poison()) {
      ++not_defined;
      fmt::print("seed {}: {}\n", first_seed + i, describe_stop(test, outcome));
    }
  });
  fmt::print("{} cases under {}: {} not legal, {} not defined\n", count,
             catalog.find("val").full_name(), illegal.load(), not_defined.load());
}

// A change that makes the run undefined, such as to an index, is left out: it proves nothing.
void sensitivity_figure(Catalog& catalog, const FigureArguments& arguments) {
  constexpr int changes_per_case = 10;
  std::atomic<uint64_t> seen = 0;
  std::atomic<uint64_t> unseen = 0;
  std::atomic<uint64_t> left_out = 0;
  in_parallel(catalog, std::stoull(arguments.at(0)), [&](Runner&, uint64_t i) {
    const Case test = generate(first_seed + i);
    const Outcome reference = interpret(test);
    Choices choices(i);
    for (int change = 0; change < changes_per_case; ++change) {
      const Verdict verdict =
          judge_translation(with_one_changed_result(test, reference, choices), reference).verdict;
      ++(verdict == Verdict::WrongResult ? seen : verdict == Verdict::Pass ? unseen : left_out);
    }
  });
  fmt::print(
      "one flipped bit reached an output in {} of {} changes: {:.1f}%; {} more made the run "
      "undefined or endless\n",
      seen.load(), seen + unseen, percent(seen, seen + unseen), left_out.load());
}

}  // namespace spvhunt
