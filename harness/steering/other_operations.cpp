// Each operation in terms of others. Where two operations stand in for each other, each has a
// second form, for a target that gets both wrong.

#include "harness/steering/other_operations.h"

#include "harness/steering/rewrites.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// An unsigned integer or a boolean, with operators that emit code.
struct Term {
  Code* code;
  Value value;

  uint32_t width() const { return value.type->width; }
  Term like(uint64_t bits) const { return {code, code->assembler().constant(value.type, bits)}; }
  Term apply(Opcode opcode) const { return {code, code->apply(opcode, {value})}; }
  Term apply(Opcode opcode, Term other) const {
    return {code, code->apply(opcode, {value, other.value})};
  }
  Term part(uint32_t index) const { return {code, code->extract(value, {index})}; }
  // Of the other's width and shape.
  Term fitted_to(Term other) const {
    const Type type = other.value.type;
    const Value wide =
        code->convert(value, code->assembler().vector(type->scalar(), value.type->count));
    return {code, wide.type == type ? wide : code->splat(wide, type->count)};
  }
};

#define SPVHUNT_OPERATOR(symbol, opcode)                                  \
  Term operator symbol(Term a, Term b) { return a.apply(Op::opcode, b); } \
  [[maybe_unused]] Term operator symbol(Term a, uint64_t b) { return a symbol a.like(b); }
SPVHUNT_OPERATOR(+, OpIAdd)
SPVHUNT_OPERATOR(-, OpISub)
SPVHUNT_OPERATOR(*, OpIMul)
SPVHUNT_OPERATOR(/, OpUDiv)
SPVHUNT_OPERATOR(&, OpBitwiseAnd)
SPVHUNT_OPERATOR(|, OpBitwiseOr)
SPVHUNT_OPERATOR(^, OpBitwiseXor)
SPVHUNT_OPERATOR(<<, OpShiftLeftLogical)
SPVHUNT_OPERATOR(>>, OpShiftRightLogical)
SPVHUNT_OPERATOR(<, OpULessThan)
Term operator~(Term a) { return a.apply(Op::OpNot); }
Term operator-(Term a) { return a.apply(Op::OpSNegate); }
Term operator!(Term a) { return a.apply(Op::OpLogicalNot); }

Term choose(Term condition, Term yes, Term no) {
  return {yes.code, yes.code->select(condition.value, yes.value, no.value)};
}
Term signed_less(Term a, Term b) { return a.apply(Op::OpSLessThan, b); }
Term sign_mask(Term a) { return choose(signed_less(a, a.like(0)), a.like(~0ULL), a.like(0)); }
Term as_number(Term flag, Term like) { return choose(flag, like.like(1), like.like(0)); }

Term power_of_two(Term count, Term like) {
  count = count.fitted_to(like);
  Term power = like.like(1);
  for (uint32_t bit = 1; bit < like.width(); bit *= 2)
    power = power * choose((count & bit) < 1, like.like(1), like.like(uint64_t{1} << bit));
  return power;
}

Term field_mask(Term count, Term like) {
  count = count.fitted_to(like);
  return choose(count < 32, (like.like(1) << (count & 31)) - 1, like.like(~0ULL));
}

Term field(Term base, Term offset, Term mask) {
  return (base >> (offset.fitted_to(base) & 31)) & mask;
}

// Half the dividend is not negative; the quotient is then off by one at most.
Term divide_by_signed(Term a, Term b) {
  const Term huge = signed_less(b, b.like(0));
  const Term guess =
      choose(huge, a.like(0), (a >> 1).apply(Op::OpSDiv, choose(huge, b.like(1), b)) << 1);
  return guess + as_number(!((a - guess * b) < b), a);
}

Term signed_remainder(Term a, Term b) { return a - a.apply(Op::OpSDiv, b) * b; }

Term high_product(Term a, Term b) {
  const uint32_t half = a.width() / 2;
  const uint64_t low = low_bits(half);
  const Term first = (a >> half) * (b & low) + (((a & low) * (b & low)) >> half);
  const Term second = (a & low) * (b >> half) + (first & low);
  return (a >> half) * (b >> half) + (first >> half) + (second >> half);
}

Term pair(Term first, Term second) {
  const Type type = first.code->assembler().structure({first.value.type, first.value.type});
  return {first.code, first.code->construct(type, {first.value, second.value})};
}

// Swaps or adds neighbouring groups of 1, 2, 4, 8 and 16 bits.
Term fold_groups(Term a, Term (*join)(Term low, Term high, uint32_t size)) {
  for (uint32_t size = 1; size < 32; size *= 2) {
    const uint64_t mask = 0xffff'ffff / ((uint64_t{1} << size) + 1);
    a = join(a & mask, (a >> size) & mask, size);
  }
  return a;
}

Term highest_bit(Term a) {
  for (uint32_t size = 1; size < 32; size *= 2) a = a | (a >> size);
  return a.apply(Op::OpBitCount) - 1;
}

// One component of a dot product's operand, which may be four bytes in a word, at the width of
// `like`.
Term factor(Term operand, uint32_t index, Signedness signedness, Term like) {
  const bool is_packed = operand.value.type->is_scalar();
  const Term wide =
      (is_packed ? (operand >> uint64_t{8} * index) & 255 : operand.part(index)).fitted_to(like);
  const uint64_t sign = uint64_t{1} << ((is_packed ? 8 : operand.width()) - 1);
  return signedness == Signedness::Signed ? (wide ^ sign) - sign : wide;
}

Term dot(Term a, Signedness of_a, Term b, Signedness of_b, Term like) {
  Term sum = like.like(0);
  for (uint32_t i = 0; i < (a.value.type->is_scalar() ? 4 : a.value.type->count); ++i) {
    const Term first = factor(a, i, of_a, like);
    sum = sum + first * factor(b, i, of_b, like);
  }
  return sum;
}

Term unsigned_saturated_sum(Term a, Term b) {
  const Term sum = a + b;
  return choose(sum < a, a.like(~0ULL), sum);
}

// It has overflowed if its sign is that of neither term.
Term signed_saturated_sum(Term a, Term b) {
  const Term sum = a + b;
  return choose(signed_less((a ^ sum) & (b ^ sum), a.like(0)),
                sign_mask(a) ^ low_bits(a.width() - 1), sum);
}

struct Form {
  Opcode opcode;
  // An operand that the operation lacks has only a type: that of the result.
  Term (*build)(Term a, Term b, Term c, Term d);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORM(opcode, ...)                                                                 \
  Form {                                                                                  \
    opcode, []([[maybe_unused]] Term a, [[maybe_unused]] Term b, [[maybe_unused]] Term c, \
               [[maybe_unused]] Term d) { return __VA_ARGS__; }                           \
  }
#define COMPARISON(opcode, mirror, opposite) \
  FORM(Op::opcode, b.apply(Op::mirror, a)), FORM(Op::opcode, !a.apply(Op::opposite, b))
// NOLINTEND(bugprone-macro-parentheses)

using enum Signedness;

constexpr Form forms[] = {
    FORM(Op::OpSNegate, a.like(0) - a),
    FORM(Op::OpSNegate, ~a + 1),
    FORM(Op::OpIAdd, ~(~a - b)),
    FORM(Op::OpIAdd, a.apply(Op::OpIAddCarry, b).part(0)),
    FORM(Op::OpISub, ~(~a + b)),
    FORM(Op::OpISub, a.apply(Op::OpISubBorrow, b).part(0)),
    FORM(Op::OpIMul, a.apply(Op::OpUMulExtended, b).part(0)),
    FORM(Op::OpUDiv, divide_by_signed(a, b)),
    FORM(Op::OpSDiv, ((a.apply(GLSLstd450SAbs) / b.apply(GLSLstd450SAbs)) ^ sign_mask(a ^ b)) -
                         sign_mask(a ^ b)),
    FORM(Op::OpUMod, a - a / b * b),
    // With maintenance8 these two take negative operands.
    FORM(Op::OpSRem, signed_remainder(a, b)),
    FORM(Op::OpSMod,
         [&] {
           const Term rest = signed_remainder(a, b);
           return rest + choose(rest < 1, rest, sign_mask(rest ^ b) & b);
         }()),
    FORM(Op::OpIAddCarry, pair(a + b, as_number(~a < b, a))),
    FORM(Op::OpISubBorrow, pair(a - b, as_number(a < b, a))),
    FORM(Op::OpUMulExtended, pair(a* b, high_product(a, b))),
    FORM(Op::OpSMulExtended,
         pair(a* b, high_product(a, b) - (sign_mask(a) & b) - (sign_mask(b) & a))),

    FORM(Op::OpUDot, dot(a, Unsigned, b, Unsigned, d)),
    FORM(Op::OpSDot, dot(a, Signed, b, Signed, d)),
    FORM(Op::OpSUDot, dot(a, Signed, b, Unsigned, d)),
    FORM(Op::OpUDotAccSat, unsigned_saturated_sum(dot(a, Unsigned, b, Unsigned, d), c)),
    FORM(Op::OpSDotAccSat, signed_saturated_sum(dot(a, Signed, b, Signed, d), c)),
    FORM(Op::OpSUDotAccSat, signed_saturated_sum(dot(a, Signed, b, Unsigned, d), c)),

    FORM(Op::OpNot, a ^ ~0ULL),
    FORM(Op::OpNot, a.like(~0ULL) - a),
    FORM(Op::OpBitwiseAnd, ~(~a | ~b)),
    FORM(Op::OpBitwiseAnd, (a | b) ^ a ^ b),
    FORM(Op::OpBitwiseOr, ~(~a & ~b)),
    FORM(Op::OpBitwiseOr, (a & b) ^ a ^ b),
    FORM(Op::OpBitwiseXor, (a | b) - (a & b)),
    FORM(Op::OpBitwiseXor, (a | b) & ~(a & b)),
    FORM(Op::OpBitwiseXor, a + b - (a & b) * 2),
    FORM(Op::OpShiftLeftLogical, a* power_of_two(b, a)),
    FORM(Op::OpShiftRightLogical, a / power_of_two(b, a)),
    FORM(Op::OpShiftRightArithmetic, ((a ^ sign_mask(a)) >> b) ^ sign_mask(a)),
    FORM(Op::OpBitFieldInsert,
         a ^ (((field(a, c, a.like(~0ULL)) ^ b) & field_mask(d, a)) << (c.fitted_to(a) & 31))),
    FORM(Op::OpBitFieldUExtract, field(a, b, field_mask(c, a))),
    FORM(Op::OpBitFieldSExtract,
         [&] {
           const Term mask = field_mask(c, a);
           const Term sign = mask ^ (mask >> 1);
           return (field(a, b, mask) ^ sign) - sign;
         }()),
    FORM(Op::OpBitReverse,
         fold_groups(a, [](Term low, Term high, uint32_t size) { return (low << size) | high; })),
    FORM(Op::OpBitCount, fold_groups(a, [](Term low, Term high, uint32_t) { return low + high; })),

    FORM(Op::OpIEqual, !a.apply(Op::OpINotEqual, b)),
    FORM(Op::OpIEqual, (a ^ b) < 1),
    FORM(Op::OpINotEqual, !a.apply(Op::OpIEqual, b)),
    FORM(Op::OpINotEqual, a.like(0) < (a ^ b)),
    COMPARISON(OpULessThan, OpUGreaterThan, OpUGreaterThanEqual),
    COMPARISON(OpUGreaterThan, OpULessThan, OpULessThanEqual),
    COMPARISON(OpULessThanEqual, OpUGreaterThanEqual, OpUGreaterThan),
    COMPARISON(OpUGreaterThanEqual, OpULessThanEqual, OpULessThan),
    COMPARISON(OpSLessThan, OpSGreaterThan, OpSGreaterThanEqual),
    COMPARISON(OpSGreaterThan, OpSLessThan, OpSLessThanEqual),
    COMPARISON(OpSLessThanEqual, OpSGreaterThanEqual, OpSGreaterThan),
    COMPARISON(OpSGreaterThanEqual, OpSLessThanEqual, OpSLessThan),

    FORM(Op::OpLogicalNot, choose(a, a.like(0), a.like(1))),
    FORM(Op::OpLogicalAnd, choose(a, b, a)),
    FORM(Op::OpLogicalOr, choose(a, a, b)),
    FORM(Op::OpLogicalEqual, choose(a, b, !b)),
    FORM(Op::OpLogicalNotEqual, choose(a, !b, b)),

    FORM(Op::OpUConvert, Term{a.code, a.code->apply(Op::OpSConvert, d.value.type, {a.value})} &
                             low_bits(a.width())),
    FORM(Op::OpSConvert, (a.fitted_to(d) ^ (1ULL << (a.width() - 1))) - (1ULL << (a.width() - 1))),

    FORM(GLSLstd450SAbs, choose(signed_less(a, a.like(0)), -a, a)),
    FORM(GLSLstd450SSign, sign_mask(a) | as_number(a.like(0) < a, a)),
    FORM(GLSLstd450UMin, choose(a < b, a, b)),
    FORM(GLSLstd450UMax, choose(a < b, b, a)),
    FORM(GLSLstd450SMin, choose(signed_less(a, b), a, b)),
    FORM(GLSLstd450SMax, choose(signed_less(a, b), b, a)),
    FORM(GLSLstd450UClamp, choose(a < b, b, choose(c < a, c, a))),
    FORM(GLSLstd450SClamp, choose(signed_less(a, b), b, choose(signed_less(c, a), c, a))),
    FORM(GLSLstd450FindILsb, highest_bit(a & -a)),
    FORM(GLSLstd450FindUMsb, highest_bit(a)),
    FORM(GLSLstd450FindSMsb, highest_bit(a ^ sign_mask(a))),
};

Type unsigned_twin(Assembler& assembler, Type type) {
  if (!type->is_integer()) return type;
  return assembler.vector(assembler.integer(type->width, Signedness::Unsigned), type->count);
}

Value emit(const Form& form, Code& code, const Values& operands, Type result) {
  Assembler& assembler = code.assembler();
  const Type shape = result->is_aggregate() ? result->part(0) : result;
  std::vector<Term> terms(4, {&code, {0, unsigned_twin(assembler, shape)}});
  for (size_t i = 0; i < operands.size(); ++i)
    terms[i].value = code.bitcast(unsigned_twin(assembler, operands[i].type), operands[i]);
  const Value made = form.build(terms[0], terms[1], terms[2], terms[3]).value;
  if (!result->is_aggregate() || made.type == result) return code.convert(made, result);
  return code.construct(result, {code.bitcast(shape, code.extract(made, {0})),
                                 code.bitcast(shape, code.extract(made, {1}))});
}

}  // namespace

bool has_other_form(std::string_view opcode) {
  return std::ranges::any_of(forms,
                             [&](const Form& each) { return name_of(each.opcode) == opcode; });
}

std::vector<OtherForm> other_forms_of_operation(const Editor& editor, size_t position) {
  const Instruction& instruction = editor.at(position);
  std::vector<OtherForm> found;
  for (const Form& form : forms)
    if (form.opcode == editor.outline().opcode_of(instruction))
      found.emplace_back([&, position](Code& code) {
        return emit(form, code, value_operands(editor, position),
                    editor.value(instruction.result).type);
      });
  return found;
}

}  // namespace spvhunt
