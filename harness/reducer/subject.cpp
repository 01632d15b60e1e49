#include "harness/reducer/subject.h"

#include <bit>

#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

uint64_t weight_of(Type type) {
  if (!type) return 0;
  if (type->is_aggregate()) return 60;
  return (type->count - 1) * 60 * uint64_t{type->is_vector()} +
         (type->width > 1 && type->width != 32 ? 20 : 0) + (type->is_signed ? 5 : 0);
}

uint64_t weight_of_bits(uint64_t bits) { return bits <= 1 ? bits : bits < 256 ? 2 : 3; }

uint64_t weight_of(const Module& module) {
  const TypeTable types(module);
  uint64_t weight = word(module.version) != word(Version::V1_3) ? 1 : 0;
  bool in_code = false;
  for (Instruction each : module.instructions) {
    in_code |= each.op == Op::OpFunction;
    weight += (in_code ? 200 + weight_of(types[each.type]) : 40) + each.operands.size();
    if (each.op == Op::OpConstant) weight += weight_of_bits(literal_value(each));
    if (is_specialization(each.op)) weight += 200;
    if (each.op == Op::OpVariable && each.operands.size() > 1) weight += 100;
    if (drop_hint(each)) weight += 10;
  }
  return weight;
}

}  // namespace

std::vector<Writer> Subject::wrong_writers() const {
  std::vector<Writer> writers;
  for (const Difference& each : wrong) {
    const std::vector<Writer>& all = outcome.buffer_traces[each.buffer].writers;
    const int64_t byte = each.word * 4 + std::countr_zero(each.expected ^ each.actual) / 8;
    if (byte >= 0 && byte < std::ssize(all) && all[byte].position != 0)
      writers.push_back(all[byte]);
  }
  std::ranges::stable_sort(writers, {},
                           [](const Writer& each) { return std::pair(each.time, each.position); });
  std::set<std::pair<uint32_t, uint32_t>> seen;
  std::erase_if(writers, [&](const Writer& each) {
    return !seen.emplace(each.shader, each.position).second;
  });
  return writers;
}

Subject recorded(Case test, std::vector<Difference> wrong, uint64_t step_budget) {
  Outcome outcome = interpret(test, {.step_budget = step_budget, .record = true});
  return {std::move(test), std::move(outcome), std::move(wrong)};
}

uint64_t weight_of(const Case& test) {
  uint64_t weight = 100 * (test.steps.size() + test.pipelines.size() + test.buffers.size() +
                           test.features.size());
  for (const Shader& shader : test.shaders) weight += weight_of(shader.module);
  for (const Buffer& buffer : test.buffers) {
    weight += std::bit_width(buffer.bytes.size());
    if (buffer.bytes.size() > 64) weight += 50;
    for (const uint32_t each :
         to_words(std::span(buffer.bytes).first(std::min<size_t>(buffer.bytes.size(), 64))))
      weight += buffer.bytes.size() > 64 ? 0 : weight_of_bits(each);
  }
  for (const Pipeline& pipeline : test.pipelines)
    weight +=
        pipeline.bindings.size() + pipeline.specialization.size() + pipeline.push_constants.size();
  for (const Step& step : test.steps) {
    const auto& [pipeline, groups] = std::get<Dispatch>(step);
    for (const Extent& extent :
         {groups, workgroup_size(test, test.pipelines[pipeline]).value_or(Extent{})})
      for (const uint32_t count : extent) weight += 400 * uint64_t{std::bit_width(count - 1)};
  }
  weight += 10 * test.opt_passes.size();
  for (const Case& earlier : test.prelude) weight += weight_of(earlier);
  return weight;
}

}  // namespace spvhunt
