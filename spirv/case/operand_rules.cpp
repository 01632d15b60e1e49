#include "spirv/case/operand_rules.h"

#include <bit>

#include "spirv/case/case.h"
#include "spirv/module/operands.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

bool is_known_semantics(uint64_t bits) {
  for (const Enumerant& each : operand_kind("MemorySemantics").enumerants)
    bits &= ~uint64_t{each.value};
  return bits == 0;
}

}  // namespace

void check_operand_rules(const Module& module) {
  const Outline outline(module);
  const auto holds = [&](Id id, bool (*rule)(uint64_t)) {
    const Instruction& given = *outline.definition(id);
    if (given.op == Op::OpConstantNull) return rule(0);
    return given.op != Op::OpConstant || rule(literal_value(given));
  };
  for (const Instruction& each : std::span(module.instructions).subspan(outline.code_start())) {
    const InstructionSpec* spec = find_spec(each.op);
    if (spec == nullptr) continue;
    if (spec->family == "Atomic" || spec->family == "Barrier")
      walk_operands(each, [&](const OperandView& operand) {
        check_case(operand.kind->name != "IdMemorySemantics" ||
                       holds(each.operands[operand.position], is_known_semantics),
                   "memory semantics have a bit that means nothing");
      });
    if (spec->name.ends_with("ExplicitLod")) {
      using enum spv::ImageOperandsMask;
      const size_t mask = spec->name.find("Dref") != std::string_view::npos ? 3 : 2;
      check_case((each.operands[mask] & word(Lod | Grad)) != 0,
                 "an explicit LOD needs the operand Lod or Grad");
    }
    const bool has_cluster =
        each.operands.size() == 4 &&
        (each.op == Op::OpGroupNonUniformRotateKHR ||
         (each.op >= Op::OpGroupNonUniformIAdd && each.op <= Op::OpGroupNonUniformLogicalXor));
    if (has_cluster)
      check_case(holds(each.operands[3], [](uint64_t size) { return std::has_single_bit(size); }),
                 "a cluster's size is no power of two");
  }
}

}  // namespace spvhunt
