#include "spirv/interpreter/graphics/stream.h"

#include "spirv/semantics/integer.h"

namespace spvhunt {

Datum Datum::within(const Interval& range, Type scalar) {
  if (range.is_poison) return {};
  if (!range.is_known()) return open();
  if (scalar->is_float())
    return {0, range.is_point() ? 0 : open_mark,
            Arithmetic({scalar->width}).rounded(range.low, range.high)};
  if (!range.is_point()) return open();
  return exact(static_cast<uint64_t>(static_cast<int64_t>(range.low)) & low_bits(scalar->width));
}

Datum Datum::read(Machine& machine, Cell cell, Lane lane, Type scalar) {
  const MarkedBits held = machine.get(cell, lane);
  Datum datum{held.bits, held.mark & doubts};
  if (Reals::is_numbered(held.mark) || (scalar->is_float() && datum.doubt == 0))
    datum.real = machine.reals.read(held, scalar->width);
  return datum;
}

// No float control holds between stages: a zero may lose its sign and a denormal be flushed.
void Datum::write(Machine& machine, Cell cell, Lane lane, Type scalar) const {
  MarkedBits held{bits, doubt};
  if (real && (doubt & poison_mark) == 0) {
    if (scalar->is_float())
      held = machine.reals.write(Arithmetic({scalar->width}).read(*real), scalar->width);
    else if (scalar->width >= 16)
      held.mark |= machine.reals.write(*real, scalar->width).mark & ~doubts;
  } else if (doubt == poison_mark) {
    held.bits = machine.poison_bits() & low_bits(scalar->width);
  }
  machine.set(cell, lane, held.bits, held.mark);
}

Interval Datum::range(Type scalar) const {
  if ((doubt & poison_mark) != 0) return Interval::poison();
  if (scalar->is_float())
    return real && real->is_finite() ? Interval{real->low, real->high} : Interval();
  if (doubt != 0) return {};
  const Int number{bits, scalar->width};
  return Interval::exactly(scalar->is_signed ? static_cast<double>(number.as_signed())
                                             : static_cast<double>(bits));
}

bool Datum::operator==(const Datum& other) const {
  if (doubt != other.doubt || real.has_value() != other.real.has_value()) return false;
  if (!real) return doubt != 0 || bits == other.bits;
  return real->low == other.real->low && real->high == other.real->high &&
         (doubt != 0 || bits == other.bits);
}

Datum either(const Datum& a, const Datum& b, Type scalar) {
  if (a == b) return a;
  if (scalar->is_float()) return Datum::within(hull(a.range(scalar), b.range(scalar)), scalar);
  return {a.bits, a.doubt | b.doubt | open_mark};
}

Interval Stream::builtin(uint32_t vertex, spv::BuiltIn which, uint32_t leaf) const {
  const std::optional<uint32_t> port = find_port(ports, which, leaf);
  return port ? vertices[vertex][*port].range(ports[*port].type) : Interval::poison();
}

}  // namespace spvhunt
