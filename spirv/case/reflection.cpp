#include "spirv/case/reflection.h"

#include <fmt/format.h>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

using spv::Decoration;
using spv::StorageClass;

bool is_compute_entry(const Instruction& each) {
  return each.op == Op::OpEntryPoint && each.operands.at(0) == word(spv::ExecutionModel::GLCompute);
}

BufferUse buffer_use(Slot slot, Type pointer, bool used) {
  const Type declared = pointer->element;
  const bool is_array = declared->kind != TypeKind::Struct;
  const Type block = is_array ? declared->element : declared;
  const bool is_storage = pointer->storage == StorageClass::StorageBuffer || block->is_buffer_block;
  const bool is_open = block->count != 0 && block->members.back()->kind == TypeKind::RuntimeArray;
  return {slot,
          is_storage ? DescriptorKind::Storage : DescriptorKind::Uniform,
          is_array ? declared->count : 1,
          block->extent(),
          is_open ? block->members.back()->stride : 0,
          used};
}

}  // namespace

std::vector<std::string> compute_entry_names(const Module& module) {
  std::vector<std::string> names;
  for (const Instruction& each : module.instructions)
    if (is_compute_entry(each)) names.push_back(string_at(each, 2));
  return names;
}

Id entry_function(const Module& module, const std::string& name) {
  for (const Instruction& each : module.instructions)
    if (is_compute_entry(each) && string_at(each, 2) == name) return each.operands[1];
  const std::vector<std::string> names = compute_entry_names(module);
  if (names.empty()) throw BadInput("the module has no compute entry point");
  throw BadInput(fmt::format("the module has no compute entry point \"{}\"; it has: {}", name,
                             fmt::join(names, ", ")));
}

Interface reflect(const Module& module, const std::string& entry) {
  const Outline outline(module);
  const TypeTable types(module);
  const std::vector<Id> used_ids = globals_used_by(outline, entry_function(module, entry));
  Interface interface;
  for (const Instruction& each : std::span(module.instructions).first(outline.code_start())) {
    if (is_constant(each.op))
      if (const std::optional<uint32_t> id = outline.decoration(each.result, Decoration::SpecId))
        interface.spec_constants[*id] = {
            types[each.type]->is_boolean() ? 4 : types[each.type]->width / 8,
            types[each.type]->is_float()};
    if (each.op != Op::OpVariable) continue;

    const Type pointer = types[each.type];
    const bool used = contains(used_ids, each.result);
    const Slot slot{outline.decoration(each.result, Decoration::DescriptorSet).value_or(0),
                    outline.decoration(each.result, Decoration::Binding).value_or(0)};
    if (pointer->storage == StorageClass::StorageBuffer ||
        pointer->storage == StorageClass::Uniform)
      interface.buffers.push_back(buffer_use(slot, pointer, used));
    else if (pointer->storage == StorageClass::UniformConstant && used)
      interface.other_resources.push_back(slot);
    else if (pointer->storage == StorageClass::PushConstant && used)
      interface.push_constant_bytes =
          round_up(static_cast<uint32_t>(pointer->element->extent()), 4);
  }
  return interface;
}

SpecializationData specialization_data(const Module& module, const Pipeline& pipeline) {
  SpecializationData data;
  if (pipeline.specialization.empty()) return data;
  for (const auto& [id, constant] : reflect(module, pipeline.entry).spec_constants) {
    const auto given = pipeline.specialization.find(id);
    if (given == pipeline.specialization.end()) continue;
    data.entries.push_back({id, size32(data.bytes), constant.bytes});
    for (uint32_t byte = 0; byte < 8; ++byte)
      data.bytes.push_back(static_cast<uint8_t>(given->second >> (8 * byte)));
  }
  return data;
}

}  // namespace spvhunt
