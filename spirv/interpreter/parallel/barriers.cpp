// Control barriers and memory barriers.

#include "spirv/interpreter/machine.h"

namespace spvhunt {
namespace {

using spv::MemorySemanticsMask;
using spv::Scope;

// `details` holds the execution scope, the memory scope and the semantics.
void memory_barrier(Machine& machine, const Action& action) {
  using enum MemorySemanticsMask;
  const auto has = [&](MemorySemanticsMask bit) { return (action.details[2] & word(bit)) != 0; };
  const bool is_two_way = has(AcquireRelease) || has(SequentiallyConsistent);
  if (!is_two_way || !covers_group(Scope{action.details[1]})) {
    if (is_two_way || has(Acquire) || has(Release)) machine.ordering.note_other_synchronization();
    return;
  }
  uint32_t classes = 0;
  for (const auto& [bit, memory] : {std::pair{UniformMemory, MemoryClass::Buffer},
                                    {WorkgroupMemory, MemoryClass::Workgroup},
                                    {ImageMemory, MemoryClass::Image},
                                    {OutputMemory, MemoryClass::Output}})
    if (has(bit)) classes |= 1U << word(memory);
  machine.ordering.release(machine.active, classes);
}

void control_barrier(Machine& machine, const Action& action) {
  const bool of_group = Scope{action.details[0]} == Scope::Workgroup;
  const auto needed = of_group ? Convergence::WithGroup : Convergence::WithSubgroup;
  const Convergence::Snapshot& whole = machine.convergence.wholeness(machine.active);
  for (const Lane lane : machine.active) {
    if (of_group && (whole[lane] & needed) == 0)
      throw Halt{true, "not all invocations of the workgroup reach the barrier", lane};
    if (!machine.convergence.holds(lane, needed))
      unsupported("a barrier where control flow need not have reconverged");
  }
  memory_barrier(machine, action);
  if (!of_group) return machine.ordering.note_other_synchronization();
  // In a tessellation control stage it orders the outputs, whatever its semantics.
  machine.ordering.release(machine.active, 1U << word(MemoryClass::Output));
  machine.ordering.synchronize(machine.active);
}

}  // namespace

bool covers_group(Scope scope) { return scope <= Scope::Workgroup || scope == Scope::QueueFamily; }

void decode_barrier(Program& program, Action& action) {
  const Op op = action.source->op;
  if (op != Op::OpControlBarrier && op != Op::OpMemoryBarrier) return;
  action.run = op == Op::OpControlBarrier ? control_barrier : memory_barrier;
  if (op == Op::OpControlBarrier)
    program.note_collective();
  else
    action.details.push_back(word(Scope::Invocation));
  for (const Id id : action.source->operands)
    action.details.push_back(static_cast<uint32_t>(program.constant(id)));
}

}  // namespace spvhunt
