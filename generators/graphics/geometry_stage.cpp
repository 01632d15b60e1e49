// The geometry stage. A triangle may reach it starting at any corner, and a line from the
// tessellator in either direction, so it takes nothing from them that those would change.

#include "generators/graphics/stage_writer.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;
using spv::ExecutionMode;
using spv::StorageClass;

void declare_modes(StageWriter& w, const GeometryModes& modes) {
  using enum ExecutionMode;
  constexpr ExecutionMode inputs[] = {InputPoints, InputLines, Triangles, InputLinesAdjacency,
                                      InputTrianglesAdjacency};
  w.modes = {{inputs[std::min(modes.input_vertices, 5U) - 1], std::nullopt},
             {std::array{OutputPoints, OutputLineStrip, OutputTriangleStrip}[modes.corners - 1],
              std::nullopt},
             {OutputVertices, modes.most_vertices},
             {Invocations, modes.invocations}};
}

// What the stage keeps of its input primitive.
struct Summary {
  Value steering;
  Value word;
  Value corner;  // the least of each coordinate
  Value point_size;
};

// Each vertex counts by which one follows it, so the winding shows where the start does not.
Summary sum_up(StageWriter& w, uint32_t count) {
  const Varyings inputs =
      declare_varyings(w.assembler, w.plan, w.plan.link_to(w.kind), StorageClass::Input, count);
  const VertexBuiltins given = w.declare_builtins(StorageClass::Input, count);
  const bool may_rotate = count % 3 == 0 || w.plan.tessellation.has_value();
  const auto position_at = [&](Value vertex) {
    return w.code.load(w.builtin_in(given, VertexBuiltin::Position, vertex));
  };
  const Value zero = w.number(0);
  Values start{zero, zero, position_at(zero)};
  if (w.plan.corners == 1) start.push_back(w.point_size(given, zero));
  const Values end =
      w.code.counted_loop(w.number(count), start, [&](Value vertex, const Values& so_far) {
        const Value next = w.integers(Op::OpUMod, w.integers(Op::OpIAdd, vertex, 1), count);
        const Value number = w.code.load(w.at(inputs.number, vertex));
        Values parts = w.fold_each(inputs.exact, vertex);
        parts.push_back(number);
        if (count == 6 || !may_rotate)
          parts.push_back(may_rotate ? w.integers(Op::OpBitwiseAnd, vertex, 1) : vertex);
        const Value weight = w.integers(Op::OpBitwiseOr, w.code.load(w.at(inputs.number, next)), 1);
        const Value share = w.code.apply(Op::OpIMul, {w.mix(parts), weight});
        Values carried{w.code.apply(Op::OpIAdd, {so_far[0], number}),
                       w.code.apply(Op::OpIAdd, {so_far[1], share}),
                       w.floats(GLSLstd450FMin, {so_far[2], position_at(vertex)})};
        if (so_far.size() > 3)
          carried.push_back(w.floats(GLSLstd450FMin, {so_far[3], w.point_size(given, vertex)}));
        return carried;
      });
  return {end[0], end[1], end[2], end.size() > 3 ? end[3] : Value()};
}

// A row of points, a staircase of lines through the centres of pixels, or a band of triangles.
Value offset_of(StageWriter& w, Value index, Value invocation) {
  Value x;
  Value y;
  if (w.plan.corners == 1) {
    x = w.to_real(index);
    y = w.to_real(invocation);
  } else if (w.plan.corners == 2) {
    const auto steps = [&](uint32_t ahead) {
      const Value taken =
          w.integers(Op::OpShiftRightLogical, w.integers(Op::OpIAdd, index, ahead), 1);
      return w.to_real(w.code.apply(Op::OpIAdd, {w.integers(Op::OpIMul, taken, 3), invocation}));
    };
    x = steps(1);
    y = steps(0);
  } else {
    const Value skewed = w.floats(Op::OpFAdd, {w.to_real(index, 1.25), w.real(0.0625)});
    x = w.floats(Op::OpFAdd, {skewed, w.to_real(invocation, 0.5)});
    const Value row = w.to_real(w.integers(Op::OpBitwiseAnd, index, 1), 3.375);
    y = w.floats(Op::OpFAdd, {w.floats(Op::OpFAdd, {row, w.real(-0.3125)}), w.to_real(invocation)});
  }
  return w.code.construct(w.assembler.vector(w.f32, 4), {x, y, w.real(0), w.real(0)});
}

}  // namespace

void write_geometry_stage(StageWriter& w) {
  const GeometryModes& modes = w.plan.geometry.value();
  declare_modes(w, modes);
  const Summary input = sum_up(w, modes.input_vertices);
  const Value invocation = w.builtin(BuiltIn::InvocationId);
  const Value steering = w.mix({input.steering, invocation});
  Values taken_in{input.word, invocation};
  // Editions of the specification differ on what it counts after tessellation.
  if (!w.plan.tessellation) taken_in.push_back(w.builtin(BuiltIn::PrimitiveId));
  const Value word = w.compute(steering, taken_in);

  const Varyings outputs =
      declare_varyings(w.assembler, w.plan, w.plan.link_from(w.kind), StorageClass::Output);
  const VertexBuiltins builtins = w.declare_builtins(StorageClass::Output);
  Pointer primitive_id;
  if (w.plan.has_primitive_id) {
    primitive_id = w.declare_builtin(StorageClass::Output, BuiltIn::PrimitiveId, w.assembler.i32());
    // Every path has to write it, also one that emits nothing.
    w.code.store(primitive_id, w.assembler.constant(primitive_id.pointee(), 0));
  }

  // Some invocations stop short, and some start a second strip; either may leave a primitive
  // incomplete.
  Value count = w.number(modes.most_vertices);
  if (w.choices.coin()) count = w.code.apply(Op::OpISub, {count, w.some_bits(steering, 1)});
  // With room for just one primitive, a second strip leaves nothing to draw.
  const bool has_room = modes.most_vertices > modes.corners || modes.corners == 1;
  const Value cut = w.choices.percent(has_room ? 80 : 10) ? w.some_bits(steering, 3)
                                                          : w.number(modes.most_vertices);
  w.code.counted_loop(count, {}, [&](Value index, const Values& /*carried*/) {
    const Value position = w.floats(Op::OpFAdd, {input.corner, offset_of(w, index, invocation)});
    w.place(builtins, position, input.point_size);
    // Primitives from one patch overlap in no fixed order, and so must agree.
    w.fill_vertex(outputs, steering, w.plan.tessellation ? word : w.mix({word, index}));
    if (primitive_id.id != 0)
      w.code.store(primitive_id, w.code.bitcast(primitive_id.pointee(),
                                                w.integers(Op::OpBitwiseAnd, word, 0xffff)));
    w.code.emit(Op::OpEmitVertex, {});
    w.code.if_then(w.code.apply(Op::OpIEqual, {index, cut}),
                   [&] { w.code.emit(Op::OpEndPrimitive, {}); });
    return Values();
  });
  if (w.choices.coin()) w.code.emit(Op::OpEndPrimitive, {});
}

}  // namespace spvhunt
