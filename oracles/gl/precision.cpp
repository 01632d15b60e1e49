#include "oracles/gl/precision.h"

#include <set>

#include "spirv/module/operands.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

constexpr spv::Decoration relaxed = spv::Decoration::RelaxedPrecision;

// They take any precision, so they bear no mark, but give lowp or mediump.
constexpr Opcode narrowing_functions[] = {
    Op::OpBitCount,           GLSLstd450FindILsb,       GLSLstd450FindSMsb,      GLSLstd450FindUMsb,
    GLSLstd450UnpackHalf2x16, GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8};

// Comparisons, shifts and constructors.
bool may_lack_mark(Op op) {
  return (op >= Op::OpIEqual && op <= Op::OpShiftLeftLogical) || op == Op::OpCompositeConstruct;
}

bool is_essl(const Module& module) {
  return std::ranges::any_of(module.instructions, [](const Instruction& each) {
    return each.op == Op::OpSource && each.operands[0] == word(spv::SourceLanguage::ESSL);
  });
}

bool is_boolean(const Outline& outline, Id type) {
  const Instruction* definition = outline.definition(type);
  if (definition == nullptr) return false;
  return definition->op == Op::OpTypeVector ? is_boolean(outline, definition->operands[0])
                                            : definition->op == Op::OpTypeBool;
}

struct Precisions {
  std::set<Id> low;
  std::vector<Id> unmarked;  // operations of low precision that have no decoration yet
};

// What is computed from literals and Booleans alone takes the precision of its consumer.
void pass_down(const Outline& outline, const Instruction& consumer, const std::set<Id>& without,
               std::vector<Id>& unmarked) {
  for_each_id(consumer, [&](Id id) {
    if (!without.contains(id) || outline.position_of(id) < outline.code_start()) return;
    const Instruction& source = *outline.definition(id);
    if (source.type == 0 || is_boolean(outline, source.type) || contains(unmarked, id)) return;
    unmarked.push_back(id);
    pass_down(outline, source, without, unmarked);
  });
}

Precisions precisions_in(const Outline& outline) {
  Precisions found;
  // Literals, Booleans, what is computed from those alone, and each id that is no value.
  std::set<Id> without;
  // What glslang has taken for highp, and so has not passed on.
  std::set<Id> missed;
  for (const Instruction& each : outline.module().instructions) {
    if (each.result == 0) continue;
    bool takes_high =
        contains(std::array{Op::OpVariable, Op::OpFunction, Op::OpFunctionParameter}, each.op);
    bool takes_low = false;
    bool is_suspect = may_lack_mark(each.op);
    for_each_id(each, [&](Id id) {
      takes_low |= found.low.contains(id);
      takes_high |= !found.low.contains(id) && !without.contains(id);
      is_suspect |= missed.contains(id);
    });
    const bool is_marked = outline.decoration(each.result, relaxed).has_value();
    const bool narrows = contains(narrowing_functions, outline.opcode_of(each));
    const bool needs_mark = is_suspect && takes_low && !takes_high && !is_marked;
    if (needs_mark) found.unmarked.push_back(each.result);
    if (is_marked || needs_mark) pass_down(outline, each, without, found.unmarked);

    const bool is_low = is_marked || narrows || needs_mark;
    if (is_boolean(outline, each.type) || !(is_low || takes_low || takes_high))
      without.insert(each.result);
    else if (is_low && each.op != Op::OpVariable && each.op != Op::OpFunction)
      found.low.insert(each.result);
    if (found.low.contains(each.result) && !is_marked) missed.insert(each.result);
  }
  return found;
}

}  // namespace

void complete_relaxed_precision(Module& module) {
  if (!is_essl(module)) return;
  Instructions marks;
  for (const Id id : precisions_in(Outline(module)).unmarked)
    marks.push_back({Op::OpDecorate, 0, 0, {id, word(relaxed)}});
  Instructions& all = module.instructions;
  all.insert(std::ranges::find(all, Op::OpDecorate, &Instruction::op), marks.begin(), marks.end());
}

bool has_label_beyond_precision(const Module& module) {
  if (!is_essl(module)) return false;
  const Outline outline(module);
  const std::set<Id> low = precisions_in(outline).low;
  return std::ranges::any_of(module.instructions, [&](const Instruction& each) {
    if (each.op != Op::OpSwitch || !low.contains(each.operands[0])) return false;
    const bool is_signed =
        outline.definition(outline.type_id_of(each.operands[0]))->operands[1] != 0;
    return std::ranges::any_of(cases_of(each), [&](const SwitchCase& label) {
      return static_cast<uint32_t>(label.literal + (is_signed ? 0x8000 : 0)) > 0xffff;
    });
  });
}

}  // namespace spvhunt
