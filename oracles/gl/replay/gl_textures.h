// Moves texels into a texture and out again.
#pragma once

#include <cstring>

#include "oracles/gl/replay/gl_context.h"
#include "oracles/gl/replay/gl_plan.h"

namespace gl_replay {

using Bytes = std::vector<uint8_t>;

// The whole of the buffer that is bound as GL_COPY_READ_BUFFER.
inline void read_bound_buffer(void* into, size_t size) {
  const void* mapped =
      glMapBufferRange(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(size), GL_MAP_READ_BIT);
  check_calls("mapping a buffer");
  std::memcpy(into, mapped, size);
  glUnmapBuffer(GL_COPY_READ_BUFFER);
}

struct Level {
  Level(const MakeTexture& made, int level)
      : width(std::max(made.width >> level, 1)),
        height(std::max(made.height >> level, 1)),
        slices(made.target == GL_TEXTURE_3D ? std::max(made.slices >> level, 1) : made.slices),
        slice_texels(static_cast<size_t>(width * height * made.samples)),
        texels(slice_texels * static_cast<size_t>(slices)) {}

  GLsizei width, height, slices;
  size_t slice_texels, texels;
};

// `wide` has four words for each texel.
inline void append_narrowed(Bytes& bytes, const MakeTexture& made, const Words& wide) {
  for (size_t i = 0; i < wide.size(); ++i)
    for (uint32_t byte = 0; i % 4 < made.components && byte < made.texel_bytes / made.components;)
      bytes.push_back(static_cast<uint8_t>(wide[i] >> (8 * byte++)));
}

// Only a shader can reach single samples. It copies four words for each, into the texture or out.
inline void copy_samples(GLuint texture, const MakeTexture& made, Words& wide, bool is_upload) {
  const std::string format = std::string("rgba", made.components) +
                             std::to_string(8 * made.texel_bytes / made.components) + "ui";
  const GLuint program = glCreateProgram();
  link_compute_shader(program,
                      "#version 450\nlayout(" + format + R"() uniform uimage2DMSArray image;
layout(std430) buffer Samples { uvec4 samples[]; };
layout(local_size_x = 1) in;
void main() {
  ivec3 size = imageSize(image), at = ivec3(gl_WorkGroupID);
  int first = ((at.z * size.y + at.y) * size.x + at.x) * )" +
                          std::to_string(made.samples) + ";\n  for (int i = 0; i < " +
                          std::to_string(made.samples) + "; ++i) " +
                          (is_upload ? "imageStore(image, at, i, samples[first + i]);\n}"
                                     : "samples[first + i] = imageLoad(image, at, i);\n}"));
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_COPY_READ_BUFFER, buffer);
  glBufferData(GL_COPY_READ_BUFFER, 4 * std::ssize(wide), wide.data(), GL_DYNAMIC_READ);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
  glBindImageTexture(0, texture, 0, GL_TRUE, 0, GL_READ_WRITE, made.format);
  glUseProgram(program);
  glDispatchCompute(static_cast<GLuint>(made.width), static_cast<GLuint>(made.height),
                    static_cast<GLuint>(made.slices));
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  read_bound_buffer(wide.data(), 4 * wide.size());
  glDeleteBuffers(1, &buffer);
  glDeleteProgram(program);
}

inline void fill_multisampled(GLuint texture, const MakeTexture& made) {
  glTexStorage3DMultisample(made.target, made.samples, made.format, made.width, made.height,
                            made.slices, GL_TRUE);
  GLint samples = 0;
  glGetTexLevelParameteriv(made.target, 0, GL_TEXTURE_SAMPLES, &samples);
  check_calls("making a multisampled texture");
  if (samples != made.samples) throw CannotRun{"lacks that number of samples"};
  const auto* next = reinterpret_cast<const uint8_t*>(made.initial.data());
  const uint32_t size = made.texel_bytes / made.components;
  Words wide(4 * Level(made, 0).texels);
  for (size_t i = 0; i < wide.size(); ++i) {
    if (i % 4 >= made.components) continue;
    std::memcpy(&wide[i], next, size);
    next += size;
  }
  copy_samples(texture, made, wide, true);
}

inline void fill_texture(GLuint texture, const MakeTexture& made) {
  glBindTexture(made.target, texture);
  if (made.samples > 1) return fill_multisampled(texture, made);
  const bool is_1d = made.target == GL_TEXTURE_1D_ARRAY;
  if (is_1d)
    glTexStorage2D(made.target, made.levels, made.format, made.width, made.slices);
  else
    glTexStorage3D(made.target, made.levels, made.format, made.width, made.height, made.slices);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  const auto* next = reinterpret_cast<const uint8_t*>(made.initial.data());
  for (int i = 0; i < made.levels; ++i) {
    const Level level(made, i);
    if (is_1d)
      glTexSubImage2D(made.target, i, 0, 0, level.width, level.slices, made.layout, made.type,
                      next);
    else
      glTexSubImage3D(made.target, i, 0, 0, 0, level.width, level.height, level.slices, made.layout,
                      made.type, next);
    next += level.texels * made.texel_bytes;
  }
}

// Not for depth. ES reads only through a framebuffer, and only in this form.
inline Bytes read_texture(GLuint texture, const MakeTexture& made) {
  Bytes bytes;
  if (made.samples > 1) {
    Words wide(4 * Level(made, 0).texels);
    copy_samples(texture, made, wide, false);
    append_narrowed(bytes, made, wide);
    return bytes;
  }
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  for (int i = 0; i < made.levels; ++i) {
    const Level level(made, i);
    Words wide(4 * level.slice_texels);
    for (int slice = 0; slice < level.slices; ++slice) {
      glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, i, slice);
      glReadPixels(0, 0, level.width, level.height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, wide.data());
      append_narrowed(bytes, made, wide);
    }
  }
  glDeleteFramebuffers(1, &framebuffer);
  check_calls("reading a texture");
  return bytes;
}

}  // namespace gl_replay
