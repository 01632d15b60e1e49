// The parts that each case goes through, at a tiny size, the usual one and ten times that.

#include <benchmark/benchmark.h>

#include "generators/generate.h"
#include "spirv/interpreter/interpreter.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

std::vector<Case> cases_of_size(int64_t size) {
  std::vector<Case> cases;
  cases.reserve(50);
  for (uint64_t seed = 0; seed < 50; ++seed)
    cases.push_back(generate(seed + 7'000'000, static_cast<uint32_t>(size)));
  return cases;
}

template <class Work>
void over_cases(benchmark::State& state, const Work& work) {
  const std::vector<Case> cases = cases_of_size(state.range(0));
  size_t next = 0;
  size_t instructions = 0;
  for ([[maybe_unused]] auto turn : state) {
    const Case& test = cases[next++ % cases.size()];
    benchmark::DoNotOptimize(work(test));
    instructions += test.shaders[0].module.instructions.size();
  }
  state.SetItemsProcessed(static_cast<int64_t>(instructions));
}

void generation(benchmark::State& state) {
  uint64_t seed = 9'000'000;
  size_t instructions = 0;
  for ([[maybe_unused]] auto turn : state) {
    const Case test = generate(seed++, static_cast<uint32_t>(state.range(0)));
    benchmark::DoNotOptimize(write_module(test.shaders[0].module));
    instructions += count_instructions(test);
  }
  state.SetItemsProcessed(static_cast<int64_t>(instructions));
}

void reference(benchmark::State& state) {
  over_cases(state, [](const Case& test) { return interpret(test); });
}

void write_and_parse(benchmark::State& state) {
  over_cases(state,
             [](const Case& test) { return parse_module(write_module(test.shaders[0].module)); });
}

BENCHMARK(generation)->Arg(200)->Arg(2000)->Arg(20'000)->Unit(benchmark::kMillisecond);
BENCHMARK(reference)->Arg(200)->Arg(2000)->Arg(20'000)->Unit(benchmark::kMillisecond);
BENCHMARK(write_and_parse)->Arg(200)->Arg(2000)->Arg(20'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace spvhunt
