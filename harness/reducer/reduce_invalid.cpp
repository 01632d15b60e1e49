#include "harness/reducer/halving.h"
#include "harness/reducer/reducer.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

using Positions = std::vector<size_t>;

// What can go without leaving a use behind; with `any`, all.
Positions removable(const Module& module, bool any) {
  std::set<Id> used;
  for (const Instruction& each : module.instructions)
    if (each.op != Op::OpName && each.op != Op::OpDecorate)
      for_each_id(each, [&](Id id) { used.insert(id); });
  Positions positions;
  for (size_t i = 0; i < module.instructions.size(); ++i) {
    const Instruction& each = module.instructions[i];
    const bool is_structure = is_terminator(each.op) || is_merge(each.op) ||
                              each.op == Op::OpLabel || each.op == Op::OpFunction ||
                              each.op == Op::OpFunctionEnd;
    if (any || (!is_structure && !used.contains(each.result))) positions.push_back(i);
  }
  return positions;
}

void remove(Module& module, std::span<const size_t> positions) {
  std::set<Id> gone;
  Instructions kept;
  for (size_t i = 0; i < module.instructions.size(); ++i)
    if (std::ranges::binary_search(positions, i))
      gone.insert(module.instructions[i].result);
    else
      kept.push_back(module.instructions[i]);
  std::erase_if(kept, [&](const Instruction& each) {
    return (each.op == Op::OpName || each.op == Op::OpDecorate) && !each.operands.empty() &&
           gone.contains(each.operands[0]);
  });
  module.instructions = std::move(kept);
}

}  // namespace

Reduction reduce_invalid(Case start, std::span<Runner* const> runners, const Interest& interest,
                         const ReduceOptions& options) {
  Reduction result{std::move(start)};
  const auto sweep = [&](bool any) {
    Positions positions;
    const auto count = [&] {
      return (positions = removable(result.test.shaders[0].module, any)).size();
    };
    return try_halves(count, 1, runners.size(), [&](std::span<const Chunk> chunks) {
      std::vector<Case> candidates(chunks.size(), result.test);
      result.tests += chunks.size();
      const std::optional<size_t> taken = first_true(chunks.size(), [&](size_t i) {
        remove(candidates[i].shaders[0].module,
               std::span(positions).subspan(chunks[i].first, chunks[i].end - chunks[i].first));
        return interest(*runners[i], candidates[i], {.status = Status::Unsupported}).has_value();
      });
      if (!taken) return taken;
      result.test = std::move(candidates[*taken]);
      if (options.on_progress) options.on_progress(result.test);
      return taken;
    });
  };
  try {
    // Long runs of anything come first, as they can take whole functions.
    while (sweep(true) || sweep(false)) {
    }
  } catch (const Interrupted&) {
    result.complete = false;
  }
  return result;
}

}  // namespace spvhunt
