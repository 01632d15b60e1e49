// Hints to the compiler, and the shader clock.

#include "spirv/interpreter/machine.h"

namespace spvhunt {
namespace {

void expect(Machine& machine, const Action& action) {
  machine.copy(action.result.first, action.operands[0].first, action.result.leaves(),
               machine.active);
}

void assume(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active)
    if (machine.known_bits(action.operands[0].first, lane, "an assumption") == 0)
      throw Halt{true, "the assumption is false", lane};
}

void read_clock(Machine& machine, const Action& action) {
  for (uint32_t i = 0; i < action.result.leaves(); ++i)
    for (const Lane lane : machine.active) machine.set(action.result.first + i, lane, 0, open_mark);
}

}  // namespace

void decode_extension(Program& program, Action& action) {
  switch (action.source->op) {
    case Op::OpExpectKHR: action.run = expect; break;
    case Op::OpAssumeTrueKHR: action.run = assume; break;
    case Op::OpReadClockKHR: action.run = read_clock; break;
    default: return;
  }
  action.operands.push_back(program.register_of(action.source->operands[0]));
}

}  // namespace spvhunt
