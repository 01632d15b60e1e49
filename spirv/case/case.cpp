#include "spirv/case/case.h"

#include <fmt/core.h>

#include <bit>

#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

void check_bindings(const Case& test, const Pipeline& pipeline) {
  std::set<std::pair<Slot, uint32_t>> seen;
  for (const Binding& binding : pipeline.bindings) {
    const std::string where = "binding " + to_string(binding.slot);
    check_case(binding.buffer < test.buffers.size(), where + " names no buffer");
    const size_t size = test.buffers[binding.buffer].bytes.size();
    check_case(binding.offset < size && binding.range <= size - binding.offset,
               where + " is empty or reaches past the end of its buffer");
    check_case(seen.emplace(binding.slot, binding.element).second, where + " is given twice");
  }
  for (const auto& [slot, element] : seen)
    check_case(element == 0 || seen.contains({slot, element - 1}),
               fmt::format("binding {} lacks element {}", to_string(slot), element - 1));
}

// Appends every number in the value, and the length of every list.
template <class T>
void flatten(const T& value, Words& words) {
  if constexpr (HasFields<T>) {
    visit_fields(value, [&](std::string_view, const auto&... all) { (flatten(all, words), ...); });
  } else if constexpr (requires { value.index(); }) {
    flatten(value.index(), words);
    std::visit([&](const auto& held) { flatten(held, words); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    flatten(value.has_value(), words);
    if (value) flatten(*value, words);
  } else if constexpr (std::ranges::range<T>) {
    words.push_back(size32(value));
    for (const auto& each : value) flatten(each, words);
  } else if constexpr (requires { value.second; }) {
    flatten(value.first, words);
    flatten(value.second, words);
  } else if constexpr (std::is_floating_point_v<T>) {
    words.push_back(std::bit_cast<uint32_t>(value));
  } else {
    words.push_back(static_cast<uint32_t>(value));
    if constexpr (sizeof(T) == 8) words.push_back(static_cast<uint32_t>(value >> 32));
  }
}

}  // namespace

void check_case(bool holds, std::string_view complaint) {
  if (!holds) throw BadInput(std::string(complaint));
}

std::vector<ShaderStage> stages_of(const Pipeline& pipeline) {
  std::vector<ShaderStage> stages{{pipeline.graphics ? StageKind::Vertex : StageKind::Compute,
                                   pipeline.shader, pipeline.entry}};
  if (pipeline.graphics)
    std::ranges::copy(pipeline.graphics->later_stages, std::back_inserter(stages));
  return stages;
}

uint32_t* pipeline_of(Step& step) {
  if (auto* dispatch = std::get_if<Dispatch>(&step)) return &dispatch->pipeline;
  auto* draw = std::get_if<Draw>(&step);
  return draw != nullptr ? &draw->pipeline : nullptr;
}

const uint32_t* pipeline_of(const Step& step) { return pipeline_of(const_cast<Step&>(step)); }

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
  check_case(!test.steps.empty(), "the case has no step");
  for (const Buffer& buffer : test.buffers)
    for (const size_t offset : buffer.addresses)
      check_case(offset % 8 == 0 && offset + 8 <= buffer.bytes.size() &&
                     load_bits(buffer.bytes, offset, 64) < buffer.bytes.size(),
                 "an address is misaligned, or lies or leads outside its buffer");
  for (const Step& step : test.steps)
    if (const uint32_t* index = pipeline_of(step)) {
      check_case(*index < test.pipelines.size(), "a step names no pipeline");
      check_case(std::holds_alternative<Draw>(step) == test.pipelines[*index].graphics.has_value(),
                 "a dispatch needs a compute pipeline, and a draw a graphics one");
    }
  for (const Pipeline& pipeline : test.pipelines) {
    for (const ShaderStage& stage : stages_of(pipeline))
      check_case(stage.shader < test.shaders.size(), "a pipeline names no module");
    check_case(
        pipeline.subgroup_size == 0 || (!pipeline.graphics && pipeline.subgroup_size <= 128 &&
                                        std::has_single_bit(pipeline.subgroup_size)),
        "a subgroup size is a power of two up to 128, for a compute pipeline");
    check_case(pipeline.push_constants.size() % 4 == 0,
               "push constants must be whole 32-bit words");
    check_bindings(test, pipeline);
  }
  check_images(test);
  check_graphics(test);
}

Slot free_slot(const Case& test) {
  std::set<uint32_t> taken;
  for (const Pipeline& pipeline : test.pipelines) {
    for (const Binding& binding : pipeline.bindings) taken.insert(binding.slot.binding);
    for (const ImageBinding& binding : pipeline.image_bindings) taken.insert(binding.slot.binding);
  }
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
    if (std::ranges::count(stages_of(pipeline), shader, &ShaderStage::shader) != 0)
      pipeline.bindings.push_back({slot, kind, size32(test.buffers)});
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
  Words state;
  flatten(test.pipelines, state);
  flatten(test.steps, state);
  flatten(test.images, state);
  flatten(test.views, state);
  flatten(test.samplers, state);
  mix(state);
  for (const std::string& pass : test.opt_passes) mix(pass);
  for (const std::string& feature : test.features) mix(feature);
  for (const Case& earlier : test.prelude) mix(std::array{digest(earlier)});
  return sum;
}

}  // namespace spvhunt
