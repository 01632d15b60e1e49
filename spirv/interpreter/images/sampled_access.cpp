// The image instructions that go through a sampler.

#include "spirv/images/lod.h"
#include "spirv/images/views.h"
#include "spirv/interpreter/graphics/derivatives.h"
#include "spirv/interpreter/images/operands.h"

namespace spvhunt {
namespace {

using enum ImageOperand;

enum Trait : uint32_t { Implicit = 1, Compares = 2, Projects = 4, Gathers = 8 };

constexpr std::pair<Op, uint32_t> traits_by_opcode[] = {
    {Op::OpImageSampleImplicitLod, Implicit},
    {Op::OpImageSampleExplicitLod, 0},
    {Op::OpImageSampleDrefImplicitLod, Implicit | Compares},
    {Op::OpImageSampleDrefExplicitLod, Compares},
    {Op::OpImageSampleProjImplicitLod, Implicit | Projects},
    {Op::OpImageSampleProjExplicitLod, Projects},
    {Op::OpImageSampleProjDrefImplicitLod, Implicit | Projects | Compares},
    {Op::OpImageSampleProjDrefExplicitLod, Projects | Compares},
    {Op::OpImageGather, Gathers},
    {Op::OpImageDrefGather, Gathers | Compares},
    {Op::OpImageSparseSampleImplicitLod, Implicit},
    {Op::OpImageSparseSampleExplicitLod, 0},
    {Op::OpImageSparseSampleDrefImplicitLod, Implicit | Compares},
    {Op::OpImageSparseSampleDrefExplicitLod, Compares},
    {Op::OpImageSparseGather, Gathers},
    {Op::OpImageSparseDrefGather, Gathers | Compares},
    {Op::OpImageQueryLod, Implicit},
};

// Stands for a LOD that may select any level.
constexpr Interval any_lod{-100, 100};
// A device may clamp a queried LOD that is farther from zero.
constexpr double largest_queried_lod = 14;

// One instruction, over its active lanes.
class Lookups {
 public:
  // `details` holds the mask and the traits.
  Lookups(Machine& machine, const Action& action)
      : machine_(machine),
        action_(action),
        bound_(image_in(machine, operand(action, Source), machine.active[0])),
        sampler_(sampler_in(machine, operand(action, Source), machine.active[0])),
        view_(*bound_.view),
        axes_(is_cube(view_.kind) ? 3 : axis_count(view_.kind)) {}

  void look_up();
  void query_lod();

 private:
  bool is(Trait trait) const { return (action_.details[1] & trait) != 0; }
  bool has(ImageOperand which) const { return static_cast<bool>(operand(action_, which).type); }
  // 0 for an operand that is not there.
  Interval number(ImageOperand which, Lane lane, uint32_t component = 0) const;
  Vector3 vector(ImageOperand which, Lane lane) const;
  void check_sampler() const;
  Lookup lookup_of(Lane lane) const;
  Interval implicit_lod(Lane lane) const;
  Interval unclamped_lod(Lane lane) const;
  Texel gathered(const Texture& texture, Lane lane) const;

  Machine& machine_;
  const Action& action_;
  const BoundImage& bound_;
  const Sampler& sampler_;
  const ImageView& view_;
  uint32_t axes_;  // of the coordinate
};

Interval Lookups::number(ImageOperand which, Lane lane, uint32_t component) const {
  const Register from = operand(action_, which);
  if (!from.type) return Interval::exactly(0);
  if (!from.type->is_float()) unsupported("a sampling coordinate that is no float");
  return float_in(machine_, from.first + component, lane, from.type->width);
}

Vector3 Lookups::vector(ImageOperand which, Lane lane) const {
  Vector3 result;
  for (uint32_t axis = 0; axis < axes_; ++axis) result[axis] = number(which, lane, axis);
  return result;
}

void Lookups::check_sampler() const {
  const Lane lane = machine_.active[0];
  const bool blends = sampler_.magnify == Filter::Linear || sampler_.minify == Filter::Linear ||
                      sampler_.mip == Filter::Linear;
  if (blends && bound_.format->is_integer())
    throw Halt{true, "an integer image is sampled with a linear filter", lane};
  if (sampler_.unnormalized && (action_.details[1] != 0 || has(Offset) || view_.levels != 1 ||
                                (view_.kind != ViewKind::D1 && view_.kind != ViewKind::D2)))
    throw Halt{true, "unnormalized coordinates do not allow this instruction or this view", lane};
}

Lookup Lookups::lookup_of(Lane lane) const {
  Lookup lookup{.coordinate = vector(Coordinate, lane)};
  if (is_arrayed(view_.kind)) lookup.layer = number(Coordinate, lane, axes_);
  lookup.offset = offset_in(machine_, operand(action_, Offset), axes_, 0, lane);
  if (is(Compares)) lookup.reference = number(Third, lane);
  if (!is(Projects)) return lookup;
  const Interval divisor = number(Coordinate, lane, axes_);
  for (Interval& each : lookup.coordinate) each = each / divisor;
  // The division need not be correctly rounded.
  if (lookup.reference)
    lookup.reference = *lookup.reference / divisor * Interval{1 - 0x1p-20, 1 + 0x1p-20};
  return lookup;
}

Interval Lookups::implicit_lod(Lane lane) const {
  const auto change = [&](uint32_t component) {
    const Register given = operand(action_, Coordinate);
    const auto [along_x, along_y] =
        derivatives_of(machine_, given.first + component, lane, given.type->width);
    return std::array{interval_of(along_x), interval_of(along_y)};
  };
  std::array<Vector3, 2> gradients;
  for (uint32_t axis = 0; axis < axes_; ++axis) {
    const auto [along_x, along_y] = change(axis);
    if (!along_x.is_known() || !along_y.is_known()) return {};
    gradients[0][axis] = along_x;
    gradients[1][axis] = along_y;
  }
  // Devices take the differences before or after they divide, by a major axis or by a divisor.
  if (is_cube(view_.kind)) return any_lod;
  if (is(Projects)) {
    const auto [along_x, along_y] = change(axes_);
    if (along_x.size() != 0 || along_y.size() != 0) return any_lod;
    for (Vector3& gradient : gradients)
      for (Interval& each : gradient) each = each / number(Coordinate, lane, axes_);
  }
  return lod_from_gradients(*bound_.image, view_, {}, gradients);
}

Interval Lookups::unclamped_lod(Lane lane) const {
  const Interval lod = is(Implicit) ? implicit_lod(lane)
                       : has(Lod)
                           ? number(Lod, lane)
                           : lod_from_gradients(*bound_.image, view_, vector(Coordinate, lane),
                                                {vector(Dx, lane), vector(Dy, lane)});
  return biased_lod(sampler_, lod, number(Bias, lane));
}

Texel Lookups::gathered(const Texture& texture, Lane lane) const {
  const int64_t component =
      is(Compares) ? 0 : integer_in(machine_, operand(action_, Third), 0, lane, "a component");
  if (component < 0 || component > 3) throw Halt{true, "there is no such component", lane};
  std::array<TexelOffset, 4> offsets{};
  for (uint32_t i = 0; i < 4; ++i)
    offsets[i] = offset_in(machine_, operand(action_, Offsets), 2, i, lane);
  return gather(texture, lookup_of(lane), static_cast<uint32_t>(component),
                has(Offsets) ? &offsets : nullptr);
}

void Lookups::look_up() {
  check_sampler();
  if (is(Gathers) && (has(Lod) || has(Bias))) unsupported("a gather with a level of detail");
  const uint32_t fraction_bits = machine_.program().enables(fine_filter_feature) ? 8 : 4;
  for (const Lane lane : machine_.active) {
    const auto read = [&](const TexelPlace& place) {
      return bound_.load(machine_, lane, place, false);
    };
    const Texture texture{*bound_.image, view_, sampler_, fraction_bits, read};
    set_texel(machine_, action_, lane, *bound_.format,
              is(Gathers)
                  ? gathered(texture, lane)
                  : sample(texture, lookup_of(lane),
                           clamped_lod(sampler_, unclamped_lod(lane), number(MinLod, lane))));
  }
}

void Lookups::query_lod() {
  check_sampler();
  for (const Lane lane : machine_.active) {
    // Anisotropy lowers the LOD by any amount.
    const Interval lod = sampler_.anisotropy == 0 ? unclamped_lod(lane) : Interval();
    const Interval level =
        levels_at(view_, sampler_, clamped_lod(sampler_, lod, Interval::exactly(0)));
    set_component(machine_, action_.result.first, lane, Numeric::Float, level);
    set_component(machine_, action_.result.first + 1, lane, Numeric::Float,
                  lod.size() <= largest_queried_lod ? lod : Interval());
  }
}

}  // namespace

void decode_sampling(Program& program, Action& action) {
  const Op op = action.source->op;
  const auto* row = std::ranges::find(traits_by_opcode, op, &std::pair<Op, uint32_t>::first);
  if (row == std::end(traits_by_opcode)) return;
  const uint32_t traits = row->second;
  if ((traits & Implicit) != 0 && program.stage() != StageKind::Fragment) return;
  if (!decode_image_operands(program, action, (traits & (Compares | Gathers)) != 0 ? 3 : 2)) return;
  action.details.push_back(traits);
  if ((traits & Implicit) != 0) program.note_collective();

  if (op == Op::OpImageQueryLod)
    action.run = [](Machine& machine, const Action& own) { Lookups(machine, own).query_lod(); };
  else
    action.run = [](Machine& machine, const Action& own) { Lookups(machine, own).look_up(); };
}

}  // namespace spvhunt
