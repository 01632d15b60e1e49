// The user-defined variables between two stages.
#pragma once

#include "generators/graphics/plan.h"
#include "spirv/assembler/assembler.h"

namespace spvhunt {

struct Varyings {
  // A small word that no program body has touched. It steers the next stage.
  Pointer number;
  // These two hold integers, and floats that are multiples of a quarter. They are never blended.
  std::vector<Pointer> exact;
  std::vector<Pointer> per_patch;
  // These two go only to the fragment stage: vectors of floats, and a word of each vertex.
  std::vector<Pointer> smooth;
  Pointer per_vertex;
};

// With `vertices`, all but the per-patch ones are arrays of that length.
Varyings declare_varyings(Assembler& assembler, const PipelinePlan& plan, const Link& link,
                          spv::StorageClass storage, uint32_t vertices = 0);

// Variables that share out the first `components` of a location, in order.
std::vector<Pointer> declare_shares(Assembler& assembler, Choices& choices,
                                    spv::StorageClass storage, Type scalar, uint32_t location,
                                    uint32_t components);

}  // namespace spvhunt
