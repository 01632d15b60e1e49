#include "spirv/assembler/declare_images.h"

#include "spirv/assembler/sections.h"
#include "spirv/images/views.h"

namespace spvhunt {
namespace {

using spv::Capability;
using spv::Dim;
using Mask = spv::ImageOperandsMask;

const ImageTraits& traits_of(Value image) {
  expect(image.type && image.type->kind == TypeKind::Image, "this needs an image");
  return image.type->image;
}

bool has_levels(const ImageTraits& traits) {
  return traits.sampled == 1 && !traits.multisampled && traits.dim != Dim::Buffer;
}

void check_texel_place(const ImageTraits& traits, Value coordinate, Value index) {
  expect(coordinate.type->is_integer() && coordinate.type->count == coordinate_count(traits),
         "a texel's coordinate has one integer for each axis, and one for the layer");
  expect(index.id == 0 ? !traits.multisampled : traits.multisampled || has_levels(traits),
         "a multisampled image needs a sample, and only a sampled image takes a level");
  expect(index.id == 0 || index.type->kind == TypeKind::Int, "a sample or level is an integer");
}

}  // namespace

std::vector<Capability> capabilities_of(const ImageTraits& image) {
  const bool is_storage = image.sampled == 2 && image.dim != Dim::SubpassData;
  std::vector<Capability> needed;
  if (image.dim == Dim::Dim1D)
    needed.push_back(is_storage ? Capability::Image1D : Capability::Sampled1D);
  if (image.dim == Dim::Buffer)
    needed.push_back(is_storage ? Capability::ImageBuffer : Capability::SampledBuffer);
  if (image.dim == Dim::Cube && image.arrayed)
    needed.push_back(is_storage ? Capability::ImageCubeArray : Capability::SampledCubeArray);
  if (!is_storage || !image.multisampled) return needed;
  needed.push_back(Capability::StorageImageMultisample);
  if (image.arrayed) needed.push_back(Capability::ImageMSArray);
  return needed;
}

Type sampled_type(Assembler& assembler, Format format) {
  const Numeric numeric = format_info(format).numeric;
  if (numeric == Numeric::UInt) return assembler.u32();
  return numeric == Numeric::SInt ? assembler.i32() : assembler.floating(32);
}

Type handle_type(Assembler& assembler, const ImageDeclaration& declaration) {
  const ImageUse use = declaration.use;
  if (use == ImageUse::Sampler) return assembler.type(Op::OpTypeSampler, {});
  const bool is_storage = use == ImageUse::Storage || use == ImageUse::StorageTexels;
  const bool is_attachment = use == ImageUse::InputAttachment;
  expect((declaration.kind == ViewKind::TexelBuffer) ==
             (use == ImageUse::UniformTexels || use == ImageUse::StorageTexels),
         "texel buffers have their own two uses");
  expect(!declaration.multisampled || dim_of(declaration.kind) == Dim::Dim2D,
         "only 2D images are multisampled");
  expect(!is_attachment || declaration.kind == ViewKind::D2, "an input attachment is 2D");
  const bool names_format = is_storage && !declaration.unknown_format;
  const spv::ImageFormat format =
      names_format ? format_info(declaration.format).spirv : spv::ImageFormat::Unknown;
  expect(!names_format || format != spv::ImageFormat::Unknown,
         "SPIR-V has no name for this format");
  const Type image = assembler.type(
      Op::OpTypeImage,
      {sampled_type(assembler, declaration.format),
       is_attachment ? Dim::SubpassData : dim_of(declaration.kind), declaration.is_depth ? 1 : 0,
       is_arrayed(declaration.kind) ? 1 : 0, declaration.multisampled ? 1 : 0,
       is_storage || is_attachment ? 2 : 1, format});
  for (const Capability needed : capabilities_of(image->image)) assembler.require(needed);
  return use == ImageUse::Combined ? assembler.type(Op::OpTypeSampledImage, {image}) : image;
}

Pointer declare_handle(Assembler& assembler, Slot slot, Type handle, uint32_t descriptors) {
  expect(handle && handle->is_handle(), "this needs an image or a sampler");
  return assembler.buffer(slot, spv::StorageClass::UniformConstant, handle, descriptors,
                          Access::ReadOnly);
}

Pointer declare_image(Assembler& assembler, Slot slot, const ImageDeclaration& declaration,
                      uint32_t descriptors) {
  return declare_handle(assembler, slot, handle_type(assembler, declaration), descriptors);
}

// The face of a storage cube is counted with its layer.
uint32_t coordinate_count(const ImageTraits& traits) {
  return traits.dim == Dim::Cube ? 3 : size_count(traits);
}

uint32_t size_count(const ImageTraits& traits) {
  return axis_count(view_kind_of(traits)) + (traits.arrayed ? 1 : 0);
}

Value read_image(Code& code, Value image, Value coordinate, Value index) {
  const ImageTraits& traits = traits_of(image);
  check_texel_place(traits, coordinate, index);
  expect(traits.sampled != 1 || traits.dim != Dim::Cube, "a sampled cube cannot be fetched from");
  Assembler& assembler = code.assembler();
  if (traits.sampled == 2 && traits.format == spv::ImageFormat::Unknown &&
      traits.dim != Dim::SubpassData)
    assembler.require(Capability::StorageImageReadWithoutFormat);
  std::vector<Operand> operands{image, coordinate};
  if (index.id != 0)
    operands.insert(operands.end(), {traits.multisampled ? Mask::Sample : Mask::Lod, index});
  return code.emit(traits.sampled == 1 ? Op::OpImageFetch : Op::OpImageRead,
                   assembler.vector(image.type->element, 4), operands);
}

void write_image(Code& code, Value image, Value coordinate, Value texel, Value sample) {
  const ImageTraits& traits = traits_of(image);
  expect(traits.sampled == 2 && traits.dim != Dim::SubpassData, "only storage images are written");
  check_texel_place(traits, coordinate, sample);
  const FormatInfo* format = find_format(traits.format);
  expect(texel.type->scalar() == image.type->element &&
             (format == nullptr || texel.type->count >= format->components),
         "a texel has the image's sampled type, and every component of its format");
  if (traits.format == spv::ImageFormat::Unknown)
    code.assembler().require(Capability::StorageImageWriteWithoutFormat);
  std::vector<Operand> operands{image, coordinate, texel};
  if (sample.id != 0) operands.insert(operands.end(), {Mask::Sample, sample});
  code.emit(Op::OpImageWrite, operands);
}

Value query_size(Code& code, Value image, Value level) {
  const ImageTraits& traits = traits_of(image);
  expect(has_levels(traits) == (level.id != 0),
         "the size of a sampled image with levels needs a level, and no other takes one");
  const Type size = code.assembler().vector(code.assembler().i32(), size_count(traits));
  if (level.id == 0) return code.emit(Op::OpImageQuerySize, size, {image});
  return code.emit(Op::OpImageQuerySizeLod, size, {image, level});
}

Value sampled_image(Code& code, Value image, Value sampler) {
  const ImageTraits& traits = traits_of(image);
  expect(
      traits.sampled == 1 && traits.dim != Dim::Buffer && sampler.type->kind == TypeKind::Sampler,
      "only a sampled image and a sampler can be combined");
  return code.emit(Op::OpSampledImage, code.assembler().type(Op::OpTypeSampledImage, {image.type}),
                   {image, sampler});
}

}  // namespace spvhunt
