// SPV_AMD_gcn_shader: the face of a cube that a direction meets, the place on it, and a clock.

#include <spirv/unified1/AMD_gcn_shader.h>

#include "spirv/interpreter/machine.h"

namespace spvhunt {
namespace {

struct Face {
  uint32_t index;  // +X, -X, +Y, -Y, +Z, -Z
  Real major;      // its size
  std::array<Real, 2> across;
};

// Nothing where two faces tie, or may.
std::optional<Face> face_of(const Arithmetic& math, const std::array<Real, 3>& direction) {
  const auto& [x, y, z] = direction;
  if (!std::ranges::all_of(direction, &Real::is_finite)) return std::nullopt;
  for (uint32_t index = 0; index < 6; ++index) {
    const bool is_negative = index % 2 != 0;
    const auto turned = [&](const Real& value) { return is_negative ? math.negate(value) : value; };
    const Real major = turned(direction[index / 2]);
    const auto is_larger_than = [&](const Real& other) {
      return math.orders(major, other) == Order::Greater &&
             math.orders(major, math.negate(other)) == Order::Greater;
    };
    if (!is_larger_than(direction[(index / 2 + 1) % 3]) ||
        !is_larger_than(direction[(index / 2 + 2) % 3]))
      continue;
    if (index / 2 == 1) return Face{index, major, {x, turned(z)}};
    return Face{index, major, {turned(index < 2 ? math.negate(z) : x), math.negate(y)}};
  }
  return std::nullopt;
}

void find_face(Machine& machine, const Action& action) {
  const Arithmetic math({32});
  const Real half = Real::exactly(0.5);
  for (const Lane lane : machine.active) {
    std::array<Real, 3> direction;
    Mark poison = 0;
    for (uint32_t i = 0; i < 3; ++i) {
      const MarkedBits cell = machine.get(action.operands[0].first + i, lane);
      poison |= cell.mark & poison_mark;
      direction[i] = math.read(machine.reals.read(cell, 32));
    }
    const std::optional<Face> face = poison == 0 ? face_of(math, direction) : std::nullopt;
    for (uint32_t i = 0; i < action.result.leaves(); ++i) {
      Real value;
      if (face && action.result.leaves() == 1) value = Real::exactly(face->index);
      if (face && action.result.leaves() == 2)
        value = math.inherited(
            math.add(math.multiply(math.divide(face->across[i], face->major), half), half));
      const auto [bits, mark] = machine.reals.write(value, 32);
      machine.set(action.result.first + i, lane, bits, mark);
    }
  }
}

void read_time(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active) machine.set(action.result.first, lane, 0, open_mark);
}

bool is_floats(Type type, uint32_t count) {
  return type->is_float() && type->width == 32 && type->count == count;
}

}  // namespace

// The validator does not check this set's types.
void decode_cube_face(Program& program, Action& action) {
  const Operands& words = action.source->operands;
  if (program.outline().set_of(*action.source) != "SPV_AMD_gcn_shader") return;
  const Type type = action.result.type;
  if (words[1] == AMD_gcn_shaderTimeAMD) {
    if (type->kind == TypeKind::Int && type->width == 64) action.run = read_time;
    return;
  }
  if (words.size() != 3 || !is_floats(program.register_of(words[2]).type, 3) ||
      !is_floats(type, words[1] == AMD_gcn_shaderCubeFaceIndexAMD ? 1 : 2))
    return;
  action.operands = {program.register_of(words[2])};
  action.run = find_face;
}

}  // namespace spvhunt
