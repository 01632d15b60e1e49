#include "generators/graphics/fragment_reads.h"

#include "spirv/assembler/declare_images.h"
#include "spirv/images/texels.h"
#include "spirv/images/views.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

constexpr uint32_t texture_side = 16;

Value some_component(StageWriter& w, Value value) {
  return value.type->is_scalar() ? value
                                 : w.code.extract(value, {w.choices.below(value.type->count)});
}

Value builtin_floats(StageWriter& w, BuiltIn which, uint32_t count) {
  return w.code.load(w.assembler.builtin(which, w.assembler.vector(w.f32, count)));
}

// In sixteenths, from -1/2 to 7/16.
Value some_offset(StageWriter& w, Value steering) {
  const auto constant = [&] { return w.choices.below(16) / 16.0 - 0.5; };
  if (w.choices.coin()) return w.reals({constant(), constant()});
  const Value x =
      w.floats(Op::OpFSub, {w.to_real(w.some_bits(steering, 4), 1.0 / 16), w.real(0.5)});
  const Value y = w.real(constant());
  return w.code.construct(w.assembler.vector(w.f32, 2), {x, y});
}

Value interpolate_at(StageWriter& w, const FragmentInputs& inputs) {
  Pointer input = w.choices.among(inputs.varyings.smooth);
  if (input.pointee()->is_vector() && w.choices.percent(25))
    input = w.code.access(input, {w.choices.below(input.pointee()->count)});
  w.assembler.require(spv::Capability::InterpolationFunction);
  const GLSLstd450 how =
      w.choices.among({GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample,
                       GLSLstd450InterpolateAtOffset, GLSLstd450InterpolateAtOffset});
  Values operands{{input.id, input.type}};
  if (how == GLSLstd450InterpolateAtOffset) operands.push_back(some_offset(w, inputs.steering));
  if (how == GLSLstd450InterpolateAtSample) {
    const Value sample = w.integers(Op::OpUMod, inputs.steering, w.plan.samples);
    operands.push_back(w.code.bitcast(w.assembler.i32(), sample));
  }
  return some_component(w, w.code.compute(how, input.pointee(), operands));
}

// a * x * y + b * x + c * y. Its fine derivatives are the same wherever the quads lie; only the
// product tells them from coarse ones.
Value pixel_field(StageWriter& w, const FragmentInputs& inputs) {
  const Value x = w.code.extract(inputs.coordinate, {0});
  const Value y = w.code.extract(inputs.coordinate, {1});
  const Value across = w.floats(Op::OpFMul, {x, w.to_real(w.some_bits(inputs.steering, 3))});
  const Value down = w.floats(Op::OpFMul, {y, w.real(w.choices.below(32) / 2.0 - 8.25)});
  const Value plane = w.floats(Op::OpFSub, {down, across});
  if (w.choices.coin()) return plane;
  return w.floats(Op::OpFAdd, {plane, w.floats(Op::OpFMul, {x, y})});
}

// One axis changes by 7/8 of a power of two texels in each pixel. The level of detail may then be
// up to a half more than its logarithm, and still rounds to one level.
Values texture_coordinate(StageWriter& w, const FragmentInputs& inputs) {
  const double step = 0.875 * (1U << w.choices.below(4)) / texture_side;
  const Value along = w.code.extract(inputs.coordinate, {w.choices.below(2)});
  Values parts{w.floats(Op::OpFMul, {along, w.real(step)}), w.real(11.0 / 32)};
  if (w.choices.coin()) std::swap(parts[0], parts[1]);
  return parts;
}

Value sample_sparsely(StageWriter& w, bool compares, List<Operand> operands) {
  const Type texel = compares ? w.f32 : w.assembler.vector(w.u32, 4);
  const Value pair = w.code.emit(
      compares ? Op::OpImageSparseSampleDrefImplicitLod : Op::OpImageSparseSampleImplicitLod,
      w.assembler.structure({w.u32, texel}), operands);
  const Value status = w.code.extract(pair, {0});
  const Value is_resident =
      w.code.emit(Op::OpImageSparseTexelsResident, w.assembler.boolean(), {status});
  const Value word = w.fold(some_component(w, w.code.extract(pair, {1})));
  return w.code.select(is_resident, word, w.number(0));
}

}  // namespace

uint32_t add_filled_view(StageWriter& w, std::string name, const Image& image) {
  const FormatInfo& format = format_info(image.format);
  const uint32_t size = image_size(image);
  ExpectedBuffer texels{Bytes(size), std::vector(size, ByteState::Exact)};
  if (format.is_integer())
    for (uint8_t& byte : texels.bytes) byte = static_cast<uint8_t>(w.choices.bits());
  // Odd 32nds, which no depth that is drawn equals.
  for (uint32_t offset = 0; !format.is_integer() && offset < size; offset += format.bytes) {
    Texel texel;
    texel.fill(Interval::exactly((w.choices.below(16) * 2 + 1) / 32.0));
    write_texel(format, texel, texels, offset);
    texels.fields.clear();
  }
  return add_view(w.test, add_image(w.test, std::move(name), image, std::move(texels.bytes)),
                  ViewKind::D2);
}

Value some_interpolated(StageWriter& w, const FragmentInputs& inputs) {
  if (w.uses(Feature::InterpolateAt, 35)) return interpolate_at(w, inputs);
  if (w.choices.percent(12)) return w.code.extract(inputs.coordinate, {w.choices.below(4)});
  if (w.plan.corners == 1 && w.choices.percent(30))
    return some_component(w, builtin_floats(w, BuiltIn::PointCoord, 2));
  if (w.plan.shades_samples && w.choices.percent(15))
    return some_component(w, builtin_floats(w, BuiltIn::SamplePosition, 2));
  if (w.plan.has_per_vertex_input && w.choices.percent(30)) {
    const BuiltIn which = w.choices.among({BuiltIn::BaryCoordKHR, BuiltIn::BaryCoordNoPerspKHR});
    return some_component(w, builtin_floats(w, which, 3));
  }
  return some_component(w, w.code.load(w.choices.among(inputs.varyings.smooth)));
}

Value some_derivative(StageWriter& w, const FragmentInputs& inputs) {
  const Op op{word(Op::OpDPdx) + w.choices.below(word(Op::OpFwidthCoarse) - word(Op::OpDPdx) + 1)};
  const bool of_input = w.plan.corners == 3 && w.choices.percent(35);
  const Value value =
      of_input ? w.code.load(w.choices.among(inputs.varyings.smooth)) : pixel_field(w, inputs);
  return some_component(w, w.code.emit(op, value.type, {value}));
}

Value sample_with_implicit_level(StageWriter& w, const FragmentInputs& inputs) {
  const bool compares = w.choices.percent(30);
  const bool projects = w.choices.percent(30);
  const Format format = compares ? formats::d16_unorm : formats::r32_uint;
  const Extent extent{texture_side, texture_side, 1};
  const uint32_t view = add_filled_view(
      w, "texture", {.format = format, .extent = extent, .levels = most_levels(extent)});
  Sampler sampler;
  if (w.choices.percent(25)) sampler.lod_bias = w.choices.among({-1.0F, 1.0F});
  if (compares) sampler.compare = w.choices.among({CompareOp::Less, CompareOp::GreaterOrEqual});
  w.test.pipelines[0].image_bindings.push_back(
      {texture_slot, ImageUse::Combined, view, size32(w.test.samplers)});
  w.test.samplers.push_back(sampler);

  Values parts = texture_coordinate(w, inputs);
  if (projects) {
    for (Value& part : parts) part = w.floats(Op::OpFAdd, {part, part});
    parts.push_back(w.real(2));
  }
  const Value coordinate = w.code.construct(w.assembler.vector(w.f32, size32(parts)), parts);
  std::vector<Operand> operands{
      w.code.load(
          declare_image(w.assembler, texture_slot,
                        {.use = ImageUse::Combined, .format = format, .is_depth = compares})),
      coordinate};
  // Both components lie within half a level of a whole number, and are at least -2.
  if (!projects && w.uses(Feature::DesktopImages, 25)) {
    const Value lods = w.code.emit(Op::OpImageQueryLod, coordinate.type, operands);
    return w.fold(w.floats(Op::OpFAdd, {lods, w.real(2, lods.type)}), 1);
  }
  if (compares) operands.emplace_back(w.real(projects ? 1 : 0.5));
  // With the sampler's, it stays within the 2 that every device allows.
  if (w.choices.percent(60))
    operands.insert(
        operands.end(),
        {spv::ImageOperandsMask::Bias,
         w.floats(Op::OpFSub, {w.to_real(w.integers(Op::OpUMod, inputs.steering, 3)), w.real(1)})});
  if (!projects && w.uses(Feature::Sparse, 10)) return sample_sparsely(w, compares, operands);
  if (compares)
    return w.fold(w.code.emit(
        projects ? Op::OpImageSampleProjDrefImplicitLod : Op::OpImageSampleDrefImplicitLod, w.f32,
        operands));
  const Op op = projects ? Op::OpImageSampleProjImplicitLod : Op::OpImageSampleImplicitLod;
  return w.code.extract(w.code.emit(op, w.assembler.vector(w.u32, 4), operands), {0});
}

Value read_input_attachment(StageWriter& w, Value steering) {
  const Format format =
      w.choices.among({formats::r32_uint, formats::rgba8_sint, formats::rgba16_uint,
                       formats::rgba16_float, formats::rgba32_float});
  const uint32_t samples = w.plan.side == 16 && w.uses(Feature::Multisample, 50) ? 4 : 1;
  const uint32_t view = add_filled_view(
      w, "input", {.format = format, .extent = {w.plan.side, w.plan.side, 1}, .samples = samples});
  w.test.pipelines[0].image_bindings.push_back(
      {input_attachment_slot, ImageUse::InputAttachment, view});

  const Pointer image = declare_image(
      w.assembler, input_attachment_slot,
      {.use = ImageUse::InputAttachment, .format = format, .multisampled = samples > 1});
  w.assembler.decorate(image, spv::Decoration::InputAttachmentIndex, {w.choices.below(3)});
  Value sample = samples > 1 ? w.integers(Op::OpUMod, steering, samples) : Value();
  if (samples > 1 && w.choices.percent(80)) sample = w.code.bitcast(w.assembler.i32(), sample);
  const Value here = w.assembler.constant(w.assembler.vector(w.assembler.i32(), 2), 0);
  // A helper outside the attachment reads anything, which must not be converted to an integer.
  const Value texel = read_image(w.code, w.code.load(image), here, sample);
  return w.fold(w.code.bitcast(w.assembler.vector(w.u32, 4), texel));
}

}  // namespace spvhunt
