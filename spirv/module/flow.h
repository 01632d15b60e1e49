// The control-flow graph of one function. Blocks are named by their index in FunctionRange::blocks.
#pragma once

#include "spirv/module/outline.h"

namespace spvhunt {

class Flow {
 public:
  Flow(const Outline& outline, const FunctionRange& function);

  uint32_t index_of(Id label) const;
  const std::vector<uint32_t>& successors(uint32_t block) const { return successors_[block]; }
  const std::vector<uint32_t>& predecessors(uint32_t block) const { return predecessors_[block]; }
  bool is_reachable(uint32_t block) const { return dominators_[block] != none; }
  // False when either block is unreachable.
  bool dominates(uint32_t above, uint32_t below) const;

  // Each construct's blocks come before its continue target, and those before its merge block.
  // Holds the reachable blocks and the merge blocks and continue targets that they name.
  const std::vector<uint32_t>& structured_order() const { return order_; }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  void order_blocks();
  void find_dominators();

  const Outline& outline_;
  const FunctionRange& function_;
  std::vector<std::vector<uint32_t>> successors_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> dominators_;
};

}  // namespace spvhunt
