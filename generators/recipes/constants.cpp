// Specialization constants and undefined values.

#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

void specialize(Generator& g) { g.offer(g.specialized(g.any_type())); }

// Its length is known only once the pipeline is made.
void specialized_array(Generator& g) {
  const uint32_t count = g.choices().between(1, 5);
  if (!g.has(Feature::Arrays) || !g.has(Feature::Loops) || !g.can_afford(uint64_t{count} * 10))
    return;
  Assembler& assembler = g.assembler();
  const bool is_sum = g.choices().coin();
  Value length =
      g.spec_constant(assembler.u32(), count - (is_sum ? 1 : 0), g.choices().between(1, 6));
  if (is_sum)
    length.id =
        assembler.declare(Op::OpSpecConstantOp, length.type, {Op::OpIAdd, length, assembler.u32(1)})
            .id;
  const Value start = g.pick(g.integer_type()->scalar());
  const Pointer array = g.code().variable(assembler.array(start.type, length, count));
  g.code().counted_loop(length, {}, [&](Value index, const Values& /*carried*/) {
    const Value element = g.code().apply(Op::OpIAdd, {start, g.convert(index, start.type)});
    g.code().store(g.code().access(array, {index}), element);
    return Values();
  });
  const Value index = g.code().apply(Op::OpUMod, {g.pick_computed(length.type), length});
  g.offer(g.code().load(g.code().access(array, {index})));
}

Value undefined(Generator& g, Type type) {
  return g.choices().percent(70) ? g.assembler().undefined(type)
                                 : g.code().emit(Op::OpUndef, type, {});
}

// Null when the case has no composites.
Type composite_type(Generator& g) {
  if (!g.uses(Feature::Vectors, 60)) return g.aggregate_type();
  const Type scalar = g.number_type()->scalar();
  return g.assembler().vector(scalar, g.choices().between(2, 4));
}

// How front ends build composites.
void fill_undefined(Generator& g) {
  const Type type = composite_type(g);
  if (!type) return;
  Value whole = undefined(g, type);
  const uint32_t first = g.choices().below(type->count);
  const uint32_t filled = g.choices().coin() ? type->count : g.choices().between(1, type->count);
  for (uint32_t i = 0; i < filled; ++i) {
    const uint32_t at = (first + i) % type->count;
    whole = g.code().insert(whole, {at}, g.pick(type->part(at)));
  }
  g.offer(filled == type->count ? whole : g.code().extract(whole, {first}));
}

// An undefined part spoils neither its neighbours nor what is computed from them.
void undefined_part(Generator& g) {
  const Type type = composite_type(g);
  if (!type || type->count == 1) return;
  const uint32_t hole = g.choices().below(type->count);
  const bool is_constant = g.choices().coin();
  Values parts;
  for (uint32_t i = 0; i < type->count; ++i) {
    const Type part = type->part(i);
    parts.push_back(i == hole     ? g.assembler().undefined(part)
                    : is_constant ? g.constant(part)
                                  : g.pick(part));
  }
  Value whole =
      is_constant ? g.assembler().composite(type, parts) : g.code().construct(type, parts);
  if (type->is_integer()) {
    const Op op = g.choices().among({Op::OpIAdd, Op::OpIMul, Op::OpBitwiseAnd, Op::OpBitwiseOr});
    whole = g.code().apply(op, {whole, g.pick(type)});
  }
  g.offer(g.choices().coin() ? g.code().extract(whole, {(hole + 1) % type->count})
                             : g.code().insert(whole, {hole}, g.pick(type->part(hole))));
}

void shuffle_undefined(Generator& g) {
  const Type type = composite_type(g);
  if (!type || !type->is_vector()) return;
  const bool is_first = g.choices().coin();
  const Values vectors{undefined(g, type), g.pick(type)};
  Words components(g.choices().between(2, 4));
  for (uint32_t& each : components)
    each = g.choices().below(type->count) + (is_first ? type->count : 0);
  const uint32_t hole = g.choices().below(components.size());
  components[hole] = g.choices().among({UINT32_MAX, is_first ? 0 : type->count});
  const Value mixed =
      g.code().shuffle(vectors[is_first ? 0 : 1], vectors[is_first ? 1 : 0], components);
  g.offer(g.code().insert(mixed, {hole}, g.pick(type->element)));
}

// As after a variable that only one arm assigns has become a phi.
void undefined_in_phi(Generator& g) {
  const Type type = g.integer_type()->scalar();
  const Value condition = g.condition();
  const Values values{g.pick(type), g.pick(type)};
  const Values joined = g.code().if_else(
      condition, {type}, [&] { return Values{g.code().apply(Op::OpNot, {values[0]})}; },
      [&] { return Values{undefined(g, type)}; });
  g.offer(g.code().select(condition, joined[0], values[1]));
}

constexpr Recipe recipes[] = {
    {"specialize", 8, specialize, Feature::Specialization},
    {"specialized-array", 1, specialized_array, Feature::Specialization, true},
    {"fill-undefined", 2, fill_undefined, Feature::Undefined},
    {"undefined-part", 2, undefined_part, Feature::Undefined},
    {"shuffle-undefined", 2, shuffle_undefined, Feature::Undefined},
    {"undefined-in-phi", 1, undefined_in_phi, Feature::Undefined, true},
};

}  // namespace

std::span<const Recipe> constant_recipes() { return recipes; }

}  // namespace spvhunt
