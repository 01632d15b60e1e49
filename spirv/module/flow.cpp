#include "spirv/module/flow.h"

#include "spirv/module/operands.h"

namespace spvhunt {

Flow::Flow(const Outline& outline, const FunctionRange& function)
    : outline_(outline),
      function_(function),
      successors_(function.blocks.size()),
      predecessors_(function.blocks.size()),
      dominators_(function.blocks.size(), none) {
  if (function.blocks.empty()) return;
  for (uint32_t block = 0; block < function.blocks.size(); ++block)
    for (const Id label : targets_of(outline.module().instructions[function.blocks[block].last])) {
      const uint32_t target = index_of(label);
      successors_[block].push_back(target);
      predecessors_[target].push_back(block);
    }
  order_blocks();
  find_dominators();
}

uint32_t Flow::index_of(Id label) const {
  const auto found = std::ranges::lower_bound(function_.blocks, outline_.position_of(label), {},
                                              &BlockRange::first);
  if (found == function_.blocks.end() || found->label != label)
    throw std::out_of_range("a branch leaves its function");
  return static_cast<uint32_t>(found - function_.blocks.begin());
}

// Reverse postorder, visiting a header's merge block and continue target first so they end up last.
void Flow::order_blocks() {
  struct Visit {
    uint32_t block;
    bool leaving;
  };
  std::vector<bool> seen(successors_.size());
  std::vector<Visit> stack{{0, false}};
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    if (visit.leaving) order_.push_back(visit.block);
    if (seen[visit.block]) continue;
    seen[visit.block] = true;
    stack.push_back({visit.block, true});
    for (const uint32_t next : successors_[visit.block]) stack.push_back({next, false});
    const BlockRange& range = function_.blocks[visit.block];
    for (const Id label : {range.continue_target, range.merge})
      if (label != 0) stack.push_back({index_of(label), false});
  }
  std::ranges::reverse(order_);
}

// Structured flow is reducible, so one pass that ignores back edges is enough.
void Flow::find_dominators() {
  std::vector<uint32_t> rank(successors_.size());
  for (uint32_t i = 0; i < order_.size(); ++i) rank[order_[i]] = i;
  dominators_[0] = 0;
  for (const uint32_t block : std::span(order_).subspan(1)) {
    uint32_t common = none;
    for (uint32_t other : predecessors_[block]) {
      if (!is_reachable(other)) continue;
      if (common == none) common = other;
      while (common != other)
        if (rank[common] > rank[other])
          common = dominators_[common];
        else
          other = dominators_[other];
    }
    dominators_[block] = common;
  }
}

bool Flow::dominates(uint32_t above, uint32_t below) const {
  if (!is_reachable(below)) return false;
  while (below != above && below != 0) below = dominators_[below];
  return below == above;
}

}  // namespace spvhunt
