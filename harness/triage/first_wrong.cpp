#include "harness/triage/first_wrong.h"

#include <fmt/format.h>

#include "harness/reducer/probe.h"
#include "oracles/tools/assembly.h"
#include "reports/bundle/steps.h"
#include "spirv/module/operands.h"
#include "spirv/module/outline.h"
#include "spirv/semantics/floats/format.h"
#include "spirv/semantics/integer.h"

namespace spvhunt {
namespace {

uint32_t watched_width(Type type) { return type->is_float() ? 32 : type->width; }

WrongInstruction explain(const Subject& subject, uint32_t shader, size_t position) {
  const Module& module = subject.test.shaders[shader].module;
  const Outline outline(module);
  const TypeTable types(module);
  const std::vector<std::string> lines = disassemble_each(module);
  const auto text_of = [&](Id id) -> std::string {
    const auto& values = subject.outcome.traces[shader].values;
    const auto seen = values.find(id);
    const Type type = types[outline.type_id_of(id)];
    if (seen == values.end() || !is_data(type) || (seen->second.poison && !is_discrete(type)))
      return "";
    return seen_text(type, seen->second);
  };
  const Instruction& instruction = module.instructions[position];
  WrongInstruction wrong{shader, position, lines[position], {}, text_of(instruction.result)};
  for_each_id(instruction, [&](Id id) {
    const std::string& line = lines[outline.position_of(id)];
    if (const std::string value = text_of(id); !value.empty())
      wrong.operands.push_back(fmt::format("{} = {}", line.substr(0, line.find(' ')), value));
  });
  return wrong;
}

std::optional<WrongInstruction> first_wrong_in(Runner& runner, const Failure& failure,
                                               const Subject& subject, uint32_t shader) {
  const std::optional<Probe> probe = make_probe(subject, shader);
  if (!probe) return std::nullopt;
  const Subject probed =
      recorded(probe->test, try_variant(runner, failure.route, probe->test).differences);

  const auto order = [&](const Difference& each) {
    const Writer& writer = probed.outcome.buffer_traces[each.buffer].writers[each.word * 4];
    return std::pair(writer.time, writer.position);
  };
  const Module& module = failure.test.shaders[shader].module;
  const Outline outline(module);
  const TypeTable types(module);
  // Bits beyond a narrow value's own come from the probe's conversion.
  const auto is_in_value = [&](const Difference& each) {
    const Probe::Watch* watch = probe->watch_at(each);
    return watch != nullptr && each.word * 4 < std::ssize(probe->test.buffers[each.buffer].bytes) &&
           ((each.expected ^ each.actual) &
            low_bits(watched_width(types[outline.type_id_of(watch->id)]))) != 0;
  };
  const Difference* first = nullptr;
  for (const Difference& each : probed.wrong)
    if (is_in_value(each) && order(each).second != 0 &&
        (first == nullptr || order(each) < order(*first)))
      first = &each;
  if (first == nullptr) return std::nullopt;

  const Probe::Watch& watch = *probe->watch_at(*first);
  const Type type = types[outline.type_id_of(watch.id)];
  WrongInstruction wrong = explain(subject, shader, outline.position_of(watch.id));
  const auto text_of = [&](uint32_t bits) {
    const std::string part =
        type->is_float() ? fmt::format("{:.9g}", decode_float(bits, 32))
        : type->width == 64
            ? fmt::format("{:#010x} in the {} half", bits, watch.shift != 0 ? "upper" : "lower")
            : seen_text(type->scalar(), {.first = {bits & low_bits(type->width)}});
    return type->is_vector() ? fmt::format("{} in component {}", part, watch.component) : part;
  };
  wrong.expected = first->allowed.width != 0 ? to_string(first->allowed) : text_of(first->expected);
  wrong.actual = text_of(first->actual);
  return wrong;
}

}  // namespace

std::optional<WrongInstruction> find_first_wrong(Runner& runner, const Failure& failure) {
  const Subject subject = recorded(failure.test);
  for (const Pipeline& pipeline : failure.test.pipelines)
    for (const ShaderStage& stage : stages_of(pipeline))
      if (auto wrong = first_wrong_in(runner, failure, subject, stage.shader)) return wrong;
  return std::nullopt;
}

WrongInstruction explain_instruction(const Case& test, uint32_t shader, size_t position) {
  return explain(recorded(test, {}), shader, position);
}

std::optional<WrongInstruction> explain_wrong_store(const Failure& failure) {
  const Subject subject = recorded(failure.test, failure.judgement.differences);
  const std::vector<Writer> writers = subject.wrong_writers();
  if (writers.empty()) return std::nullopt;
  return explain(subject, writers[0].shader, writers[0].position);
}

}  // namespace spvhunt
