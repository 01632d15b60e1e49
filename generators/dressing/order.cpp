#include "generators/dressing/dressing.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// A block is free to come once any block that jumps to it has: its dominators are on that path.
// Unreachable blocks may use any value before them, so they go last.
std::vector<uint32_t> draw_order(const Flow& flow, uint32_t count, Choices& choices) {
  std::vector<uint32_t> order;
  std::vector<uint32_t> free{0};
  std::vector<bool> met(count);
  met[0] = true;
  while (!free.empty()) {
    std::swap(free[choices.below(free.size())], free.back());
    order.push_back(free.back());
    free.pop_back();
    for (const uint32_t next : flow.successors(order.back())) {
      if (!met[next]) free.push_back(next);
      met[next] = true;
    }
  }
  for (uint32_t i = 0; i < count; ++i)
    if (!met[i]) order.push_back(i);
  return order;
}

}  // namespace

void reorder_blocks(Module& module, Choices& choices) {
  const Outline outline(module);
  Instructions reordered = module.instructions;
  for (const FunctionRange& function : outline.functions()) {
    size_t next = function.blocks[0].first;
    for (const uint32_t index :
         draw_order(Flow(outline, function), size32(function.blocks), choices))
      for (size_t i = function.blocks[index].first; i <= function.blocks[index].last; ++i)
        reordered[next++] = module.instructions[i];
  }
  module.instructions = std::move(reordered);
}

void scatter_ids(Module& module, Choices& choices) {
  std::vector<Id> ids(module.bound);
  const uint32_t spread = choices.among({1U, 2U, 9U});
  for (uint32_t i = 1; i < ids.size(); ++i) {
    ids[i] = i * spread - choices.below(spread);
    std::swap(ids[i], ids[choices.between(1, i)]);
  }
  for (Instruction& each : module.instructions) {
    each.result = ids[each.result];
    for_each_id(each, [&](Id& id) { id = ids[id]; });
  }
  module.bound *= spread;
}

}  // namespace spvhunt
