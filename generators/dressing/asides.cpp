// What front ends seldom write, in places where it means nothing.

#include "generators/dressing/dressing.h"
#include "spirv/module/outline.h"

namespace spvhunt {

void weigh_branches(Module& module, Choices& choices) {
  for (Instruction& each : module.instructions) {
    if (each.op != Op::OpBranchConditional || !choices.percent(30)) continue;
    // One must be above zero, and their sum must fit 32 bits.
    const uint32_t weight = choices.among({1U, 1000U, 0x7fff'ffffU});
    const uint32_t other = choices.among({0U, 1U, weight});
    each.operands.insert(each.operands.end(), {weight, other});
    if (choices.coin()) std::swap(each.operands[3], each.operands[4]);
  }
}

void flag_handle_loads(Module& module, Choices& choices) {
  using enum spv::MemoryAccessMask;
  const Outline outline(module);
  const auto is_handle = [&](Id pointer) {
    return outline.definition(outline.type_id_of(pointer))->operands[0] ==
           word(spv::StorageClass::UniformConstant);
  };
  for (Instruction& each : module.instructions) {
    if (each.op != Op::OpLoad || each.operands.size() != 1 || !is_handle(each.operands[0]) ||
        !choices.percent(20))
      continue;
    const bool is_nontemporal = module.version >= Version::V1_4 && choices.coin();
    each.operands.push_back(word(is_nontemporal ? Nontemporal : Volatile));
  }
}

}  // namespace spvhunt
