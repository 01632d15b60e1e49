#include "spirv/interpreter/run.h"

namespace spvhunt {

Run::Run(const Case& of, const RunOptions& with, Arrangement subgroups, std::set<Contested>& known)
    : test(of),
      options(with),
      arrangement(subgroups),
      contested(known),
      views(of.views),
      samplers(of.samplers) {
  for (const Buffer& buffer : test.buffers) {
    const size_t size = buffer.bytes.size();
    outcome.buffers.push_back({buffer.bytes, std::vector(size, ByteState::Exact)});
    for (const uint32_t offset : buffer.addresses)
      std::fill_n(outcome.buffers.back().states.begin() + offset, 8, ByteState::Address);
    if (options.record)
      outcome.buffer_traces.push_back({std::vector<Writer>(size), std::vector<bool>(size)});
  }
  for (const Shader& shader : test.shaders)
    outcome.traces.push_back({std::vector<uint64_t>(shader.module.instructions.size())});
}

const Program& Run::program(uint32_t pipeline, const ShaderStage& stage) {
  outcome.stop.shader = stage.shader;
  std::unique_ptr<Program>& program = programs_[{pipeline, stage.kind}];
  if (!program) {
    program = std::make_unique<Program>(test, test.pipelines[pipeline], stage, options.poison_bits);
    program->decode_functions();
  }
  return *program;
}

}  // namespace spvhunt
