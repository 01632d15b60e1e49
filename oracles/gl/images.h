#pragma once

#include "oracles/gl/buffers.h"

namespace spvhunt {

// A case's images, views and samplers as OpenGL's. Each is made when it is first bound.
class GlImages {
 public:
  GlImages(const GlContext& context, const Case& test, const GlBuffers& buffers);

  // Makes what the binding needs, which disturbs other bindings.
  void prepare(const ImageBinding& binding);
  void bind(const ImageBinding& binding) const;
  void recreate(const RecreateView& step) { views_[step.view] = {step.state}; }
  void recreate(const RecreateSampler& step) { samplers_[step.sampler] = {step.state}; }
  // Replaces the bytes of those that a shader could write.
  void read(std::vector<Bytes>& outputs) const;

 private:
  template <class State>
  struct Made {
    State state;
    GlObject object;
  };

  GlObject make_view(const ImageView& view);

  const GlContext& context_;
  const Case& test_;
  const GlBuffers& buffers_;
  std::vector<GlObject> textures_;
  std::vector<Made<ImageView>> views_;
  std::vector<Made<Sampler>> samplers_;
  std::set<uint32_t> writable_;
};

}  // namespace spvhunt
