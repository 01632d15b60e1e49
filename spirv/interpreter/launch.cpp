#include "spirv/interpreter/launch.h"

#include <numeric>

#include "spirv/interpreter/images/descriptors.h"

namespace spvhunt {
namespace {

void record_constants(Machine& machine) {
  const Outline& outline = machine.program().outline();
  for (const Instruction& each :
       std::span(outline.module().instructions).first(outline.code_start()))
    if (is_constant(each.op))
      record_value(machine, each.result, machine.program().register_of(each.result),
                   machine.active.first(1));
}

}  // namespace

Launch::Launch(Run& run, BufferMemory& memory, const Program& program, uint32_t lanes,
               GroupShape shape)
    : run_(run), machine_(program, lanes, run.options.poison_bits), lanes_(lanes) {
  std::iota(lanes_.begin(), lanes_.end(), Lane{0});
  machine_.run = &run;
  machine_.memory = &memory;
  machine_.trace = &run.outcome.traces[program.shader()];
  machine_.record = run.options.record;
  machine_.shape = shape;

  const std::vector<Id> used = globals_used_by(program.outline(), program.entry());
  for (const GlobalVariable& variable : program.variables()) {
    const bool in_cells = variable.contents != 0;
    std::fill_n(machine_.bits(variable.pointer.first), lanes,
                in_cells ? variable.contents : memory.bind(program, variable).bits());
    if (in_cells && contains(used, variable.source->result)) variables_.push_back(variable);
  }
  machine_.invocations.assign(1, 0);
  if (machine_.record) record_constants(machine_);
}

void Launch::start(uint32_t first, uint32_t count) {
  const Program& program = machine_.program();
  machine_.active = std::span(lanes_).first(count);
  machine_.reals = program.constant_reals();
  machine_.invocations.resize(count);
  std::iota(machine_.invocations.begin(), machine_.invocations.end(), first);
  machine_.ended.clear();
  machine_.global_ids.clear();
  for (const uint32_t number : machine_.invocations) machine_.global_ids.push_back({number});
  machine_.ordering = Ordering(machine_.shape, count);
  machine_.convergence = Convergence(machine_.shape, program.has_collectives() ? count : 0);
  for (const GlobalVariable& variable : variables_) {
    const Register contents{variable.contents, variable.pointer.type->element};
    const Operands& words = variable.source->operands;
    if (variable.pointer.type->storage == spv::StorageClass::UniformConstant)
      bind_handles(machine_, variable);
    else if (words.size() > 1)
      machine_.copy(contents.first, program.register_of(words[1]).first, contents.leaves(),
                    machine_.active);
    else
      machine_.make_poison(contents);
  }
}

void Launch::run() {
  const Program& program = machine_.program();
  run_.outcome.stop.shader = program.shader();
  machine_.steps_left = run_.options.step_budget - run_.outcome.steps;
  try {
    run_routine(machine_, program.routine(program.entry()), {});
  } catch (const Halt& halt) {
    run_.outcome.stop.invocation = machine_.global_ids[halt.lane];
    throw;
  }
  run_.outcome.steps = run_.options.step_budget - machine_.steps_left;
}

}  // namespace spvhunt
