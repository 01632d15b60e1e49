// docs/assembler.md shows this file as its worked example.

#include <bit>

#include "generators/pixels/steps.h"
#include "spirv/assembler/declare_images.h"
#include "spirv/assembler/function_builder.h"

namespace spvhunt::pixels {
namespace {

// The pixel on its way through the steps: a vector of four channels.
class Pixel {
 public:
  Pixel(Code& code, bool has_narrow_types) : code_(code), has_narrow_types_(has_narrow_types) {}

  void read(const Planes& planes, const Values& images, Value place) {
    Values texels;
    for (const Value image : images) texels.push_back(read_image(code_, image, place));
    value_ = texels[0];
    if (planes.is_planar) {
      Values channels(4, code_.assembler().null(value_.type->element));
      for (size_t i = 0; i < texels.size(); ++i) channels[i] = code_.extract(texels[i], {0U});
      value_ = code_.construct(value_.type, channels);
    }
    type_ = planes.type;
    if (!is_float()) value_ = code_.convert(value_, vector_of(type_));
  }

  void operator()(const Reorder& step) {
    value_ = code_.shuffle(value_, value_, std::span<const uint32_t>(step.from));
  }

  void operator()(const Convert& step) {
    if (step.to == type_) return;
    const Type to = vector_of(step.to);
    const bool narrows = !is_float() && bits_of(step.to) < bits_of(type_);
    value_ = step.to == Channel::F32 ? code_.compute(Op::OpConvertUToF, to, {value_})
             : is_float()            ? code_.compute(Op::OpConvertFToU, to, {value_})
                                     : code_.convert(value_, to);
    type_ = step.to;
    if (narrows) wrap();
  }

  void operator()(const Widen& step) {
    uint32_t bits = bits_of(type_);
    for ((*this)(Convert{step.to}); bits < bits_of(step.to); bits *= 2) {
      const Value high = code_.apply(Op::OpShiftLeftLogical, {value_, number(bits)});
      value_ = code_.apply(Op::OpBitwiseOr, {value_, high});
    }
  }

  void operator()(const Scale& step) {
    if (is_float()) {
      const Value factor = code_.assembler().f32(multiplier(step));
      value_ = code_.compute(Op::OpVectorTimesScalar, value_.type, {value_, factor});
      return;
    }
    value_ = code_.apply(Op::OpIMul, {value_, number(step.factor)});
    wrap();
    value_ = code_.apply(Op::OpShiftRightLogical, {value_, number(step.shift)});
  }

  void operator()(const Clamp& step) {
    const Values operands{value_, number(step.low), number(step.high)};
    value_ = code_.compute(is_float() ? GLSLstd450FClamp : GLSLstd450UClamp, value_.type, operands);
  }

  void write(const Planes& planes, const Values& images, Value place) {
    const Value texel = is_float() ? value_ : code_.convert(value_, vector_of(Channel::U32));
    for (uint32_t i = 0; i < images.size(); ++i)
      write_image(code_, images[i], place,
                  planes.is_planar ? code_.shuffle(texel, texel, {i, i, i, i}) : texel);
  }

 private:
  bool is_float() const { return type_ == Channel::F32; }

  Type vector_of(Channel type) const {
    Assembler& assembler = code_.assembler();
    const uint32_t width = has_narrow_types_ ? bits_of(type) : 32;
    return assembler.vector(type == Channel::F32 ? assembler.floating(32)
                                                 : assembler.integer(width, Signedness::Unsigned),
                            4);
  }

  // In all four channels.
  Value number(uint32_t whole) const {
    return code_.assembler().constant(
        value_.type, is_float() ? std::bit_cast<uint32_t>(static_cast<float>(whole)) : whole);
  }

  void wrap() {
    if (value_.type->width > bits_of(type_))
      value_ = code_.apply(Op::OpBitwiseAnd, {value_, number(largest(type_))});
  }

  Code& code_;
  bool has_narrow_types_;
  Channel type_ = Channel::U8;
  Value value_;
};

Values load_images(Code& code, const Planes& planes, uint32_t first_binding,
                   spv::Decoration access) {
  Values images;
  for (uint32_t i = 0; i < planes.images(); ++i) {
    const Pointer variable =
        declare_image(code.assembler(), {0, first_binding + i}, {.format = planes.format()});
    code.assembler().decorate(variable, access);
    images.push_back(code.load(variable));
  }
  return images;
}

}  // namespace

Module to_spirv(const Scaler& scaler, Version version) {
  Assembler assembler(version);
  const Pointer invocation =
      assembler.builtin(spv::BuiltIn::GlobalInvocationId, assembler.vector(assembler.u32(), 3));
  FunctionBuilder code(assembler, assembler.void_type());
  const Values inputs = load_images(code, scaler.input, 0, spv::Decoration::NonWritable);
  const Values outputs =
      load_images(code, scaler.output, size32(inputs), spv::Decoration::NonReadable);

  // The last workgroups reach past the image.
  const Value size = query_size(code, outputs[0]);
  const Value id = code.load(invocation);
  const Value place = code.bitcast(size.type, code.shuffle(id, id, {0U, 1U}));
  code.if_then(code.any(code.apply(Op::OpSGreaterThanEqual, {place, size})), [&] { code.leave(); });

  Pixel pixel(code, scaler.has_narrow_types);
  pixel.read(scaler.input, inputs, place);
  for (const Step& step : scaler.steps) std::visit(pixel, step);
  pixel.write(scaler.output, outputs, place);

  assembler.compute_entry(std::move(code).finish(), "main", scaler.group);
  return std::move(assembler).finish();
}

}  // namespace spvhunt::pixels
