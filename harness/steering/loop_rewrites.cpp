// Rewrites of values and variables that cross a loop's boundary. An index that no compiler can know
// keeps a variable from turning back into plain values.

#include "harness/steering/rewrites.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// Those that were computed in a loop that the instruction is not in.
Values loop_results(Rewriter& r, size_t position) {
  const BlockRange* here = r.outline().block_at(position);
  if (here == nullptr || !r.has_loops()) return {};
  Values operands = value_operands(r.editor(), position);
  std::erase_if(operands, [&](const Value& each) {
    const BlockRange* from = r.outline().block_at(r.outline().position_of(each.id));
    const bool goes_in_parts = r.editor().at(position).op != Op::OpPhi && !each.type->is_block &&
                               has_fixed_shape(r.outline(), each.type);
    return from == nullptr || (!fits_variable(each.type) && !goes_in_parts) ||
           std::ranges::includes(r.loops_round(here->label), r.loops_round(from->label));
  });
  return operands;
}

Condition loop_result(Rewriter& r, size_t position) {
  return loop_results(r, position).empty()
             ? std::nullopt
             : Condition("a value used after the loop that computes it");
}

// Has the value stored right after `source`, and loads it in `later`. One with a layout goes in
// parts.
Value carried(Rewriter& r, size_t source, Value value, Value index, Code& later) {
  Editor& editor = r.editor();
  if (!fits_variable(value.type)) {
    Values parts(value.type->count);
    for (uint32_t i = 0; i < parts.size(); ++i) {
      editor.insert_after(source, [&](Code& code) { parts[i] = code.extract(value, {i}); });
      parts[i] = carried(r, source, parts[i], index, later);
    }
    return later.construct(value.type, parts);
  }
  const Pointer array = editor.add_variable(*r.outline().function_at(source),
                                            editor.assembler().array(value.type, 2));
  r.mark_hidden(array.id);
  editor.insert_after(source, [&](Code& code) { code.store(code.access(array, {index}), value); });
  return later.load(later.access(array, {index}));
}

void pass_through_memory(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const FunctionRange& function = *r.outline().function_at(position);
  const Value index = r.zero(function, editor.assembler().u32());
  if (editor.at(position).op == Op::OpPhi) {
    const Pointer array =
        editor.add_variable(function, editor.assembler().array(r.result_type(position), 2));
    r.mark_hidden(array.id);
    return phi_to_memory(r, position, [&](Code& code) { return code.access(array, {index}); });
  }
  for (const Value& value : loop_results(r, position))
    editor.insert_before(position, [&](Code& code) {
      r.replace_operand(position, value.id,
                        carried(r, r.outline().position_of(value.id), value, index, code).id);
    });
}

// The variable that the instruction loads from, if a loop that it is not in, earlier or later in
// its function, stores there too.
const Instruction* variable_of_other_loop(Rewriter& r, size_t position, bool earlier) {
  const Outline& outline = r.outline();
  const Instruction& load = r.editor().at(position);
  if (load.op != Op::OpLoad || !r.has_loops() || r.is_hidden(load.result)) return nullptr;
  const Instruction* variable = outline.root_of(load.operands[0]);
  if (r.is_hidden(variable->result) || !fits_variable(r.result_type(position))) return nullptr;
  const FunctionRange& function = *outline.function_at(position);
  const std::vector<Id>& own_loops = r.loops_round(outline.block_at(position)->label);
  for (const BlockRange& block : function.blocks) {
    if ((block.first < position) != earlier ||
        std::ranges::includes(own_loops, r.loops_round(block.label)))
      continue;
    for (size_t i = block.first; i < block.last; ++i)
      if (r.editor().at(i).op == Op::OpStore &&
          outline.root_of(r.editor().at(i).operands[0]) == variable)
        return variable;
  }
  return nullptr;
}

Condition load_before_loop(Rewriter& r, size_t position) {
  return variable_of_other_loop(r, position, false) != nullptr
             ? Condition("a load before a loop that stores to its variable")
             : std::nullopt;
}

void copy_at_once(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  const Pointer copy =
      editor.add_variable(*r.outline().function_at(position), r.result_type(position));
  r.mark_hidden(copy.id);
  editor.wrap_result(position, [&](Code& code, Value loaded) {
    r.mark_hidden(loaded.id);
    code.store(copy, loaded);
    return code.load(copy);
  });
}

Condition load_after_loop(Rewriter& r, size_t position) {
  const Instruction* variable = variable_of_other_loop(r, position, true);
  if (variable == nullptr || variable->op != Op::OpVariable) return std::nullopt;
  const Type pointer = r.editor().value(variable->result).type;
  const bool is_local = pointer->storage == spv::StorageClass::Function ||
                        pointer->storage == spv::StorageClass::Private;
  // A callee has to be given a whole variable.
  const auto passes_it = [&](const Instruction& each) {
    return each.op == Op::OpFunctionCall && contains(each.operands, variable->result);
  };
  if (!is_local || pointer->element->is_pointer() ||
      std::ranges::any_of(r.outline().module().instructions, passes_it))
    return std::nullopt;
  return "a load after a loop that stores to its variable";
}

void keep_in_memory(Rewriter& r, size_t position) {
  Editor& editor = r.editor();
  Assembler& assembler = editor.assembler();
  const Instruction& variable = *r.outline().root_of(editor.at(position).operands[0]);
  if (r.is_hidden(variable.result)) return;
  r.mark_hidden(variable.result);
  const Type pair = assembler.array(editor.value(variable.result).type->element, 2);
  const Value initial = variable.operands.size() > 1 ? editor.value(variable.operands[1]) : Value();
  const bool is_global = variable.operands[0] == word(spv::StorageClass::Private);
  const auto both = [&] {
    const Op op = r.outline().definition(initial.id)->op;
    if (op < Op::OpSpecConstantTrue) return assembler.composite(pair, {initial, initial});
    return Value{assembler.declare(Op::OpSpecConstantComposite, pair, {initial, initial}).id, pair};
  };
  const Pointer array = is_global ? assembler.variable(spv::StorageClass::Private, pair,
                                                       initial.id != 0 ? both() : Value())
                                  : editor.add_variable(*r.outline().function_at(position), pair);
  r.mark_hidden(array.id);
  for (const FunctionRange& function : r.outline().functions()) {
    Pointer element;
    for (size_t i = function.first; i < function.last; ++i) {
      if (!contains(editor.at(i).operands, variable.result) || r.outline().is_remark(editor.at(i)))
        continue;
      if (element.id == 0 && (is_global || &function == r.outline().function_at(position))) {
        const Value index = r.zero(function, assembler.u32());
        editor.insert_after(function.blocks[0].first, [&](Code& code) {
          element = code.access(array, {index});
          if (!is_global && initial.id != 0) code.store(element, initial);
        });
      }
      if (element.id != 0) r.replace_operand(i, variable.result, element.id);
    }
  }
}

}  // namespace

std::vector<Rewrite> loop_rewrites() {
  return {
      {"pass through memory", loop_result, pass_through_memory, Reach::AnyOpcode},
      {"copy at once", load_before_loop, copy_at_once, Reach::AnyOpcode},
      {"keep in memory", load_after_loop, keep_in_memory, Reach::OtherInstructions},
  };
}

}  // namespace spvhunt
