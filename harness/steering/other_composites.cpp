// Composite instructions in terms of extracts and constructs.

#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

Value from_parts(Code& code, Type type, absl::FunctionRef<Value(uint32_t)> part) {
  if (!type->is_composite()) return part(0);
  Values parts;
  for (uint32_t i = 0; i < type->count; ++i) parts.push_back(part(i));
  return code.construct(type, parts);
}

Value component(Code& code, Value value, uint32_t index) {
  return value.type->is_scalar() ? value : code.extract(value, {index});
}

Value insert(Code& code, Value whole, std::span<const uint32_t> path, Value part) {
  if (path.empty()) return part;
  return from_parts(code, whole.type, [&](uint32_t i) {
    const Value old = code.extract(whole, {i});
    return i == path[0] ? insert(code, old, path.subspan(1), part) : old;
  });
}

// By shifts, where the number of components changes.
Value bitcast(Code& code, Type to, Value from) {
  Assembler& assembler = code.assembler();
  const uint32_t from_width = from.type->width;
  const Type wide = assembler.integer(std::max(from_width, to->width), Signedness::Unsigned);
  return from_parts(code, to, [&](uint32_t i) {
    Value total = assembler.constant(wide, 0);
    for (uint32_t done = 0; done < to->width; done += from_width) {
      const uint32_t bit = i * to->width + done;
      const Value piece = code.convert(component(code, from, bit / from_width), wide);
      const Value moved =
          from_width > to->width
              ? code.apply(Op::OpShiftRightLogical, {piece, assembler.u32(bit % from_width)})
              : code.apply(Op::OpShiftLeftLogical, {piece, assembler.u32(done)});
      total = done == 0 ? moved : code.apply(Op::OpBitwiseOr, {total, moved});
    }
    return code.convert(total, to->scalar());
  });
}

Value load(Code& code, Pointer from) {
  if (!from.pointee()->is_aggregate()) return code.load(from);
  return from_parts(code, from.pointee(),
                    [&](uint32_t i) { return load(code, code.access(from, {i})); });
}

OtherForm form_of(const Instruction& instruction, Type type, const Values& in) {
  const Words literals(instruction.operands.begin() + std::ssize(in), instruction.operands.end());
  switch (instruction.op) {
    case Op::OpCompositeInsert:
      return [=](Code& code) { return insert(code, in[1], literals, in[0]); };
    case Op::OpVectorShuffle:
      return [=](Code& code) {
        return from_parts(code, type, [&](uint32_t i) {
          const uint32_t first = in[0].type->count;
          if (literals[i] == UINT32_MAX) return code.assembler().null(type->element);
          return literals[i] < first ? code.extract(in[0], {literals[i]})
                                     : code.extract(in[1], {literals[i] - first});
        });
      };
    case Op::OpVectorExtractDynamic:
      return [=](Code& code) {
        Value picked = code.extract(in[0], {0});
        for (uint32_t i = 1; i < in[0].type->count; ++i) {
          const Value here = is_index(code, in[1], i);
          picked = code.select(here, code.extract(in[0], {i}), picked);
        }
        return picked;
      };
    case Op::OpVectorInsertDynamic:
      return [=](Code& code) {
        return from_parts(code, type, [&](uint32_t i) {
          const Value here = is_index(code, in[2], i);
          return code.select(here, in[1], code.extract(in[0], {i}));
        });
      };
    case Op::OpAny:
    case Op::OpAll:
      return
          [=, join = instruction.op == Op::OpAny ? Op::OpLogicalOr : Op::OpLogicalAnd](Code& code) {
            Value total = code.extract(in[0], {0});
            for (uint32_t i = 1; i < in[0].type->count; ++i)
              total = code.apply(join, {total, code.extract(in[0], {i})});
            return total;
          };
    case Op::OpSelect:
      if (!type->is_composite() || !in[0].type->is_scalar()) return {};
      return [=](Code& code) { return select_by_parts(code, in[0], in[1], in[2]); };
    case Op::OpCompositeConstruct:
      if (in.size() == type->count) return {};
      return [=](Code& code) {
        Values parts;
        for (const Value& each : in)
          for (uint32_t i = 0; i < each.type->count; ++i) parts.push_back(component(code, each, i));
        return code.construct(type, parts);
      };
    case Op::OpBitcast:
      if (!type->is_integer() || !in[0].type->is_integer() || type->count == in[0].type->count)
        return {};
      return [=](Code& code) { return bitcast(code, type, in[0]); };
    case Op::OpLoad:
      if (!type->is_aggregate() || type->is_block || type->leaves > 64 || type->leaves == 0)
        return {};
      return [=](Code& code) { return load(code, {in[0].id, in[0].type}); };
    default: return {};
  }
}

}  // namespace

Value select_by_parts(Code& code, Value condition, Value yes, Value no) {
  if (yes.type->is_scalar()) return code.select(condition, yes, no);
  return from_parts(code, yes.type, [&](uint32_t i) {
    const Values arms{code.extract(yes, {i}), code.extract(no, {i})};
    return select_by_parts(code, condition, arms[0], arms[1]);
  });
}

Value is_index(Code& code, Value index, uint32_t number) {
  return code.apply(Op::OpIEqual, {index, code.assembler().constant(index.type, number)});
}

std::vector<OtherForm> other_forms_of_composite(const Editor& editor, size_t position) {
  const Instruction& instruction = editor.at(position);
  if (instruction.type == 0) return {};
  OtherForm form =
      form_of(instruction, editor.value(instruction.result).type, value_operands(editor, position));
  return form ? std::vector{std::move(form)} : std::vector<OtherForm>();
}

}  // namespace spvhunt
