#include "generators/core/floats.h"

#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

using enum spv::Op;

uint32_t width_of(Type type) {
  return type->kind == TypeKind::Matrix ? type->element->width : type->width;
}

uint64_t exact_bits(Choices& choices, uint32_t width, uint32_t bits, int fraction) {
  // Folding rules look for these.
  if (choices.percent(30) && static_cast<int>(bits) > fraction + 1)
    return encode_float(choices.among({0.0, 1.0, 1.0, -1.0, 2.0}), width);
  const auto units = static_cast<double>(choices.below((uint64_t{1} << bits) + 1));
  return encode_float((choices.percent(35) ? -units : units) * power_of_two(-fraction), width);
}

Bound bound_of(uint32_t bits, int fraction) {
  return {std::max(1.0, power_of_two(static_cast<int>(bits) - fraction)), fraction};
}

uint32_t tame_bits(Type type) { return width_of(type) == 16 ? 4 : 10; }

// Each component by itself.
Value componentwise(Generator& g, Type type, bool is_constant, absl::FunctionRef<Value()> make) {
  if (type->is_scalar()) return make();
  Values parts;
  while (parts.size() < type->count) parts.push_back(make());
  return is_constant ? g.assembler().composite(type, parts) : g.code().construct(type, parts);
}

Value wild_scalar(Generator& g, Type type, Spread spread, bool is_constant) {
  Assembler& assembler = g.assembler();
  const FloatFormat format = float_format(type->width);
  const int shift = format.digits - 1;
  const uint64_t mask = (spread.any_sign ? uint64_t{1} << (type->width - 1) : 0) |
                        ((uint64_t{spread.binades} << shift) - 1);
  const uint64_t base = static_cast<uint64_t>(spread.exponent + format.max_exponent) << shift;
  if (is_constant) {
    // Short significands make exact results and ties.
    const uint64_t dropped =
        g.choices().coin() ? low_bits(g.choices().between(0, format.digits - 1)) : 0;
    return g.literal(type, (g.choices().bits() & mask & ~dropped) + base);
  }
  const auto any_word = [&] {
    const Value word = g.pick_computed(assembler.u32());
    return g.choices().coin() ? word : g.code().apply(OpIMul, {word, assembler.u32(0x9e37'79b1)});
  };
  const uint32_t down = type->width == 64 ? 32 : 0;
  Value top = g.code().apply(OpBitwiseAnd, {any_word(), g.literal(assembler.u32(), mask >> down)});
  top = g.code().apply(OpIAdd, {top, g.literal(top.type, base >> down)});
  if (type->width == 32) return g.code().bitcast(type, top);
  if (type->width == 16)
    return g.code().extract(g.code().bitcast(assembler.vector(type, 2), top), {0});
  const Values halves{any_word(), top};
  const Value words = g.code().construct(assembler.vector(top.type, 2), halves);
  return g.uses(Feature::Glsl, 90) ? g.code().compute(GLSLstd450PackDouble2x32, type, {words})
                                   : g.code().bitcast(type, words);
}

void output_word(Generator& g, Value value) {
  const Value word = g.code().bitcast(g.assembler().u32(), value);
  g.code().store(g.fresh_output(), word);
}

}  // namespace

double Bound::units() const { return size * power_of_two(fraction); }

bool Bound::is_exact_in(Type type) const {
  return units() <= power_of_two(float_format(std::min(width_of(type), 32U)).digits);
}

Bound tame_bound(Type type) { return bound_of(tame_bits(type), width_of(type) == 16 ? 1 : 3); }

uint64_t leaf_bits(Choices& choices, Type type) {
  if (!type->is_float()) return choices.edgy_bits(type->width);
  return exact_bits(choices, type->width, tame_bits(type), tame_bound(type).fraction);
}

Op any_float_comparison(Choices& choices) { return Op{word(Op::OpFOrdEqual) + choices.below(12)}; }

Value float_literal(Generator& g, Type type, double number) {
  return g.literal(type, encode_float(number, type->width));
}

Exact exact_constant(Generator& g, Type type, uint32_t bits, int fraction) {
  const auto draw = [&](Type of) {
    return g.literal(of, exact_bits(g.choices(), type->width, bits, fraction));
  };
  return {g.choices().percent(40)
              ? draw(type)
              : componentwise(g, type, true, [&] { return draw(type->scalar()); }),
          bound_of(bits, fraction)};
}

Exact cast_constant(Generator& g, Type type, uint32_t bits, int fraction) {
  const Type scalar = g.scalar_integer_type();
  if (scalar->width != type->width) return exact_constant(g, type, bits, fraction);
  const uint64_t pattern = exact_bits(g.choices(), type->width, bits, fraction);
  const Value integer = g.literal(g.assembler().vector(scalar, type->count), pattern);
  return {g.code().bitcast(type, integer), bound_of(bits, fraction)};
}

Exact from_integer(Generator& g, Type type, uint32_t bits, int fraction) {
  Type scalar = g.integer_type()->scalar();
  if (scalar->width <= bits + 1) scalar = g.assembler().u32();
  const Type integers = g.assembler().vector(scalar, type->count);
  Value whole = g.code().apply(OpBitwiseAnd,
                               {g.pick_computed(integers), g.literal(integers, low_bits(bits))});
  const bool is_signed = g.choices().coin();
  if (is_signed)
    whole = g.code().apply(OpISub, {whole, g.literal(integers, uint64_t{1} << (bits - 1))});
  Value value = g.code().compute(is_signed ? OpConvertSToF : OpConvertUToF, type, {whole});
  if (fraction != 0)
    value =
        g.code().compute(OpFMul, type, {value, float_literal(g, type, power_of_two(-fraction))});
  return {value, bound_of(bits, fraction)};
}

Value derive_float(Generator& g, Type type) {
  const int most = tame_bound(type).fraction;
  const int unused = static_cast<int>(g.choices().below(most + 1));
  return from_integer(g, type, tame_bits(type) - unused, most - unused).value;
}

Value as_integer(Generator& g, Exact exact, Type scalar) {
  Value value = exact.value;
  // The scale could otherwise be regrouped into a product that no half can hold.
  if (value.type->width == 16 && exact.bound.fraction > 4)
    value = g.code().compute(
        OpFConvert, g.assembler().vector(g.assembler().floating(32), value.type->count), {value});
  if (exact.bound.fraction != 0)
    value =
        g.code().compute(OpFMul, value.type,
                         {value, float_literal(g, value.type, power_of_two(exact.bound.fraction))});
  return g.code().compute(OpConvertFToS, g.assembler().vector(scalar, value.type->count), {value});
}

Value wild_float(Generator& g, Type type, Spread spread) {
  const bool is_constant = g.choices().percent(g.swarm().constants);
  return componentwise(g, type, is_constant,
                       [&] { return wild_scalar(g, type->scalar(), spread, is_constant); });
}

void output(Generator& g, Value value) {
  using enum spv::ExecutionMode;
  // A stage's body has only its one word, which must stay exact.
  if (g.is_stage()) return;
  Assembler& assembler = g.assembler();
  FunctionBuilder& code = g.code();
  const Type type = value.type;
  if (type->is_composite()) {
    for (uint32_t i = 0; i < type->count; ++i) output(g, code.extract(value, {i}));
  } else if (type->is_boolean()) {
    const Value one = assembler.u32(1);
    output_word(g, code.select(value, one, assembler.u32(0)));
  } else if (type->width == 32) {
    output_word(g, value);
  } else if (type->is_integer()) {
    output_word(g, code.convert(value, assembler.u32()));
  } else if (type->width == 16 && g.swarm().has_control(RoundingModeRTE, 16) &&
             g.choices().coin()) {
    // Only its own bits show how a half was rounded, but they cannot be checked against a range.
    const Values halves{value, float_literal(g, type, 1)};
    output_word(g, code.construct(assembler.vector(type, 2), halves));
  } else {
    output_word(g, code.compute(OpFConvert, assembler.floating(32), {value}));
  }
}

void offer_unless_float(Generator& g, Value value) {
  if (value.type->is_float()) return output(g, value);
  g.offer(value);
}

}  // namespace spvhunt
