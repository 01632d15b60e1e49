// The images and samplers that one step's variables hold, and the reads and writes of texels.
#pragma once

#include "spirv/images/texels.h"
#include "spirv/interpreter/buffer_memory.h"

namespace spvhunt {

// As a cell holds it. Each number is an index plus one, or 0 for none.
struct Handle {
  uint32_t image;    // into BufferMemory::images
  uint32_t sampler;  // into Run::samplers

  static Handle from(uint64_t bits) {
    return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  }
  uint64_t bits() const { return uint64_t{sampler} << 32 | image; }
};

// One element of one variable.
struct BoundImage {
  const Instruction* variable;
  uint32_t element;
  const ImageView* view;
  const Image* image;
  const FormatInfo* format;
  Address texels;
  bool is_readable;
  bool is_coherent;
  bool was_overshot = false;  // a write has missed it

  Address address_of(const TexelPlace& place) const {
    return {texels.view, texel_offset(*image, place)};
  }
  Texel load(Machine& machine, Lane lane, const TexelPlace& place, bool coherent) const;
  void store(Machine& machine, Lane lane, const TexelPlace& place, const Texel& texel,
             const Action& action) const;
};

// The family of image instructions.
void decode_image(Program& program, Action& action);

// Fills a UniformConstant variable's cells in the active lanes.
void bind_handles(Machine& machine, const GlobalVariable& variable);

// These halt when the handle holds nothing, or a view that does not suit its type.
BoundImage& image_in(Machine& machine, Register handle, Lane lane);
const Sampler& sampler_in(Machine& machine, Register handle, Lane lane);

// An image's own type, or that within a sampled image.
inline Type image_type_of(Type handle) {
  return handle->kind == TypeKind::SampledImage ? handle->element : handle;
}

}  // namespace spvhunt
