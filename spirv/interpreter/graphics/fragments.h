// From a draw's primitives to its fragments, and the inputs that those have.
#pragma once

#include "spirv/interpreter/graphics/raster.h"
#include "spirv/interpreter/graphics/stream.h"

namespace spvhunt {

// A set of samples, of which some are in doubt.
struct SampleSet {
  uint32_t sure = 0;
  uint32_t possible = 0;

  Certainty of(uint32_t sample) const {
    return certainty((sure >> sample & 1) != 0, (possible >> sample & 1) != 0);
  }
  Certainty of_any() const { return certainty(sure != 0, possible != 0); }
};

// What one invocation shades: a pixel, or a sample of one. A helper covers nothing.
struct Fragment {
  uint32_t primitive = 0;
  int x = 0;
  int y = 0;
  std::optional<uint32_t> sample;
  SampleSet coverage;
  // Those of the primitive that it may belong to.
  absl::InlinedVector<uint32_t, 2> faces{0};
};

enum class Shading : uint8_t { ByPixel, BySample, InQuads };

class Fragments {
 public:
  // Throws Halt when a position or a point size is undefined, or too open.
  Fragments(const Stream& stream, const Graphics& graphics, const Screen& screen, Shading shading);

  // In primitive order.
  const std::vector<Fragment>& all() const { return fragments_; }

  // Where an input with those decorations is evaluated.
  Spot spot_of(const Fragment& fragment, const Port& port) const;
  Spot covered_sample(const Fragment& fragment, uint32_t sample) const;
  // A user-defined input, from that port of the stream. `vertex` is for PerVertexKHR.
  Datum varying(const Fragment& fragment, const Port& port, uint32_t source, Spot spot,
                uint32_t vertex = 0) const;
  // What any of its vertices may hold.
  Datum of_any_vertex(const Fragment& fragment, uint32_t source) const;
  Interval barycentric(const Fragment& fragment, uint32_t vertex, Spot spot,
                       bool with_perspective) const;
  Interval depth(const Fragment& fragment, Spot spot) const;
  Interval inverse_w(const Fragment& fragment, Spot spot) const;
  Interval point_coordinate(const Fragment& fragment, uint32_t axis) const;
  Certainty faces_front(const Fragment& fragment) const;

 private:
  const ScreenVertex& on_screen(uint32_t vertex);
  Figure figure_of(const Corners& corners);
  Certainty is_front(Certainty clockwise) const;
  Certainty escapes_culling(Certainty clockwise) const;
  void rasterize(uint32_t index);
  // Adds the samples that are sure to lie in some triangle of a mesh.
  void cover_mesh(const Primitive& mesh, std::span<Fragment> fragments);
  Interval over_faces(const Fragment& fragment,
                      absl::FunctionRef<Interval(const Figure&, const Corners&)> value) const;

  const Stream& stream_;
  const Graphics& graphics_;
  const Screen& screen_;
  Shading shading_;
  std::vector<std::optional<ScreenVertex>> vertices_;
  std::vector<std::vector<Figure>> figures_;  // by primitive and face
  std::vector<Fragment> fragments_;
  uint64_t samples_tested_ = 0;
};

}  // namespace spvhunt
