// An image's storage in OpenGL. It holds unsigned integers of the texels' size, so that no bit
// changes on the way in or out, and views give it the image's format. Depth has no such twin.
#pragma once

#include "oracles/gl/context.h"
#include "spirv/images/formats.h"

namespace spvhunt {

// Throws BeyondDriver when OpenGL has none.
GLenum internal_format(const FormatInfo& format);
// That of unsigned integers which fill a texel of that size.
GLenum raw_format(const FormatInfo& format);

// Not for texel buffers. It is an array texture unless it is 3D.
GlObject make_texture(const GlContext& context, const Image& image, const Bytes& bytes);
Bytes read_texture(const GlObject& texture, const Image& image);

}  // namespace spvhunt
