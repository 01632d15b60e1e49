#include "harness/reducer/probe.h"

#include "harness/reducer/passes.h"

namespace spvhunt {
namespace {

constexpr size_t max_watches = 700;
constexpr uint32_t max_invocations = 1024;

// 0 unless there is one dispatch, along x alone.
uint32_t invocations_in_a_row(const Case& test) {
  if (test.steps.size() != 1) return 0;
  const auto& [pipeline, groups] = std::get<Dispatch>(test.steps[0]);
  const Extent size = workgroup_size(test, test.pipelines[pipeline]).value_or(Extent{});
  const uint64_t count = uint64_t{size[0]} * groups[0];
  const bool flat = size[1] == 1 && size[2] == 1 && groups[1] == 1 && groups[2] == 1;
  return flat && count <= max_invocations ? static_cast<uint32_t>(count) : 0;
}

Value as_word(Code& code, Value value, const Probe::Watch& watch) {
  Assembler& assembler = code.assembler();
  if (value.type->is_vector()) value = code.extract(value, {watch.component});
  if (value.type->is_boolean()) return code.select(value, assembler.u32(1), assembler.u32(0));
  if (value.type->is_float() && value.type->width != 32)
    value = code.compute(Op::OpFConvert, assembler.floating(32), {value});
  if (value.type->is_float()) return code.bitcast(assembler.u32(), value);
  if (watch.shift != 0)
    value = code.apply(Op::OpShiftRightLogical, {value, assembler.u32(watch.shift)});
  return code.convert(value, assembler.u32());
}

Code::Index own_word(Code& code, uint32_t first, uint32_t invocations) {
  if (invocations == 1) return first;
  Assembler& assembler = code.assembler();
  const Pointer id =
      assembler.builtin(spv::BuiltIn::GlobalInvocationId, assembler.vector(assembler.u32(), 3));
  return code.apply(Op::OpIAdd, assembler.u32(),
                    {code.load(code.access(id, {0U})), assembler.u32(first)});
}

}  // namespace

const Probe::Watch* Probe::watch_at(const Difference& wrong) const {
  const auto after = watches.upper_bound(static_cast<uint32_t>(wrong.word));
  return wrong.buffer != buffer || wrong.word < 0 || after == watches.begin()
             ? nullptr
             : &std::prev(after)->second;
}

std::optional<Probe> make_probe(const Subject& subject, uint32_t shader) {
  const uint32_t invocations = invocations_in_a_row(subject.test);
  if (invocations == 0) return std::nullopt;
  const View view(subject, shader);
  Draft draft(subject, shader);
  Probe probe;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Id id = view.all[i].result;
    const Type type = view.type_of(id);
    const SeenValue* seen = view.seen(id);
    if (seen == nullptr || seen->poison || type->width == 0) continue;
    if (probe.watches.size() > max_watches) return std::nullopt;
    for (uint32_t component = 0; component < type->count; ++component)
      for (uint32_t shift = 0; shift < (type->is_float() ? 32 : type->width); shift += 32) {
        const uint32_t first = draft.reserve_outputs(invocations);
        const Probe::Watch& watch = probe.watches[first] = {id, component, shift};
        draft.editor.insert_after(i, [&](Code& code) {
          const Value word = as_word(code, draft.editor.value(id), watch);
          code.store(draft.output_word(code, own_word(code, first, invocations)), word);
        });
      }
  }
  if (probe.watches.empty()) return std::nullopt;
  const std::string name = draft.test.buffers[draft.output_buffer()].name;
  probe.test = std::move(draft).finish();
  const std::vector<Buffer>& buffers = probe.test.buffers;
  probe.buffer =
      size32(buffers) - 1 -
      static_cast<uint32_t>(std::find_if(buffers.rbegin(), buffers.rend(),
                                         [&](const Buffer& each) { return each.name == name; }) -
                            buffers.rbegin());
  return probe;
}

}  // namespace spvhunt
