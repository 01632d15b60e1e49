#include "generators/pixels/steps.h"

#include "spirv/images/formats.h"

namespace spvhunt::pixels {

Format Planes::format() const {
  return plain_format(type == Channel::F32 ? Numeric::Float : Numeric::UInt, bits_of(type),
                      is_planar ? 1 : channels);
}

uint32_t bits_of(Channel type) { return type == Channel::F32 ? 32 : 8U << word(type); }

uint32_t largest(Channel type) { return UINT32_MAX >> (32 - bits_of(type)); }

float multiplier(const Scale& step) {
  return static_cast<float>(step.factor) / static_cast<float>(1U << step.shift);
}

}  // namespace spvhunt::pixels
