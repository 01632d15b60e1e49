// Pointers to words in buffers, as values: chosen, stored, moved along, compared and passed.

#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

using spv::Capability;

Value as_value(Pointer pointer) { return {pointer.id, pointer.type}; }
Pointer as_pointer(Value value) { return {value.id, value.type}; }

void require_pointers(Generator& g) {
  g.assembler().require(g.has(Feature::VariablePointers)
                            ? Capability::VariablePointers
                            : Capability::VariablePointersStorageBuffer);
}

Value input_word(Generator& g, uint32_t column) {
  require_pointers(g);
  const Pointer pointer = g.word_in_column(g.resources().inputs, column);
  if (pointer.type->stride == 0)
    g.assembler().decorate(pointer.type, spv::Decoration::ArrayStride, {4U});
  return as_value(pointer);
}

Value any_input_word(Generator& g) {
  return input_word(g, g.choices().below(g.resources().input_columns));
}

Value moved(Generator& g, Value pointer, Value elements) {
  return g.code().emit(Op::OpPtrAccessChain, pointer.type, {pointer, elements});
}

// By a select, a phi or a variable that holds the pointer.
Pointer choose(Generator& g, Value first, Value second) {
  require_pointers(g);
  FunctionBuilder& code = g.code();
  const Value condition = g.condition();
  if (g.choices().percent(35))
    return as_pointer(code.emit(Op::OpSelect, first.type, {condition, first, second}));
  if (!g.uses(Feature::Locals, 50))
    return as_pointer(code.if_else(
        condition, {first.type}, [&] { return Values{first}; }, [&] { return Values{second}; })[0]);
  const Pointer slot = code.variable(first.type);
  code.store(slot, first);
  code.if_then(condition, [&] { code.store(slot, second); });
  return as_pointer(code.load(slot));
}

void load_through_choice(Generator& g) {
  const Value first = any_input_word(g);
  const Value second =
      g.uses(Feature::VariablePointers, 40) ? as_value(g.fresh_output()) : any_input_word(g);
  g.offer(g.code().load(choose(g, first, second)));
}

// The loads must see that the store may have hit either word.
void store_through_choice(Generator& g) {
  const std::array words{g.fresh_output(), g.fresh_output()};
  const Type type = words[0].pointee();
  g.code().store(words[0], g.pick(type));
  const Pointer chosen = choose(g, as_value(words[0]), as_value(words[1]));
  g.code().store(chosen, g.pick(type));
  g.offer(g.code().load(g.choices().among(words)));
}

void move_pointer(Generator& g) {
  // From a middle column, a few words either way stay within the inputs.
  const Value start = input_word(g, g.choices().between(1, g.resources().input_columns - 2));
  Value steps = g.index_below(8);
  steps = g.convert(steps, g.assembler().i32());
  if (g.choices().coin()) steps = g.code().apply(Op::OpSNegate, {steps});
  const Value end = moved(g, start, steps);
  g.offer(g.code().load(as_pointer(end)));
  if (g.assembler().version() < Version::V1_4) return;
  g.offer(g.code().emit(g.choices().among({Op::OpPtrEqual, Op::OpPtrNotEqual}), g.boolean_type(),
                        {start, end}));
  if (g.uses(Feature::VariablePointers, 50))
    g.offer(g.code().emit(Op::OpPtrDiff, steps.type, {end, start}));
}

void walk_pointer(Generator& g) {
  if (!g.has(Feature::Loops) || !g.can_afford(40)) return;
  const Values start{input_word(g, 0), g.pick(g.assembler().u32())};
  const Value stride = g.assembler().u32(g.choices().among({1U, 3U, g.swarm().invocations()}));
  const Values last =
      g.code().counted_loop(g.index_below(4), start, [&](Value /*index*/, const Values& carried) {
        const Value sum =
            g.code().apply(Op::OpIAdd, {carried[1], g.code().load(as_pointer(carried[0]))});
        return Values{moved(g, carried[0], stride), sum};
      });
  g.offer({last[1], g.code().load(as_pointer(last[0]))});
}

void load_unless_null(Generator& g) {
  if (g.assembler().version() < Version::V1_4) return;
  const Value pointer = any_input_word(g);
  const Value null = g.assembler().null(pointer.type);
  const Pointer chosen = choose(g, pointer, null);
  const Value otherwise = g.pick(chosen.pointee());
  const Value is_null = g.code().emit(Op::OpPtrEqual, g.boolean_type(), {chosen, null});
  g.offer(g.code().if_else(
      is_null, {otherwise.type}, [&] { return Values{otherwise}; },
      [&] { return Values{g.code().load(chosen)}; }));
}

// The callee names no global, so nothing can alias its parameter.
Value exchange_by_call(Generator& g, Pointer pointer) {
  const Type type = pointer.pointee();
  FunctionBuilder callee(g.assembler(), type, {pointer.type, type});
  const Value old = callee.load(callee.pointer_parameter(0));
  callee.store(callee.pointer_parameter(0), callee.parameter(1));
  callee.leave(old);
  const Function function = std::move(callee).finish();
  return g.code().call(function, {pointer, g.pick(type)});
}

void pass_buffer_pointer(Generator& g) {
  if (!g.has(Feature::Calls)) return;
  require_pointers(g);
  const Pointer word = g.fresh_output();
  g.offer({exchange_by_call(g, word), g.code().load(word)});
}

void pass_private_pointer(Generator& g) {
  if (g.resources().privates.empty()) return;
  g.offer(exchange_by_call(g, g.choices().among(g.resources().privates)));
  g.note_call();
}

constexpr Recipe recipes[] = {
    {"load-through-choice", 3, load_through_choice, Feature::BufferPointers, true},
    {"load-across-buffers", 3, load_through_choice, Feature::VariablePointers, true},
    {"store-through-choice", 2, store_through_choice, Feature::BufferPointers, true},
    {"move-pointer", 3, move_pointer, Feature::BufferPointers},
    {"subtract-pointers", 2, move_pointer, Feature::VariablePointers},
    {"walk-pointer", 1, walk_pointer, Feature::BufferPointers, true},
    {"load-unless-null", 1, load_unless_null, Feature::BufferPointers, true},
    {"pass-buffer-pointer", 1, pass_buffer_pointer, Feature::BufferPointers},
    {"pass-private-pointer", 1, pass_private_pointer, Feature::Calls},
};

}  // namespace

std::span<const Recipe> pointer_recipes() { return recipes; }

}  // namespace spvhunt
