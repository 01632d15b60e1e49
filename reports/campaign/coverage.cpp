#include "reports/campaign/coverage.h"

#include <bitset>

#include "oracles/targets/support.h"
#include "spirv/module/outline.h"

namespace spvhunt {

Coverage coverage_of(const Case& test, const Outcome& reference) {
  Coverage coverage{.features = needed_features(test)};
  std::bitset<1 << 16> core;
  std::bitset<GLSLstd450Count> extended;
  for (size_t shader = 0; shader < test.shaders.size(); ++shader) {
    const Module& module = test.shaders[shader].module;
    const Outline outline(module);
    coverage.features.insert("SPIR-V " + to_string(module.version));
    for (size_t at = 0; at < module.instructions.size(); ++at) {
      if (at >= outline.code_start() && reference.traces[shader].executions[at] == 0) continue;
      const Opcode opcode = outline.opcode_of(module.instructions[at]);
      const bool is_extended = opcode.glsl != GLSLstd450Bad && opcode.glsl < GLSLstd450Count;
      if (is_extended ? extended[opcode.glsl] : core[word(opcode.op)]) continue;
      if (is_extended)
        extended.set(opcode.glsl);
      else
        core.set(word(opcode.op));
      coverage.opcodes.push_back(name_of(opcode));
    }
  }
  return coverage;
}

void Coverage::add_to(RouteTally& route) const {
  for (const std::string& name : opcodes) ++route.opcodes[name];
  for (const std::string& name : features) ++route.features[name];
}

}  // namespace spvhunt
