// What the decoded image instructions share. Private to this folder.
#pragma once

#include "spirv/images/sampling.h"
#include "spirv/interpreter/images/components.h"
#include "spirv/interpreter/images/descriptors.h"

namespace spvhunt {

// The place of each in Action::operands. One that the instruction lacks has no type.
enum class ImageOperand : uint8_t {
  Source,  // the image, with or without a sampler
  Coordinate,
  Third,  // a reference depth, a component, or the texel to write
  Bias,
  Lod,
  Dx,
  Dy,
  Offset,
  Offsets,
  Sample,
  MinLod,
  Count,
};

inline Register operand(const Action& action, ImageOperand which) {
  return action.operands[word(which)];
}

// `fixed` operands come before the mask, which goes to `details`. False for a mask with more in it
// than the reference knows.
bool decode_image_operands(const Program& program, Action& action, uint32_t fixed);

// With its sign, whatever its type's. 0 for an operand that is not there.
int64_t integer_in(Machine& machine, Register from, uint32_t component, Lane lane, const char* use);
// `index` picks among ConstOffsets.
TexelOffset offset_in(Machine& machine, Register from, uint32_t axes, uint32_t index, Lane lane);

// Whether an integer image is accessed with the sign that its format has.
bool has_right_sign(const Action& action, const FormatInfo& format);
// Fills the result, and for a sparse instruction its residency code.
void set_texel(Machine& machine, const Action& action, Lane lane, const FormatInfo& format,
               const Texel& texel);

void decode_sampling(Program& program, Action& action);

}  // namespace spvhunt
