#include "harness/run/comparison.h"

#include <bit>
#include <cmath>

#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// About what Vulkan allows its least exact functions.
constexpr float float_tolerance = 1.0F / 1024;

// Small integers read as denormals and small negative ones as NaNs, so neither of those is close.
bool are_close_floats(uint32_t left, uint32_t right) {
  const auto a = std::bit_cast<float>(left);
  const auto b = std::bit_cast<float>(right);
  if (a == b) return true;
  return std::isnormal(a) && std::isnormal(b) && std::abs(a - b) <= std::abs(a) * float_tolerance;
}

bool sees_order_of_atomics(const Module& module) {
  std::set<Id> results;
  bool seen = false;
  for (const Instruction& each : module.instructions) {
    for_each_id(each, [&](Id id) { seen |= results.contains(id); });
    if (!name_of(each.op).starts_with("OpAtomic")) continue;
    results.insert(each.result);
    seen |= each.op == Op::OpAtomicStore || each.op == Op::OpAtomicExchange ||
            each.op == Op::OpAtomicCompareExchange;
  }
  return seen;
}

bool relaxes_precision(const Instruction& each) {
  return (each.op == Op::OpDecorate || each.op == Op::OpMemberDecorate) &&
         each.operands[each.op == Op::OpDecorate ? 1 : 2] ==
             word(spv::Decoration::RelaxedPrecision);
}

}  // namespace

std::string to_string(Likeness likeness) {
  constexpr const char* names[] = {"same", "close", "inconclusive", "different"};
  return names[word(likeness)];
}

void Latitude::add(const Case& test) {
  for (const auto& [name, module] : test.shaders) {
    has_floats |= std::ranges::count(module.instructions, Op::OpTypeFloat, &Instruction::op) != 0;
    if (std::ranges::any_of(module.instructions, relaxes_precision))
      excuse = "RelaxedPrecision lets each driver choose a width";
    if (sees_order_of_atomics(module)) excuse = "atomic operations may run in any order";
    for (const spv::Capability capability : capabilities_of(module))
      if (const std::string text = name_of("Capability", word(capability));
          text.starts_with("Group") || text.starts_with("Subgroup"))
        excuse = "each driver chooses its subgroups";
  }
  // One rounding can turn a branch, so no size of difference rules it out.
  if (has_floats) excuse = "the shader has floats, which each driver may round its own way";
}

Comparison compare_outputs(const std::vector<Bytes>& left, const std::vector<Bytes>& right,
                           const Latitude& latitude) {
  Comparison comparison;
  for (uint32_t buffer = 0; buffer < left.size(); ++buffer) {
    if (left[buffer] == right[buffer]) continue;
    const Words a = to_words(left[buffer]);
    const Words b = to_words(right[buffer]);
    for (uint32_t at = 0; at < a.size(); ++at)
      if (a[at] != b[at] && !(latitude.has_floats && are_close_floats(a[at], b[at])))
        return {latitude.excuse.empty() ? Likeness::Different : Likeness::Inconclusive,
                {buffer, at, a[at], b[at]},
                latitude.excuse};
    comparison.likeness = Likeness::Close;
  }
  return comparison;
}

}  // namespace spvhunt
