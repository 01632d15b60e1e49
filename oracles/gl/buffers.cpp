#include "oracles/gl/buffers.h"

namespace spvhunt {
namespace {

// Also the largest offset alignment that a driver may ask for.
constexpr uint32_t guard_size = 256;
constexpr uint8_t guard_byte = 0xa7;

Bytes with_guards(const Bytes& contents) {
  Bytes bytes(round_up(size32(contents), 4) + 2 * guard_size, guard_byte);
  std::ranges::copy(contents, bytes.begin() + guard_size);
  return bytes;
}

}  // namespace

GlBuffers::GlBuffers(const Case& test) : test_(test), objects_(test.buffers.size()) {
  for (uint32_t i = 0; i < objects_.size(); ++i) {
    const auto image = std::ranges::find(test.images, i, &Image::buffer);
    if (image != test.images.end() && image->kind != ImageKind::TexelBuffer) continue;
    objects_[i] = GlObject(GlObject::Kind::Buffer);
    const Bytes bytes = with_guards(test.buffers[i].bytes);
    glBindBuffer(GL_COPY_READ_BUFFER, objects_[i].name());
    glBufferData(GL_COPY_READ_BUFFER, std::ssize(bytes), bytes.data(), GL_DYNAMIC_READ);
  }
  check_gl_calls("making the buffers");
}

void GlBuffers::bind(const Binding& binding) const {
  const bool is_storage = binding.kind == DescriptorKind::Storage;
  const uint32_t unit = binding.slot.binding + binding.element;
  uint32_t size = binding.size_in(test_.buffers[binding.buffer]);
  // OpenGL counts the padding at a uniform block's end as a part of it.
  if (!is_storage) size = round_up(size, 16);
  if (size > gl_limit(is_storage ? GL_MAX_SHADER_STORAGE_BLOCK_SIZE : GL_MAX_UNIFORM_BLOCK_SIZE))
    throw BeyondDriver{"over the limit on a block's size"};
  glBindBufferRange(is_storage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER, unit,
                    objects_[binding.buffer].name(), guard_size + binding.offset, size);
  check_gl_calls("binding a buffer at its offset");
}

void GlBuffers::attach_texels(uint32_t buffer, GLenum format) const {
  glTexBufferRange(GL_TEXTURE_BUFFER, format, objects_[buffer].name(), guard_size,
                   std::ssize(test_.buffers[buffer].bytes));
}

Finished GlBuffers::read() const {
  Finished finished;
  for (uint32_t i = 0; i < objects_.size(); ++i) {
    Bytes& contents = finished.outputs.emplace_back(test_.buffers[i].bytes);
    if (!objects_[i]) continue;
    glBindBuffer(GL_COPY_READ_BUFFER, objects_[i].name());
    const Bytes bytes = read_bound_buffer(with_guards(contents).size());
    std::copy_n(bytes.begin() + guard_size, contents.size(), contents.begin());
    const Words intact = to_words(with_guards(contents));
    const Words actual = to_words(bytes);
    for (size_t at = 0; at < actual.size(); ++at)
      if (actual[at] != intact[at])
        finished.stray_writes.push_back(
            {i, static_cast<int64_t>(at) - guard_size / 4, intact[at], actual[at]});
  }
  return finished;
}

Bytes read_bound_buffer(size_t size) {
  const auto* mapped = static_cast<const uint8_t*>(
      glMapBufferRange(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(size), GL_MAP_READ_BIT));
  if (mapped == nullptr) throw BeyondDriver{"a buffer cannot be mapped"};
  Bytes bytes(mapped, mapped + size);
  glUnmapBuffer(GL_COPY_READ_BUFFER);
  return bytes;
}

}  // namespace spvhunt
