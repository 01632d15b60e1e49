// Rewrites of what one stage passes to the next. Their conditions go by a variable's type, so they
// change both sides alike.

#include "harness/steering/access_path.h"
#include "harness/steering/rewrites.h"
#include "spirv/case/stage_interface.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

using spv::Decoration;
using spv::StorageClass;

// None unless it is a user's input or output that the stage uses.
Ports ports_of(Rewriter& r, const Instruction& variable) {
  if (variable.op != Op::OpVariable) return {};
  const StorageClass storage{variable.operands[0]};
  if (storage != StorageClass::Input && storage != StorageClass::Output) return {};
  for (const Pipeline& pipeline : r.test().pipelines)
    for (const ShaderStage& stage : stages_of(pipeline)) {
      if (stage.shader != r.shader() || !pipeline.graphics) continue;
      StageInterface all = stage_interface(
          r.outline(), [&](Id id) { return r.editor().assembler().types()[id]; }, stage);
      Ports& ports = storage == StorageClass::Input ? all.inputs : all.outputs;
      std::erase_if(ports, [&](const Port& each) {
        return each.variable != variable.result || each.builtin;
      });
      if (!ports.empty()) return ports;
    }
  return {};
}

// Only a vertex and a vector's component may be picked at run time.
bool has_fixed_place(const AccessPath& path, bool goes_by_vertex) {
  Type type = path.variable.pointee();
  for (const Code::Index& step : path.steps) {
    const bool is_free = std::exchange(goes_by_vertex, false) || type->is_vector();
    if (!is_free && (step.value.id != 0 || step.number >= type->count)) return false;
    type = type->part(step.number);
  }
  return true;
}

// The chains into the variable, and its loads and stores. Nothing if it has any other use.
std::optional<std::vector<size_t>> accesses_to(Rewriter& r, const Port& first) {
  const Instructions& all = r.outline().module().instructions;
  std::set<Id> pointers{first.variable};
  std::vector<size_t> positions;
  for (size_t i = r.outline().code_start(); i < all.size(); ++i) {
    bool uses_it = false;
    for_each_id(all[i], [&](Id id) { uses_it |= pointers.contains(id); });
    if (!uses_it || r.outline().is_remark(all[i])) continue;
    positions.push_back(i);
    if (is_chain(all[i])) {
      pointers.insert(all[i].result);
      continue;
    }
    if ((all[i].op != Op::OpLoad && all[i].op != Op::OpStore) || !has_plain_access(all[i]) ||
        !pointers.contains(all[i].operands[0]) ||
        !has_fixed_place(*path_of(r.editor(), all[i].operands[0]), first.vertices != 0))
      return std::nullopt;
  }
  return positions;
}

// A variable for each scalar or vector of an aggregate, at the location that it had there.
class Parts {
 public:
  Parts(Rewriter& r, Ports ports) : rewriter_(r), ports_(std::move(ports)) {}

  void rewrite(size_t position) {
    Editor& editor = rewriter_.editor();
    const Instruction& access = editor.at(position);
    if (is_chain(access)) return editor.remove(position);
    const Place place = follow(path_of(editor, access.operands[0]).value());
    if (access.op == Op::OpLoad) return load_in_place_of(position, place);
    editor.remove(position);
    editor.insert_before(position,
                         [&](Code& code) { store(code, place, editor.value(access.operands[1])); });
  }

 private:
  struct Place {
    Type type;
    bool lacks_vertex;
    uint32_t leaf = 0;
    // What is left to the part's own chain: a vertex, and a component.
    std::vector<Code::Index> steps;
  };

  static Place step(Place from, Code::Index index) {
    if (from.lacks_vertex || from.type->is_vector()) {
      from.steps.push_back(index);
      if (std::exchange(from.lacks_vertex, false)) from.type = from.type->element;
      return from;
    }
    from.leaf += from.type->leaves_before(index.number);
    from.type = from.type->part(index.number);
    return from;
  }

  Place follow(const AccessPath& path) const {
    Place place{path.variable.pointee(), ports_[0].vertices != 0};
    for (const Code::Index& index : path.steps) place = step(place, index);
    return place;
  }

  StorageClass storage() const {
    return rewriter_.editor().value(ports_[0].variable).type->storage;
  }

  Pointer declare(Type type, const Port& port) {
    Assembler& assembler = rewriter_.editor().assembler();
    const Pointer part = assembler.variable(
        storage(), port.vertices != 0 ? assembler.array(type, port.vertices) : type);
    assembler.decorate(part, Decoration::Location, {port.location});
    if (port.component != 0) assembler.decorate(part, Decoration::Component, {port.component});
    const bool is_per_vertex =
        rewriter_.outline().decoration(port.variable, Decoration::PerVertexKHR).has_value();
    for (const auto& [has, decoration] :
         {std::pair(port.is_patch, Decoration::Patch), std::pair(port.is_flat, Decoration::Flat),
          std::pair(port.is_linear, Decoration::NoPerspective),
          std::pair(port.is_centroid, Decoration::Centroid),
          std::pair(port.is_per_sample, Decoration::Sample),
          std::pair(is_per_vertex, Decoration::PerVertexKHR)})
      if (has) assembler.decorate(part, decoration);
    return part;
  }

  Pointer pointer_to(Code& code, const Place& place) {
    Pointer& part = by_leaf_[place.leaf];
    if (part.id == 0) part = declare(place.type, ports_[place.leaf]);
    return place.steps.empty() ? part : code.access(part, place.steps);
  }

  Value load(Code& code, const Place& place) {
    if (place.type->width != 0) return code.load(pointer_to(code, place));
    Values parts;
    for (uint32_t i = 0; i < place.type->count; ++i) parts.push_back(load(code, step(place, i)));
    return code.construct(place.type, parts);
  }

  // The stage before may not write the parts that nothing takes, and then it does not declare them.
  void load_in_place_of(size_t position, const Place& place) {
    Editor& editor = rewriter_.editor();
    if (storage() != StorageClass::Input || place.type->width != 0 ||
        !is_only_taken_apart(editor.outline(), position))
      return editor.recompute(position, [&](Code& code) { return load(code, place); });
    editor.remove(position);
    for (const size_t user : users_of(editor.outline(), position)) {
      Place part = place;
      for (const uint32_t index : std::span(editor.at(user).operands).subspan(1))
        part = step(part, index);
      load_in_place_of(user, part);
    }
  }

  void store(Code& code, const Place& place, Value value) {
    if (place.type->width != 0) return code.store(pointer_to(code, place), value);
    for (uint32_t i = 0; i < place.type->count; ++i)
      store(code, step(place, i), code.extract(value, {i}));
  }

  Rewriter& rewriter_;
  Ports ports_;
  std::map<uint32_t, Pointer> by_leaf_;
};

void split(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const Ports ports = ports_of(r, editor.at(position));
  Parts parts(r, ports);
  const std::vector<size_t> accesses = accesses_to(r, ports[0]).value();
  for (const size_t at : accesses) parts.rewrite(at);
  editor.remove_global(ports[0].variable);
}

// `is_meant` gets an aggregate or a matrix, as one vertex has it.
Rewrite splitting(const char* name, const char* words, bool (*is_meant)(Type)) {
  const auto condition = [=](Rewriter& r, size_t position) -> Condition {
    const Instruction& variable = r.editor().at(position);
    const Ports ports = ports_of(r, variable);
    const bool applies = !ports.empty() && ports[0].whole->width == 0 && is_meant(ports[0].whole) &&
                         variable.operands.size() == 1 &&
                         has_fixed_shape(r.outline(), ports[0].whole) && accesses_to(r, ports[0]);
    return applies ? Condition(words) : std::nullopt;
  };
  return {name, condition, split, Reach::Interface};
}

bool holds_struct(Type type) { return holds(type, TypeKind::Struct); }

bool nests_structs(Type type) {
  while (type->kind == TypeKind::Array) type = type->element;
  return std::ranges::any_of(type->members, holds_struct);
}

bool holds_array_or_matrix(Type type) {
  return holds(type, TypeKind::Array) || holds(type, TypeKind::Matrix);
}

// The way to the vector, for a store to one component of a 64-bit output.
std::optional<std::pair<AccessPath, Code::Index>> wide_component(const Editor& editor,
                                                                 size_t position) {
  const Instruction& store = editor.at(position);
  if (store.op != Op::OpStore || !has_plain_access(store)) return std::nullopt;
  const Type pointer = editor.value(store.operands[0]).type;
  if (pointer->storage != StorageClass::Output || pointer->element->width != 64)
    return std::nullopt;
  std::optional<AccessPath> path = path_of(editor, store.operands[0]);
  if (!path || path->steps.empty()) return std::nullopt;
  const Code::Index last = path->steps.back();
  path->steps.pop_back();
  Type holder = path->variable.pointee();
  for (const Code::Index& step : path->steps) holder = holder->part(step.number);
  if (!holder->is_vector() || last.number >= holder->count) return std::nullopt;
  return std::pair(*path, last);
}

Condition store_to_wide_component(Rewriter& r, size_t position) {
  return wide_component(r.editor(), position)
             ? Condition("a store to one component of a 64-bit output")
             : std::nullopt;
}

void store_whole_vector(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const auto [path, index] = wide_component(editor, position).value();
  const Value part = editor.value(editor.at(position).operands[1]);
  editor.remove(position);
  editor.insert_before(position, [&](Code& code) {
    const Pointer vector =
        path.steps.empty() ? path.variable : code.access(path.variable, path.steps);
    const Value old = code.load(vector);
    code.store(vector, index.value.id != 0 ? code.insert_dynamic(old, index.value, part)
                                           : code.insert(old, {index.number}, part));
  });
}

}  // namespace

std::vector<Rewrite> interface_rewrites() {
  return {
      {"store the whole vector", store_to_wide_component, store_whole_vector, Reach::AnyOpcode},
      splitting("split nested structs", "a struct within a struct between stages", nests_structs),
      splitting("split 64-bit aggregates", "an aggregate with 64-bit values between stages",
                holds_64_bits),
      splitting("split structs", "a struct or block between stages", holds_struct),
      splitting("split arrays and matrices", "an array or matrix between stages",
                holds_array_or_matrix)};
}

}  // namespace spvhunt
