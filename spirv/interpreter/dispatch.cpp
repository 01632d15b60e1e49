#include "spirv/interpreter/dispatch.h"

#include <numeric>

#include "spirv/interpreter/buffer_memory.h"

namespace spvhunt {
namespace {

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

struct Grid {
  Extent groups;
  Extent size;

  uint32_t local_index(uint32_t invocation) const {
    return invocation % static_cast<uint32_t>(volume(size));
  }
  Extent group_id(uint32_t invocation) const {
    return coordinates(invocation / static_cast<uint32_t>(volume(size)), groups);
  }
  Extent global_id(uint32_t invocation) const {
    Extent id = coordinates(local_index(invocation), size);
    for (size_t i = 0; i < 3; ++i) id[i] += group_id(invocation)[i] * size[i];
    return id;
  }

  Extent builtin(spv::BuiltIn which, uint32_t invocation) const {
    switch (which) {
      case spv::BuiltIn::GlobalInvocationId: return global_id(invocation);
      case spv::BuiltIn::LocalInvocationId: return coordinates(local_index(invocation), size);
      case spv::BuiltIn::LocalInvocationIndex: return {local_index(invocation)};
      case spv::BuiltIn::WorkgroupId: return group_id(invocation);
      case spv::BuiltIn::NumWorkgroups: return groups;
      default: unsupported("the built-in " + name_of("BuiltIn", word(which)));
    }
  }
};

void start_variable(Machine& machine, const Grid& grid, const GlobalVariable& variable) {
  const Program& program = machine.program();
  const Register contents{variable.contents, variable.pointer.type->element};
  const Operands& words = variable.source->operands;
  if (variable.pointer.type->storage == spv::StorageClass::Input) {
    const auto which =
        program.outline().decoration(variable.source->result, spv::Decoration::BuiltIn);
    if (!which) unsupported("an input that is no built-in");
    for (const Lane lane : machine.active) {
      const Extent value = grid.builtin(spv::BuiltIn{*which}, machine.invocations[lane]);
      for (uint32_t i = 0; i < contents.leaves(); ++i)
        machine.set(contents.first + i, lane, value.at(i));
    }
  } else if (words.size() > 1) {
    machine.copy(contents.first, program.register_of(words[1]).first, contents.leaves(),
                 machine.active);
  } else {
    machine.make_poison(contents);
  }
}

void record_constants(Machine& machine) {
  const Outline& outline = machine.program().outline();
  for (const Instruction& each :
       std::span(outline.module().instructions).first(outline.code_start()))
    if (is_constant(each.op))
      record_value(machine, each.result, machine.program().register_of(each.result),
                   machine.active.first(1));
}

}  // namespace

void run_dispatch(const Case& test, const Dispatch& dispatch, const Program& program,
                  const RunOptions& options, Outcome& outcome) {
  const Pipeline& pipeline = test.pipelines[dispatch.pipeline];
  const Grid grid{dispatch.groups, program.workgroup_size()};
  const uint64_t group_size = volume(grid.size);
  const uint64_t total = group_size * volume(grid.groups);
  if (group_size == 0) throw Halt{true, "the workgroup is empty"};
  if (group_size > max_workgroup_invocations || total >= UINT32_MAX)
    unsupported("this many invocations");
  if (total == 0) return;

  const auto lane_count = static_cast<uint32_t>(
      std::min(total, group_size * std::max<uint64_t>(1, wanted_lanes / group_size)));
  BufferMemory memory(test, pipeline, outcome);
  Machine machine(program, lane_count, options.poison_bits);
  machine.memory = &memory;
  machine.trace = &outcome.traces[pipeline.shader];
  machine.record = options.record;
  machine.steps_left = options.step_budget - outcome.steps;
  std::vector<Lane> lanes(lane_count);
  std::iota(lanes.begin(), lanes.end(), Lane{0});

  const std::vector<Id> used = globals_used_by(program.outline(), program.entry());
  for (const GlobalVariable& variable : program.variables())
    std::fill_n(machine.bits(variable.pointer.first), lane_count,
                variable.contents != 0 ? variable.contents : memory.bind(program, variable).bits());

  for (uint64_t first = 0; first < total; first += lane_count) {
    machine.active = std::span(lanes).first(std::min<uint64_t>(lane_count, total - first));
    machine.reals = program.constant_reals();
    machine.invocations.clear();
    machine.global_ids.clear();
    for (const Lane lane : machine.active) {
      machine.invocations.push_back(static_cast<uint32_t>(first + lane));
      machine.global_ids.push_back(grid.global_id(machine.invocations.back()));
    }
    if (options.record && first == 0) record_constants(machine);
    try {
      for (const GlobalVariable& variable : program.variables())
        if (variable.contents != 0 && contains(used, variable.source->result))
          start_variable(machine, grid, variable);
      run_routine(machine, program.routine(program.entry()), {});
    } catch (const Halt& halt) {
      outcome.stop.invocation = machine.global_ids[halt.lane];
      throw;
    }
  }
  outcome.steps = options.step_budget - machine.steps_left;
}

}  // namespace spvhunt
