#include "spirv/interpreter/graphics/fragments.h"

#include "spirv/interpreter/graphics/stage.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

constexpr uint64_t max_samples_tested = 1 << 26;

Interval needed(const Stream& stream, uint32_t vertex, BuiltIn which, uint32_t leaf = 0) {
  const Interval value = stream.builtin(vertex, which, leaf);
  if (value.is_poison)
    throw Halt{true,
               "a vertex is drawn whose " + name_of("BuiltIn", word(which)) + " is undefined"};
  return value;
}

// Clip distances, layers and the like would change what is drawn.
void refuse_other_builtins(const Stream& stream, const Vertex& vertex) {
  for (size_t i = 0; i < vertex.size(); ++i) {
    const Port& port = stream.ports[i];
    if (port.builtin && (vertex[i].doubt & poison_mark) == 0 &&
        !contains(std::array{BuiltIn::Position, BuiltIn::PointSize, BuiltIn::PrimitiveId},
                  *port.builtin))
      refuse_builtin(port);
  }
}

// Missing corners repeat the last.
uint32_t corner_of(const Corners& corners, uint32_t index) {
  return corners[std::min(index, size32(corners) - 1)];
}

}  // namespace

Fragments::Fragments(const Stream& stream, const Graphics& graphics, const Screen& screen,
                     Shading shading)
    : stream_(stream),
      graphics_(graphics),
      screen_(screen),
      shading_(shading),
      vertices_(stream.vertices.size()) {
  if (screen.samples > 32) unsupported("more than 32 samples");
  for (uint32_t i = 0; i < stream.primitives.size(); ++i) {
    figures_.emplace_back();
    for (const Corners& face : stream.primitives[i].faces)
      figures_.back().push_back(figure_of(face));
    rasterize(i);
    check_stage_size(fragments_.size());
  }
}

const ScreenVertex& Fragments::on_screen(uint32_t vertex) {
  std::optional<ScreenVertex>& known = vertices_[vertex];
  if (known) return *known;
  refuse_other_builtins(stream_, stream_.vertices[vertex]);
  std::array<Interval, 4> clip;
  for (uint32_t i = 0; i < 4; ++i) clip[i] = needed(stream_, vertex, BuiltIn::Position, i);
  return known.emplace(clip, screen_);
}

Figure Fragments::figure_of(const Corners& corners) {
  absl::InlinedVector<ScreenVertex, 3> vertices;
  for (const uint32_t corner : corners) vertices.push_back(on_screen(corner));
  return {vertices,
          corners.size() == 1 ? needed(stream_, corners[0], BuiltIn::PointSize) : Interval(),
          screen_};
}

Certainty Fragments::is_front(Certainty clockwise) const {
  return graphics_.clockwise_is_front ? clockwise : opposite(clockwise);
}

Certainty Fragments::escapes_culling(Certainty clockwise) const {
  if (graphics_.cull == Cull::None) return Certainty::Yes;
  return graphics_.cull == Cull::Back ? is_front(clockwise) : opposite(is_front(clockwise));
}

void Fragments::rasterize(uint32_t index) {
  const bool by_sample = shading_ == Shading::BySample;
  const Primitive& primitive = stream_.primitives[index];
  const size_t first = fragments_.size();
  // A mesh's triangles meet in the same pixels.
  std::map<std::array<int, 3>, size_t> places;
  const auto add = [&](uint32_t face, int x, int y, uint32_t sample, Certainty covered) {
    const auto [place, is_new] =
        places.try_emplace({x, y, by_sample ? static_cast<int>(sample) : 0}, fragments_.size());
    if (is_new)
      fragments_.push_back(
          {index, x, y, by_sample ? std::optional(sample) : std::nullopt, {}, {face}});
    Fragment& fragment = fragments_[place->second];
    if (fragment.faces.back() != face) fragment.faces.push_back(face);
    fragment.coverage.possible |= 1U << sample;
    if (covered == Certainty::Yes) fragment.coverage.sure |= 1U << sample;
  };
  for (uint32_t face = 0; face < primitive.faces.size(); ++face) {
    const Figure& figure = figures_[index][face];
    Certainty drawn = primitive.outline.empty() ? primitive.exists : Certainty::Maybe;
    if (primitive.faces[face].size() == 3)
      drawn = std::min(drawn, escapes_culling(figure.is_clockwise()));
    const PixelBox box = figure.bounds();
    for (int y = box.top; y <= box.bottom && drawn != Certainty::No; ++y)
      for (int x = box.left; x <= box.right; ++x)
        for (uint32_t sample = 0; sample < screen_.samples; ++sample) {
          if (++samples_tested_ > max_samples_tested) unsupported("so much rasterization");
          const Certainty covered = std::min(drawn, figure.covers(screen_.sample(x, y, sample)));
          if (covered != Certainty::No) add(face, x, y, sample, covered);
        }
  }
  if (!primitive.outline.empty()) cover_mesh(primitive, std::span(fragments_).subspan(first));
}

void Fragments::cover_mesh(const Primitive& mesh, std::span<Fragment> fragments) {
  // Clipping may leave cracks between triangles.
  for (const Corners& face : mesh.faces)
    for (const uint32_t corner : face)
      if (on_screen(corner).may_be_clipped) return;
  std::vector<ScreenVertex> outline;
  outline.reserve(mesh.outline.size());
  for (const uint32_t corner : mesh.outline) outline.push_back(on_screen(corner));
  for (Fragment& fragment : fragments)
    for (uint32_t sample = 0; sample < screen_.samples; ++sample) {
      if (fragment.coverage.of(sample) == Certainty::No) continue;
      const int winding = winding_round(outline, screen_.sample(fragment.x, fragment.y, sample));
      if (winding != 0 && escapes_culling(certainty(winding > 0, false)) == Certainty::Yes)
        fragment.coverage.sure |= 1U << sample;
    }
}

Spot Fragments::spot_of(const Fragment& fragment, const Port& port) const {
  if (port.is_per_sample && fragment.sample) return covered_sample(fragment, *fragment.sample);
  const bool is_at_centre =
      screen_.samples == 1 && (!port.is_centroid || fragment.coverage.sure != 0);
  // In a quad, a pixel may be the helper of a neighbour that lies in another piece.
  return {fragment.x + 0.5, fragment.y + 0.5, is_at_centre ? 0 : 0.5,
          is_at_centre && shading_ != Shading::InQuads};
}

Spot Fragments::covered_sample(const Fragment& fragment, uint32_t sample) const {
  Spot spot = screen_.sample(fragment.x, fragment.y, sample);
  spot.is_inside = true;
  return spot;
}

Interval Fragments::over_faces(
    const Fragment& fragment,
    absl::FunctionRef<Interval(const Figure&, const Corners&)> value) const {
  Interval all{HUGE_VAL, -HUGE_VAL};
  for (const uint32_t face : fragment.faces)
    all = hull(all, value(figures_[fragment.primitive][face],
                          stream_.primitives[fragment.primitive].faces[face]));
  return all;
}

Datum Fragments::of_any_vertex(const Fragment& fragment, uint32_t source) const {
  const std::vector<Corners>& faces = stream_.primitives[fragment.primitive].faces;
  Datum any = stream_.vertices[faces[fragment.faces[0]][0]][source];
  for (const uint32_t face : fragment.faces)
    for (const uint32_t corner : faces[face])
      any = either(any, stream_.vertices[corner][source], stream_.ports[source].type);
  return any;
}

Datum Fragments::varying(const Fragment& fragment, const Port& port, uint32_t source, Spot spot,
                         uint32_t vertex) const {
  const Primitive& primitive = stream_.primitives[fragment.primitive];
  const Type type = stream_.ports[source].type;
  check_case(type->width == port.type->width, "an input's type differs from that of its output");
  if (port.is_flat || port.vertices != 0)
    return primitive.may_rotate ? of_any_vertex(fragment, source)
                                : stream_.vertices[corner_of(primitive.faces[0], vertex)][source];
  if (!type->is_float() || !port.type->is_float() || type->width != 32)
    unsupported("interpolation of anything but 32-bit floats");
  const auto blended = [&](const Figure& figure, const Corners& corners) {
    std::array<Interval, 3> values;
    for (uint32_t i = 0; i < 3; ++i)
      values[i] = stream_.vertices[corner_of(corners, i)][source].range(type);
    return figure.blend(spot, !port.is_linear).of(values);
  };
  return Datum::within(over_faces(fragment, blended), type);
}

Interval Fragments::barycentric(const Fragment& fragment, uint32_t vertex, Spot spot,
                                bool with_perspective) const {
  if (stream_.primitives[fragment.primitive].may_rotate) return {};
  std::array<Interval, 3> values;
  for (uint32_t i = 0; i < 3; ++i) values[i] = Interval::exactly(i == vertex ? 1 : 0);
  return figures_[fragment.primitive][0].blend(spot, with_perspective).of(values);
}

Interval Fragments::depth(const Fragment& fragment, Spot spot) const {
  return over_faces(fragment,
                    [&](const Figure& figure, const Corners&) { return figure.depth(spot); });
}

Interval Fragments::inverse_w(const Fragment& fragment, Spot spot) const {
  return over_faces(fragment,
                    [&](const Figure& figure, const Corners&) { return figure.inverse_w(spot); });
}

Interval Fragments::point_coordinate(const Fragment& fragment, uint32_t axis) const {
  if (stream_.primitives[fragment.primitive].faces[0].size() != 1) return Interval::poison();
  return figures_[fragment.primitive][0].point_coordinate(spot_of(fragment, {}), axis);
}

Certainty Fragments::faces_front(const Fragment& fragment) const {
  if (stream_.primitives[fragment.primitive].faces[0].size() != 3) return Certainty::Yes;
  if (graphics_.cull != Cull::None) return certainty(graphics_.cull == Cull::Back, false);
  const std::vector<Figure>& figures = figures_[fragment.primitive];
  Certainty clockwise = figures[fragment.faces[0]].is_clockwise();
  for (const uint32_t face : fragment.faces)
    clockwise = either(clockwise, figures[face].is_clockwise());
  return is_front(clockwise);
}

}  // namespace spvhunt
