#include "harness/steering/shape.h"

#include "harness/reducer/subject.h"
#include "harness/steering/oddities.h"
#include "spirv/module/flow.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// Every case has these.
bool is_commonplace(Op op) {
  constexpr Op common[] = {Op::OpFunction, Op::OpFunctionEnd, Op::OpLabel,  Op::OpReturn,
                           Op::OpLoad,     Op::OpStore,       Op::OpBranch, Op::OpAccessChain,
                           Op::OpBitcast,  Op::OpIAdd,        Op::OpName,   Op::OpCompositeExtract};
  return contains(common, op);
}

void add_flow(const Outline& outline, const FunctionRange& function,
              std::set<std::string>& traits) {
  const Instructions& all = outline.module().instructions;
  const Flow flow(outline, function);
  size_t returns = 0;
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const BlockRange& block = function.blocks[index];
    const Op end = all[block.last].op;
    if (end == Op::OpReturn || end == Op::OpReturnValue) ++returns;
    if (!flow.is_reachable(index)) {
      const bool is_merge_block =
          std::ranges::count(function.blocks, block.label, &BlockRange::merge) != 0;
      const bool is_continue =
          std::ranges::count(function.blocks, block.label, &BlockRange::continue_target) != 0;
      traits.insert(is_merge_block ? "unreachable merge"
                    : is_continue  ? "unreachable continue"
                                   : "stray block");
    }
    if (end == Op::OpBranchConditional && flow.successors(index).size() == 1)
      traits.insert("conditional with one target");
    if (block.continue_target == block.label) {
      traits.insert("single-block loop");
    } else if (block.continue_target != 0) {
      const uint32_t latch = flow.index_of(block.continue_target);
      if (end == Op::OpBranchConditional) traits.insert("loop test in the header");
      if (flow.successors(latch).size() > 1) traits.insert("conditional in the continue target");
      if (flow.predecessors(latch).size() > 1) traits.insert("continue");
      if (flow.predecessors(flow.index_of(block.merge)).size() > 1) traits.insert("break");
    }
    if (end != Op::OpSwitch) continue;
    for (const uint32_t arm : flow.successors(index))
      if (function.blocks[arm].label != block.merge && flow.predecessors(arm).size() > 1)
        traits.insert("fallthrough");
  }
  if (returns > 1) traits.insert("early return");
}

// What a module has as a stage, or to work with other invocations.
void add_stage(const Instruction& each, std::set<std::string>& traits) {
  using spv::Decoration;
  const Operands& words = each.operands;
  if (each.op == Op::OpEntryPoint && words[0] != word(StageKind::Compute))
    traits.insert(name_of("ExecutionModel", words[0]));
  if (each.op == Op::OpExecutionMode && words[1] != word(spv::ExecutionMode::LocalSize) &&
      words[1] != word(spv::ExecutionMode::OriginUpperLeft))
    traits.insert(name_of("ExecutionMode", words[1]));
  if (each.op == Op::OpVariable && words[0] == word(spv::StorageClass::Workgroup))
    traits.insert("Workgroup variable");
  if (each.op == Op::OpTypeImage) traits.insert(name_of("Dim", words[1]) + " image");
  if (each.op != Op::OpDecorate) return;
  constexpr spv::BuiltIn usual[] = {spv::BuiltIn::GlobalInvocationId, spv::BuiltIn::Position,
                                    spv::BuiltIn::WorkgroupSize};
  if (words[1] == word(Decoration::BuiltIn) && !contains(usual, spv::BuiltIn{words[2]}))
    traits.insert(name_of("BuiltIn", words[2]));
  constexpr Decoration of_interfaces[] = {Decoration::Centroid, Decoration::Sample,
                                          Decoration::Patch, Decoration::NoPerspective,
                                          Decoration::Component};
  if (contains(of_interfaces, Decoration{words[1]})) traits.insert(name_of("Decoration", words[1]));
}

void add_image_operands(const Instruction& each, std::set<std::string>& traits) {
  const std::optional<size_t> place = image_operands_of(each);
  if (!place) return;
  for_each_enumerant(operand_kind("ImageOperands"), each.operands[*place],
                     [&](const Enumerant& operand) {
                       if (each.operands[*place] != 0) traits.emplace(operand.name);
                     });
}

}  // namespace

bool has_late_patch_size(const Case& test) {
  const auto declares = [&](StageKind stage) {
    return std::ranges::any_of(
        test.shaders, [&](const Shader& each) { return has_patch_size(each.module, stage); });
  };
  return declares(StageKind::TessEvaluation) && !declares(StageKind::TessControl);
}

Shape shape_of(const Case& test, const std::vector<std::string>& passes) {
  std::set<std::string> traits(passes.begin(), passes.end());
  for (std::string& name : oddities_in(test)) traits.insert(std::move(name));
  for (const Shader& shader : test.shaders) {
    const Outline outline(shader.module);
    std::set<std::pair<Op, GLSLstd450>> seen;
    uint32_t entry_points = 0;
    for (size_t i = 0; i < shader.module.instructions.size(); ++i) {
      const Instruction& each = shader.module.instructions[i];
      add_stage(each, traits);
      if (i >= outline.code_start()) add_image_operands(each, traits);
      if (each.op == Op::OpCapability && each.operands[0] != word(spv::Capability::Shader))
        traits.insert(name_of("Capability", each.operands[0]));
      if (each.op == Op::OpVariable && each.operands[0] == word(spv::StorageClass::Private))
        traits.insert("Private variable");
      if (each.op == Op::OpEntryPoint && ++entry_points > 1) traits.insert("several entry points");
      if (is_constant(each.op) && outline.decoration(each.result, spv::Decoration::BuiltIn))
        traits.insert("WorkgroupSize constant");
      if (each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::RelaxedPrecision))
        traits.insert("RelaxedPrecision");
      if (each.op == Op::OpExtInst && outline.is_remark(each)) traits.insert("debug information");
      if (each.op == Op::OpSpecConstantOp)
        traits.insert("specialized " + name_of(Op{each.operands[0]}));
      if (each.op == Op::OpSpecConstant || each.op == Op::OpSpecConstantComposite ||
          each.op == Op::OpUndef || each.op == Op::OpTypeArray || each.op == Op::OpTypeMatrix)
        traits.insert(name_of(each.op));
      const Opcode opcode = outline.opcode_of(each);
      if (i >= outline.code_start() && !is_commonplace(each.op) &&
          seen.emplace(opcode.op, opcode.glsl).second)
        traits.insert(name_of(opcode));
    }

    for (const FunctionRange& function : outline.functions()) add_flow(outline, function, traits);
  }
  if (has_late_patch_size(test)) traits.insert("OutputVertices in the evaluation stage");
  return {traits.begin(), traits.end()};
}

}  // namespace spvhunt
