#include "spirv/interpreter/dispatch.h"

#include <numeric>

#include "spirv/interpreter/launch.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

constexpr uint64_t max_workgroup_invocations = 4096;
// Small workgroups run side by side, to spread the cost of each instruction.
constexpr uint64_t wanted_lanes = 128;

uint64_t volume(Extent extent) {
  const __uint128_t product = __uint128_t{extent[0]} * extent[1] * extent[2];
  return static_cast<uint64_t>(std::min<__uint128_t>(product, UINT32_MAX));
}

Extent coordinates(uint32_t index, Extent extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

using Input = std::array<uint32_t, 4>;

Input widened(Extent value) { return {value[0], value[1], value[2]}; }

// The bits from `first` up to `end`.
Input lane_mask(uint32_t first, uint32_t end) {
  Input mask{};
  for (uint32_t bit = first; bit < end; ++bit) mask[bit / 32] |= 1U << bit % 32;
  return mask;
}

// Invocations are numbered by workgroup, subgroup and lane.
struct Grid {
  Grid(Extent count, Extent of, GroupShape subgroups, uint32_t shuffle)
      : groups(count), size(of), shape(subgroups), order(shape.size) {
    std::iota(order.begin(), order.end(), 0U);
    for (uint32_t i = 1; shuffle != 0 && i < shape.size; ++i)
      std::swap(order[i], order[digest(std::as_bytes(std::span(&i, 1)), shuffle) % i]);
  }

  Extent groups;
  Extent size;
  GroupShape shape;
  Words order;  // LocalInvocationIndex, by the number within the workgroup

  uint32_t local_index(uint32_t invocation) const { return order[invocation % shape.size]; }
  Extent group_id(uint32_t invocation) const {
    return coordinates(invocation / shape.size, groups);
  }
  Extent global_id(uint32_t invocation) const {
    Extent id = coordinates(local_index(invocation), size);
    for (size_t i = 0; i < 3; ++i) id[i] += group_id(invocation)[i] * size[i];
    return id;
  }

  Input builtin(BuiltIn which, uint32_t invocation) const {
    const uint32_t lane = shape.place_of(invocation);
    switch (which) {
      case BuiltIn::GlobalInvocationId: return widened(global_id(invocation));
      case BuiltIn::LocalInvocationId: return widened(coordinates(local_index(invocation), size));
      case BuiltIn::LocalInvocationIndex: return {local_index(invocation)};
      case BuiltIn::WorkgroupId: return widened(group_id(invocation));
      case BuiltIn::NumWorkgroups: return widened(groups);
      case BuiltIn::SubgroupSize: return {shape.subgroup_size};
      case BuiltIn::NumSubgroups: return {round_up(shape.size, shape.filled) / shape.filled};
      case BuiltIn::SubgroupId: return {invocation % shape.size / shape.filled};
      case BuiltIn::SubgroupLocalInvocationId: return {lane};
      case BuiltIn::SubgroupEqMask: return lane_mask(lane, lane + 1);
      case BuiltIn::SubgroupGeMask: return lane_mask(lane, shape.subgroup_size);
      case BuiltIn::SubgroupGtMask: return lane_mask(lane + 1, shape.subgroup_size);
      case BuiltIn::SubgroupLeMask: return lane_mask(0, lane + 1);
      case BuiltIn::SubgroupLtMask: return lane_mask(0, lane);
      default: unsupported("the built-in " + name_of("BuiltIn", word(which)));
    }
  }
};

struct InputVariable {
  BuiltIn which;
  Register contents;
};

std::vector<InputVariable> inputs_of(const Launch& launch, const Program& program) {
  std::vector<InputVariable> inputs;
  for (const GlobalVariable& variable : launch.variables()) {
    if (variable.pointer.type->storage != spv::StorageClass::Input) continue;
    const auto which =
        program.outline().decoration(variable.source->result, spv::Decoration::BuiltIn);
    const Type type = variable.pointer.type->element;
    if (!which || type->width != 32) unsupported("an input that is no built-in of 32 bits");
    inputs.push_back({BuiltIn{*which}, {variable.contents, type}});
  }
  return inputs;
}

void note_dependences(Run& run, const Pipeline& pipeline, const Program& program,
                      const std::vector<InputVariable>& inputs) {
  bool sees_subgroups = program.has_subgroup_operations();
  bool sees_local_ids = false;
  for (const InputVariable& input : inputs)
    if (contains(std::array{BuiltIn::GlobalInvocationId, BuiltIn::LocalInvocationId,
                            BuiltIn::LocalInvocationIndex},
                 input.which))
      sees_local_ids = true;
    else if (input.which != BuiltIn::WorkgroupId && input.which != BuiltIn::NumWorkgroups)
      sees_subgroups = true;
  run.sees_subgroup_size |= sees_subgroups && pipeline.subgroup_size == 0;
  run.sees_lane_order |= sees_subgroups && sees_local_ids;
}

}  // namespace

void run_dispatch(Run& run, const Dispatch& dispatch) {
  const Pipeline& pipeline = run.test.pipelines[dispatch.pipeline];
  const Program& program = run.program(dispatch.pipeline, stages_of(pipeline)[0]);
  const Extent size = program.workgroup_size();
  const uint64_t group_size = volume(size);
  const uint64_t total = group_size * volume(dispatch.groups);
  if (group_size == 0) throw Halt{true, "the workgroup is empty"};
  if (group_size > max_workgroup_invocations || total >= INT32_MAX)
    unsupported("this many invocations");
  const uint32_t pinned = pipeline.subgroup_size;
  if (pinned != 0 && size[0] % pinned != 0)
    throw Halt{true, "full subgroups need a workgroup whose width is a multiple of their size"};
  if (total == 0) return;

  const GroupShape shape{static_cast<uint32_t>(group_size),
                         pinned != 0 ? pinned : run.arrangement.subgroup_size,
                         pinned != 0 ? pinned : run.arrangement.filled};
  const Grid grid(dispatch.groups, size, shape, run.arrangement.shuffle);
  const auto lanes = static_cast<uint32_t>(
      std::min(total, group_size * std::max<uint64_t>(1, wanted_lanes / group_size)));
  BufferMemory memory(run, pipeline);
  Launch launch(run, memory, program, lanes, shape);
  Machine& machine = launch.machine();
  const std::vector<InputVariable> inputs = inputs_of(launch, program);
  note_dependences(run, pipeline, program, inputs);

  for (uint32_t first = 0; first < total; first += lanes) {
    launch.start(first, std::min(lanes, static_cast<uint32_t>(total - first)));
    for (const Lane lane : machine.active) {
      machine.global_ids[lane] = grid.global_id(first + lane);
      for (const auto& [which, contents] : inputs) {
        const Input value = grid.builtin(which, first + lane);
        for (uint32_t i = 0; i < contents.leaves(); ++i)
          machine.set(contents.first + i, lane, value.at(i));
      }
    }
    launch.run();
  }
}

}  // namespace spvhunt
