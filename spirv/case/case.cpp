#include "spirv/case/case.h"

#include <fmt/core.h>

#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

void check(bool holds, const std::string& complaint) {
  if (!holds) throw BadInput(complaint);
}

void check_bindings(const Case& test, const Pipeline& pipeline) {
  std::set<std::pair<Slot, uint32_t>> seen;
  for (const Binding& binding : pipeline.bindings) {
    const std::string where = "binding " + to_string(binding.slot);
    check(binding.buffer < test.buffers.size(), where + " names no buffer");
    const size_t size = test.buffers[binding.buffer].bytes.size();
    check(binding.offset < size && binding.range <= size - binding.offset,
          where + " is empty or reaches past the end of its buffer");
    check(seen.emplace(binding.slot, binding.element).second, where + " is given twice");
  }
  for (const auto& [slot, element] : seen)
    check(element == 0 || seen.contains({slot, element - 1}),
          fmt::format("binding {} lacks element {}", to_string(slot), element - 1));
}

}  // namespace

uint64_t load_bits(std::span<const uint8_t> bytes, size_t offset, uint32_t width) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < width / 8; ++i) bits |= uint64_t{bytes[offset + i]} << (8 * i);
  return bits;
}

void store_bits(std::span<uint8_t> bytes, size_t offset, uint32_t width, uint64_t bits) {
  for (uint32_t i = 0; i < width / 8; ++i)
    bytes[offset + i] = static_cast<uint8_t>(bits >> (8 * i));
}

std::string to_string(Slot slot) { return fmt::format("{}:{}", slot.set, slot.binding); }

void check_references(const Case& test) {
  check(!test.steps.empty(), "the case has no step");
  for (const Buffer& buffer : test.buffers)
    for (const size_t offset : buffer.addresses)
      check(offset % 8 == 0 && offset + 8 <= buffer.bytes.size() &&
                load_bits(buffer.bytes, offset, 64) < buffer.bytes.size(),
            "an address is misaligned, or lies or leads outside its buffer");
  for (const Step& step : test.steps)
    check(std::get<Dispatch>(step).pipeline < test.pipelines.size(), "a step names no pipeline");
  for (const Pipeline& pipeline : test.pipelines) {
    check(pipeline.shader < test.shaders.size(), "a pipeline names no module");
    check(pipeline.push_constants.size() % 4 == 0, "push constants must be whole 32-bit words");
    check_bindings(test, pipeline);
  }
}

Slot free_slot(const Case& test) {
  std::set<uint32_t> taken;
  for (const Pipeline& pipeline : test.pipelines)
    for (const Binding& binding : pipeline.bindings) taken.insert(binding.slot.binding);
  for (const Shader& shader : test.shaders)
    for (const Instruction& each : shader.module.instructions)
      if (each.op == Op::OpDecorate && each.operands.at(1) == word(spv::Decoration::Binding))
        taken.insert(each.operands.at(2));
  Slot slot;
  while (taken.contains(slot.binding)) ++slot.binding;
  return slot;
}

void add_buffer(Case& test, uint32_t shader, Slot slot, DescriptorKind kind, Buffer buffer) {
  for (Pipeline& pipeline : test.pipelines)
    if (pipeline.shader == shader) pipeline.bindings.push_back({slot, kind, size32(test.buffers)});
  test.buffers.push_back(std::move(buffer));
}

size_t count_instructions(const Case& test) {
  size_t count = 0;
  for (const Shader& shader : test.shaders) count += count_instructions(shader.module);
  return count;
}

size_t count_inside_functions(const Case& test) {
  size_t count = 0;
  for (const Shader& shader : test.shaders) count += count_inside_functions(shader.module);
  return count;
}

uint64_t digest(const Case& test) {
  uint64_t sum = 0;
  const auto mix = [&](const auto& items) { sum = digest(std::as_bytes(std::span(items)), sum); };
  for (const Buffer& buffer : test.buffers) {
    mix(buffer.bytes);
    if (!buffer.addresses.empty()) mix(buffer.addresses);
  }
  for (const Shader& shader : test.shaders) mix(write_module(shader.module));
  for (const Pipeline& pipeline : test.pipelines) {
    mix(pipeline.entry);
    mix(pipeline.push_constants);
    for (const Binding& each : pipeline.bindings)
      mix(Words{pipeline.shader, each.slot.set, each.slot.binding, word(each.kind), each.buffer,
                each.element, each.offset, each.range});
    for (const auto& [id, bits] : pipeline.specialization) mix(std::array<uint64_t, 2>{id, bits});
  }
  for (const Step& step : test.steps) {
    const auto& [pipeline, groups] = std::get<Dispatch>(step);
    mix(Words{pipeline, groups[0], groups[1], groups[2]});
  }
  for (const std::string& pass : test.opt_passes) mix(pass);
  for (const std::string& feature : test.features) mix(feature);
  for (const Case& earlier : test.prelude) mix(std::array{digest(earlier)});
  return sum;
}

}  // namespace spvhunt
