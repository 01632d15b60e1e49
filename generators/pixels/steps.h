// What a video scaler builds at run time: read each pixel, take it through a list of steps, and
// write it.
#pragma once

#include <variant>

#include "spirv/assembler/assembler.h"
#include "spirv/case/images.h"

namespace spvhunt::pixels {

// Of each of a pixel's four channels.
enum class Channel : uint8_t { U8, U16, U32, F32 };

// Packed channels share one image; planar ones have an image each.
struct Planes {
  Channel type = Channel::U8;
  uint32_t channels = 4;
  bool is_planar = false;

  uint32_t images() const { return is_planar ? channels : 1; }
  Format format() const;
};

struct Reorder {
  std::array<uint32_t, 4> from;
};
// Keeps the number, or as much of it as the new type holds.
struct Convert {
  Channel to;
};
// Repeats the bits, so that white stays white.
struct Widen {
  Channel to;
};
// By factor / 2^shift. An integer wraps round before it is shifted.
struct Scale {
  uint32_t factor;
  uint32_t shift;
};
struct Clamp {
  uint32_t low;
  uint32_t high;
};
using Step = std::variant<Reorder, Convert, Widen, Scale, Clamp>;

// The images are bound in set 0: the inputs from binding 0 on, and the outputs after them.
struct Scaler {
  Planes input;
  std::vector<Step> steps;
  Planes output;  // of the type that the steps end with
  WorkgroupSize group;
  // Without 8 and 16-bit integers, such channels lie in 32 bits and are masked.
  bool has_narrow_types = false;
};

uint32_t bits_of(Channel type);
uint32_t largest(Channel type);  // of an integer type
float multiplier(const Scale& step);

// The two ways to write one down.
Module to_spirv(const Scaler& scaler, Version version);
std::string to_glsl(const Scaler& scaler);

}  // namespace spvhunt::pixels
