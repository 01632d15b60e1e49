#include "corpus/import/limits.h"

#include <fmt/core.h>

#include "spirv/interpreter/interpreter.h"
#include "spirv/module/outline.h"
#include "spirv/module/types.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr uint64_t max_instructions = 500'000;
constexpr uint64_t max_functions = 4096;
constexpr uint64_t max_blocks = 20'000;
// Vulkan states no limit, but drivers may take memory for every lower number.
constexpr uint64_t max_binding = 65'535;
constexpr uint64_t max_type_parts = 1 << 16;
constexpr uint64_t max_value_scalars = 1 << 18;
constexpr uint64_t max_invocations = 1 << 26;

// Structs that each hold the one before twice grow exponentially, well within the nesting limit.
void check_types(const Module& module) {
  struct Shape {
    uint64_t depth = 0;
    uint64_t parts = 1;
  };
  std::unordered_map<Id, Shape> shapes;
  for (const Instruction& each : module.instructions) {
    const bool is_array = each.op == Op::OpTypeArray || each.op == Op::OpTypeRuntimeArray;
    if (!is_array && each.op != Op::OpTypeStruct) continue;
    Shape shape;
    for (const Id member : each.operands) {
      shape = {std::max(shape.depth, shapes[member].depth + 1), shape.parts + shapes[member].parts};
      if (is_array) break;
    }
    check_limit("the nesting of types", shape.depth, max_nesting);
    check_limit("the number of members nested in one type", shape.parts, max_type_parts);
    shapes[each.result] = shape;
  }
}

void check_control_flow(const Module& module) {
  std::set<Id> open_merges;
  for (const Instruction& each : module.instructions) {
    if (each.op == Op::OpLabel) open_merges.erase(each.result);
    if (is_merge(each.op) && !each.operands.empty()) open_merges.insert(each.operands[0]);
    check_limit("the nesting of control flow", open_merges.size(), max_nesting);
  }
  const auto count = [&](Op op) {
    return static_cast<uint64_t>(std::ranges::count(module.instructions, op, &Instruction::op));
  };
  check_limit("the number of functions", count(Op::OpFunction), max_functions);
  check_limit("the number of blocks", count(Op::OpLabel), max_blocks);
}

// A specialization constant can be an array's length.
Module with_defaults_replaced(const Module& module, const Pipeline& pipeline) {
  const Outline outline(module);
  Module copy = module;
  for (Instruction& each : copy.instructions) {
    if (each.op != Op::OpSpecConstant) continue;
    const std::optional<uint32_t> id = outline.decoration(each.result, spv::Decoration::SpecId);
    if (id && pipeline.specialization.contains(*id))
      each.operands[0] = static_cast<uint32_t>(pipeline.specialization.at(*id));
  }
  return copy;
}

void check_values(const Module& module) {
  using enum spv::StorageClass;
  const TypeTable types(module);
  for (const Instruction& each : module.instructions) {
    Type type = types[each.type];
    if (each.op == Op::OpVariable &&
        contains(std::array{Function, Private, Workgroup, PushConstant}, type->storage))
      type = type->element;
    if (type) check_limit("the number of scalars in one value", type->leaves, max_value_scalars);
  }
}

}  // namespace

void check_limit(std::string_view what, uint64_t amount, uint64_t limit) {
  if (amount > limit) throw BadInput(fmt::format("{} is over the limit of {}", what, limit));
}

void check_size(std::string_view what, uint64_t bytes, uint64_t limit) {
  if (bytes > limit)
    throw BadInput(fmt::format("{} is over the limit of {} MiB", what, limit >> 20));
}

void check_shape(const Module& module) {
  check_limit("the number of instructions", module.instructions.size(), max_instructions);
  check_types(module);
  check_control_flow(module);
}

uint64_t count_texels(const Image& image) {
  uint64_t count = image.samples;
  for (const uint32_t size : {image.extent[0], image.extent[1], image.extent[2], image.layers})
    count = std::min<uint64_t>(count * size, UINT32_MAX);
  return count;
}

uint64_t count_invocations(const Case& test) {
  std::vector<Extent> sizes;
  sizes.reserve(test.pipelines.size());
  for (const Pipeline& pipeline : test.pipelines)
    sizes.push_back(pipeline.graphics ? Extent{}
                                      : workgroup_size(test, pipeline).value_or(Extent{1, 1, 1}));
  const auto capped = [](__uint128_t number) {
    return static_cast<uint64_t>(std::min<__uint128_t>(number, UINT64_MAX));
  };
  uint64_t total = 0;
  for (const Step& step : test.steps) {
    if (const auto* draw = std::get_if<Draw>(&step))
      for (const DrawCommand& each : draw->commands)
        total = capped(__uint128_t{each.count} * each.instances + total);
    const auto* dispatch = std::get_if<Dispatch>(&step);
    if (dispatch == nullptr) continue;
    const auto& [pipeline, groups] = *dispatch;
    uint64_t count = 1;
    for (size_t i = 0; i < 3; ++i)
      count = capped(__uint128_t{count} * groups[i] * sizes[pipeline][i]);
    total = capped(__uint128_t{total} + count);
  }
  return total;
}

void check_demands(const Case& test) {
  uint64_t memory = 0;
  for (const auto& [name, bytes, addresses] : test.buffers) {
    check_size("buffer " + name, bytes.size(), max_buffer_bytes);
    memory += bytes.size();
  }
  check_size("the size of all buffers", memory, max_memory_bytes);
  check_limit("the number of dispatches", test.steps.size(), max_steps);
  for (const Pipeline& pipeline : test.pipelines) {
    check_limit("the number of descriptors",
                pipeline.bindings.size() + pipeline.image_bindings.size(), max_descriptors);
    for (const ImageBinding& binding : pipeline.image_bindings)
      check_limit("the number of a binding", binding.slot.binding, max_binding);
    for (const Binding& binding : pipeline.bindings)
      check_limit("the number of a binding", binding.slot.binding, max_binding);
    for (const ShaderStage& stage : stages_of(pipeline))
      check_values(with_defaults_replaced(test.shaders[stage.shader].module, pipeline));
  }
  check_limit("the number of invocations", count_invocations(test), max_invocations);
}

}  // namespace spvhunt
