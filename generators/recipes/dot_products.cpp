#include "generators/recipes/recipes.h"

namespace spvhunt {
namespace {

using enum spv::Op;
using spv::Capability;

Type integers(Generator& g, uint32_t width, bool is_signed, uint32_t count) {
  return g.assembler().vector(
      g.assembler().integer(width, is_signed ? Signedness::Signed : Signedness::Unsigned), count);
}

void dot_product(Generator& g) {
  const Op plain = g.choices().among({OpSDot, OpUDot, OpSUDot});
  const bool packed = !g.uses(Feature::Vectors, 65);
  const Type drawn = g.scalar_integer_type();
  const uint32_t width = packed ? 8 : drawn->width;
  const uint32_t count = packed || g.choices().coin() ? 4 : g.choices().between(2, 3);
  const uint32_t result_width = std::max(width, g.choices().among(g.swarm().widths));
  const bool is_signed = plain != OpUDot && drawn->is_signed;
  const Type result = integers(g, result_width, is_signed, 1);
  const bool saturates = g.choices().percent(40);

  std::vector<Operand> operands;
  for (const bool has_sign : {is_signed, is_signed && (packed || plain == OpSDot)}) {
    const Type type = integers(g, packed ? 32 : width, has_sign, packed ? 1 : count);
    Value factor = g.pick(type);
    // Only the last addition may overflow.
    if (saturates && result_width < 2 * width + 3) {
      const uint64_t mask = low_bits(std::min(width - 1, (result_width - 3) / 2));
      factor = g.code().apply(OpBitwiseAnd,
                              {factor, g.literal(type, packed ? mask * 0x0101'0101 : mask)});
    }
    operands.emplace_back(factor);
  }
  if (saturates) operands.emplace_back(g.pick(result));
  if (packed) operands.emplace_back(spv::PackedVectorFormat::PackedVectorFormat4x8Bit);
  g.assembler().require(Capability::DotProduct);
  g.assembler().require(packed                     ? Capability::DotProductInput4x8BitPacked
                        : width == 8 && count == 4 ? Capability::DotProductInput4x8Bit
                                                   : Capability::DotProductInputAll);
  const uint32_t shift = saturates ? word(OpSDotAccSat) - word(OpSDot) : 0;
  g.offer(g.code().emit(Op{word(plain) + shift}, result, operands));
}

constexpr Recipe recipes[] = {{"dot-product", 10, dot_product, Feature::DotProducts}};

}  // namespace

std::span<const Recipe> dot_product_recipes() { return recipes; }

}  // namespace spvhunt
