#include "harness/reducer/passes.h"
#include "harness/steering/rewrites.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"
#include "spirv/semantics/floats/float_operation.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// The draft gives its uses the constant that it was.
Edit removal(size_t position) {
  return [=](Draft& draft) { draft.editor.remove(position); };
}

Edit substitution(size_t position, Id with) {
  return [=](Draft& draft) {
    draft.editor.replace_uses(draft.editor.at(position).result, with);
    if (draft.editor.at(position).op != Op::OpFunctionParameter) draft.editor.remove(position);
  };
}

// Of the instructions in functions that give a value other than a pointer. Blocks are left out: a
// constant of one is stranger than its load.
std::vector<size_t> value_positions(const View& view) {
  std::vector<size_t> positions;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Instruction& each = view.all[i];
    const Type type = view.types[each.type];
    if (type && (type->is_scalar() || type->is_composite()) && !type->is_block &&
        each.op != Op::OpFunction && each.op != Op::OpFunctionParameter)
      positions.push_back(i);
  }
  return positions;
}

// The buffer's variable; for an image, whatever gives it.
const Instruction* stored_buffer(const View& view, const Instruction& each) {
  if (each.op == Op::OpImageWrite) return view.outline.definition(each.operands[0]);
  if (each.op != Op::OpStore && each.op != Op::OpCopyMemory) return nullptr;
  const spv::StorageClass storage = view.type_of(each.operands[0])->storage;
  const bool is_buffer =
      storage == spv::StorageClass::StorageBuffer || storage == spv::StorageClass::Uniform;
  return is_buffer ? view.outline.root_of(each.operands[0]) : nullptr;
}

// For each value, an earlier one of its type that dominates it.
Edits substitute_earlier(const View& view, bool must_be_equal) {
  Edits edits;
  const std::vector<size_t> values = value_positions(view);
  for (const FunctionRange& function : view.outline.functions()) {
    const Flow flow(view.outline, function);
    const auto block_of = [&](size_t position) {
      return flow.index_of(view.outline.block_at(position)->label);
    };
    std::map<std::pair<Id, uint64_t>, std::vector<size_t>> earlier;
    for (const size_t position : values) {
      const Instruction& each = view.all[position];
      const SeenValue* seen = view.seen(each.result);
      if (position < function.first || position > function.last ||
          (must_be_equal && seen == nullptr))
        continue;
      const uint64_t contents = !must_be_equal ? 0
                                : seen->varies ? seen->history
                                               : digest(std::as_bytes(std::span(seen->first)));
      std::vector<size_t>& alike = earlier[{each.type, contents}];
      const auto dominates = [&](size_t other) {
        return flow.dominates(block_of(other), block_of(position));
      };
      // The nearest keeps the most of what led to the value.
      if (const auto found = std::find_if(alike.rbegin(), alike.rend(), dominates);
          found != alike.rend())
        edits.push_back(substitution(position, view.all[*found].result));
      alike.push_back(position);
    }
  }
  return edits;
}

}  // namespace

// Slices back from one wrong word.
Edits one_wrong_store(const View& view) {
  Edits edits;
  std::vector<Writer> writers = view.subject.wrong_writers();
  writers.resize(std::min<size_t>(writers.size(), 2));
  for (const Writer& writer : writers)
    // Stores to other buffers may be read back on the way to this one.
    for (const bool same_buffer_only : {false, true}) {
      if (writer.shader != view.shader) continue;
      const Instruction* buffer = stored_buffer(view, view.all[writer.position]);
      std::vector<size_t> others;
      for (size_t i = view.outline.code_start(); i < view.all.size(); ++i)
        if (const Instruction* other = stored_buffer(view, view.all[i]);
            other != nullptr && i != writer.position && (!same_buffer_only || other == buffer))
          others.push_back(i);
      edits.emplace_back([others](Draft& draft) {
        for (const size_t position : others) draft.editor.remove(position);
      });
    }
  return edits;
}

// A crash or a refusal may need a value and no output, which takes nine declarations.
Edits values_without_outputs(const View& view) {
  Edits edits;
  // Or it may need only a declaration, which then has to outlive its last use.
  if (view.subject.wrong.empty())
    edits.emplace_back([effects = fewer_effects(view)](Draft& draft) {
      for (const Edit& each : effects) each(draft);
      for (size_t i = 0; i < draft.editor.outline().code_start(); ++i)
        draft.pinned[draft.editor.at(i).result] = draft.editor.at(i).result != 0;
    });
  for (size_t i = view.outline.code_start(); i < view.all.size() && view.subject.wrong.empty();
       ++i) {
    if (view.all[i].op != Op::OpStore || stored_buffer(view, view.all[i]) == nullptr) continue;
    for (const bool keeps_store : {false, true})
      edits.emplace_back([=](Draft& draft) {
        Editor& editor = draft.editor;
        const Value value = editor.value(editor.at(i).operands[1]);
        Id kept = value.id;
        editor.remove(i);
        if (keeps_store) {
          const Pointer variable =
              editor.add_variable(*editor.outline().function_at(i), value.type);
          editor.insert_before(i, [&](Code& code) { code.store(variable, value); });
          kept = variable.id;
        }
        draft.pinned.resize(std::max<size_t>(draft.pinned.size(), kept + 1));
        draft.pinned[kept] = true;
      });
  }
  return edits;
}

Edits fewer_effects(const View& view) {
  Edits edits;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Instruction& each = view.all[i];
    const bool is_structure =
        is_terminator(each.op) || is_merge(each.op) || each.op == Op::OpFunctionEnd;
    if ((each.result == 0 && !is_structure) || each.op == Op::OpFunctionCall ||
        find_spec(each.op)->family == "Atomic")
      edits.push_back(removal(i));
  }
  return edits;
}

Edits no_dead_code(const View& view) {
  Edits edits;
  const std::vector<bool> dead = dead_ids(view.outline);
  for (const Instruction& each : view.all)
    if (each.result != 0 && dead[each.result])
      edits.emplace_back([id = each.result](Draft& draft) { draft.pinned[id] = false; });
  for (const FunctionRange& function : view.outline.functions()) {
    const Flow flow(view.outline, function);
    for (uint32_t i = 0; i < function.blocks.size(); ++i)
      if (!flow.is_reachable(i))
        edits.emplace_back([label = function.blocks[i].label](Draft& draft) {
          draft.dropped_blocks.insert(label);
        });
  }
  return edits;
}

// A constant stays a constant and a run-time value stays one, which disturbs a bug least.
Edits cut_to_known_values(const View& view) {
  const Foldability foldability(view.outline);
  Edits edits;
  for (const size_t position : value_positions(view)) {
    const Id id = view.all[position].result;
    const Type type = view.type_of(id);
    const SeenValue* seen = view.seen(id);
    if (seen != nullptr && seen->varies) continue;
    if (seen == nullptr || foldability.may_fold(id) || type->width == 0)
      edits.push_back(removal(position));
    else
      edits.emplace_back([=](Draft& draft) {
        draft.editor.remove(position);
        draft.editor.insert_after(position, [&](Code& code) {
          draft.editor.replace_uses(id, draft.as_input(code, id).id);
        });
      });
  }
  return edits;
}

Edits values_to_constants(const View& view) {
  Edits edits;
  for (const size_t position : value_positions(view)) edits.push_back(removal(position));
  return edits;
}

Edits forward_equal_values(const View& view) { return substitute_earlier(view, true); }
Edits reuse_earlier_values(const View& view) { return substitute_earlier(view, false); }

Edits bypass_instructions(const View& view) {
  Edits edits;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Instruction& each = view.all[i];
    if (each.type == 0 || each.op == Op::OpFunction) continue;
    // In one batch the first proposal wins, so computed operands come first.
    std::vector<Id> operands;
    for_each_id(each, [&](Id id) {
      if (view.outline.type_id_of(id) == each.type &&
          view.outline.definition(id)->op != Op::OpFunction && !contains(operands, id) &&
          view.outline.position_of(id) < i)
        operands.push_back(id);
    });
    std::ranges::stable_sort(operands, std::greater(),
                             [&](Id id) { return view.outline.position_of(id); });
    for (const Id operand : operands) edits.push_back(substitution(i, operand));

    const bool is_chain = each.op == Op::OpAccessChain || each.op == Op::OpInBoundsAccessChain;
    const Instruction* base = is_chain ? view.outline.definition(each.operands[0]) : nullptr;
    if (base != nullptr &&
        (base->op == Op::OpAccessChain || base->op == Op::OpInBoundsAccessChain)) {
      Operands joined = base->operands;
      joined.insert(joined.end(), each.operands.begin() + 1, each.operands.end());
      edits.emplace_back([=](Draft& draft) { draft.editor.change(i).operands = joined; });
    }
  }
  return edits;
}

// Moves an extract up through the instruction that made its vector.
Edits scalars_for_vectors(const View& view) {
  Edits edits;
  for (const size_t position : value_positions(view)) {
    const Instruction& extract = view.all[position];
    if (extract.op != Op::OpCompositeExtract || !view.type_of(extract.operands[0])->is_vector())
      continue;
    const size_t from = view.outline.position_of(extract.operands[0]);
    const Instruction& source = view.all[from];
    const uint32_t component = extract.operands[1];
    const bool keeps_shape =
        source.op == Op::OpBitcast &&
        view.type_of(source.operands[0])->count == view.types[source.type]->count;
    if (keeps_shape || source.op == Op::OpSelect ||
        is_componentwise(view.outline.opcode_of(source))) {
      edits.emplace_back([=](Draft& draft) {
        draft.editor.recompute(position, [&](Code& code) {
          return one_component(draft.editor, code, from, component);
        });
      });
    } else if (source.op == Op::OpVectorShuffle && source.operands[2 + component] != UINT32_MAX) {
      const uint32_t first = view.type_of(source.operands[0])->count;
      const uint32_t picked = source.operands[2 + component];
      const Operands operands{source.operands[picked < first ? 0 : 1],
                              picked < first ? picked : picked - first};
      edits.emplace_back([=](Draft& draft) { draft.editor.change(position).operands = operands; });
    }
  }
  return edits;
}

// Of a constant aggregate, only one part is stored.
Edits narrower_stores(const View& view) {
  constexpr uint32_t most_parts = 8;
  Edits edits;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    if (view.all[i].op != Op::OpStore) continue;
    const Instruction& pointer = *view.outline.definition(view.all[i].operands[0]);
    const Instruction& whole = *view.outline.definition(view.all[i].operands[1]);
    const Type type = view.types[whole.type];
    if ((whole.op != Op::OpConstantComposite && whole.op != Op::OpConstantNull) ||
        !type->is_aggregate() || !view.types[pointer.type]->is_pointer())
      continue;
    // A chain on a chain would make the case larger.
    const Operands path =
        pointer.op == Op::OpAccessChain ? pointer.operands : Operands{pointer.result};
    for (uint32_t part = 0; part < std::min(type->count, most_parts); ++part)
      edits.emplace_back([=](Draft& draft) {
        Editor& editor = draft.editor;
        Assembler& assembler = editor.assembler();
        const Type to_whole = editor.value(pointer.result).type;
        const Type of_part = to_whole->element->part(part);
        Instruction chain{Op::OpAccessChain, assembler.pointer_to(of_part, to_whole->storage)->id,
                          assembler.fresh_id(), path};
        chain.operands.push_back(assembler.u32(part).id);
        Instruction store = editor.at(i);
        store.operands[0] = chain.result;
        store.operands[1] =
            whole.op == Op::OpConstantNull ? assembler.null(of_part).id : whole.operands[part];
        editor.replace(i, {chain, store});
      });
  }
  return edits;
}

Edits simpler_constants(const View& view) {
  // In a case without outputs every constant counts as dead, and would outlive its uses.
  const auto release = [](Draft& draft, const Instruction& constant) {
    draft.pinned[constant.result] = false;
    for_each_id(constant, [&](Id id) { draft.pinned[id] = false; });
  };
  Edits edits;
  for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
    const Id id = each.result;
    if (each.op == Op::OpConstantComposite && view.types[each.type]->is_vector())
      for (const Id part : std::set(each.operands.begin(), each.operands.end()))
        edits.emplace_back([=](Draft& draft) {
          release(draft, each);
          const Type type = draft.editor.value(id).type;
          draft.editor.replace_uses(
              id, draft.editor.assembler()
                      .composite(type, Values(type->count, draft.editor.value(part)))
                      .id);
        });
    const bool is_number =
        each.op == Op::OpConstant && literal_value(each) > 1 && view.types[each.type]->is_integer();
    if (is_number ||
        (is_constant(each.op) && each.op != Op::OpConstant && each.op > Op::OpConstantFalse) ||
        each.op == Op::OpUndef)
      edits.emplace_back([=](Draft& draft) {
        release(draft, each);
        const Type type = draft.editor.value(id).type;
        Assembler& assembler = draft.editor.assembler();
        draft.editor.replace_uses(
            id,
            (type->width != 0 ? assembler.constant(type, is_number ? 1 : 0) : assembler.null(type))
                .id);
      });
  }
  return edits;
}

}  // namespace spvhunt
