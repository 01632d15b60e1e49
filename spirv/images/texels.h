// Texels as shaders see them, to and from the bytes that the reference expects.
#pragma once

#include "spirv/case/expectation.h"
#include "spirv/images/formats.h"
#include "spirv/images/intervals.h"

namespace spvhunt {

using Texel = std::array<Interval, 4>;

// The largest number that the bits of an integer or a normalized component hold.
double largest_code(Numeric numeric, uint32_t bits);
// Its bits must be zero so far. `position` counts bits.
void set_field(std::span<uint8_t> bytes, uint32_t position, uint32_t bits, uint64_t value);

// What a conversion from that normalized component may be off by; 0 for other formats.
double conversion_error(const FormatInfo& format, uint32_t component);

// What the format lacks is filled in from (0, 0, 0, 1).
Texel read_texel(const FormatInfo& format, const ExpectedBuffer& buffer, uint32_t offset);
// An integer that the format cannot hold leaves its component open.
void write_texel(const FormatInfo& format, const Texel& texel, ExpectedBuffer& buffer,
                 uint32_t offset);

}  // namespace spvhunt
