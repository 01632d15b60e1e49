#include "spirv/interpreter/parallel/subgroups.h"

#include <fmt/core.h>

#include <bit>

namespace spvhunt {

std::optional<Lane> Tangle::at(uint64_t place) const {
  if (place > UINT16_MAX || !std::ranges::binary_search(lanes, start + place)) return std::nullopt;
  return static_cast<Lane>(start + place);
}

void for_each_tangle(Machine& machine, const Action& action,
                     absl::FunctionRef<void(const Tangle&)> visit) {
  std::vector<Lane> sorted(machine.active.begin(), machine.active.end());
  std::ranges::sort(sorted);
  const uint32_t promises = machine.program().reconvergence();
  for (Lanes rest = sorted; !rest.empty();) {
    const Lane start = machine.shape.subgroup_start(rest[0]);
    const auto end = std::ranges::lower_bound(rest, start + machine.shape.lanes_in_subgroup(start));
    const Tangle tangle{start, {rest.begin(), end}};
    rest = {end, rest.end()};
    visit(tangle);
    if (std::ranges::all_of(tangle.lanes, [&](Lane lane) {
          return machine.convergence.holds(lane, static_cast<Convergence::Promise>(promises));
        }))
      continue;
    for (uint32_t i = 0; i < action.result.leaves(); ++i)
      for (const Lane lane : tangle.lanes) machine.marks(action.result.first + i)[lane] = open_mark;
  }
}

void require_uniform(Machine& machine, const Tangle& tangle, Register operand, const char* what) {
  for (Cell cell = operand.first; cell < operand.first + operand.leaves(); ++cell)
    for (const Lane lane : tangle.lanes)
      if (machine.known_bits(cell, lane, what) != machine.bits(cell)[tangle.lanes[0]])
        throw Halt{true, fmt::format("{} differs within the subgroup", what), lane};
}

uint32_t cluster_size(Machine& machine, Register operand) {
  const uint64_t size = machine.known_bits(operand.first, machine.active[0], "a cluster's size");
  if (!std::has_single_bit(size) || size > machine.shape.subgroup_size)
    throw Halt{true, "the cluster's size is no power of two within the subgroup's",
               machine.active[0]};
  return static_cast<uint32_t>(size);
}

void decode_as_subgroup_operation(Program& program, Action& action, Handler run, size_t first) {
  action.run = run;
  for (const Id id : std::span(action.source->operands).subspan(first))
    action.operands.push_back(program.register_of(id));
  program.note_subgroup_operation();
}

void decode_subgroup_operation(Program& program, Action& action) {
  // Other stages leave open which invocations share a subgroup.
  if (program.stage() != StageKind::Compute) return;
  for (const auto family : {decode_vote, decode_exchange, decode_reduction})
    if (action.run == nullptr) family(program, action);
}

}  // namespace spvhunt
