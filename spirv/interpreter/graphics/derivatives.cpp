#include "spirv/interpreter/graphics/derivatives.h"

namespace spvhunt {
namespace {

// The bit of a lane's number that tells its column in the quad, and its row.
constexpr Lane along_x = 1;
constexpr Lane along_y = 2;

Real difference(Machine& machine, Cell cell, Lane lane, uint32_t width, Lane axis, bool is_fine) {
  const Arithmetic arithmetic({width});
  const auto value_at = [&](int at) {
    const MarkedBits held = machine.get(cell, static_cast<Lane>(at));
    return (held.mark & poison_mark) != 0 ? Real()
                                          : arithmetic.read(machine.reals.read(held, width));
  };
  const auto across = [&](int at) {
    return arithmetic.subtract(value_at(at | axis), value_at(at & ~axis));
  };
  const Real own = across(lane);
  const Real other = is_fine ? own : across(lane ^ (along_x + along_y - axis));
  if (!own.is_finite() || !other.is_finite()) return {};
  return Real::between(std::min(own.low, other.low), std::max(own.high, other.high));
}

Real magnitude(const Real& value) {
  if (!value.is_finite()) return {};
  return Real::between(std::max({value.low, -value.high, 0.0}), value.size());
}

// The opcodes run DPdx, DPdy, Fwidth: plain, then fine, then coarse.
void derive(Machine& machine, const Action& action) {
  const uint32_t number = word(action.source->op) - word(Op::OpDPdx);
  const uint32_t width = action.result.type->width;
  if (machine.active.size() != machine.shape.size)
    throw Halt{true, "not all invocations of the primitive reach the derivative",
               machine.active[0]};
  for (const Lane lane : machine.active) {
    if (!machine.convergence.holds(lane, Convergence::WithGroup))
      unsupported("a derivative where control flow need not have reconverged");
    for (uint32_t i = 0; i < action.result.leaves(); ++i) {
      const auto along = [&](Lane axis) {
        return difference(machine, action.operands[0].first + i, lane, width, axis,
                          number / 3 == 1);
      };
      const Real result = number % 3 == 2 ? Arithmetic({width}).add(magnitude(along(along_x)),
                                                                    magnitude(along(along_y)))
                                          : along(number % 3 == 0 ? along_x : along_y);
      const MarkedBits held = machine.reals.write(result, width);
      machine.set(action.result.first + i, lane, held.bits, held.mark);
    }
  }
}

}  // namespace

std::array<Real, 2> derivatives_of(Machine& machine, Cell cell, Lane lane, uint32_t width) {
  if (machine.program().stage() != StageKind::Fragment ||
      machine.active.size() != machine.shape.size ||
      !machine.convergence.holds(lane, Convergence::WithGroup))
    return {};
  return {difference(machine, cell, lane, width, along_x, false),
          difference(machine, cell, lane, width, along_y, false)};
}

void decode_derivative(Program& program, Action& action) {
  if (action.source->op < Op::OpDPdx || action.source->op > Op::OpFwidthCoarse) return;
  action.run = derive;
  action.operands = {program.register_of(action.source->operands[0])};
  program.note_collective();
}

}  // namespace spvhunt
