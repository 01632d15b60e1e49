// Linked nodes, reached through buffer device addresses.

#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

// Every access through a device address has to state an alignment.
uint32_t alignment_of(Type type) { return type->is_pointer() ? 8 : type->width / 8; }

Value load(Generator& g, Pointer from) {
  return g.code().emit(Op::OpLoad, from.pointee(),
                       {from, spv::MemoryAccessMask::Aligned, alignment_of(from.pointee())});
}

void store(Generator& g, Pointer to, Value value) {
  g.code().emit(Op::OpStore, {to, value, spv::MemoryAccessMask::Aligned, alignment_of(value.type)});
}

Pointer link_of(Generator& g, Value node) { return g.code().access({node.id, node.type}, {0U}); }

Value some_node(Generator& g) {
  Value node = g.code().load(g.code().access(g.resources().heap, {0U, g.frame().invocation}));
  for (uint32_t links = g.choices().below(3); links != 0; --links) node = load(g, link_of(g, node));
  return node;
}

// A scalar or a vector.
Pointer some_field(Generator& g, Value node) {
  const uint32_t member = g.choices().between(1, node.type->element->count - 1);
  std::vector<Code::Index> path{member};
  for (Type type = node.type->element->members[member]; type->width == 0;) {
    const uint32_t index = g.choices().below(type->count);
    const bool is_dynamic = type->kind != TypeKind::Struct && g.choices().coin();
    path.push_back(is_dynamic ? Code::Index(g.index_below(type->count)) : Code::Index(index));
    type = type->part(index);
  }
  return g.code().access({node.id, node.type}, path);
}

// The two nodes may be one.
void load_round_store(Generator& g) {
  const Value node = some_node(g);
  const Pointer field = some_field(g, node);
  g.offer(load(g, field));
  const Pointer other = some_field(g, load(g, link_of(g, node)));
  store(g, other, g.pick(other.pointee()));
  g.offer(load(g, field));
}

void relink(Generator& g) {
  const Values nodes{some_node(g), some_node(g)};
  const Value condition = g.condition();
  const Value chosen = g.code().emit(Op::OpSelect, nodes[0].type, {condition, nodes[0], nodes[1]});
  store(g, link_of(g, nodes[0]), chosen);
  g.offer(load(g, some_field(g, load(g, link_of(g, nodes[1])))));
}

void walk_list(Generator& g) {
  if (!g.has(Feature::Loops) || !g.can_afford(40)) return;
  const Value start = some_node(g);
  const Values last =
      g.code().counted_loop(g.index_below(4), {start}, [&](Value /*index*/, const Values& carried) {
        return Values{load(g, link_of(g, carried[0]))};
      });
  g.offer(load(g, some_field(g, last[0])));
}

constexpr Recipe recipes[] = {
    {"load-round-store", 4, load_round_store, Feature::Addresses},
    {"relink", 1, relink, Feature::Addresses},
    {"walk-list", 1, walk_list, Feature::Addresses, true},
};

}  // namespace

std::span<const Recipe> address_recipes() { return recipes; }

}  // namespace spvhunt
