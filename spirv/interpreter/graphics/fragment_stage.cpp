// The fragment stage. Vulkan does not say where quads lie on the screen, so a shader with
// derivatives is run for each of the four ways, and its results are put together.

#include "spirv/interpreter/graphics/attachments.h"
#include "spirv/interpreter/graphics/derivatives.h"
#include "spirv/interpreter/graphics/fragments.h"
#include "spirv/interpreter/graphics/stage.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;
using spv::ExecutionMode;

constexpr size_t max_primitive_lanes = 4096;
constexpr size_t depth_index = SampleContents::depth_index;
// Every device takes offsets from -1/2 to 7/16, in sixteenths.
constexpr double offset_step = 1.0 / 16;

Datum truth(Certainty of) {
  return of == Certainty::Maybe ? Datum::open() : Datum::exact(of == Certainty::Yes ? 1 : 0);
}

// What an invocation leaves behind.
struct Shaded {
  SampleSet kept;
  SampleContents contents;
};

class FragmentRun : public StageRun {
 public:
  FragmentRun(DrawState& state, const ShaderStage& stage, const Stream& stream)
      : StageRun(state, stage),
        attachments_(state.run.test, state.graphics, state.run.outcome),
        in_quads_(program().has_collectives()),
        tests_early_(interface().has(ExecutionMode::EarlyFragmentTests)) {
    for (const Id variable : globals_used_by(program().outline(), program().entry()))
      for (const Port& port : interface().inputs) {
        if (port.variable != variable) continue;
        knows_sample_ |=
            port.builtin == BuiltIn::SampleId || port.builtin == BuiltIn::SamplePosition;
        by_sample_ |= knows_sample_ || port.is_per_sample;
      }
    by_sample_ &= attachments_.screen().samples > 1;
    fragments_.emplace(stream, state.graphics, attachments_.screen(),
                       by_sample_  ? Shading::BySample
                       : in_quads_ ? Shading::InQuads
                                   : Shading::ByPixel);
    before_ = &stream;
  }

  void draw() {
    refuse_unmodelled();
    const std::vector<Fragment>& all = fragments_->all();
    shaded_.resize(all.size());
    if (in_quads_)
      shade_in_quads();
    else
      shade_apart();
    for (size_t i = 0; i < all.size(); ++i) write(all[i], shaded_[i].value());
    attachments_.finish();
  }

  void demote(Lane lane) {
    lanes_[lane].is_demoted = true;
    presence[lane] = Certainty::No;
    // Without Volatile, a load may give what the variable held before.
    for (const Input& input : inputs())
      if (input.port->builtin == BuiltIn::HelperInvocation)
        (program().outline().decoration(input.port->variable, spv::Decoration::Volatile)
             ? Datum::exact(1)
             : Datum::open())
            .write(machine(), input.cell, lane, input.port->type);
  }

  Datum is_helper(Lane lane) const {
    if (lanes_[lane].is_demoted) return Datum::exact(1);
    // Outside quads, nothing that a fragment in doubt does as a helper can show.
    if (!in_quads_) return Datum::exact(lanes_[lane].index ? 0 : 1);
    const Certainty covers = lanes_[lane].fragment.coverage.of_any();
    const bool may_fail = state_.graphics.depth.has_value() || screen().samples > 1;
    return truth(opposite(std::min(covers, may_fail ? Certainty::Maybe : Certainty::Yes)));
  }

  // The operands are the pointer, and a sample or an offset.
  void interpolate(const Action& action, Lane lane) {
    const Fragment& fragment = lanes_[lane].fragment;
    const std::optional<Spot> spot = spot_for(action, lane);
    const auto first =
        static_cast<Cell>(machine().known_bits(action.operands[0].first, lane, "a pointer"));
    for (uint32_t i = 0; i < action.result.leaves(); ++i) {
      const auto input = std::ranges::find(inputs(), first + i, &Input::cell);
      if (input == inputs().end() || input->port->builtin || input->port->vertices != 0)
        unsupported("interpolation of a built-in or a per-vertex input");
      Datum value = Datum::open();
      if (spot && input->source)
        value = fragments_->varying(fragment, *input->port, *input->source, *spot);
      value.write(machine(), action.result.first + i, lane, input->port->type);
    }
  }

  // The operands are the pointer and the value.
  void note_output_store(const Action& action, Lane lane) {
    const uint64_t first = machine().bits(action.operands[0].first)[lane];
    const Instruction* start = program().outline().module().instructions.data();
    const Writer writer{program().shader(), static_cast<uint32_t>(action.source - start),
                        machine().global_ids[lane],
                        state_.run.options.step_budget - machine().steps_left};
    const Ports& ports = interface().outputs;
    for (size_t i = 0; i < ports.size(); ++i)
      if (output_cell(i) - first < action.operands[1].leaves())
        lanes_[lane].writers[std::min<size_t>(ports[i].builtin ? depth_index : ports[i].location,
                                              depth_index)] = writer;
  }

 private:
  struct Invocation {
    Fragment fragment;
    std::optional<size_t> index;  // among all fragments, unless it is a helper
    bool is_demoted = false;
    std::array<Writer, 5> writers;
  };

  const Screen& screen() const { return attachments_.screen(); }

  void refuse_unmodelled() const {
    for (const ExecutionMode promise :
         {ExecutionMode::DepthGreater, ExecutionMode::DepthLess, ExecutionMode::DepthUnchanged})
      if (interface().has(promise)) unsupported("a promise about FragDepth");
    for (const Port& port : interface().outputs)
      if (program().outline().decoration(port.variable, spv::Decoration::Index).value_or(0) != 0)
        unsupported("an output for dual-source blending");
    if (in_quads_ && by_sample_) unsupported("derivatives under sample shading");
    for (const Primitive& primitive : before_->primitives)
      if (in_quads_ && !primitive.outline.empty())
        unsupported("derivatives across triangles that the tessellator may join in any way");
  }

  // The pixels that fill the fragments' quads, where those start at even coordinates.
  std::vector<Fragment> helpers() const {
    const auto place_of = [](const Fragment& of) {
      return std::tuple(of.primitive, of.x, of.y, of.sample);
    };
    std::set<decltype(place_of({}))> taken;
    for (const Fragment& fragment : fragments_->all()) taken.insert(place_of(fragment));
    std::vector<Fragment> added;
    for (const Fragment& of : fragments_->all())
      for (int at = 1; at < 4; ++at) {
        const Fragment helper{of.primitive, of.x ^ at % 2, of.y ^ at / 2, of.sample, {}, of.faces};
        if (taken.insert(place_of(helper)).second) added.push_back(helper);
      }
    return added;
  }

  void shade_apart() {
    const std::vector<Fragment>& all = fragments_->all();
    const std::vector<Fragment> added =
        state_.helpers == Helpers::InEveryQuad ? helpers() : std::vector<Fragment>();
    const size_t count = all.size() + added.size();
    prepare(std::min(count, wanted_stage_lanes), before_);
    for (size_t first = 0; first < count; first += wanted_stage_lanes) {
      lanes_.clear();
      for (size_t i = first; i < std::min(count, first + wanted_stage_lanes); ++i)
        lanes_.push_back(i < all.size() ? Invocation{all[i], i}
                                        : Invocation{added[i - all.size()]});
      shade(1);
    }
  }

  // The lanes of one primitive, whose quads start at pixels of that parity.
  std::vector<Invocation> quads_of(size_t first, size_t end, int shift_x, int shift_y) const {
    std::map<std::pair<int, int>, size_t> quads;
    std::vector<Invocation> lanes;
    for (size_t i = first; i < end; ++i) {
      const Fragment& fragment = fragments_->all()[i];
      const int column = (fragment.x + shift_x) % 2;
      const int row = (fragment.y + shift_y) % 2;
      const auto [quad, is_new] =
          quads.try_emplace({fragment.x - column, fragment.y - row}, lanes.size());
      for (int at = 0; is_new && at < 4; ++at)
        lanes.push_back(
            {{fragment.primitive, fragment.x - column + at % 2, fragment.y - row + at / 2}});
      lanes[quad->second + static_cast<size_t>(row * 2 + column)] = {fragment, i};
    }
    return lanes;
  }

  // Control flow must be uniform over a primitive, so each is a batch and a group of its own.
  void shade_in_quads() {
    const std::vector<Fragment>& all = fragments_->all();
    std::array<std::vector<std::vector<Invocation>>, 4> passes;
    size_t most = 0;
    for (size_t first = 0, end = 0; first < all.size(); first = end) {
      while (end < all.size() && all[end].primitive == all[first].primitive) ++end;
      for (int pass = 0; pass < 4; ++pass) {
        auto& batches = passes[static_cast<size_t>(pass)];
        most =
            std::max(most, batches.emplace_back(quads_of(first, end, pass % 2, pass / 2)).size());
      }
      if (most > max_primitive_lanes) unsupported("derivatives across so large a primitive");
    }
    prepare(most, before_);
    for (std::vector<std::vector<Invocation>>& pass : passes) {
      for (std::vector<Invocation>& batch : pass) {
        lanes_ = std::move(batch);
        shade(size32(lanes_));
      }
      finish_pass();
    }
  }

  void shade(uint32_t group_size) {
    const auto count = static_cast<Lane>(lanes_.size());
    start(count, group_size);
    for (Lane lane = 0; lane < count; ++lane) fill_inputs(lane);
    run();
    for (const Lane lane : machine().ended) lanes_[lane].is_demoted = true;
    for (Lane lane = 0; lane < count; ++lane) {
      const std::optional<size_t> index = lanes_[lane].index;
      if (!index) continue;
      const Shaded result = collect(lane);
      std::optional<Shaded>& known = shaded_[*index];
      if (!known || known->kept.possible == 0) {
        known = Shaded{{known ? 0 : result.kept.sure, result.kept.possible}, result.contents};
        continue;
      }
      known->kept = {known->kept.sure & result.kept.sure,
                     known->kept.possible | result.kept.possible};
      if (result.kept.possible != 0) known->contents.include(result.contents);
    }
  }

  void fill_inputs(Lane lane) {
    const Fragment& fragment = lanes_[lane].fragment;
    machine().global_ids[lane] = {word(fragment.x), word(fragment.y), fragment.sample.value_or(0)};
    presence[lane] =
        std::min(fragment.coverage.of_any(),
                 tests_early_ && state_.graphics.depth ? Certainty::Maybe : Certainty::Yes);
    for (const auto& [port, cell, source] : inputs()) {
      if (port->builtin) {
        builtin(lane, *port, source).write(machine(), cell, lane, port->type);
        continue;
      }
      for (uint32_t i = 0; source && i < std::max(port->vertices, 1U); ++i)
        fragments_->varying(fragment, *port, *source, fragments_->spot_of(fragment, *port), i)
            .write(machine(), cell + i * static_cast<uint32_t>(port->whole->leaves), lane,
                   port->type);
    }
  }

  Interval frag_coord(const Fragment& fragment, uint32_t component) const {
    // Only x and y are said to follow the sample.
    if (component == 2) return fragments_->depth(fragment, fragments_->spot_of(fragment, {}));
    if (component == 3) return fragments_->inverse_w(fragment, fragments_->spot_of(fragment, {}));
    // A Sample decoration alone need not turn sample shading on.
    Spot spot = fragments_->spot_of(fragment, {.is_per_sample = knows_sample_});
    if (!by_sample_) spot.radius = 0;
    return Interval::exactly(component == 0 ? spot.x : spot.y).widened(spot.radius);
  }

  Datum builtin(Lane lane, const Port& port, std::optional<uint32_t> source) const {
    const Fragment& fragment = lanes_[lane].fragment;
    const uint32_t sample = fragment.sample.value_or(0);
    const auto within = [&](const Interval& range) { return Datum::within(range, port.type); };
    switch (port.builtin.value()) {
      case BuiltIn::FragCoord: return within(frag_coord(fragment, port.component));
      case BuiltIn::FrontFacing: return truth(fragments_->faces_front(fragment));
      case BuiltIn::HelperInvocation: return is_helper(lane);
      case BuiltIn::PointCoord:
        return within(fragments_->point_coordinate(fragment, port.component));
      case BuiltIn::SampleId: return Datum::exact(sample);
      case BuiltIn::SamplePosition: {
        const Spot spot = screen().sample(0, 0, sample);
        return within(
            Interval::exactly(port.component == 0 ? spot.x : spot.y).widened(spot.radius));
      }
      // A pixel's samples may be shared out among several invocations.
      case BuiltIn::SampleMask:
        return port.component == 0 && (screen().samples == 1 || knows_sample_) &&
                       is_helper(lane) == Datum::exact(0)
                   ? Datum::exact(1U << sample)
                   : Datum::open();
      case BuiltIn::PrimitiveId:
        if (source) return fragments_->of_any_vertex(fragment, *source);
        return std::ranges::count(state_.graphics.later_stages, StageKind::Geometry,
                                  &ShaderStage::kind) != 0
                   ? Datum()
                   : Datum::exact(before_->primitives[fragment.primitive].id);
      case BuiltIn::BaryCoordKHR:
      case BuiltIn::BaryCoordNoPerspKHR:
        return within(fragments_->barycentric(fragment, port.component,
                                              fragments_->spot_of(fragment, port),
                                              port.builtin == BuiltIn::BaryCoordKHR));
      default: refuse_builtin(port);
    }
  }

  // Nothing where the place is open.
  std::optional<Spot> spot_for(const Action& action, Lane lane) {
    const Fragment& fragment = lanes_[lane].fragment;
    if (action.operands.size() == 1) return fragments_->spot_of(fragment, {.is_centroid = true});
    const Register given = action.operands[1];
    const auto part = [&](uint32_t i) {
      const Type scalar = given.type->scalar();
      return Datum::read(machine(), given.first + i, lane, scalar).range(scalar);
    };
    if (given.type->is_integer()) {
      const Interval sample = part(0);
      if (!sample.is_point() || sample.low < 0 || sample.low >= screen().samples) return {};
      return screen().sample(fragment.x, fragment.y, static_cast<uint32_t>(sample.low));
    }
    double radius = 0;
    for (const Interval& offset : {part(0), part(1)}) {
      if (offset.low < -0.5 || offset.high > 0.5 - offset_step)
        unsupported("an interpolation offset may be beyond what every device takes");
      const bool is_on_grid = offset.is_point() && std::fmod(offset.low, offset_step) == 0;
      radius = std::max(radius, radius_of(offset) + (is_on_grid ? 0 : offset_step));
    }
    return Spot{fragment.x + 0.5 + middle_of(part(0)), fragment.y + 0.5 + middle_of(part(1)),
                radius};
  }

  // A component that no variable has is left open.
  Shaded collect(Lane lane) {
    if (lanes_[lane].is_demoted) return {};
    Shaded result{{UINT32_MAX, UINT32_MAX}, {.writers = lanes_[lane].writers}};
    const Vertex values = outputs(lane);
    for (size_t i = 0; i < values.size(); ++i) {
      const Port& port = interface().outputs[i];
      const Interval value = values[i].range(port.type);
      if (!port.builtin) {
        if (port.location < depth_index)
          result.contents.texels[port.location][port.component] = value;
      } else if (port.builtin == BuiltIn::FragDepth) {
        if (value.low >= 0 && value.high <= 1) result.contents.depth() = value;
      } else if (port.builtin != BuiltIn::SampleMask) {
        refuse_builtin(port);
      } else if (port.component == 0) {
        const auto mask = static_cast<uint32_t>(values[i].bits);
        result.kept = value.is_known() ? SampleSet{mask, mask} : SampleSet{0, UINT32_MAX};
      }
    }
    return result;
  }

  void write(const Fragment& fragment, Shaded& shaded) {
    const bool replaces_depth = interface().has(ExecutionMode::DepthReplacing) && !tests_early_;
    for (uint32_t sample = 0; sample < screen().samples; ++sample) {
      if (state_.graphics.depth && !replaces_depth)
        shaded.contents.depth() =
            fragments_->depth(fragment, fragments_->covered_sample(fragment, sample));
      attachments_.write({{.x = word(fragment.x), .y = word(fragment.y), .sample = sample},
                          fragment.coverage.of(sample),
                          shaded.kept.of(sample),
                          before_->primitives[fragment.primitive].batch},
                         shaded.contents, tests_early_);
    }
  }

  Attachments attachments_;
  bool in_quads_;
  bool tests_early_;
  bool knows_sample_ = false;
  bool by_sample_ = false;
  std::optional<Fragments> fragments_;
  std::vector<Invocation> lanes_;
  std::vector<std::optional<Shaded>> shaded_;  // by fragment
};

FragmentRun& run_of(Machine& machine) { return static_cast<FragmentRun&>(*machine.stage); }

void demote(Machine& machine, const Action& /*action*/) {
  for (const Lane lane : machine.active) run_of(machine).demote(lane);
}

void is_helper(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active)
    run_of(machine).is_helper(lane).write(machine, action.result.first, lane, action.result.type);
}

void interpolate(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active) run_of(machine).interpolate(action, lane);
}

void store_output(Machine& machine, const Action& action) {
  action.inner(machine, action);
  if (!machine.record) return;
  for (const Lane lane : machine.active) run_of(machine).note_output_store(action, lane);
}

}  // namespace

void decode_fragment_instruction(Program& program, Action& action) {
  const Instruction& source = *action.source;
  decode_derivative(program, action);
  if (source.op == Op::OpDemoteToHelperInvocation) action.run = demote;
  if (source.op == Op::OpIsHelperInvocationEXT) action.run = is_helper;
  if ((source.op == Op::OpStore || source.op == Op::OpCopyMemory) &&
      action.operands[0].type->storage == spv::StorageClass::Output)
    action.inner = std::exchange(action.run, store_output);
  if (!contains(std::array<Opcode, 3>{GLSLstd450InterpolateAtCentroid,
                                      GLSLstd450InterpolateAtSample, GLSLstd450InterpolateAtOffset},
                program.outline().opcode_of(source)))
    return;
  action.run = interpolate;
  for (const Id id : std::span(source.operands).subspan(2))
    action.operands.push_back(program.register_of(id));
}

void shade_fragments(DrawState& state, const ShaderStage& stage, const Stream& primitives) {
  FragmentRun(state, stage, primitives).draw();
}

}  // namespace spvhunt
