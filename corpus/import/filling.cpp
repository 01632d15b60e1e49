#include "corpus/import/filling.h"

#include "corpus/import/numbers.h"
#include "generators/core/choices.h"
#include "spirv/module/outline.h"
#include "spirv/module/types.h"

namespace spvhunt {
namespace {

class Filler {
 public:
  Filler(uint64_t seed, uint32_t most) : choices_(seed), most_(most) {}

  void fill(Bytes& bytes) {
    Words words((bytes.size() + 3) / 4);
    for (uint32_t& each : words)
      each = most_ == 0 ? static_cast<uint32_t>(choices_.edgy_bits(32)) : small();
    std::copy_n(to_bytes(words).begin(), bytes.size(), bytes.begin());
  }

  // Random bits make NaNs and small integers make denormals; drivers may differ on both.
  void fill_floats(Bytes& bytes, Type type, uint64_t offset) {
    if (type->kind == TypeKind::Float) {
      if (offset + type->width / 8 > bytes.size() || type->width < 16) return;
      const double value = most_ == 0 ? choices_.below(2001) / 8.0 - 125 : small();
      store_bits(bytes, offset, type->width, encode_float(value, type->width));
    } else if (type->kind == TypeKind::Struct) {
      for (uint32_t i = 0; i < type->count; ++i)
        fill_floats(bytes, type->members[i], offset + type->offset_of(i));
    } else if (type->is_composite() || type->kind == TypeKind::RuntimeArray) {
      const uint64_t stride = type->kind == TypeKind::Matrix
                                  ? round_up(type->element->count, 2) * type->element->width / 8
                                  : type->offset_of(1);
      const uint64_t end = type->count != 0 ? offset + type->count * stride : bytes.size();
      for (; stride != 0 && offset < std::min(end, bytes.size()); offset += stride)
        fill_floats(bytes, type->element, offset);
    }
  }

 private:
  // Zero is a poor divisor, so only the tamest fillings have it.
  uint32_t small() { return choices_.below(most_) + (most_ > 2 ? 1 : 0); }

  Choices choices_;
  uint32_t most_;
};

void fill_declared_floats(Case& test, Pipeline& pipeline, Filler& filler) {
  using enum spv::StorageClass;
  const Module& module = test.shaders[pipeline.shader].module;
  const Outline outline(module);
  const TypeTable types(module);
  for (const Instruction& each : std::span(module.instructions).first(outline.code_start())) {
    if (each.op != Op::OpVariable) continue;
    const Type pointer = types[each.type];
    const Type declared = pointer->element;
    if (pointer->storage == PushConstant) filler.fill_floats(pipeline.push_constants, declared, 0);
    if (pointer->storage != StorageBuffer && pointer->storage != Uniform) continue;
    const Slot slot{outline.decoration(each.result, spv::Decoration::DescriptorSet).value_or(0),
                    outline.decoration(each.result, spv::Decoration::Binding).value_or(0)};
    for (const Binding& binding : pipeline.bindings)
      if (binding.slot == slot)
        filler.fill_floats(test.buffers[binding.buffer].bytes,
                           declared->kind == TypeKind::Struct ? declared : declared->element,
                           binding.offset);
  }
}

}  // namespace

void fill_resources(Case& test, uint64_t seed, uint32_t most) {
  Filler filler(seed, most);
  for (Buffer& buffer : test.buffers) filler.fill(buffer.bytes);
  for (Pipeline& pipeline : test.pipelines) filler.fill(pipeline.push_constants);
  for (Pipeline& pipeline : test.pipelines) fill_declared_floats(test, pipeline, filler);
}

}  // namespace spvhunt
