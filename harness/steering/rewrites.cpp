#include "harness/steering/rewrites.h"

#include <fmt/core.h>

#include "spirv/module/operands.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

using Condition = std::optional<std::string>;

// Where in the instruction's words the operand is, counting those that could be hidden.
std::optional<size_t> hideable(Rewriter& r, size_t position, size_t number) {
  const Instruction& instruction = r.editor().at(position);
  if (instruction.op == Op::OpVariable) return std::nullopt;
  const bool is_chain =
      instruction.op == Op::OpAccessChain || instruction.op == Op::OpInBoundsAccessChain;
  std::vector<size_t> places;
  Type indexed;
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.form != OperandForm::Id) return;
    const Id id = instruction.operands[operand.position];
    const Type type = r.editor().value(id).type;
    const Instruction* source = r.outline().definition(id);
    if (!type || source->op == Op::OpFunction) return;
    // Members of structs are picked by constants, and descriptors too without a further feature.
    const bool picks_member = indexed && indexed->kind == TypeKind::Struct;
    const bool picks_descriptor = indexed && indexed->element && indexed->element->is_block;
    if (is_discrete(type) && !picks_member && !picks_descriptor) places.push_back(operand.position);
    if (is_chain)
      indexed =
          !indexed ? type->element
                   : indexed->part(picks_member ? source->operands.empty() ? 0 : source->operands[0]
                                                : 0);
  });
  return number < places.size() ? std::optional(places[number]) : std::nullopt;
}

Condition operand_origin(Rewriter& r, size_t position, size_t number) {
  const std::optional<size_t> place = hideable(r, position, number);
  if (!place) return std::nullopt;
  const Id id = r.editor().at(position).operands[*place];
  if (r.is_hidden(id)) return std::nullopt;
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

// The operand that holds a hint, when one is set.
std::optional<size_t> hint_place(const Instruction& instruction) {
  size_t place = 0;
  switch (instruction.op) {
    case Op::OpLoad:
    case Op::OpSelectionMerge: place = 1; break;
    case Op::OpStore:
    case Op::OpLoopMerge: place = 2; break;
    case Op::OpFunction: break;
    default: return std::nullopt;
  }
  return place < instruction.operands.size() && instruction.operands[place] != 0
             ? std::optional(place)
             : std::nullopt;
}

Condition hint(Rewriter& r, size_t position) {
  const Instruction& instruction = r.editor().at(position);
  const std::optional<size_t> place = hint_place(instruction);
  if (!place) return std::nullopt;
  std::string text = "has";
  walk_operands(instruction, [&](const OperandView& operand) {
    if (operand.position != *place) return;
    for_each_enumerant(*operand.kind, instruction.operands[*place],
                       [&](const Enumerant& bit) { text += fmt::format(" {}", bit.name); });
  });
  return text;
}

const Operation* operation_at(Rewriter& r, size_t position) {
  return find_operation(r.outline().opcode_of(r.editor().at(position)));
}

Type result_type(Rewriter& r, size_t position) {
  return r.editor().value(r.editor().at(position).result).type;
}

// The types that an operation would have with `change` applied to each of its integer types: the
// result's and then the operands'. Nothing when that changes none or breaks its typing.
std::optional<std::vector<Type>> retyped(Rewriter& r, size_t position,
                                         absl::FunctionRef<Type(Type)> change) {
  const Operation* operation = operation_at(r, position);
  if (operation == nullptr || operation->typing.gives_pair()) return std::nullopt;
  std::vector<Type> before{result_type(r, position)};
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
              return code.convert(code.apply(opcode, after[0], operands), result_type(r, position));
            });
          }};
}

Condition on_vectors(Rewriter& r, size_t position) {
  const bool applies =
      operation_at(r, position) != nullptr || r.editor().at(position).op == Op::OpSelect;
  return applies && result_type(r, position)->is_vector() ? Condition("on vectors") : std::nullopt;
}

void scalarize(Rewriter& r, size_t position) {
  const Type type = result_type(r, position);
  r.editor().recompute(position, [&](Code& code) {
    Values parts;
    for (uint32_t i = 0; i < type->count; ++i)
      parts.push_back(one_component(r.editor(), code, position, i));
    return code.construct(type, parts);
  });
}

Condition phi_kind(Rewriter& r, size_t position) {
  const Instruction& phi = r.editor().at(position);
  if (phi.op != Op::OpPhi || result_type(r, position)->is_pointer()) return std::nullopt;
  const BlockRange& block = *r.outline().block_at(position);
  if (block.continue_target != 0) return "in a loop header";
  for (const BlockRange& header : r.outline().function_at(position)->blocks) {
    if (header.continue_target == block.label) return "in a continue target";
    if (header.merge != block.label) continue;
    if (header.continue_target != 0) return "after a loop";
    return r.editor().at(header.last).op == Op::OpSwitch ? "after a switch" : "after an if";
  }
  return phi.operands.size() == 2 ? "with one input" : "in no merge block";
}

void phi_to_variable(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const Instruction& phi = editor.at(position);
  const Pointer variable =
      editor.add_variable(*r.outline().function_at(position), result_type(r, position));
  for (size_t i = 0; i < phi.operands.size(); i += 2)
    editor.insert_before(r.outline().block(phi.operands[i + 1])->last,
                         [&](Code& code) { code.store(variable, editor.value(phi.operands[i])); });
  editor.remove(position);
  editor.insert_after(position,
                      [&](Code& code) { editor.replace_uses(phi.result, code.load(variable).id); });
}

Condition initializer(Rewriter& r, size_t position) {
  const Instruction& variable = r.editor().at(position);
  return variable.op == Op::OpVariable && variable.operands.size() > 1
             ? Condition("has an initializer")
             : std::nullopt;
}

void initialize_by_store(Rewriter& r, size_t position) {
  const Instruction& variable = r.editor().at(position);
  r.editor().change(position).operands.pop_back();
  r.editor().insert_after(position, [&](Code& code) {
    code.store({variable.result, result_type(r, position)}, r.editor().value(variable.operands[1]));
  });
}

std::vector<OtherForm> other_forms(Rewriter& r, size_t position) {
  return operation_at(r, position) != nullptr ? other_forms_of_operation(r.editor(), position)
                                              : other_forms_of_composite(r.editor(), position);
}

Condition has_other_form(Rewriter& r, size_t position) {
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
      return r.shunned().contains(name_of(r.outline().opcode_of(each)));
    });
  };
  editor.recompute(position, *std::ranges::min_element(forms, {}, shunned_count));
}

std::vector<Rewrite> make_rewrites() {
  std::vector<Rewrite> rewrites;
  rewrites.push_back({"drop the hint", hint, [](Rewriter& r, size_t position) {
                        drop_hint(r.editor().change(position));
                      }});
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
  rewrites.push_back({"use scalars", on_vectors, scalarize});
  rewrites.push_back({"use a variable", phi_kind, phi_to_variable});
  rewrites.push_back({"initialize by a store", initializer, initialize_by_store});
  rewrites.push_back({"use other opcodes", has_other_form, use_other_form});
  return rewrites;
}

}  // namespace

bool drop_hint(Instruction& instruction) {
  const std::optional<size_t> place = hint_place(instruction);
  if (!place) return false;
  instruction.operands[*place] = 0;
  if (instruction.op != Op::OpFunction)
    instruction.operands.resize(*place + (is_merge(instruction.op) ? 1 : 0));
  return true;
}

Value one_component(const Editor& editor, Code& code, size_t position, uint32_t component) {
  const Instruction& instruction = editor.at(position);
  Values operands = value_operands(editor, position);
  for (Value& operand : operands)
    if (operand.type->is_vector()) operand = code.extract(operand, {component});
  if (instruction.op == Op::OpSelect) return code.select(operands[0], operands[1], operands[2]);
  const Type scalar = editor.value(instruction.result).type->element;
  if (instruction.op == Op::OpBitcast) return code.bitcast(scalar, operands[0]);
  return code.apply(editor.outline().opcode_of(instruction), scalar, operands);
}

const std::vector<Rewrite>& all_rewrites() {
  static const std::vector<Rewrite> rewrites = make_rewrites();
  return rewrites;
}

}  // namespace spvhunt
