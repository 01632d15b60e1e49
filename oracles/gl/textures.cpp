#include "oracles/gl/textures.h"

#include <fmt/core.h>

#include <bit>

#include "oracles/gl/buffers.h"

namespace spvhunt {
namespace {

struct RawFormat {
  GLenum internal;
  GLenum layout;
  GLenum type;
  const char* qualifier;  // in GLSL
  uint32_t components;
};

const RawFormat& raw_of(const FormatInfo& format) {
  static constexpr RawFormat by_size[] = {
      {GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, "r8ui", 1},
      {GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, "r16ui", 1},
      {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, "r32ui", 1},
      {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, "rg32ui", 2},
      {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, "rgba32ui", 4}};
  if (!std::has_single_bit(format.bytes) || format.bytes > 16)
    throw BeyondDriver{fmt::format("OpenGL has no views of {}", format.name)};
  return by_size[std::countr_zero(format.bytes)];
}

// Calls `visit(bit width, byte offset, index)` for each raw component of that many texels. The
// index is the component's among texels of four.
template <class Visit>
void for_each_component(const FormatInfo& format, size_t texels, const Visit& visit) {
  const uint32_t components = raw_of(format).components;
  const uint32_t size = format.bytes / components;
  for (size_t texel = 0; texel < texels; ++texel)
    for (size_t i = 0; i < components; ++i)
      visit(8 * size, (texel * components + i) * size, 4 * texel + i);
}

void append_narrowed(Bytes& bytes, const FormatInfo& format, const Words& wide) {
  const size_t first = bytes.size();
  bytes.resize(first + wide.size() / 4 * format.bytes);
  for_each_component(format, wide.size() / 4, [&](uint32_t width, size_t offset, size_t index) {
    store_bits(bytes, first + offset, width, wide[index]);
  });
}

// Only a shader can reach single samples. It copies four words for each, into the texture or out.
void copy_samples(const GlObject& texture, const Image& image, Words& wide, bool is_upload) {
  const RawFormat& raw = raw_of(format_info(image.format));
  const LinkedProgram copier = link_compute_shader(fmt::format(
      R"(#version 450
layout(local_size_x = 1) in;
layout(binding = 0, {0}) uniform uimage2DMSArray image;
layout(binding = 0, std430) buffer Samples {{ uvec4 samples[]; }};
void main() {{
  ivec3 at = ivec3(gl_WorkGroupID);
  int first = ((at.z * {1} + at.y) * {2} + at.x) * {3};
  for (int i = 0; i < {3}; ++i) {4};
}})",
      raw.qualifier, image.extent[1], image.extent[0], image.samples,
      is_upload ? "imageStore(image, at, i, samples[first + i])"
                : "samples[first + i] = imageLoad(image, at, i)"));
  if (!copier.log.empty()) throw BeyondDriver{"samples cannot be copied: " + copier.log};
  const GlObject buffer(GlObject::Kind::Buffer);
  glBindBuffer(GL_COPY_READ_BUFFER, buffer.name());
  glBufferData(GL_COPY_READ_BUFFER, 4 * std::ssize(wide), wide.data(), GL_DYNAMIC_READ);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer.name());
  glBindImageTexture(0, texture.name(), 0, GL_TRUE, 0, GL_READ_WRITE, raw.internal);
  glUseProgram(copier.program.name());
  glDispatchCompute(image.extent[0], image.extent[1], image.layers);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  if (!is_upload) wide = to_words(read_bound_buffer(4 * wide.size()));
}

void fill_multisampled(const GlObject& texture, const Image& image, const Bytes& bytes) {
  const FormatInfo& format = format_info(image.format);
  if (format.is_depth || image.samples > gl_limit(GL_MAX_IMAGE_SAMPLES))
    throw BeyondDriver{"no shader can fill this multisampled image"};
  constexpr GLenum target = GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
  glBindTexture(target, texture.name());
  glTexStorage3DMultisample(target, gl_int(image.samples), raw_format(format),
                            gl_int(image.extent[0]), gl_int(image.extent[1]), gl_int(image.layers),
                            GL_TRUE);
  GLint samples = 0;
  glGetTexLevelParameteriv(target, 0, GL_TEXTURE_SAMPLES, &samples);
  check_gl_calls("making a multisampled image");
  if (samples != gl_int(image.samples)) throw BeyondDriver{"lacks that number of samples"};
  Words wide(bytes.size() / format.bytes * 4);
  for_each_component(format, wide.size() / 4, [&](uint32_t width, size_t offset, size_t index) {
    wide[index] = static_cast<uint32_t>(load_bits(bytes, offset, width));
  });
  copy_samples(texture, image, wide, true);
}

void fill(const GlObject& texture, const Image& image, const Bytes& bytes) {
  const FormatInfo& format = format_info(image.format);
  const RawFormat raw = !format.is_depth
                            ? raw_of(format)
                            : RawFormat{internal_format(format), GL_DEPTH_COMPONENT,
                                        format.bytes == 2 ? GLenum{GL_UNSIGNED_SHORT} : GL_FLOAT};
  const GLenum target = image.kind == ImageKind::D1   ? GL_TEXTURE_1D_ARRAY
                        : image.kind == ImageKind::D2 ? GL_TEXTURE_2D_ARRAY
                                                      : GL_TEXTURE_3D;
  glBindTexture(target, texture.name());
  for (uint32_t level = 0; level < image.levels; ++level) {
    const Extent extent = level_extent(image, level);
    const GLint width = gl_int(extent[0]);
    const GLint height = gl_int(extent[1]);
    const GLint slices = gl_int(uint64_t{extent[2]} * image.layers);
    const uint8_t* texels = &bytes[level_offset(image, level)];
    if (image.kind == ImageKind::D1) {
      if (level == 0) glTexStorage2D(target, gl_int(image.levels), raw.internal, width, slices);
      glTexSubImage2D(target, gl_int(level), 0, 0, width, slices, raw.layout, raw.type, texels);
    } else {
      if (level == 0)
        glTexStorage3D(target, gl_int(image.levels), raw.internal, width, height, slices);
      glTexSubImage3D(target, gl_int(level), 0, 0, 0, width, height, slices, raw.layout, raw.type,
                      texels);
    }
  }
}

}  // namespace

GLenum internal_format(const FormatInfo& format) {
  // By VkFormat's number.
  static const std::map<uint32_t, GLenum> table = {{9, GL_R8},
                                                   {10, GL_R8_SNORM},
                                                   {13, GL_R8UI},
                                                   {14, GL_R8I},
                                                   {16, GL_RG8},
                                                   {17, GL_RG8_SNORM},
                                                   {20, GL_RG8UI},
                                                   {21, GL_RG8I},
                                                   {37, GL_RGBA8},
                                                   {38, GL_RGBA8_SNORM},
                                                   {41, GL_RGBA8UI},
                                                   {42, GL_RGBA8I},
                                                   {43, GL_SRGB8_ALPHA8},
                                                   {64, GL_RGB10_A2},
                                                   {68, GL_RGB10_A2UI},
                                                   {70, GL_R16},
                                                   {71, GL_R16_SNORM},
                                                   {74, GL_R16UI},
                                                   {75, GL_R16I},
                                                   {76, GL_R16F},
                                                   {77, GL_RG16},
                                                   {78, GL_RG16_SNORM},
                                                   {81, GL_RG16UI},
                                                   {82, GL_RG16I},
                                                   {83, GL_RG16F},
                                                   {91, GL_RGBA16},
                                                   {92, GL_RGBA16_SNORM},
                                                   {95, GL_RGBA16UI},
                                                   {96, GL_RGBA16I},
                                                   {97, GL_RGBA16F},
                                                   {98, GL_R32UI},
                                                   {99, GL_R32I},
                                                   {100, GL_R32F},
                                                   {101, GL_RG32UI},
                                                   {102, GL_RG32I},
                                                   {103, GL_RG32F},
                                                   {104, GL_RGB32UI},
                                                   {105, GL_RGB32I},
                                                   {106, GL_RGB32F},
                                                   {107, GL_RGBA32UI},
                                                   {108, GL_RGBA32I},
                                                   {109, GL_RGBA32F},
                                                   {122, GL_R11F_G11F_B10F},
                                                   {123, GL_RGB9_E5},
                                                   {124, GL_DEPTH_COMPONENT16},
                                                   {126, GL_DEPTH_COMPONENT32F}};
  const auto found = table.find(word(format.format));
  if (found == table.end()) throw BeyondDriver{fmt::format("OpenGL has no {}", format.name)};
  return found->second;
}

GLenum raw_format(const FormatInfo& format) { return raw_of(format).internal; }

GlObject make_texture(const GlContext& context, const Image& image, const Bytes& bytes) {
  if (image.sparse) throw BeyondDriver{"spvhunt makes no sparse textures"};
  if (image.samples > 1 && context.is_es()) throw BeyondDriver{"ES cannot fill single samples"};
  GlObject texture(GlObject::Kind::Texture);
  if (image.samples > 1)
    fill_multisampled(texture, image, bytes);
  else
    fill(texture, image, bytes);
  check_gl_calls("making an image");
  return texture;
}

// ES reads only through a framebuffer, and only in this form.
Bytes read_texture(const GlObject& texture, const Image& image) {
  const FormatInfo& format = format_info(image.format);
  Bytes bytes;
  if (image.samples > 1) {
    Words wide(size_t{image_size(image)} / format.bytes * 4);
    copy_samples(texture, image, wide, false);
    append_narrowed(bytes, format, wide);
    return bytes;
  }
  const GlObject framebuffer(GlObject::Kind::Framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  for (uint32_t level = 0; level < image.levels; ++level) {
    const auto [width, height, depth] = level_extent(image, level);
    Words wide(size_t{4} * width * height);
    for (uint32_t slice = 0; slice < depth * image.layers; ++slice) {
      glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture.name(), gl_int(level),
                                gl_int(slice));
      glReadPixels(0, 0, gl_int(width), gl_int(height), GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                   wide.data());
      append_narrowed(bytes, format, wide);
    }
  }
  check_gl_calls("reading an image");
  return bytes;
}

}  // namespace spvhunt
