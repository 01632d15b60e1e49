#pragma once

#include "oracles/gl/context.h"

namespace spvhunt {

// A case's buffers as OpenGL's, with guard bytes round each. An image's is left out.
class GlBuffers {
 public:
  explicit GlBuffers(const Case& test);

  void bind(const Binding& binding) const;
  // Attaches it to the buffer texture that is bound.
  void attach_texels(uint32_t buffer, GLenum format) const;
  // Those of images come as they went in.
  Finished read() const;

 private:
  const Case& test_;
  std::vector<GlObject> objects_;
};

// The whole of the buffer that is bound as GL_COPY_READ_BUFFER.
Bytes read_bound_buffer(size_t size);

}  // namespace spvhunt
