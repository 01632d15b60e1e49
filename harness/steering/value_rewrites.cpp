// Rewrites of one instruction's operands, types or opcode.

#include <fmt/core.h>

#include "harness/reducer/subject.h"
#include "harness/steering/kinship.h"
#include "harness/steering/rewrites.h"
#include "spirv/module/operands.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// Operands from this word on have to be constants, in some uses of the instruction at least.
size_t end_of_free_operands(const Outline& outline, const Instruction& instruction) {
  using Mask = spv::ImageOperandsMask;
  const Op op = instruction.op;
  if (op == Op::OpImageGather || op == Op::OpImageSparseGather || op == Op::OpImageTexelPointer ||
      op == Op::OpGroupNonUniformBroadcast || op == Op::OpGroupNonUniformQuadBroadcast ||
      op == Op::OpGroupNonUniformQuadSwap)
    return 2;
  if (op == Op::OpSubgroupReadInvocationKHR) return 1;
  if (op == Op::OpExtInst && outline.set_of(instruction) == "SPV_AMD_shader_ballot") return 3;
  if (const std::optional<size_t> place = image_operands_of(instruction)) {
    const uint32_t mask = instruction.operands[*place];
    return *place + 1 +
           ((mask & word(Mask::Grad)) != 0                       ? 2
            : (mask & (word(Mask::Bias) | word(Mask::Lod))) != 0 ? 1
                                                                 : 0);
  }
  // A cluster's size comes fourth.
  return find_spec(op)->family == "Non-Uniform" || name_of(op).starts_with("OpGroupNonUniform")
             ? 3
             : SIZE_MAX;
}

Condition operand_origin(Rewriter& r, size_t position, size_t number) {
  const std::optional<size_t> place = hideable(r, position, number);
  if (!place) return std::nullopt;
  const Id id = r.editor().at(position).operands[*place];
  // The instructions that do the hiding are left alone, or each round would multiply them.
  if (r.is_hidden(id) || r.is_hidden(r.editor().at(position).result)) return std::nullopt;
  if (r.foldability().may_fold(id)) return fmt::format("operand {} is constant", number + 1);
  return fmt::format("operand {} is from {}", number + 1,
                     name_of(r.outline().opcode_of(*r.outline().definition(id))));
}

void hide_operand(Rewriter& r, size_t position, size_t number) {
  Editor& editor = r.editor();
  const Instruction& instruction = editor.at(position);
  const size_t place = *hideable(r, position, number);
  const size_t where = instruction.op == Op::OpPhi
                           ? r.outline().block(instruction.operands[place + 1])->last
                           : position;
  editor.insert_before(where, [&](Code& code) {
    editor.change(position).operands[place] =
        r.hide(code, position, editor.value(instruction.operands[place])).id;
  });
}

const Operation* operation_at(Rewriter& r, size_t position) {
  return find_operation(r.outline().opcode_of(r.editor().at(position)));
}

// The types that an operation would have with `change` applied to each of its integer types: the
// result's and then the operands'. Nothing when that changes none or breaks its typing.
std::optional<std::vector<Type>> retyped(Rewriter& r, size_t position,
                                         absl::FunctionRef<Type(Type)> change) {
  const Operation* operation = operation_at(r, position);
  if (operation == nullptr || operation->typing.gives_pair()) return std::nullopt;
  std::vector<Type> before{r.result_type(position)};
  for (const Value& operand : value_operands(r.editor(), position)) before.push_back(operand.type);
  std::vector<Type> after = before;
  for (Type& type : after)
    if (type->is_integer())
      type = r.editor().assembler().vector(change(type->scalar()), type->count);
  if (after == before || !fits(operation->typing, after[0], std::span(after).subspan(1)))
    return std::nullopt;
  return after;
}

Rewrite retyping(std::string name, const std::string& condition,
                 const std::function<Type(Assembler&, Type)>& change) {
  const auto types = [change](Rewriter& r, size_t position) {
    return retyped(r, position, [&](Type type) { return change(r.editor().assembler(), type); });
  };
  return {std::move(name),
          [=](Rewriter& r, size_t position) {
            return types(r, position) ? Condition(condition) : std::nullopt;
          },
          [=](Rewriter& r, size_t position) {
            const std::vector<Type> after = *types(r, position);
            const Opcode opcode = operation_at(r, position)->opcode;
            r.editor().recompute(position, [&](Code& code) {
              Values operands = value_operands(r.editor(), position);
              for (size_t i = 0; i < operands.size(); ++i)
                operands[i] =
                    code.convert(operands[i], after[i + 1],
                                 reads_signed(opcode) ? Signedness::Signed : Signedness::Unsigned);
              return code.convert(code.apply(opcode, after[0], operands), r.result_type(position));
            });
          }};
}

Condition on_vectors(Rewriter& r, size_t position) {
  const bool applies =
      operation_at(r, position) != nullptr || r.editor().at(position).op == Op::OpSelect;
  return applies && r.result_type(position)->is_vector() ? Condition("on vectors") : std::nullopt;
}

void scalarize(Rewriter& r, size_t position) {
  const Type type = r.result_type(position);
  r.editor().recompute(position, [&](Code& code) {
    Values parts;
    for (uint32_t i = 0; i < type->count; ++i)
      parts.push_back(one_component(r.editor(), code, position, i));
    return code.construct(type, parts);
  });
}

std::vector<OtherForm> other_forms(Rewriter& r, size_t position) {
  std::vector<OtherForm> forms = other_forms_of_operation(r.editor(), position);
  return forms.empty() ? other_forms_of_composite(r.editor(), position) : forms;
}

Condition has_other_form(Rewriter& r, size_t position) {
  if (!has_plain_access(r.editor().at(position))) return std::nullopt;
  return r.editor().at(position).op == Op::OpCopyMemory || !other_forms(r, position).empty()
             ? Condition("")
             : std::nullopt;
}

void use_other_form(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  if (editor.at(position).op == Op::OpCopyMemory) {
    const Values pointers = value_operands(editor, position);
    editor.remove(position);
    return editor.insert_before(position, [&](Code& code) {
      code.store({pointers[0].id, pointers[0].type}, code.load({pointers[1].id, pointers[1].type}));
    });
  }
  const std::vector<OtherForm> forms = other_forms(r, position);
  const auto shunned_count = [&](const OtherForm& form) {
    Code trial(editor.assembler());
    (void)form(trial);
    return std::ranges::count_if(trial.instructions(), [&](const Instruction& each) {
      const std::string opcode = name_of(r.outline().opcode_of(each));
      return r.shunned().contains(opcode) || r.shunned().contains(family_of(opcode));
    });
  };
  editor.recompute(position, *std::ranges::min_element(forms, {}, shunned_count));
}

// Folders hold what they have computed in other ways than what they have read.
Values computed_constants(Rewriter& r, size_t position) {
  if (r.editor().at(position).op != Op::OpCompositeConstruct ||
      !r.result_type(position)->is_vector() || !is_discrete(r.result_type(position)))
    return {};
  Values parts = value_operands(r.editor(), position);
  if (std::ranges::any_of(parts, [&](const Value& each) { return r.is_hidden(each.id); }))
    return {};
  std::erase_if(parts, [&](const Value& each) {
    return is_constant(r.outline().definition(each.id)->op) || !r.foldability().may_fold(each.id);
  });
  return parts;
}

Condition computed_constant(Rewriter& r, size_t position) {
  return computed_constants(r, position).empty()
             ? std::nullopt
             : Condition("a vector made from a computed constant");
}

void hide_computed_constants(Rewriter& r, size_t position) {
  for (const Value& part : computed_constants(r, position))
    r.editor().insert_before(position, [&](Code& code) {
      r.replace_operand(position, part.id, r.hide(code, position, part).id);
    });
}

// Indices and selectors may be of any integer type.
Values odd_indices(Rewriter& r, size_t position) {
  const Op op = r.editor().at(position).op;
  Values operands = value_operands(r.editor(), position);
  if (op == Op::OpVectorExtractDynamic || op == Op::OpVectorInsertDynamic)
    operands = {operands.back()};
  else if (op != Op::OpAccessChain && op != Op::OpInBoundsAccessChain && op != Op::OpSwitch)
    return {};
  const uint32_t widest = op == Op::OpSwitch ? 16 : 64;
  std::erase_if(operands, [&](const Value& each) {
    return !each.type->is_integer() || each.type->width == 32 || each.type->width > widest;
  });
  return operands;
}

Condition odd_index(Rewriter& r, size_t position) {
  const Values indices = odd_indices(r, position);
  if (indices.empty()) return std::nullopt;
  if (r.editor().at(position).op == Op::OpSwitch) return "a selector of 8 or 16 bits";
  const bool is_wide =
      std::ranges::any_of(indices, [](const Value& each) { return each.type->width == 64; });
  return is_wide ? "an index of 64 bits" : "an index of 8 or 16 bits";
}

void use_plain_index(Rewriter& r, size_t position) {
  Assembler& assembler = r.editor().assembler();
  for (const Value& index : odd_indices(r, position))
    r.editor().insert_before(position, [&](Code& code) {
      const Value plain = index.type->is_signed
                              ? code.convert(index, assembler.i32(), Signedness::Signed)
                              : code.convert(index, assembler.u32());
      // The inserted component may be the same id, and has to keep its type.
      if (r.editor().at(position).op == Op::OpVectorInsertDynamic)
        r.editor().change(position).operands.back() = plain.id;
      else
        r.replace_operand(position, index.id, plain.id);
    });
}

// The opcode says how the integer is read, and its type says otherwise.
Condition contrary_sign(Rewriter& r, size_t position) {
  const Op op = r.editor().at(position).op;
  if (op != Op::OpConvertSToF && op != Op::OpConvertUToF) return std::nullopt;
  const bool is_signed = value_operands(r.editor(), position)[0].type->is_signed;
  if (is_signed == (op == Op::OpConvertSToF)) return std::nullopt;
  return is_signed ? "has a signed type" : "has an unsigned type";
}

void match_sign(Rewriter& r, size_t position) {
  Assembler& assembler = r.editor().assembler();
  const Value operand = value_operands(r.editor(), position)[0];
  const Type scalar = assembler.integer(
      operand.type->width, operand.type->is_signed ? Signedness::Unsigned : Signedness::Signed);
  r.editor().insert_before(position, [&](Code& code) {
    r.replace_operand(position, operand.id,
                      code.bitcast(assembler.vector(scalar, operand.type->count), operand).id);
  });
}

Condition open_result(Rewriter& r, size_t position) {
  const Instruction& instruction = r.editor().at(position);
  const Type type = r.result_type(position);
  const bool applies = type && type->width != 0 && r.outline().block_at(position) != nullptr &&
                       instruction.op != Op::OpPhi && !r.is_hidden(instruction.result);
  return applies ? Condition("whatever uses its result") : std::nullopt;
}

void hide_its_result(Rewriter& r, size_t position) {
  r.mark_hidden(r.editor().at(position).result);
  r.editor().wrap_result(position, [&](Code& code, Value value) {
    r.mark_hidden(value.id);
    return r.hide(code, position, value);
  });
}

// A bitcast that changes both the number of components and whether they are floats.
Condition float_reshaping(Rewriter& r, size_t position) {
  if (r.editor().at(position).op != Op::OpBitcast) return std::nullopt;
  const Type to = r.result_type(position);
  const Type from = value_operands(r.editor(), position)[0].type;
  if (to->width == 0 || from->width == 0 || to->count == from->count ||
      (!to->is_float() && !from->is_float()))
    return std::nullopt;
  const auto text = [](Type type) {
    return fmt::format("{}-bit {}", type->width, type->is_float() ? "floats" : "integers");
  };
  return fmt::format("from {} to {}", text(from), text(to));
}

void reshape_as_integers(Rewriter& r, size_t position) {
  r.editor().recompute(position, [&](Code& code) {
    const auto bits_of = [&](Type type) {
      Assembler& assembler = code.assembler();
      return assembler.vector(assembler.integer(type->width, Signedness::Unsigned), type->count);
    };
    const Type to = r.result_type(position);
    Value value = value_operands(r.editor(), position)[0];
    value = code.bitcast(bits_of(value.type), value);
    value = code.bitcast(bits_of(to), value);
    return code.bitcast(to, value);
  });
}

}  // namespace

std::optional<size_t> hideable(Rewriter& r, size_t position, size_t number) {
  const Instruction& instruction = r.editor().at(position);
  // Their operands have to be constants.
  if (instruction.op == Op::OpVariable || instruction.op == Op::OpReadClockKHR ||
      r.outline().is_remark(instruction))
    return std::nullopt;
  const bool is_chain =
      instruction.op == Op::OpAccessChain || instruction.op == Op::OpInBoundsAccessChain;
  // A control stage writes its own vertex by its very InvocationId, and a subpass is read at zero.
  const Type first =
      instruction.operands.empty() ? Type() : r.editor().value(instruction.operands[0]).type;
  if ((is_chain && (first->storage == spv::StorageClass::Input ||
                    first->storage == spv::StorageClass::Output)) ||
      (instruction.op == Op::OpImageRead && first->image.dim == spv::Dim::SubpassData))
    return std::nullopt;
  const size_t end = end_of_free_operands(r.outline(), instruction);
  std::vector<size_t> places;
  Type indexed;
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.form != OperandForm::Id || operand.position >= end ||
        operand.kind->name == "IdScope" || operand.kind->name == "IdMemorySemantics")
      return;
    const Id id = instruction.operands[operand.position];
    const Type type = r.editor().value(id).type;
    const Instruction* source = r.outline().definition(id);
    if (!type || source->op == Op::OpFunction) return;
    // Members of structs are picked by constants, and descriptors too without a further feature.
    const bool picks_member = indexed && indexed->kind == TypeKind::Struct;
    const bool picks_descriptor =
        indexed && indexed->element &&
        (indexed->element->is_block || indexed->element->is_buffer_block ||
         indexed->element->is_handle());
    // To put a block together again would bring in an oddity of its own.
    if (is_data(type) && !type->is_block && !picks_member && !picks_descriptor)
      places.push_back(operand.position);
    if (is_chain)
      indexed =
          !indexed ? type->element
                   : indexed->part(picks_member ? source->operands.empty() ? 0 : source->operands[0]
                                                : 0);
  });
  return number < places.size() ? std::optional(places[number]) : std::nullopt;
}

std::vector<Rewrite> value_rewrites() {
  std::vector<Rewrite> rewrites{
      {"reshape as integers", float_reshaping, reshape_as_integers, Reach::OwnOpcode},
      {std::string(hide_result), open_result, hide_its_result, Reach::Result},
      {"use a 32-bit index", odd_index, use_plain_index, Reach::AnyOpcode},
      {"hide computed constants", computed_constant, hide_computed_constants, Reach::AnyOpcode}};
  for (size_t number = 0; number < 4; ++number)
    rewrites.push_back(
        {fmt::format("hide operand {}", number + 1),
         [=](Rewriter& r, size_t position) { return operand_origin(r, position, number); },
         [=](Rewriter& r, size_t position) { hide_operand(r, position, number); }});
  rewrites.push_back(
      retyping("use signed types", "has an unsigned type",
               [](Assembler& a, Type type) { return a.integer(type->width, Signedness::Signed); }));
  rewrites.push_back(retyping(
      "use unsigned types", "has a signed type",
      [](Assembler& a, Type type) { return a.integer(type->width, Signedness::Unsigned); }));
  rewrites.push_back(retyping("use 32 bits", "has 8 or 16 bits", [](Assembler& a, Type type) {
    return type->width >= 32 ? type : type->is_signed ? a.i32() : a.u32();
  }));
  rewrites.push_back({"match the sign", contrary_sign, match_sign});
  rewrites.push_back({"use scalars", on_vectors, scalarize});
  rewrites.push_back({std::string(other_opcodes), has_other_form, use_other_form});
  return rewrites;
}

Value one_component(const Editor& editor, Code& code, size_t position, uint32_t component) {
  const Instruction& instruction = editor.at(position);
  Values operands = value_operands(editor, position);
  for (Value& operand : operands)
    if (operand.type->is_vector()) operand = code.extract(operand, {component});
  if (instruction.op == Op::OpSelect) return code.select(operands[0], operands[1], operands[2]);
  const Type scalar = editor.value(instruction.result).type->element;
  if (instruction.op == Op::OpBitcast) return code.bitcast(scalar, operands[0]);
  return code.compute(editor.outline().opcode_of(instruction), scalar, operands);
}

}  // namespace spvhunt
