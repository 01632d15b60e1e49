#include "harness/reducer/capabilities.h"

#include "spirv/assembler/declare_images.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

using spv::Capability;
using spv::StorageClass;

bool has_width(Type type, uint32_t width) {
  if (type->is_pointer() || type->is_handle()) return false;
  if (type->kind == TypeKind::Struct)
    return std::ranges::any_of(type->members, [&](Type each) { return has_width(each, width); });
  return type->width == width || (type->element && has_width(type->element, width));
}

class Uses {
 public:
  explicit Uses(const View& view)
      : view_(view), declared_(capabilities_of(view.outline.module())) {}

  void add(const Instruction& each) {
    if (each.op == Op::OpCapability) return;
    add_from_grammar(each);
    if (each.op == Op::OpTypeImage)
      for (const Capability needed : capabilities_of(view_.types[each.result]->image))
        found.insert(needed);
    if (each.op == Op::OpTypePointer) add_narrow_storage(view_.types[each.result]);
    if (each.op == Op::OpAccessChain || each.op == Op::OpInBoundsAccessChain) add_indexing(each);
    if (each.op == Op::OpImageRead || each.op == Op::OpImageSparseRead ||
        each.op == Op::OpImageWrite)
      add_formatless(each);
    if (each.op >= Op::OpSDot && each.op <= Op::OpSUDotAccSat) keep_named("DotProductInput");
  }

  std::set<Capability> found;

 private:
  void keep_named(std::string_view part) {
    for (const Capability each : declared_)
      if (name_of("Capability", word(each)).find(part) != std::string::npos) found.insert(each);
  }

  // The validator takes any of the list, though a later one may serve only some of the uses.
  void keep_first_of(const Requirements& requirements) {
    const auto first = std::ranges::find_first_of(requirements.capabilities, declared_);
    if (first != requirements.capabilities.end()) found.insert(*first);
  }

  void add_from_grammar(const Instruction& each) {
    if (const InstructionSpec* spec = find_spec(each.op)) keep_first_of(spec->requirements);
    walk_operands(each, [&](const OperandView& operand) {
      if (operand.form != OperandForm::ValueEnum && operand.form != OperandForm::BitEnum) return;
      for_each_enumerant(*operand.kind, each.operands[operand.position],
                         [&](const Enumerant& value) {
                           keep_first_of(value.requirements);
                           if (value.name == "PointSize") keep_named("PointSize");
                         });
    });
  }

  void add_formatless(const Instruction& access) {
    if (view_.type_of(access.operands[0])->image.format == spv::ImageFormat::Unknown)
      keep_named(access.op == Op::OpImageWrite ? "WriteWithoutFormat" : "ReadWithoutFormat");
  }

  void add_narrow_storage(Type pointer) {
    constexpr StorageClass without_layout[] = {StorageClass::Function, StorageClass::Private,
                                               StorageClass::Workgroup};
    // A pointer that is declared ahead of its type has none yet.
    if (contains(without_layout, pointer->storage) || !pointer->element) return;
    for (const uint32_t width : {8U, 16U}) {
      if (!has_width(pointer->element, width)) continue;
      const std::string bits = std::to_string(width);
      keep_named(pointer->storage == StorageClass::PushConstant ? "PushConstant" + bits
                 : pointer->storage == StorageClass::Input ||
                         pointer->storage == StorageClass::Output
                     ? "InputOutput" + bits
                     : bits + "BitAccess");
    }
  }

  void add_indexing(const Instruction& chain) {
    const Type element = view_.type_of(chain.operands[0])->element->element;
    if (!element || chain.operands.size() < 2 ||
        is_constant(view_.outline.definition(chain.operands[1])->op))
      return;
    if (element->is_block || element->is_buffer_block) keep_named("BufferArray");
    if (element->is_handle())
      for (const char* kind : {"ImageArray", "TexelBufferArray", "AttachmentArray"})
        keep_named(kind);
  }

  const View& view_;
  std::vector<Capability> declared_;
};

}  // namespace

std::set<Capability> capabilities_in_use(const View& view) {
  Uses uses(view);
  for (const Instruction& each : view.all) uses.add(each);
  return std::move(uses.found);
}

}  // namespace spvhunt
