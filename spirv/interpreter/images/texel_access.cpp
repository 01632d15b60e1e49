// The image instructions that need no sampler: reads, fetches, writes, pointers and queries.

#include "spirv/images/views.h"
#include "spirv/interpreter/images/operands.h"

namespace spvhunt {
namespace {

using enum ImageOperand;

enum class Robustness : uint8_t { None, Loose, Exact };

// Texel buffers count as buffers here.
Robustness robustness_of(const Machine& machine, const BoundImage& bound) {
  const bool is_buffer = bound.view->kind == ViewKind::TexelBuffer;
  const Program& program = machine.program();
  if (program.enables(is_buffer ? "robustBufferAccess2" : "robustImageAccess2"))
    return Robustness::Exact;
  if (!program.enables(is_buffer ? "robustBufferAccess" : "robustImageAccess"))
    return Robustness::None;
  return Robustness::Loose;
}

// Whether an access outside the view is defined. Halts where it may spoil other accesses.
bool allows_outside(const Machine& machine, const BoundImage& bound) {
  const Robustness robustness = robustness_of(machine, bound);
  if (robustness == Robustness::Loose && bound.view->kind == ViewKind::TexelBuffer)
    unsupported("an access outside a texel buffer, on which robustBufferAccess is unsure");
  return robustness != Robustness::None;
}

[[noreturn]] void halt_outside(Lane lane) {
  throw Halt{true, "the texel lies outside the image", lane};
}

bool is_below(int64_t number, uint32_t limit) { return number >= 0 && number < limit; }

// Nothing for one outside the view.
std::optional<TexelPlace> place_of(Machine& machine, const Action& action, const BoundImage& bound,
                                   Lane lane) {
  const ImageView& view = *bound.view;
  const int64_t level = integer_in(machine, operand(action, Lod), 0, lane, "a level");
  const int64_t sample = integer_in(machine, operand(action, Sample), 0, lane, "a sample");
  if (!is_below(level, view.levels) || !is_below(sample, bound.image->samples)) return std::nullopt;
  TexelPlace place{.layer = view.first_layer,
                   .level = view.first_level + static_cast<uint32_t>(level),
                   .sample = static_cast<uint32_t>(sample)};
  const auto coordinate = [&](uint32_t i) {
    return integer_in(machine, operand(action, Coordinate), i, lane, "a texel's coordinate");
  };
  const uint32_t axes = axis_count(view.kind);
  const Extent extent = level_extent(*bound.image, place.level);
  const TexelOffset offset = offset_in(machine, operand(action, Offset), axes, 0, lane);
  const std::array fields{&place.x, &place.y, &place.z};
  for (uint32_t axis = 0; axis < axes; ++axis) {
    const int64_t at = coordinate(axis) + offset[axis];
    if (!is_below(at, extent[axis])) return std::nullopt;
    *fields[axis] = static_cast<uint32_t>(at);
  }
  const int64_t layer = is_arrayed(view.kind) || is_cube(view.kind) ? coordinate(axes) : 0;
  if (!is_below(layer, view.layers)) return std::nullopt;
  place.layer += static_cast<uint32_t>(layer);
  return place;
}

Texel texel_outside(Machine& machine, const Action& action, const BoundImage& bound, Lane lane) {
  const bool is_exact = robustness_of(machine, bound) == Robustness::Exact;
  const bool has_level =
      is_below(integer_in(machine, operand(action, Lod), 0, lane, "a level"), bound.view->levels);
  if (!has_level && !is_exact) {
    const Interval poison = Interval::poison();
    return {poison, poison, poison, poison};
  }
  if (!allows_outside(machine, bound)) halt_outside(lane);
  // A compiler may hand on what an earlier write outside the image was given.
  if (bound.was_overshot) return {};
  const Interval zero = Interval::exactly(0);
  const Interval alpha = Interval::exactly(bound.format->components < 4 ? 1 : 0);
  return {zero, zero, zero, is_exact && has_level ? alpha : Interval{0, 1}};
}

void read(Machine& machine, const Action& action) {
  const BoundImage& bound = image_in(machine, operand(action, Source), machine.active[0]);
  for (const Lane lane : machine.active) {
    const std::optional<TexelPlace> place = place_of(machine, action, bound, lane);
    const Texel texel = place ? bound.load(machine, lane, *place, action.coherent)
                              : texel_outside(machine, action, bound, lane);
    set_texel(machine, action, lane, *bound.format, swizzled(texel, *bound.view, *bound.format));
  }
}

// A helper invocation's pixel may lie outside the attachment.
void read_attachment(Machine& machine, const Action& action) {
  const BoundImage& bound = image_in(machine, operand(action, Source), machine.active[0]);
  const Extent extent = level_extent(*bound.image, bound.view->first_level);
  for (const Lane lane : machine.active) {
    const Extent pixel = machine.global_ids[lane];
    const int64_t sample = integer_in(machine, operand(action, Sample), 0, lane, "a sample");
    if (!is_below(sample, bound.image->samples)) halt_outside(lane);
    const TexelPlace place{pixel[0],
                           pixel[1],
                           0,
                           bound.view->first_layer,
                           bound.view->first_level,
                           static_cast<uint32_t>(sample)};
    const bool is_inside = place.x < extent[0] && place.y < extent[1];
    set_texel(machine, action, lane, *bound.format,
              is_inside ? bound.load(machine, lane, place, false) : Texel());
  }
}

void write(Machine& machine, const Action& action) {
  BoundImage& bound = image_in(machine, operand(action, Source), machine.active[0]);
  const FormatInfo& format = *bound.format;
  const Register given = operand(action, Third);
  if (given.type->width != 32) unsupported("a texel whose components are not 32 bits wide");
  if (given.leaves() < format.components)
    throw Halt{true, "the texel has fewer components than the image's format", machine.active[0]};
  const bool is_proper = has_right_sign(action, format);
  for (const Lane lane : machine.active) {
    const std::optional<TexelPlace> place = place_of(machine, action, bound, lane);
    if (!place) {
      if (!allows_outside(machine, bound)) halt_outside(lane);
      bound.was_overshot = true;
      continue;
    }
    Texel texel;
    for (uint32_t i = 0; i < format.components; ++i)
      texel[i] = is_proper ? component_of(machine, given.first + i, lane, format.numeric)
                           : Interval::poison();
    bound.store(machine, lane, *place, texel, action);
  }
}

// `details` holds a cell for the handle. A pointer outside the image is harmless until it is used.
void point_at_texel(Machine& machine, const Action& action) {
  const Register variable = operand(action, Source);
  const Register handle{action.details[0], variable.type->element};
  for (const Lane lane : machine.active)
    machine.copy(handle.first,
                 static_cast<Cell>(machine.known_bits(variable.first, lane, "a pointer")), lane);
  const BoundImage& bound = image_in(machine, handle, machine.active[0]);
  if (bound.format->components != 1 || bound.format->bytes != 4)
    unsupported("a pointer to a texel that is not one 32-bit number");
  for (const Lane lane : machine.active) {
    Address address = bound.texels;
    if (const std::optional<TexelPlace> place = place_of(machine, action, bound, lane))
      address = bound.address_of(*place);
    else
      address.offset = allows_outside(machine, bound) ? Address::outside : image_size(*bound.image);
    machine.set(action.result.first, lane, address.bits());
  }
}

void query_size(Machine& machine, const Action& action) {
  const BoundImage& bound = image_in(machine, operand(action, Source), machine.active[0]);
  const ImageView& view = *bound.view;
  const uint32_t axes = axis_count(view.kind);
  const Register lod = operand(action, Lod);
  const uint64_t mask = low_bits(action.result.type->width);
  for (const Lane lane : machine.active) {
    Mark mark = lod.type ? machine.doubt(lod.first, lane) : 0;
    const int64_t level = mark == 0 ? integer_in(machine, lod, 0, lane, "a level") : 0;
    if (!is_below(level, view.levels)) mark = poison_mark;
    Extent size = level_extent(*bound.image,
                               view.first_level + (mark == 0 ? static_cast<uint32_t>(level) : 0));
    if (is_arrayed(view.kind)) size[axes] = view.layers / (is_cube(view.kind) ? 6 : 1);
    for (uint32_t i = 0; i < action.result.leaves(); ++i)
      machine.set(action.result.first + i, lane,
                  (mark == 0 ? size[i] : machine.poison_bits()) & mask, mark);
  }
}

void query_count(Machine& machine, const Action& action) {
  const BoundImage& bound = image_in(machine, operand(action, Source), machine.active[0]);
  const bool of_levels = action.source->op == Op::OpImageQueryLevels;
  for (const Lane lane : machine.active)
    machine.set(action.result.first, lane, of_levels ? bound.view->levels : bound.image->samples);
}

// OpSampledImage and OpImage. The image is the first operand's, and the sampler any second one's.
void pair_handles(Machine& machine, const Action& action) {
  const Cell image = action.operands[0].first;
  const Cell sampler = action.operands.back().first;
  for (const Lane lane : machine.active) {
    const Handle handle{
        Handle::from(machine.bits(image)[lane]).image,
        action.operands.size() > 1 ? Handle::from(machine.bits(sampler)[lane]).sampler : 0};
    machine.set(action.result.first, lane, handle.bits(),
                machine.doubt(image, lane) | machine.doubt(sampler, lane));
  }
}

// Every texel of a case's images is resident. A code that no sparse instruction gave means nothing.
void is_resident(Machine& machine, const Action& action) {
  for (const Lane lane : machine.active) {
    const Mark doubt = machine.doubt(action.operands[0].first, lane);
    machine.set(action.result.first, lane, 1,
                doubt == open_mark ? 0
                : doubt == 0       ? open_mark
                                   : poison_mark);
  }
}

}  // namespace

void decode_image(Program& program, Action& action) {
  const Operands& words = action.source->operands;
  const auto with_mask = [&](Handler handler, uint32_t fixed) {
    if (decode_image_operands(program, action, fixed)) action.run = handler;
  };
  const auto with_operands = [&](Handler handler, std::initializer_list<ImageOperand> places) {
    action.run = handler;
    action.operands.resize(word(Count));
    for (size_t i = 0; i < words.size(); ++i)
      action.operands[word(places.begin()[i])] = program.register_of(words[i]);
  };
  const auto plain = [&](Handler handler) {
    action.run = handler;
    for (const Id id : words) action.operands.push_back(program.register_of(id));
  };
  switch (action.source->op) {
    case Op::OpImageRead:
      if (program.register_of(words[0]).type->image.dim == spv::Dim::SubpassData)
        return with_mask(read_attachment, 2);
      [[fallthrough]];
    case Op::OpImageFetch:
    case Op::OpImageSparseFetch:
    case Op::OpImageSparseRead: return with_mask(read, 2);
    case Op::OpImageWrite: return with_mask(write, 3);
    case Op::OpImageTexelPointer:
      action.details = {program.allocate(1)};
      return with_operands(point_at_texel, {Source, Coordinate, Sample});
    case Op::OpImageQuerySize:
    case Op::OpImageQuerySizeLod: return with_operands(query_size, {Source, Lod});
    case Op::OpImageQueryLevels:
    case Op::OpImageQuerySamples: return plain(query_count);
    case Op::OpImage:
    case Op::OpSampledImage: return plain(pair_handles);
    case Op::OpImageSparseTexelsResident: return plain(is_resident);
    default: return decode_sampling(program, action);
  }
}

}  // namespace spvhunt
