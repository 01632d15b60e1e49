// Floats come in two kinds. Tame ones are exact however a compiler regroups them; they alone are
// offered, stored and branched on. Wild ones go straight from their recipe to an output.
#pragma once

#include "generators/core/generator.h"

namespace spvhunt {

// Of a sum of products: its terms' sizes add up to no more than `size`, which is at least 1, and
// each is a multiple of 2^-fraction.
struct Bound {
  double size = 1;
  int fraction = 0;

  Bound operator+(Bound other) const {
    return {size + other.size, std::max(fraction, other.fraction)};
  }
  Bound operator*(Bound other) const { return {size * other.size, fraction + other.fraction}; }
  // Of one or the other.
  Bound operator|(Bound other) const {
    return {std::max(size, other.size), std::max(fraction, other.fraction)};
  }
  bool operator==(const Bound&) const = default;

  double units() const;
  bool is_exact_in(Type type) const;
};

struct Exact {
  Value value;
  Bound bound;
};

// What every float in scope keeps to, so that four products of two are still exact.
Bound tame_bound(Type type);
// For a scalar of any type, or each component of a vector. Floats are tame.
uint64_t leaf_bits(Choices& choices, Type type);

// Ordered or unordered.
Op any_float_comparison(Choices& choices);

// These take scalars and vectors.
Value float_literal(Generator& g, Type type, double number);
Exact exact_constant(Generator& g, Type type, uint32_t bits, int fraction);
// Where it can, from an integer constant with the same bits.
Exact cast_constant(Generator& g, Type type, uint32_t bits, int fraction);
Exact from_integer(Generator& g, Type type, uint32_t bits, int fraction);
Value derive_float(Generator& g, Type type);
// The number of units, in integers of that scalar type, which must be able to hold it.
Value as_integer(Generator& g, Exact exact, Type scalar);

// Magnitudes from 2^exponent on, over a number of binades that is a power of two.
struct Spread {
  int exponent;
  uint32_t binades;
  bool any_sign = true;
};
// With every bit of the significand drawn. The lowest exponent but one gives denormals.
Value wild_float(Generator& g, Type type, Spread spread);

// Gives each leaf an output word of its own, where the reference can check it against a range.
void output(Generator& g, Value value);
// Floats, which may be wild, go to an output; anything else is offered.
void offer_unless_float(Generator& g, Value value);

}  // namespace spvhunt
