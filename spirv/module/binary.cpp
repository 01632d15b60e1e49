#include "spirv/module/binary.h"

#include <fmt/core.h>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr size_t header_words = 5;

Instruction parse_instruction(std::span<const uint32_t> words, size_t position, Id bound) {
  Instruction instruction{.op = Op{words[0] & 0xffff}};
  size_t next = 1;
  const auto take_id = [&] {
    if (next == words.size() || words[next] == 0 || words[next] >= bound)
      throw BadInput(fmt::format("{} at word {} lacks an id within the module's bound",
                                 name_of(instruction.op), position));
    return words[next++];
  };
  if (const InstructionSpec* spec = find_spec(instruction.op)) {
    if (spec->has_type) instruction.type = take_id();
    if (spec->has_result) instruction.result = take_id();
  }
  instruction.operands.assign(words.data() + next, words.data() + words.size());
  return instruction;
}

void mark_wide_switches(Module& module) {
  // True for 64-bit integer types and for their values.
  std::vector<bool> wide(module.bound);
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpTypeInt && !each.operands.empty())
      wide[each.result] = each.operands[0] == 64;
    else if (each.type != 0)
      wide[each.result] = wide[each.type];
  for (Instruction& each : module.instructions)
    if (each.op == Op::OpSwitch && !each.operands.empty() && each.operands[0] < module.bound)
      each.wide_literals = wide[each.operands[0]];
}

uint32_t word_count(const Instruction& instruction) {
  const size_t count = 1 + size_t{instruction.type != 0} + size_t{instruction.result != 0} +
                       instruction.operands.size();
  if (count > 0xffff)
    throw AssemblyError(fmt::format("{} has {} words; an instruction holds 65535 at most",
                                    name_of(instruction.op), count));
  return static_cast<uint32_t>(count);
}

size_t word_count(const Module& module) {
  size_t count = header_words;
  for (const Instruction& instruction : module.instructions) count += word_count(instruction);
  return count;
}

}  // namespace

Module parse_module(std::span<const uint32_t> words) {
  if (words.empty()) throw BadInput("the module is empty");
  Words swapped;
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (const uint32_t each : words) swapped.push_back(__builtin_bswap32(each));
    words = swapped;
  }
  if (words[0] != spv::MagicNumber) throw BadInput("not a SPIR-V binary: wrong magic number");
  if (words.size() < header_words) throw BadInput("the module is truncated inside its header");

  Module module{Version{words[1]}, words[2], words[3], words[4]};
  if (module.bound > max_id_bound)
    throw BadInput(
        fmt::format("the id bound {} is over the limit of {}", module.bound, max_id_bound));
  module.instructions.reserve(words.size() / 4);
  for (size_t position = header_words; position < words.size();) {
    const size_t count = words[position] >> 16;
    if (count == 0)
      throw BadInput(fmt::format("the instruction at word {} has no length", position));
    if (count > words.size() - position)
      throw BadInput(fmt::format("the module is truncated inside {} at word {}",
                                 name_of(Op{words[position] & 0xffff}), position));
    module.instructions.push_back(
        parse_instruction(words.subspan(position, count), position, module.bound));
    position += count;
  }
  mark_wide_switches(module);
  return module;
}

Module parse_module(std::span<const uint8_t> bytes) {
  const Words words = to_words(bytes);
  Module module = parse_module(words);
  if (bytes.size() % 4 != 0) throw BadInput("the module is truncated inside its last word");
  return module;
}

size_t write_module(const Module& module, std::span<uint32_t> buffer) {
  const size_t count = word_count(module);
  if (count > buffer.size())
    throw AssemblyError(
        fmt::format("the module has {} words; the buffer holds {}", count, buffer.size()));
  auto next = buffer.begin();
  for (const uint32_t each :
       {spv::MagicNumber, word(module.version), module.generator, module.bound, module.schema})
    *next++ = each;
  for (const Instruction& instruction : module.instructions) {
    *next++ = word_count(instruction) << 16 | word(instruction.op);
    if (instruction.type != 0) *next++ = instruction.type;
    if (instruction.result != 0) *next++ = instruction.result;
    next = std::ranges::copy(instruction.operands, next).out;
  }
  return count;
}

Words write_module(const Module& module) {
  Words words(word_count(module));
  write_module(module, words);
  return words;
}

}  // namespace spvhunt
