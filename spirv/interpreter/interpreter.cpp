#include "spirv/interpreter/interpreter.h"

#include <fmt/format.h>

#include <memory>

#include "spirv/interpreter/dispatch.h"

namespace spvhunt {
namespace {

// A run counts at each block's label; the rest of the block ran as often.
void spread_counts(const Module& module, std::vector<uint64_t>& executions) {
  for (size_t i = 1; i < executions.size(); ++i)
    if (module.instructions[i].op != Op::OpLabel && !is_terminator(module.instructions[i - 1].op))
      executions[i] = executions[i - 1];
}

Outcome starting_outcome(const Case& test, bool record) {
  Outcome outcome;
  for (const Buffer& buffer : test.buffers) {
    const size_t size = buffer.bytes.size();
    outcome.buffers.push_back({buffer.bytes, std::vector(size, ByteState::Exact)});
    for (const uint32_t offset : buffer.addresses)
      std::fill_n(outcome.buffers.back().states.begin() + offset, 8, ByteState::Address);
    if (record)
      outcome.buffer_traces.push_back({std::vector<Writer>(size), std::vector<bool>(size)});
  }
  for (const Shader& shader : test.shaders)
    outcome.traces.push_back({std::vector<uint64_t>(shader.module.instructions.size())});
  return outcome;
}

}  // namespace

bool Outcome::stored_poison() const {
  return std::ranges::any_of(
      buffers, [](const ExpectedBuffer& each) { return contains(each.states, ByteState::Poison); });
}

Outcome interpret(const Case& test, const RunOptions& options) {
  Outcome outcome = starting_outcome(test, options.record);
  std::vector<std::unique_ptr<Program>> programs(test.pipelines.size());
  try {
    for (const Step& step : test.steps) {
      const auto& dispatch = std::get<Dispatch>(step);
      const Pipeline& pipeline = test.pipelines[dispatch.pipeline];
      outcome.stop.shader = pipeline.shader;
      std::unique_ptr<Program>& program = programs[dispatch.pipeline];
      if (!program) {
        program = std::make_unique<Program>(test.shaders[pipeline.shader].module, pipeline,
                                            options.poison_bits);
        program->decode_functions();
      }
      run_dispatch(test, dispatch, *program, options, outcome);
    }
  } catch (const Halt& halt) {
    outcome.status = halt.undefined ? Status::Undefined : Status::Unsupported;
    outcome.stop.reason = halt.reason;
    outcome.stop.poison_bits = halt.poison_bits;
    if (halt.where != nullptr)
      outcome.stop.position = static_cast<size_t>(
          halt.where - test.shaders[outcome.stop.shader].module.instructions.data());
  }
  for (size_t i = 0; i < test.shaders.size(); ++i)
    spread_counts(test.shaders[i].module, outcome.traces[i].executions);
  return outcome;
}

std::optional<Extent> workgroup_size(const Case& test, const Pipeline& pipeline) try {
  return Program(test.shaders[pipeline.shader].module, pipeline, 0).workgroup_size();
} catch (const Halt&) {
  return std::nullopt;
}

std::string to_string(Status status) {
  constexpr const char* names[] = {"defined", "undefined", "unsupported"};
  return names[word(status)];
}

std::string describe_stop(const Case& test, const Outcome& outcome) {
  const Stop& stop = outcome.stop;
  if (outcome.status == Status::Unsupported) return "the reference cannot run " + stop.reason;
  if (stop.position == 0) return stop.reason;
  const Module& module = test.shaders[stop.shader].module;
  const Instruction& where = module.instructions[stop.position];
  return fmt::format("{}{} (instruction {}) in invocation ({}): {}",
                     where.result != 0 ? fmt::format("%{} = ", where.result) : "",
                     name_of(Outline(module).opcode_of(where)), stop.position + 1,
                     fmt::join(stop.invocation, ", "), stop.reason);
}

size_t count_executed(const Case& test, const Outcome& outcome) {
  size_t count = 0;
  for (size_t shader = 0; shader < test.shaders.size(); ++shader) {
    const Instructions& all = test.shaders[shader].module.instructions;
    const Outline outline(test.shaders[shader].module);
    bool in_code = false;
    for (size_t i = 0; i < all.size(); ++i) {
      in_code |= all[i].op == Op::OpFunction;
      if (!outline.is_remark(all[i]) && (!in_code || outcome.traces[shader].executions[i] != 0))
        ++count;
    }
  }
  return count;
}

}  // namespace spvhunt
