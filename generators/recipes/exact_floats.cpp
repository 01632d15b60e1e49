// Float expressions whose bounds show that no regrouping can round them.

#include "generators/core/floats.h"
#include "generators/recipes/recipes.h"
#include "spirv/assembler/for_loop.h"
#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

using enum spv::Op;

constexpr Bound one;

// Into scope as it is if it is tame, and otherwise as an integer or to an output.
void deliver(Generator& g, Exact exact) {
  const Type type = exact.value.type;
  if ((exact.bound | tame_bound(type)) == tame_bound(type)) return g.offer(exact.value);
  if (type->kind == TypeKind::Matrix) {
    for (uint32_t i = 0; i < type->count; ++i)
      deliver(g, {g.code().extract(exact.value, {i}), exact.bound});
  } else if (type->is_scalar() && !g.is_stage() && g.choices().percent(30)) {
    // A power of two moves it to any magnitude without rounding.
    const int exponent = static_cast<int>(g.choices().below(160)) - 80;
    output(g,
           type->width == 16
               ? exact.value
               : g.code().compute(OpFMul, type,
                                  {exact.value, float_literal(g, type, power_of_two(exponent))}));
  } else {
    const Type drawn = g.scalar_integer_type();
    const bool holds_it = exact.bound.units() < power_of_two(static_cast<int>(drawn->width) - 1);
    g.offer(as_integer(g, exact, holds_it ? drawn : g.assembler().i32()));
  }
}

class Expression {
 public:
  Expression(Generator& g, bool of_constants) : g_(g), of_constants_(of_constants) {}

  Exact make(Type type, uint32_t depth) {
    if (depth == 0) return leaf(type);
    if (type->kind == TypeKind::Matrix) return matrix(type, depth - 1);
    switch (g_.choices().below(10)) {
      case 0: return choose(type, depth - 1);
      case 1: return convert(type, depth - 1);
      case 2: return g_.has(Feature::Vectors) ? geometric(type, depth - 1) : leaf(type);
      case 3:
      case 4: return g_.has(Feature::Glsl) ? rounding(type, depth - 1) : leaf(type);
      case 5: return g_.has(Feature::Glsl) ? blending(type, depth - 1) : leaf(type);
      default: return arithmetic(type, depth - 1);
    }
  }

  Value compare(Type type, uint32_t depth) {
    const Exact a = operand(type, depth);
    Exact b = operand(type, depth);
    if (!(a.bound + b.bound).is_exact_in(type))
      deliver(g_, std::exchange(b, {g_.assembler().null(type), one}));
    if (g_.choices().percent(4))
      return g_.code().compute(g_.choices().among({OpIsNan, OpIsInf}), g_.boolean_type(type->count),
                               {a.value});
    return g_.code().compute(any_float_comparison(g_.choices()), g_.boolean_type(type->count),
                             {a.value, b.value});
  }

  Exact times_matrix(Type type, uint32_t depth) {
    Assembler& assembler = g_.assembler();
    const Type other = assembler.vector(type->element, g_.choices().between(2, 4));
    const Exact vector = operand(other, depth);
    const bool on_left = g_.choices().coin();
    const Exact m = operand(
        on_left ? assembler.matrix(other, type->count) : assembler.matrix(type, other->count),
        depth);
    const Bound bound = sum_of(vector.bound * m.bound, other->count);
    return on_left ? emit(OpVectorTimesMatrix, type, {vector, m}, bound)
                   : emit(OpMatrixTimesVector, type, {m, vector}, bound);
  }

 private:
  static Bound sum_of(Bound term, uint32_t count) { return {term.size * count, term.fraction}; }

  Exact leaf(Type type) {
    if (g_.choices().percent(type->kind == TypeKind::Matrix ? 20 : 6))
      return {g_.assembler().null(type), one};
    if (type->kind == TypeKind::Matrix || (!of_constants_ && g_.choices().percent(45)))
      return {of_constants_ ? g_.constant(type) : g_.pick(type), tame_bound(type)};
    const uint32_t bits =
        g_.choices().between(1, type->width == 16 ? 4 : g_.choices().among({4U, 8U, 20U}));
    const auto fraction = static_cast<int>(g_.choices().coin() ? 0 : g_.choices().below(bits + 1));
    if (g_.choices().percent(10)) return cast_constant(g_, type, bits, fraction);
    return of_constants_ || g_.choices().coin() ? exact_constant(g_, type, bits, fraction)
                                                : from_integer(g_, type, bits, fraction);
  }

  // Now and then an earlier operand again, for rules such as a * b + a * c and (a + b) - a.
  Exact operand(Type type, uint32_t depth) {
    for (const Exact& earlier : earlier_)
      if (earlier.value.type == type && g_.choices().percent(15)) return earlier;
    const Exact made = make(type, g_.choices().percent(60) ? depth : 0);
    return earlier_.emplace_back(made);
  }

  // Where it could round, the operands are delivered instead.
  Exact emit(Opcode opcode, Type type, std::initializer_list<Exact> operands, Bound bound) {
    Values values;
    for (const Exact& each : operands) values.push_back(each.value);
    if (bound.is_exact_in(type)) return {g_.code().compute(opcode, type, values), bound};
    for (const Exact& each : operands)
      if (!each.value.type->is_integer() && !each.value.type->is_boolean()) deliver(g_, each);
    return leaf(type);
  }

  Exact arithmetic(Type type, uint32_t depth) {
    const Exact a = operand(type, depth);
    const Op op = g_.choices().among({OpFAdd, OpFAdd, OpFSub, OpFSub, OpFMul, OpFMul, OpFNegate});
    if (op == OpFNegate) return emit(op, type, {a}, a.bound);
    const Exact b = operand(type, depth);
    return emit(op, type, {a, b}, op == OpFMul ? a.bound * b.bound : a.bound + b.bound);
  }

  Exact choose(Type type, uint32_t depth) {
    const Value condition = compare(type, depth);
    const Exact a = operand(type, 0);
    const Exact b = operand(type, 0);
    return emit(OpSelect, type, {{condition, one}, a, b}, a.bound | b.bound);
  }

  Exact convert(Type type, uint32_t depth) {
    const uint32_t width = g_.choices().among(g_.swarm().float_widths);
    const Exact a =
        operand(g_.assembler().vector(g_.assembler().floating(width), type->count), depth);
    if (width != type->width) return emit(OpFConvert, type, {a}, a.bound);
    return width == 32 && a.bound.units() <= 2048 ? emit(OpQuantizeToF16, type, {a}, a.bound) : a;
  }

  Exact rounding(Type type, uint32_t depth) {
    Exact a = operand(type, depth);
    const GLSLstd450 op = g_.choices().among(
        {GLSLstd450Floor, GLSLstd450Ceil, GLSLstd450Trunc, GLSLstd450RoundEven, GLSLstd450Round,
         GLSLstd450Fract, GLSLstd450FAbs, GLSLstd450FSign, GLSLstd450ModfStruct, GLSLstd450Ldexp});
    const Bound with_fraction = a.bound + a.bound + one;
    if (!(with_fraction * Bound{2, 1}).is_exact_in(type)) return a;
    switch (op) {
      case GLSLstd450FAbs: return emit(op, type, {a}, a.bound);
      case GLSLstd450FSign: return emit(op, type, {a}, one);
      case GLSLstd450Fract: return emit(op, type, {a}, with_fraction);
      case GLSLstd450ModfStruct: return {split_at_point(a.value), with_fraction};
      case GLSLstd450Ldexp: {
        const Type integers = g_.assembler().vector(g_.assembler().i32(), type->count);
        const Value low =
            g_.code().apply(OpBitwiseAnd, {g_.pick(integers), g_.literal(integers, 3)});
        return emit(op, type, {a, {g_.code().apply(OpISub, {low, g_.literal(integers, 1)}), one}},
                    a.bound * Bound{4, 1});
      }
      case GLSLstd450Round: {
        // Ties may go either way, so it is moved off them.
        const Bound nudge{1, std::max(a.bound.fraction, 1) + 1};
        a = {g_.code().compute(OpFAdd, type,
                               {a.value, float_literal(g_, type, power_of_two(-nudge.fraction))}),
             a.bound + nudge};
        break;
      }
      default: break;
    }
    return emit(op, type, {a}, {a.bound.size + 1, 0});
  }

  // Either part, by either form of the instruction.
  Value split_at_point(Value x) {
    FunctionBuilder& code = g_.code();
    if (!g_.uses(Feature::Locals, 40))
      return code.extract(
          code.compute(GLSLstd450ModfStruct, g_.assembler().structure({x.type, x.type}), {x}),
          {g_.choices().below(2)});
    const Pointer whole = code.variable(x.type);
    const Value fraction = code.compute(GLSLstd450Modf, x.type, {x, {whole.id, whole.type}});
    return g_.choices().coin() ? fraction : code.load(whole);
  }

  Exact blending(Type type, uint32_t depth) {
    const Exact a = operand(type, depth);
    const Exact b = operand(type, depth);
    const GLSLstd450 op = g_.choices().among(
        {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step,
         GLSLstd450Fma, GLSLstd450Fma, GLSLstd450FMix, GLSLstd450FClamp, GLSLstd450NClamp});
    switch (op) {
      case GLSLstd450Step: return emit(op, type, {a, b}, a.bound + b.bound);
      case GLSLstd450Fma:
      case GLSLstd450FMix: {
        const Exact c = operand(type, 0);
        return emit(op, type, {a, b, c},
                    op == GLSLstd450Fma ? a.bound * b.bound + c.bound
                                        : a.bound * (one + c.bound) + b.bound * c.bound);
      }
      case GLSLstd450FClamp:
      case GLSLstd450NClamp: {
        if (g_.choices().coin()) {
          deliver(g_, b);
          return emit(op, type,
                      {a, {float_literal(g_, type, 0), one}, {float_literal(g_, type, 1), one}},
                      a.bound);
        }
        const Exact c = operand(type, 0);
        const Exact high{g_.code().compute(GLSLstd450FMax, type, {b.value, c.value}),
                         b.bound | c.bound};
        return high.bound.is_exact_in(type) ? emit(op, type, {a, b, high}, a.bound | high.bound)
                                            : a;
      }
      default: return emit(op, type, {a, b}, a.bound | b.bound);
    }
  }

  Exact geometric(Type type, uint32_t depth) {
    if (type->is_vector() && g_.uses(Feature::Matrices, 30)) return times_matrix(type, depth);
    const Type vector =
        type->is_vector() ? type : g_.assembler().vector(type, g_.choices().between(2, 4));
    const Exact a = operand(vector, depth);
    if (type->is_vector() && !g_.uses(Feature::Glsl, 60)) {
      const Exact scale = operand(type->element, depth);
      return emit(OpVectorTimesScalar, type, {a, scale}, a.bound * scale.bound);
    }
    const Exact b = operand(vector, depth);
    const Bound dot = sum_of(a.bound * b.bound, vector->count);
    if (type->is_scalar()) return emit(OpDot, type, {a, b}, dot);
    if (type->count == 3 && g_.choices().coin()) return emit(GLSLstd450Cross, type, {a, b}, dot);
    if (g_.choices().coin())
      return emit(GLSLstd450Reflect, type, {a, b}, a.bound + sum_of(dot * b.bound, 2));
    const Exact normal = operand(type, 0);
    return emit(GLSLstd450FaceForward, type, {normal, a, b}, normal.bound | dot);
  }

  Exact matrix(Type type, uint32_t depth) {
    Assembler& assembler = g_.assembler();
    const Type scalar = type->element->element;
    const Type row = assembler.vector(scalar, type->count);
    const uint32_t inner = g_.choices().between(2, 4);
    const Op op =
        g_.choices().among({OpTranspose, OpMatrixTimesScalar, OpOuterProduct, OpMatrixTimesMatrix});
    const Exact a = operand(op == OpTranspose ? assembler.matrix(row, type->element->count)
                            : op == OpMatrixTimesScalar ? type
                            : op == OpOuterProduct      ? type->element
                                                        : assembler.matrix(type->element, inner),
                            depth);
    if (op == OpTranspose) return emit(op, type, {a}, a.bound);
    const Exact b = operand(op == OpMatrixTimesScalar ? scalar
                            : op == OpOuterProduct
                                ? row
                                : assembler.matrix(assembler.vector(scalar, inner), type->count),
                            depth);
    return emit(op, type, {a, b}, sum_of(a.bound * b.bound, op == OpMatrixTimesMatrix ? inner : 1));
  }

  Generator& g_;
  bool of_constants_;
  std::vector<Exact> earlier_;
};

Expression expression(Generator& g) { return {g, g.choices().percent(15)}; }

void float_expression(Generator& g) {
  const Type type = g.float_type();
  deliver(g, expression(g).make(type, g.choices().between(1, 3)));
}

void compare_floats(Generator& g) {
  const Type type = g.float_type();
  g.offer(expression(g).compare(type, 1));
}

// Folders decide these from the bounds alone, so the constant is on or next to one of them.
void compare_clamped(Generator& g) {
  if (!g.has(Feature::Glsl)) return;
  const Type type = g.float_type();
  const double low = g.choices().among({-2.0, 0.0, 0.0, 0.5});
  const double high = low + g.choices().among({0.0, 1.0, 1.0, 3.0});
  const Value x = g.pick(type);
  Values operands{g.code().compute(GLSLstd450FClamp, type,
                                   {x, float_literal(g, type, low), float_literal(g, type, high)})};
  const double bound = g.choices().among({low, high});
  operands.push_back(float_literal(g, type, bound + g.choices().among({0.0, 0.0, -0.5, 0.5})));
  if (g.choices().coin()) std::ranges::reverse(operands);
  g.offer(
      g.code().compute(any_float_comparison(g.choices()), g.boolean_type(type->count), operands));
}

void matrix_expression(Generator& g) {
  const Type type = g.matrix_type();
  Expression drawn = expression(g);
  deliver(g, g.choices().coin() ? drawn.make(type, 1) : drawn.times_matrix(type->element, 1));
}

// The fraction is cut off, towards zero.
void truncate_to_integer(Generator& g) {
  const Type type = g.float_type();
  Value value = g.pick(type);
  Type scalar = g.scalar_integer_type();
  if (scalar->width == 8 && type->width != 16) scalar = g.assembler().u32();
  const bool is_unsigned = !scalar->is_signed && g.choices().percent(70);
  if (is_unsigned)
    value = g.code().compute(OpFAdd, type, {value, float_literal(g, type, tame_bound(type).size)});
  g.offer(g.code().compute(is_unsigned ? OpConvertFToU : OpConvertFToS,
                           g.assembler().vector(scalar, type->count), {value}));
}

// The quotient is kept away from whole numbers, where either side would be allowed.
void float_remainder(Generator& g) {
  const Type type = g.float_type();
  const uint32_t bits = type->width == 16 ? 3 : 10;
  const Exact whole =
      g.choices().percent(30) ? exact_constant(g, type, bits, 0) : from_integer(g, type, bits, 0);
  const Value x = g.code().compute(OpFAdd, type, {whole.value, float_literal(g, type, 0.5)});
  const Value y = float_literal(g, type, g.choices().among({1.0, 2.0, 3.0, 7.0, -2.0, -5.0}));
  deliver(g, {g.code().compute(g.choices().among({OpFMod, OpFRem}), type, {x, y}),
              {2 * whole.bound.size + 16, 1}});
}

// (x * 2) / 4, 3 - (x + 1), -(1 / x): folders merge the two constants.
void float_chain(Generator& g) {
  if (g.is_stage()) return;
  const Type type = g.float_type();
  const bool is_constant = g.choices().percent(10);
  Value value =
      is_constant ? exact_constant(g, type, 3, 1).value : from_integer(g, type, 3, 0).value;
  bool is_nonzero = false;
  if (g.choices().coin()) {
    value = g.code().compute(OpFAdd, type, {value, float_literal(g, type, 16)});
    is_nonzero = true;
  }
  const bool multiplies = g.choices().coin();
  for (uint32_t links = 2; links != 0; --links) {
    const Op op = g.choices().percent(20)                 ? OpFNegate
                  : multiplies != g.choices().percent(10) ? g.choices().among({OpFMul, OpFDiv})
                                                          : g.choices().among({OpFAdd, OpFSub});
    const bool may_be_zero = op != OpFDiv && g.choices().percent(15);
    const double number = may_be_zero ? 0 : g.choices().among({1.0, -1.0, 2.0, 0.5, 3.0, -4.0});
    Values operands{value};
    if (op != OpFNegate) operands.push_back(float_literal(g, type, number));
    if ((op != OpFDiv || is_nonzero) && g.choices().percent(40)) std::ranges::reverse(operands);
    value = g.code().compute(op, type, operands);
    is_nonzero &= !may_be_zero && op != OpFAdd && op != OpFSub;
  }
  output(g, value);
}

// A float that counts the trips, and one that sums.
void float_loop(Generator& g) {
  if (!g.has(Feature::Loops) || !g.can_afford(60)) return;
  FunctionBuilder& code = g.code();
  const Type type = g.float_type()->scalar();
  const bool is_relaxed = type->width == 32 && g.uses(Feature::Relaxed, 50);
  const auto relaxed = [&](Value value) {
    if (is_relaxed) g.assembler().decorate(value, spv::Decoration::RelaxedPrecision);
    return value;
  };
  const Exact limit =
      g.choices().coin() ? exact_constant(g, type, 2, 0) : from_integer(g, type, 2, 0);
  const Exact term = from_integer(g, type, 3, 1);
  const double first = g.choices().among({0.0, -0.5});
  const Op less = g.choices().among({OpFOrdLessThan, OpFOrdLessThanEqual, OpFUnordLessThan});
  const bool unrolls = g.uses(Feature::Hints, 50);
  const double stride = g.choices().among({0.5, 1.0});
  const auto start = [&] { return Values{float_literal(g, type, first), term.value}; };
  const auto test = [&](const Values& now) {
    return code.compute(less, g.boolean_type(), {now[0], limit.value});
  };
  const auto step = [&](const Values& now) {
    return Values{code.compute(OpFAdd, type, {now[0], float_literal(g, type, stride)}),
                  relaxed(code.compute(OpFAdd, type, {relaxed(now[1]), term.value}))};
  };
  const Values carried = for_loop(
      code, {type, type},
      {.start = start,
       .test = test,
       .step = step,
       .control = unrolls ? spv::LoopControlMask::Unroll : spv::LoopControlMask::MaskNone});
  deliver(g, {code.compute(OpFMul, type, {carried[1], float_literal(g, type, 3)}),
              term.bound * Bound{36, 0}});
}

constexpr Recipe recipes[] = {
    {"float-expression", 12, float_expression, Feature::Floats},
    {"compare-floats", 3, compare_floats, Feature::Floats},
    {"truncate-to-integer", 2, truncate_to_integer, Feature::Floats},
    {"float-remainder", 1, float_remainder, Feature::Floats},
    {"float-chain", 4, float_chain, Feature::Floats},
    {"compare-clamped", 1, compare_clamped, Feature::Floats},
    {"float-loop", 1, float_loop, Feature::Floats, true},
    {"matrix-expression", 2, matrix_expression, Feature::Matrices},
};

}  // namespace

std::span<const Recipe> exact_float_recipes() { return recipes; }

}  // namespace spvhunt
