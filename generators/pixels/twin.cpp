#include "generators/pixels/twin.h"

#include <fmt/core.h>

#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

std::string twin_name(const Module& module, const std::string& glsl) {
  Module bare{.version = module.version};
  std::ranges::copy_if(module.instructions, std::back_inserter(bare.instructions),
                       [](const Instruction& each) { return !is_debug(each.op); });
  const Words words = write_module(bare);
  return fmt::format("twin-{:016x}.comp", digest(std::as_bytes(std::span(words)), digest(glsl)));
}

}  // namespace

Module with_glsl_twin(const Module& module, const std::string& glsl) {
  Module twinned = module;
  Instruction name{.op = Op::OpString, .result = twinned.bound++};
  append_string(name.operands, twin_name(module, glsl));
  Instruction source{Op::OpSource, 0, 0, {word(spv::SourceLanguage::GLSL), 450, name.result}};
  append_string(source.operands, glsl);
  const auto last_mode = std::find_if(
      twinned.instructions.rbegin(), twinned.instructions.rend(), [](const Instruction& each) {
        return each.op == Op::OpEntryPoint || each.op == Op::OpExecutionMode ||
               each.op == Op::OpExecutionModeId;
      });
  twinned.instructions.insert(last_mode.base(), {name, source});
  return twinned;
}

std::optional<std::string> glsl_twin_of(const Module& module) {
  const Instructions& all = module.instructions;
  for (size_t i = 1; i < all.size() && all[i].op != Op::OpFunction; ++i) {
    if (all[i].op != Op::OpSource || all[i].operands.size() < 4 || all[i - 1].op != Op::OpString)
      continue;
    std::string glsl = string_at(all[i], 3);
    if (string_at(all[i - 1], 0) == twin_name(module, glsl)) return glsl;
  }
  return std::nullopt;
}

}  // namespace spvhunt
