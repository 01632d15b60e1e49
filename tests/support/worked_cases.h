// Cases with images and draws, whose results are worked out without the reference.
#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

struct WorkedCase {
  Case test;
  // By buffer. The others must stay as they are.
  std::map<uint32_t, Bytes> changed;

  std::vector<Bytes> outputs() const;
  // As the reference would give it.
  Outcome outcome() const;
};

std::vector<std::string> worked_case_names();
WorkedCase worked_case(const std::string& name);

// `stage` is a file extension of glslang's, such as "frag".
Module from_glsl(const std::string& stage, const std::string& body);

}  // namespace spvhunt
