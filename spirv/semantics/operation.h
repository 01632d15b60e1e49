// Operations that work component by component. One row holds an opcode's typing, its domain and
// its meaning; the assembler, the generator and the interpreter all read that row.
#pragma once

#include "spirv/semantics/domains.h"
#include "spirv/semantics/typing.h"

namespace spvhunt {

using Lane = uint16_t;
using Lanes = std::span<const Lane>;

// What is known of a component besides its bits; zero when they say it all.
using Mark = uint32_t;
constexpr Mark poison_mark = 1;
// The value is a proper one, but implementations may differ on it.
constexpr Mark open_mark = 2;
// These two spread to whatever is computed from the component. The higher bits only move with it.
constexpr Mark doubts = poison_mark | open_mark;

// One component of one value, for each lane.
struct Column {
  uint64_t* bits;
  Mark* marks;
  uint32_t width;
};

struct Batch {
  Lanes lanes;
  Column result;
  Column operands[4];
  uint64_t poison_bits;  // what a new poison value holds
};

// Returns the first lane whose behaviour is undefined, or null.
using Kernel = const Lane* (*)(const Batch&);

enum class Family : uint8_t { Arithmetic, Bits, Comparison, Logic, Conversion, Glsl };

struct Operation {
  Opcode opcode;
  Typing typing;
  Domain domain;
  Kernel kernel;
  Kernel second_kernel = nullptr;  // for the second member of a pair
};

// Null for an opcode that is not one of these.
const Operation* find_operation(Opcode opcode);
// Whether it takes its operands' bits for signed numbers.
bool reads_signed(Opcode opcode);
std::span<const Operation> operations_of(Family family);
std::span<const Operation* const> all_operations();

}  // namespace spvhunt
