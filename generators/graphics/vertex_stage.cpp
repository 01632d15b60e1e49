#include "generators/graphics/stage_writer.h"
#include "spirv/assembler/declare_images.h"
#include "spirv/images/formats.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;
using spv::StorageClass;

Value fetch_position(StageWriter& w, const VertexAttribute& attribute) {
  Values parts;
  for (const Pointer& share :
       declare_shares(w.assembler, w.choices, StorageClass::Input, w.f32, attribute.location, 4))
    parts.push_back(w.code.load(share));
  return parts.size() == 1 ? parts[0] : w.code.construct(w.assembler.vector(w.f32, 4), parts);
}

// The shader may take fewer components than the format has, or more.
void fold_attribute(StageWriter& w, const VertexAttribute& attribute, Values& words) {
  const FormatInfo& format = format_info(attribute.format);
  const Type scalar = sampled_type(w.assembler, attribute.format);
  const uint32_t components = w.choices.percent(60) ? format.components : w.choices.between(1, 4);
  for (const Pointer& share : declare_shares(w.assembler, w.choices, StorageClass::Input, scalar,
                                             attribute.location, components))
    words.push_back(w.fold(w.code.load(share), format.numeric == Numeric::UNorm ? 255 : 4));
}

}  // namespace

void write_vertex_stage(StageWriter& w) {
  const std::vector<VertexAttribute>& attributes = w.graphics().attributes;
  const Value instance = w.builtin(BuiltIn::InstanceIndex);
  // No two vertices of a draw share it.
  const Value steering = w.code.apply(
      Op::OpIAdd,
      {w.integers(Op::OpIMul, w.builtin(BuiltIn::VertexIndex), instance_numbers), instance});
  Values taken_in{steering};
  for (const VertexAttribute& attribute : std::span(attributes).subspan(1))
    fold_attribute(w, attribute, taken_in);
  for (const BuiltIn each : {BuiltIn::BaseVertex, BuiltIn::BaseInstance, BuiltIn::DrawIndex})
    if (w.uses(Feature::DrawParameters, 70)) taken_in.push_back(w.builtin(each));
  const Value word = w.compute(steering, taken_in);

  Value position = fetch_position(w, attributes[0]);
  if (w.plan.is_instanced) {
    const Value down = w.to_real(w.integers(Op::OpBitwiseAnd, instance, 1), w.plan.side / 2.0);
    const Value y = w.floats(Op::OpFAdd, {w.code.extract(position, {1}), down});
    position = w.code.insert(position, {1}, y);
  }
  Value size;
  if (w.plan.corners == 1) size = w.real(1);
  if (w.plan.has_large_points) {
    const Value more = w.to_real(w.some_bits(w.integers(Op::OpIMul, steering, 37), 1), 2);
    size = w.floats(Op::OpFAdd, {size, more});
  }
  w.place(w.declare_builtins(StorageClass::Output), position, size);
  w.fill_vertex(
      declare_varyings(w.assembler, w.plan, w.plan.link_from(w.kind), StorageClass::Output),
      steering, word);
}

}  // namespace spvhunt
