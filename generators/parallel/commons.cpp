// The memory that invocations share: a buffer with an array for each type that atomics take, and
// arrays in workgroup memory.

#include "generators/core/floats.h"
#include "generators/parallel/parallel.h"

namespace spvhunt {
namespace {

constexpr uint32_t slices = 16;
constexpr uint32_t least_workgroup_memory = 16384;

std::optional<uint32_t> member_for(Generator& g, Type scalar) {
  const Pointer commons = g.resources().commons;
  for (uint32_t i = 0; commons.id != 0 && i < commons.pointee()->count; ++i)
    if (commons.pointee()->members[i]->element == scalar) return i;
  return std::nullopt;
}

}  // namespace

void declare_commons(Generator& g, spv::StorageClass storage, Slot slot) {
  Assembler& assembler = g.assembler();
  std::vector<Type> scalars{assembler.u32()};
  if (g.has(Feature::Signed)) scalars.push_back(assembler.i32());
  if (g.has(Feature::Atomics64))
    scalars.push_back(assembler.integer(
        64, g.uses(Feature::Signed, 50) ? Signedness::Signed : Signedness::Unsigned));
  if (g.has(Feature::FloatAtomics)) scalars.push_back(assembler.floating(32));
  std::vector<Type> arrays;
  arrays.reserve(scalars.size());
  for (const Type scalar : scalars)
    arrays.push_back(assembler.array(scalar, g.swarm().invocations() + slices * common_slice));
  const bool old_style = storage == spv::StorageClass::Uniform;
  const Type block = assembler.block_type(
      storage, old_style ? spv::Decoration::BufferBlock : spv::Decoration::Block, arrays,
      Access::ReadWrite, Layout::Std430);
  Resources& own = g.resources();
  own.commons = assembler.buffer(slot, storage, block, 0, Access::ReadWrite);
  own.common_slices.resize(arrays.size());
  if (!g.has(Feature::MemoryModel)) assembler.decorate(own.commons, spv::Decoration::Coherent);
}

Pointer common_element(Generator& g, Type scalar, Value index) {
  const std::optional<uint32_t> member = member_for(g, scalar);
  return member ? g.code().access(g.resources().commons, {*member, index}) : Pointer();
}

std::optional<uint32_t> fresh_common_slice(Generator& g, Type scalar) {
  uint32_t& used = g.resources().common_slices[*member_for(g, scalar)];
  if (used == slices) return std::nullopt;
  return g.swarm().invocations() + used++ * common_slice;
}

Pointer shared_array(Generator& g, Type element, uint32_t length, bool zeroed) {
  // However a device pads it.
  uint32_t bytes = 0;
  for_each_leaf(element, 0, [&](Type leaf, uint32_t) { bytes += std::max(leaf->width / 8, 4U); });
  bytes = round_up(length * bytes * (element->is_scalar() ? 1 : 4), 32);
  uint32_t& used = g.resources().workgroup_bytes;
  if (used + bytes > least_workgroup_memory) return {};
  used += bytes;
  const Type type = g.assembler().array(element, length);
  return g.assembler().variable(spv::StorageClass::Workgroup, type,
                                zeroed ? g.assembler().null(type) : Value());
}

}  // namespace spvhunt
