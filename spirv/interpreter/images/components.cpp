#include "spirv/interpreter/images/components.h"

namespace spvhunt {
namespace {

bool is_integer(Numeric numeric) { return numeric == Numeric::UInt || numeric == Numeric::SInt; }

}  // namespace

Interval interval_of(const Real& real) {
  return real.is_finite() ? Interval{real.low, real.high} : Interval();
}

Interval float_in(Machine& machine, Cell cell, Lane lane, uint32_t width) {
  if (machine.doubt(cell, lane) == poison_mark) return Interval::poison();
  const Arithmetic arithmetic({.width = width});
  return interval_of(arithmetic.read(machine.reals.read(machine.get(cell, lane), width)));
}

Interval component_of(Machine& machine, Cell cell, Lane lane, Numeric numeric) {
  if (!is_integer(numeric)) return float_in(machine, cell, lane);
  if (const Mark doubt = machine.doubt(cell, lane); doubt != 0)
    return {.is_poison = doubt == poison_mark};
  const auto bits = static_cast<uint32_t>(machine.bits(cell)[lane]);
  if (numeric == Numeric::UInt) return Interval::exactly(bits);
  return Interval::exactly(static_cast<int32_t>(bits));
}

void set_component(Machine& machine, Cell cell, Lane lane, Numeric numeric, const Interval& value) {
  if (value.is_poison)
    return machine.set(cell, lane, machine.poison_bits() & low_bits(32), poison_mark);
  if (!value.is_known() || (is_integer(numeric) && !value.is_point()))
    return machine.set(cell, lane, 0, open_mark);
  if (is_integer(numeric))
    return machine.set(cell, lane, static_cast<uint32_t>(static_cast<int64_t>(value.low)));
  const double low = round_to(value.low, float_format(32), Direction::Down);
  const double high = round_to(value.high, float_format(32), Direction::Up);
  const auto [bits, mark] =
      machine.reals.write(low == high ? Real::exactly(low) : Real::between(low, high), 32);
  machine.set(cell, lane, bits, mark);
}

}  // namespace spvhunt
