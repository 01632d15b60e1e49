#include "harness/reducer/probe.h"

#include "harness/reducer/passes.h"
#include "spirv/images/formats.h"

namespace spvhunt {
namespace {

constexpr size_t max_watches = 700;
constexpr uint32_t max_invocations = 1024;

// Gives each invocation of a stage a number of its own.
class Numbering {
 public:
  Numbering(const Case& test, uint32_t shader);

  // 0 when there are too many, more than one step, or no way to tell them apart.
  uint32_t count() const {
    const uint64_t total = uint64_t{extent_[0]} * extent_[1] * extent_[2] * per_group_;
    return total <= max_invocations ? static_cast<uint32_t>(total) : 0;
  }
  Code::Index own_word(Code& code, uint32_t first) const;

 private:
  // Its components count along the extent.
  spv::BuiltIn builtin_ = spv::BuiltIn::GlobalInvocationId;
  Extent extent_{};
  // Which invocations share a subgroup is open, so full subgroups go by subgroup and lane.
  uint32_t subgroup_size_ = 0;
  uint32_t per_group_ = 1;
};

Numbering::Numbering(const Case& test, uint32_t shader) {
  const auto runs = [](const Step& each) { return pipeline_of(each) != nullptr; };
  if (std::ranges::count_if(test.steps, runs) != 1) return;
  const Step& step = *std::ranges::find_if(test.steps, runs);
  const Pipeline& pipeline = test.pipelines[*pipeline_of(step)];
  const StageKind stage = stage_of(test, shader);
  if (const auto* dispatch = std::get_if<Dispatch>(&step)) {
    const Extent size = workgroup_size(test, pipeline).value_or(Extent{});
    extent_ = dispatch->groups;
    subgroup_size_ = pipeline.subgroup_size;
    if (subgroup_size_ != 0) {
      builtin_ = spv::BuiltIn::WorkgroupId;
      per_group_ = size[0] * size[1] * size[2];
    }
    for (size_t axis = 0; subgroup_size_ == 0 && axis < 3; ++axis) extent_[axis] *= size[axis];
  } else if (stage == StageKind::Fragment) {
    const Graphics& graphics = *pipeline.graphics;
    const ImageView& view =
        test.views[graphics.colors.empty() ? *graphics.depth : graphics.colors[0]];
    builtin_ = spv::BuiltIn::FragCoord;
    extent_ = level_extent(test.images[view.image], view.first_level);
  } else if (stage == StageKind::Vertex) {
    const Draw& draw = std::get<Draw>(step);
    const DrawCommand& command = draw.commands[0];
    builtin_ = spv::BuiltIn::VertexIndex;
    int64_t end = draw.indices ? 0 : command.first + command.count;
    for (size_t i = command.first; draw.indices && i < command.first + command.count; ++i)
      end = std::max(end,
                     static_cast<int64_t>(load_bits(test.buffers[*draw.indices].bytes, i * 4, 32)) +
                         command.vertex_offset + 1);
    if (draw.commands.size() == 1 && end <= max_invocations)
      extent_ = {static_cast<uint32_t>(end), command.first_instance + command.instances, 1};
  }
}

Code::Index Numbering::own_word(Code& code, uint32_t first) const {
  if (count() == 1) return first;
  Assembler& assembler = code.assembler();
  const Type u32 = assembler.u32();
  Value sum = assembler.u32(first);
  const auto add = [&](Value number, uint32_t scale) {
    number = number.type->is_float() ? code.compute(Op::OpConvertFToU, u32, {number})
                                     : code.bitcast(u32, number);
    if (scale != 1) number = code.apply(Op::OpIMul, {number, assembler.u32(scale)});
    sum = code.apply(Op::OpIAdd, {number, sum});
  };
  const Type type = builtin_ == spv::BuiltIn::FragCoord
                        ? assembler.vector(assembler.floating(32), 4)
                    : builtin_ == spv::BuiltIn::VertexIndex ? u32
                                                            : assembler.vector(u32, 3);
  for (uint32_t axis = 0, scale = per_group_; axis < 3; scale *= extent_[axis++]) {
    if (extent_[axis] == 1) continue;
    const bool counts_instances = builtin_ == spv::BuiltIn::VertexIndex && axis == 1;
    const Pointer whole =
        assembler.builtin(counts_instances ? spv::BuiltIn::InstanceIndex : builtin_, type);
    add(code.load(type->is_vector() ? code.access(whole, {axis}) : whole), scale);
  }
  if (subgroup_size_ != 0) {
    assembler.require(spv::Capability::GroupNonUniform);
    if (per_group_ > subgroup_size_)
      add(code.load(assembler.builtin(spv::BuiltIn::SubgroupId, u32)), subgroup_size_);
    add(code.load(assembler.builtin(spv::BuiltIn::SubgroupLocalInvocationId, u32)), 1);
  }
  return sum;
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

}  // namespace

const Probe::Watch* Probe::watch_at(const Difference& wrong) const {
  const auto after = watches.upper_bound(static_cast<uint32_t>(wrong.word));
  return wrong.buffer != buffer || wrong.word < 0 || after == watches.begin()
             ? nullptr
             : &std::prev(after)->second;
}

std::optional<Probe> make_probe(const Subject& subject, uint32_t shader) {
  const Numbering numbering(subject.test, shader);
  const uint32_t invocations = numbering.count();
  if (invocations == 0) return std::nullopt;
  const View view(subject, shader);
  Draft draft(subject, shader);
  Probe probe;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Id id = view.all[i].result;
    const Type type = view.type_of(id);
    const SeenValue* seen = view.seen(id);
    if (seen == nullptr || seen->poison || !type || type->width == 0) continue;
    if (probe.watches.size() > max_watches) return std::nullopt;
    for (uint32_t component = 0; component < type->count; ++component)
      for (uint32_t shift = 0; shift < (type->is_float() ? 32 : type->width); shift += 32) {
        const uint32_t first = draft.reserve_outputs(invocations);
        const Probe::Watch& watch = probe.watches[first] = {id, component, shift};
        draft.editor.insert_after(i, [&](Code& code) {
          const Value word = as_word(code, draft.editor.value(id), watch);
          code.store(draft.output_word(code, numbering.own_word(code, first)), word);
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
