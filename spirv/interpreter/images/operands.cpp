#include "spirv/interpreter/images/operands.h"

namespace spvhunt {
namespace {

using Mask = spv::ImageOperandsMask;

// In the order of their bits, which is the order of their operands.
constexpr std::pair<Mask, ImageOperand> with_operands[] = {
    {Mask::Bias, ImageOperand::Bias},
    {Mask::Lod, ImageOperand::Lod},
    {Mask::Grad, ImageOperand::Dx},
    {Mask::Grad, ImageOperand::Dy},
    {Mask::ConstOffset, ImageOperand::Offset},
    {Mask::Offset, ImageOperand::Offset},
    {Mask::ConstOffsets, ImageOperand::Offsets},
    {Mask::Sample, ImageOperand::Sample},
    {Mask::MinLod, ImageOperand::MinLod},
};

// Every device allows these.
constexpr int64_t least_offset = -8;
constexpr int64_t greatest_offset = 7;

}  // namespace

bool decode_image_operands(const Program& program, Action& action, uint32_t fixed) {
  const Operands& words = action.source->operands;
  action.operands.resize(word(ImageOperand::Count));
  for (uint32_t i = 0; i < fixed; ++i) action.operands[i] = program.register_of(words[i]);
  const uint32_t mask = words.size() > fixed ? words[fixed] : 0;
  action.details = {mask};
  size_t next = fixed + 1;
  for (const auto& [bit, which] : with_operands)
    if ((mask & word(bit)) != 0) action.operands[word(which)] = program.register_of(words[next++]);
  const bool has_scope = (mask & word(Mask::MakeTexelAvailable | Mask::MakeTexelVisible)) != 0;
  action.coherent =
      (mask & word(Mask::NonPrivateTexel)) != 0 &&
      (has_scope ? covers_group(static_cast<spv::Scope>(program.constant(words[next])))
                 : program.barriers_publish());
  return mask < 2 * word(Mask::Nontemporal);
}

int64_t integer_in(Machine& machine, Register from, uint32_t component, Lane lane,
                   const char* use) {
  if (!from.type) return 0;
  const uint32_t width = from.type->is_aggregate() ? from.type->element->width : from.type->width;
  const uint64_t bits = machine.known_bits(from.first + component, lane, use);
  const int64_t number = static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  return std::clamp<int64_t>(number, INT32_MIN, INT32_MAX);
}

TexelOffset offset_in(Machine& machine, Register from, uint32_t axes, uint32_t index, Lane lane) {
  TexelOffset offset{};
  for (uint32_t axis = 0; axis < axes; ++axis) {
    const int64_t number = integer_in(machine, from, index * axes + axis, lane, "an offset");
    if (number < least_offset || number > greatest_offset)
      unsupported("a texel offset that not every device allows");
    offset[axis] = static_cast<int32_t>(number);
  }
  return offset;
}

bool has_right_sign(const Action& action, const FormatInfo& format) {
  const uint32_t extension = action.details[0] & word(Mask::SignExtend | Mask::ZeroExtend);
  const bool is_signed = extension != 0
                             ? extension == word(Mask::SignExtend)
                             : image_type_of(action.operands[0].type)->element->is_signed;
  return !format.is_integer() || is_signed == (format.numeric == Numeric::SInt);
}

void set_texel(Machine& machine, const Action& action, Lane lane, const FormatInfo& format,
               const Texel& texel) {
  Register result = action.result;
  if (result.type->kind == TypeKind::Struct) {
    // Only OpImageSparseTexelsResident can tell what the code means.
    machine.set(result.first, lane, 0, open_mark);
    result = {result.first + 1, result.type->members[1]};
  }
  if (result.type->width != 32) unsupported("a texel whose components are not 32 bits wide");
  const bool is_proper = has_right_sign(action, format);
  for (uint32_t i = 0; i < result.leaves(); ++i)
    set_component(machine, result.first + i, lane, format.numeric,
                  is_proper ? texel[i] : Interval::poison());
}

}  // namespace spvhunt
