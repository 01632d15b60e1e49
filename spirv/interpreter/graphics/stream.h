// The vertices and primitives that go from one stage to the next.
#pragma once

#include "spirv/case/stage_interface.h"
#include "spirv/interpreter/graphics/bounds.h"
#include "spirv/interpreter/graphics/topology.h"
#include "spirv/interpreter/machine.h"

namespace spvhunt {

// One scalar, apart from any machine. Stages may be compiled as one, so a float keeps its history.
struct Datum {
  uint64_t bits = 0;
  Mark doubt = poison_mark;
  std::optional<Real> real;

  static Datum exact(uint64_t number) { return {number, 0}; }
  static Datum open() { return {0, open_mark}; }
  // Of a float, an integer of up to 32 bits or a boolean.
  static Datum within(const Interval& range, Type scalar);
  static Datum read(Machine& machine, Cell cell, Lane lane, Type scalar);

  void write(Machine& machine, Cell cell, Lane lane, Type scalar) const;
  Interval range(Type scalar) const;
  bool operator==(const Datum& other) const;
};

// When it is open which of the two applies.
Datum either(const Datum& a, const Datum& b, Type scalar);

// By the index of its stage's output port. Each vertex of a patch repeats the patch's own outputs.
using Vertex = std::vector<Datum>;

struct Primitive {
  // Just one, except in a mesh: there, each triangle that the tessellator may make of a patch.
  std::vector<Corners> faces;
  // Of a mesh, and empty otherwise.
  std::vector<uint32_t> outline;
  uint32_t id = 0;
  Certainty exists = Certainty::Yes;
  // Its corners keep their winding, but any of them may come first.
  bool may_rotate = false;
  // Primitives with the same number, unless it is 0, may come in any order.
  uint32_t batch = 0;
};

struct Stream {
  Ports ports;
  std::vector<Vertex> vertices;
  std::vector<Primitive> primitives;

  // Poison when the stage has no such output.
  Interval builtin(uint32_t vertex, spv::BuiltIn which, uint32_t leaf = 0) const;
};

}  // namespace spvhunt
