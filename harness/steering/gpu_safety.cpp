#include "harness/steering/gpu_safety.h"

#include "harness/steering/shape.h"
#include "spirv/interpreter/graphics/helpers.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

using Blocks = std::vector<const BlockRange*>;

Blocks blocks_of_loop(const FunctionRange& function, const Flow& flow, const BlockRange& header) {
  Blocks blocks;
  for (uint32_t i = 0; i < function.blocks.size(); ++i)
    if (flow.dominates(flow.index_of(header.label), i) &&
        !flow.dominates(flow.index_of(header.merge), i))
      blocks.push_back(&function.blocks[i]);
  return blocks;
}

// Values that may differ between trips, and variables that are written on the way.
std::set<Id> changing_in(const Outline& outline, const BlockRange& header, const Blocks& blocks) {
  std::set<Id> changing;
  const auto root = [&](Id pointer) {
    const Instruction* found = outline.root_of(pointer);
    return found != nullptr ? found->result : pointer;
  };
  const auto visit = [&](const Instruction& each, bool is_in_header) {
    const bool has_effect = each.op == Op::OpFunctionCall || find_spec(each.op)->family == "Atomic";
    bool changes = has_effect;
    for_each_id(each, [&](Id id) { changes |= changing.contains(id); });
    // Its pointer may have been made before the loop.
    if (each.op == Op::OpLoad) changes |= changing.contains(root(each.operands[0]));
    if (each.op == Op::OpStore || each.op == Op::OpCopyMemory)
      changing.insert(root(each.operands[0]));
    if (has_effect)
      for_each_id(each, [&](Id id) {
        if (outline.type_id_of(id) != 0 &&
            outline.definition(outline.type_id_of(id))->op == Op::OpTypePointer)
          changing.insert(root(id));
      });
    for (size_t at = 2; is_in_header && each.op == Op::OpPhi && at < each.operands.size(); at += 2)
      changes |= each.operands[at] != each.operands[0] && each.operands[at] != each.result;
    if (changes && each.result != 0) changing.insert(each.result);
  };
  for (size_t known = SIZE_MAX; known != changing.size();) {
    known = changing.size();
    for (const BlockRange* block : blocks)
      for (size_t i = block->first; i < block->last; ++i)
        visit(outline.module().instructions[i], block == &header);
  }
  return changing;
}

bool is_fragile(const Outline& outline, const FunctionRange& function, const Flow& flow,
                const BlockRange& header) {
  if (!flow.is_reachable(flow.index_of(header.continue_target))) return false;
  const Blocks blocks = blocks_of_loop(function, flow, header);
  // What decides an inner loop does not end this one.
  Blocks own = blocks;
  for (const BlockRange* inner : blocks)
    if (inner != &header && inner->continue_target != 0)
      std::erase_if(own, [doomed = blocks_of_loop(function, flow, *inner)](const BlockRange* each) {
        return contains(doomed, each);
      });
  const std::set<Id> changing = changing_in(outline, header, blocks);
  bool is_literal = true;
  for (const BlockRange* block : own) {
    const Instruction& end = outline.module().instructions[block->last];
    if (end.op != Op::OpBranchConditional && end.op != Op::OpSwitch) continue;
    if (changing.contains(end.operands[0])) return false;
    const Op source = outline.definition(end.operands[0])->op;
    is_literal &= source >= Op::OpConstantTrue && source <= Op::OpConstantNull;
  }
  return !is_literal;
}

}  // namespace

bool has_fragile_loop(const Case& test) {
  for (const Shader& shader : test.shaders) {
    const Outline outline(shader.module);
    for (const FunctionRange& function : outline.functions()) {
      const Flow flow(outline, function);
      for (const BlockRange& block : function.blocks)
        if (block.continue_target != 0 && is_fragile(outline, function, flow, block)) return true;
    }
  }
  return false;
}

bool endangers(const Route& route, const Case& variant, const Case& original) {
  // Drivers shade whole quads, those on a CPU too.
  if (route.last().is_driver() && has_unsafe_helpers(variant) && !has_unsafe_helpers(original))
    return true;
  return route.last().device.is_hardware &&
         ((has_fragile_loop(variant) && !has_fragile_loop(original)) ||
          (has_late_patch_size(variant) && !has_late_patch_size(original)));
}

}  // namespace spvhunt
