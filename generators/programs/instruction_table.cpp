// Prints docs/instructions.md: what becomes of each instruction of the grammar.

#include <fmt/format.h>

#include "generators/generate.h"
#include "spirv/module/outline.h"
#include "spirv/semantics/floats/float_operation.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

constexpr uint64_t seeds = 6000;
const std::string generated = "Generated and interpreted";
const std::string interpreted = "Interpreted only";

std::set<std::string> generated_names() {
  std::set<std::string> names;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    for (const Shader& shader : generate(seed, 500).shaders) {
      const Outline outline(shader.module);
      for (const Instruction& each : shader.module.instructions)
        names.insert(name_of(outline.opcode_of(each)));
    }
  }
  return names;
}

bool is_for_kernels(spv::Capability capability) {
  using enum spv::Capability;
  const std::string name = name_of("Capability", word(capability));
  return capability == Kernel || capability == Addresses || name.ends_with("ALTERA") ||
         (name.ends_with("INTEL") && name != "IntegerFunctions2INTEL") ||
         std::ranges::any_of(requirements_of(capability).capabilities, is_for_kernels);
}

std::string fate_of(const InstructionSpec& spec) {
  const Op op{spec.number};
  const std::span<const spv::Capability> needs = spec.requirements.capabilities;
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return spec.name.find(word) != std::string_view::npos;
    });
  };
  if (is_debug(op) || op == Op::OpNop || mentions({"DecorateString", "OpDecorateId"}))
    return interpreted;
  if (!needs.empty() && std::ranges::all_of(needs, is_for_kernels))
    return "Left out: for OpenCL kernels";
  if (mentions({"Ray", "HitObject", "Trace", "Intersection", "Callable", "Acceleration", "Reorder",
                "MicroTriangle"}))
    return "Left out: ray tracing";
  if (mentions({"Mesh", "PackedPrimitive"})) return "Left out: mesh stages";
  if (mentions({"SparseSampleProj"})) return "Left out: reserved";
  if (mentions({"Stream"})) return "Left out: for transform feedback";
  if (mentions({"OpDecorationGroup", "OpGroupDecorate", "OpGroupMemberDecorate"}))
    return "Left out: deprecated";
  if (mentions({"ToPtr", "PtrTo"}))
    return "Left out: the reference does not know a device address as a number";
  return "Left out: of an extension that is not modelled";
}

void print_table() {
  const std::set<std::string> seen = generated_names();
  std::map<std::string, std::vector<std::string>> by_fate;
  for (const InstructionSpec& spec : core_instructions()) {
    const std::string name(spec.name);
    by_fate[seen.contains(name) ? generated : fate_of(spec)].push_back(name);
  }
  for (uint32_t number = 1; number < GLSLstd450Count; ++number) {
    const Opcode opcode = static_cast<GLSLstd450>(number);
    const bool has_row =
        find_operation(opcode) != nullptr || find_float_operation(opcode) != nullptr;
    by_fate[seen.contains(name_of(opcode)) ? generated
            : has_row                      ? interpreted
            : opcode == GLSLstd450IMix     ? "Left out: deprecated"
                                           : "Left out: not modelled"]
        .push_back(name_of(opcode));
  }
  fmt::print(
      "# Instructions\n\nWhat becomes of each instruction of SPIR-V and GLSL.std.450. "
      "`build/instruction_table > docs/instructions.md` makes\n"
      "this page from the grammar and from {} generated cases. A module that runs an instruction "
      "that is left out\n"
      "still goes to tools and CPU drivers, but its results are not compared.\n\n| Fate | Count | "
      "Instructions |\n|---|---|---|\n",
      seeds);
  for (const auto& [fate, names] : by_fate)
    fmt::print("| {} | {} | {} |\n", fate, names.size(), fmt::join(names, " "));
}

}  // namespace
}  // namespace spvhunt

int main() { spvhunt::print_table(); }
