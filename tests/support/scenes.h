// Small graphics cases for tests, from GLSL.
#pragma once

#include "spirv/images/formats.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// One draw into one attachment of 8 by 8 pixels, which starts as zeros and is buffer 0.
// The texts come after a version line, and after `vec4 pixel(x, y)`, which gives clip coordinates.
struct Scene {
  std::string vertex;
  std::string control;
  std::string evaluation;
  std::string geometry;
  std::string fragment;
  Topology topology = Topology::Triangles;
  DrawCommand command;
  Format format = formats::r32_uint;
  uint32_t samples = 1;
};

// Throws std::logic_error when a text does not compile.
Case make_case(const Scene& scene);

// A row of text for each row of pixels: '.' for 0, '?' for an unchecked word, and else the word as
// a digit of base 36. Throws std::logic_error unless the run is defined.
std::vector<std::string> picture_of(const Case& test);

// What the reference allows the pixel of an R32_SFLOAT attachment to be.
FloatRange range_at(const Outcome& outcome, uint32_t x, uint32_t y);

}  // namespace spvhunt
