// Which instructions use which image variables.
#pragma once

#include "spirv/module/outline.h"
#include "spirv/module/types.h"

namespace spvhunt {

struct ImageAccess {
  const Instruction* instruction;
  // The variable or parameter that holds the image; null where the text does not show one.
  const Instruction* source;
  Type image;
  bool is_combined;  // with its sampler, in the source itself

  bool is(std::initializer_list<Op> ops) const { return contains(ops, instruction->op); }
  // Its name holds this, such as "Dref".
  bool is_named(std::string_view part) const;
};

// Every read, write, sample, query and texel pointer.
std::vector<ImageAccess> image_accesses(const Outline& outline, const TypeTable& types);

}  // namespace spvhunt
