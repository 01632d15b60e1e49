// Accesses past a buffer's end, where a robustness feature says what they do.

#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

using enum spv::Op;

// The first kind of robustness may also spoil accesses within 16 bytes of a bad one.
Value index_past_end(Generator& g, Pointer buffer) {
  Assembler& assembler = g.assembler();
  const Value length = g.code().emit(OpArrayLength, assembler.u32(), {buffer, 0U});
  const uint32_t gap = g.has(Feature::Robust2) ? g.choices().among({0U, 0U, 1U, 1000U}) : 4;
  const Value first = g.code().apply(OpIAdd, {length, assembler.u32(gap)});
  return g.code().apply(OpIAdd, {first, g.code().convert(g.index_below(4), assembler.u32())});
}

void load_past_end(Generator& g) {
  const Pointer inputs = g.resources().inputs;
  const Value inside = g.condition();
  const Value index = g.code().select(inside, g.frame().invocation, index_past_end(g, inputs));
  const Value loaded = g.code().load(g.code().access(inputs, {0U, index}));
  g.offer(g.has(Feature::Robust2) ? loaded : g.code().select(inside, loaded, g.pick(loaded.type)));
}

void store_past_end(Generator& g) {
  const Pointer outputs = g.resources().outputs;
  const Value start = g.assembler().u32(g.resources().output_columns++ * g.swarm().invocations());
  const Value own = g.code().apply(OpIAdd, {g.frame().invocation, start});
  const Value inside = g.condition();
  const Value index = g.code().select(inside, own, index_past_end(g, outputs));
  const Pointer word = g.code().access(outputs, {0U, index});
  g.code().store(word, g.pick(word.pointee()));
}

constexpr Recipe recipes[] = {
    {"load-past-end", 4, load_past_end, Feature::Robust},
    {"store-past-end", 3, store_past_end, Feature::Robust2},
};

}  // namespace

std::span<const Recipe> robustness_recipes() { return recipes; }

}  // namespace spvhunt
