// Single instructions on whatever is at hand.

#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

Type result_type(Generator& g, const Operation& operation) {
  const Type drawn = g.integer_type();
  const ResultRule rule = operation.typing.result;
  if (rule == ResultRule::Boolean) return g.boolean_type(drawn->count);
  if (fits(rule, drawn)) return drawn;
  const Type scalar = rule == ResultRule::Integer32
                          ? (drawn->is_signed ? g.assembler().i32() : g.assembler().u32())
                          : g.assembler().integer(drawn->width, Signedness::Unsigned);
  return g.assembler().vector(scalar, drawn->count);
}

void operate(Generator& g) {
  const Operation& operation = g.pick_operation();
  g.offer(g.emit_safely(operation, result_type(g, operation)));
}

// Folders have their own code for every opcode, apart from the back end's.
Value constant_tree(Generator& g, const Operation& operation, Type result, uint32_t depth) {
  Values operands;
  for (uint32_t i = 0; i < operation.typing.arity; ++i) {
    const Type type =
        g.operand_type(operation.typing.operands[i], result, i == 0 ? Type() : operands[0].type);
    if (depth != 0 && g.choices().percent(25))
      operands.push_back(constant_tree(g, g.pick_closed_operation(type), type, depth - 1));
    else
      operands.push_back(g.constant(type));
  }
  return g.emit_safely(operation, result, operands);
}

void fold_constants(Generator& g) {
  const Operation& operation = g.pick_operation();
  g.offer(constant_tree(g, operation, result_type(g, operation), 2));
}

void read_input(Generator& g) { g.offer(g.input(g.scalar_integer_type())); }

void select(Generator& g) {
  const bool is_modern = g.assembler().version() >= Version::V1_4;
  Type type = g.any_type();
  if (type->width == 0 && !is_modern) type = g.integer_type();
  const bool whole = type->is_scalar() || type->width == 0 || (is_modern && g.choices().coin());
  const Value condition = whole ? g.condition() : g.pick(g.boolean_type(type->count));
  const Values arms = g.pick_each({type, type});
  g.offer(g.code().select(condition, arms[0], arms[1]));
}

void bitcast(Generator& g) {
  const Type from = g.integer_type();
  const Type scalar = g.scalar_integer_type();
  const uint32_t bits = from->width * from->count;
  const uint32_t count = bits / scalar->width;
  // One count of components must divide the other.
  if (bits % scalar->width != 0 || count > (g.has(Feature::Vectors) ? 4 : 1)) return;
  const Type to = g.assembler().vector(scalar, count);
  if (to != from) g.offer(g.code().bitcast(to, g.pick(from)));
}

void any_or_all(Generator& g) {
  const Value booleans = g.pick(g.boolean_type(g.choices().between(2, 4)));
  g.offer(g.choices().coin() ? g.code().any(booleans) : g.code().all(booleans));
}

// The set has a float, an unsigned and a signed form each of the least, greatest and middle.
void pick_of_three(Generator& g) {
  constexpr std::string_view set = "SPV_AMD_shader_trinary_minmax";
  g.assembler().require(set);
  const Type type = g.number_type();
  const uint32_t reading = type->is_float() ? 1 : type->is_signed ? 3 : 2;
  const uint32_t number = g.choices().below(3) * 3 + reading;
  const Values three = g.pick_each({type, type, type});
  g.offer(g.code().emit(Op::OpExtInst, type,
                        {g.assembler().import(set), number, three[0], three[1], three[2]}));
}

void copy(Generator& g) { g.offer(g.code().copy(g.pick(g.any_type()))); }

constexpr Recipe recipes[] = {
    {"operate", 120, operate},
    {"fold-constants", 14, fold_constants},
    {"read-input", 8, read_input},
    {"select", 10, select},
    {"bitcast", 10, bitcast},
    {"any-or-all", 3, any_or_all, Feature::Vectors},
    {"copy", 2, copy},
    {"pick-of-three", 6, pick_of_three, Feature::Trinary},
};

}  // namespace

std::span<const Recipe> expression_recipes() { return recipes; }

}  // namespace spvhunt
