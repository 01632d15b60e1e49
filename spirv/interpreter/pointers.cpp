// Arithmetic on variable pointers, and comparing them.

#include "spirv/interpreter/buffer_memory.h"

namespace spvhunt {
namespace {

// An element of an array in a buffer.
struct Element {
  uint32_t array_offset;
  int64_t index;
  int64_t length;
};

// Nothing unless the pointer is to an element of an array whose stride is the pointer's own.
std::optional<Element> element_at(Machine& machine, Type pointer, Address address, Lane lane) {
  Type type = machine.memory->block_of(address);
  uint32_t start = 0;
  while (type && (type->is_aggregate() || type->kind == TypeKind::RuntimeArray)) {
    if (type->kind == TypeKind::Struct) {
      std::optional<uint32_t> found;
      for (uint32_t i = 0; i < type->count; ++i)
        if (start + type->offset_of(i) <= address.offset &&
            (!found || type->offset_of(i) > type->offset_of(*found)))
          found = i;
      if (!found) break;
      start += type->offset_of(*found);
      type = type->members[*found];
      continue;
    }
    if (type->stride == 0) break;
    const uint32_t index = (address.offset - start) / type->stride;
    if (type->element == pointer->element) {
      if (type->stride != pointer->stride) break;
      const uint32_t room = machine.memory->size_of(address, lane) - start;
      return Element{start, index, type->count != 0 ? type->count : room / type->stride};
    }
    start += index * type->stride;
    type = type->element;
  }
  return std::nullopt;
}

Address address_in(Machine& machine, Register pointer, Lane lane) {
  if (pointer.type->storage != spv::StorageClass::StorageBuffer)
    unsupported("arithmetic on pointers outside storage buffers");
  return Address::from(machine.known_bits(pointer.first, lane, "a pointer"));
}

void compare_pointers(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active) {
    const Address a = address_in(machine, action.operands[0], lane);
    const Address b = address_in(machine, action.operands[1], lane);
    const bool equal = a.view == b.view && a.offset == b.offset;
    // Two bindings may be of the same memory, and a device need not know.
    const bool is_settled = a.view == b.view || a.view == 0 || b.view == 0;
    machine.set(action.result.first, lane, equal == (action.source->op == Op::OpPtrEqual) ? 1 : 0,
                is_settled ? 0 : open_mark);
  }
}

void subtract_pointers(Machine& machine, const Action& action) {
  const Type type = action.operands[0].type;
  for (const Lane lane : machine.active) {
    const Address a = address_in(machine, action.operands[0], lane);
    const Address b = address_in(machine, action.operands[1], lane);
    const std::optional<Element> first = element_at(machine, type, a, lane);
    const std::optional<Element> second = element_at(machine, type, b, lane);
    if (!first || !second || a.view != b.view || first->array_offset != second->array_offset)
      unsupported("OpPtrDiff of pointers that are not into one array");
    machine.set(
        action.result.first, lane,
        static_cast<uint64_t>(first->index - second->index) & low_bits(action.result.type->width));
  }
}

// Adds the variables that a pointer may lead into, as far as the text shows.
void add_sources(const Outline& outline, Id pointer, std::set<Id>& seen, std::set<Id>& sources) {
  const Instruction& root = *outline.root_of(pointer);
  if (!seen.insert(root.result).second || root.op == Op::OpConstantNull) return;
  if (root.op == Op::OpSelect)
    for (const Id arm : std::span(root.operands).subspan(1))
      add_sources(outline, arm, seen, sources);
  else if (root.op == Op::OpPhi)
    for (size_t i = 0; i < root.operands.size(); i += 2)
      add_sources(outline, root.operands[i], seen, sources);
  else
    sources.insert(root.result);
}

}  // namespace

void step_along_array(Machine& machine, Register pointer, Register element) {
  for (const Lane lane : machine.active) {
    const int64_t steps =
        Int{machine.known_bits(element.first, lane, "an index"), element.type->width}.as_signed();
    if (steps == 0) continue;
    if (pointer.type->element->is_block || pointer.type->element->is_buffer_block)
      throw Halt{true, "a pointer to a block is moved", lane};
    if (pointer.type->storage == spv::StorageClass::PhysicalStorageBuffer) {
      // A device address may go anywhere; it is checked where it is used.
      Address moved = Address::from(machine.bits(pointer.first)[lane]);
      const __int128_t offset = moved.offset + __int128_t{steps} * pointer.type->stride;
      if (offset < 0 || offset > INT32_MAX) unsupported("a device address far outside its buffer");
      moved.offset = static_cast<uint32_t>(offset);
      machine.set(pointer.first, lane, moved.bits());
      continue;
    }
    Address address = address_in(machine, pointer, lane);
    const std::optional<Element> from = element_at(machine, pointer.type, address, lane);
    if (!from) unsupported("OpPtrAccessChain from a pointer that is no array's element");
    if (steps == from->length - from->index) unsupported("a pointer just past an array's end");
    if (steps < -from->index || steps > from->length - from->index)
      throw Halt{true, "the pointer leaves its array", lane};
    address.offset += static_cast<uint32_t>(steps) * pointer.type->stride;
    machine.set(pointer.first, lane, address.bits());
  }
}

void check_pointer_choices(const Program& program, const FunctionRange& function) {
  const Outline& outline = program.outline();
  const Module& module = outline.module();
  for (const Instruction& each :
       std::span(module.instructions).subspan(function.first, function.last - function.first)) {
    if ((each.op != Op::OpSelect && each.op != Op::OpPhi) ||
        program.type(each.type)->storage != spv::StorageClass::StorageBuffer)
      continue;
    if (contains(capabilities_of(module), spv::Capability::VariablePointers)) return;
    std::set<Id> seen;
    std::set<Id> sources;
    add_sources(outline, each.result, seen, sources);
    if (sources.size() > 1) unsupported("a choice between buffers without VariablePointers");
  }
}

void decode_pointer(Program& program, Action& action) {
  const Op op = action.source->op;
  if (op != Op::OpPtrEqual && op != Op::OpPtrNotEqual && op != Op::OpPtrDiff) return;
  action.run = op == Op::OpPtrDiff ? subtract_pointers : compare_pointers;
  for (const Id id : action.source->operands) action.operands.push_back(program.register_of(id));
}

}  // namespace spvhunt
