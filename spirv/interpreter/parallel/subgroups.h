// What the families of subgroup instructions share.
#pragma once

#include <absl/functional/function_ref.h>

#include "spirv/interpreter/machine.h"

namespace spvhunt {

// The lanes of one subgroup that run an instruction together.
struct Tangle {
  Lane start;   // the lane with SubgroupLocalInvocationId 0
  Lanes lanes;  // in order

  // Nothing when that place is not among them.
  std::optional<Lane> at(uint64_t place) const;
};

// Where the device need not run just these lanes together, the result is then left open.
void for_each_tangle(Machine& machine, const Action& action,
                     absl::FunctionRef<void(const Tangle&)> visit);
// Halts unless all its lanes hold the same in that operand.
void require_uniform(Machine& machine, const Tangle& tangle, Register operand, const char* what);
// Halts unless it is a power of two within the subgroup's size.
uint32_t cluster_size(Machine& machine, Register operand);

// Makes `run` the action's handler, with the instruction's operands from `first` on.
void decode_as_subgroup_operation(Program& program, Action& action, Handler run, size_t first);

void decode_vote(Program& program, Action& action);
void decode_exchange(Program& program, Action& action);
void decode_reduction(Program& program, Action& action);

}  // namespace spvhunt
