// Takes the steps of a plan in the current context.
#pragma once

#include <map>

#include "oracles/gl/replay/gl_textures.h"

namespace gl_replay {

// Its objects last as long as it does. The steps that it is given must too.
class Player {
 public:
  // Round each buffer, to show stray writes. Also the largest alignment that a driver may ask for.
  static constexpr uint32_t guard_size = 256;
  static constexpr uint8_t guard_byte = 0xa7;

  Player() = default;
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player() {
    for (const auto& [source, name] : compiled_) glDeleteProgram(name);
    for (const auto& [number, name] : samplers_) glDeleteSamplers(1, &name);
    for (const auto& [number, name] : views_) glDeleteTextures(1, &name);
    for (const auto& [number, name] : textures_) glDeleteTextures(1, &name);
    for (const auto& [number, name] : buffers_) glDeleteBuffers(1, &name);
  }

  void play(const Step& step) {
    std::visit([this](const auto& each) { take(each); }, step);
  }

  struct Contents {
    Bytes bytes;
    // Words in which a guard byte has changed, counted from the buffer's start.
    std::map<int64_t, uint32_t> stray_writes;
  };
  // Of each buffer, and of each texture that a shader could write.
  std::map<uint32_t, Contents> read() const {
    std::map<uint32_t, Contents> all;
    for (const auto& [number, name] : buffers_) all[number] = read_buffer(name, sizes_.at(number));
    for (const uint32_t number : writable_)
      if (!all.contains(number))
        all[number].bytes = read_texture(textures_.at(number), *made_textures_.at(number));
    return all;
  }

 private:
  static size_t words_round(size_t size) { return (size + 3) / 4 + guard_size / 2; }

  static Words guarded(const void* bytes, uint32_t size) {
    Words words(words_round(size), guard_byte * 0x0101'0101U);
    if (size != 0) std::memcpy(&words[guard_size / 4], bytes, size);
    return words;
  }

  static Contents read_buffer(GLuint name, uint32_t size) {
    Words actual(words_round(size));
    glBindBuffer(GL_COPY_READ_BUFFER, name);
    read_bound_buffer(actual.data(), 4 * actual.size());
    const auto* first = reinterpret_cast<const uint8_t*>(actual.data()) + guard_size;
    Contents contents{Bytes(first, first + size), {}};
    const Words intact = guarded(first, size);
    for (size_t i = 0; i < actual.size(); ++i)
      if (actual[i] != intact[i])
        contents.stray_writes[static_cast<int64_t>(i) - guard_size / 4] = actual[i];
    return contents;
  }

  GLuint new_view(uint32_t view, uint32_t of) {
    GLuint& name = views_[view];
    glDeleteTextures(1, &name);
    glGenTextures(1, &name);
    viewed_[view] = of;
    return name;
  }

  static void take(const NeedOnEs& step) {
    if (epoxy_is_desktop_gl()) return;
    for (const char* maker : {"GL_OES_", "GL_EXT_"})
      if (epoxy_has_gl_extension((maker + step.name).c_str())) return;
    throw CannotRun{"lacks GL_OES_" + step.name};
  }

  static void take(const NeedExtension& step) {
    const GLuint shader =
        compile_compute_shader(step.version + "\n#extension " + step.name +
                               " : require\nlayout(local_size_x = 1) in;\nvoid main() {}");
    GLint is_known = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_known);
    glDeleteShader(shader);
    if (is_known == GL_FALSE) throw CannotRun{"lacks " + step.name};
  }

  static void take(const NeedLimit& step) {
    if (gl_limit(step.limit) < step.least)
      throw CannotRun{std::string("over a limit: ") + step.limit.name};
  }

  void take(const MakeProgram& step) {
    GLuint& name = compiled_[step.source];
    if (name == 0) link_compute_shader(name = glCreateProgram(), step.source);
    programs_[step.program] = name;
  }

  void take(const MakeBuffer& step) {
    const Words words = guarded(step.initial.data(), sizes_[step.buffer] = step.size);
    glGenBuffers(1, &buffers_[step.buffer]);
    glBindBuffer(GL_COPY_READ_BUFFER, buffers_[step.buffer]);
    glBufferData(GL_COPY_READ_BUFFER, 4 * std::ssize(words), words.data(), GL_DYNAMIC_READ);
    check_calls("making a buffer");
  }

  void take(const MakeTexture& step) try {
    glGenTextures(1, &textures_[step.texture]);
    made_textures_[step.texture] = &step;
    fill_texture(textures_[step.texture], step);
    check_calls("making a texture");
  } catch (const Rejected& rejected) {
    throw CannotRun{"samples cannot be copied: " + rejected.log};
  }

  void take(const MakeView& step) {
    const GLuint name = new_view(step.view, step.texture);
    glTextureView(name, step.target, textures_.at(step.texture), step.format, step.first_level,
                  step.levels, step.first_layer, step.layers);
    glBindTexture(step.target, name);
    // A view inherits its texture's count of levels.
    glTexParameteri(step.target, GL_TEXTURE_MAX_LEVEL, static_cast<GLint>(step.levels) - 1);
    for (const auto& [parameter, value] : step.parameters)
      glTexParameteri(step.target, parameter, static_cast<GLint>(value.value));
    // As in Vulkan and in ES.
    if (epoxy_is_desktop_gl()) glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    check_calls("making a view");
  }

  void take(const MakeBufferView& step) {
    glBindTexture(GL_TEXTURE_BUFFER, new_view(step.view, step.buffer));
    glTexBufferRange(GL_TEXTURE_BUFFER, step.format, buffers_.at(step.buffer), guard_size,
                     sizes_.at(step.buffer));
    check_calls("making a buffer texture");
  }

  void take(const MakeSampler& step) {
    GLuint& name = samplers_[step.sampler];
    glDeleteSamplers(1, &name);
    glGenSamplers(1, &name);
    for (const auto& [parameter, value] : step.parameters)
      glSamplerParameteri(name, parameter, static_cast<GLint>(value.value));
    for (const auto& [parameter, value] : step.numbers) glSamplerParameterf(name, parameter, value);
    GLfloat color[4];
    for (size_t i = 0; i < 4; ++i) color[i] = static_cast<GLfloat>(step.border[i]);
    if (step.border_type == GL_FLOAT) glSamplerParameterfv(name, GL_TEXTURE_BORDER_COLOR, color);
    if (step.border_type == GL_INT)
      glSamplerParameterIiv(name, GL_TEXTURE_BORDER_COLOR, step.border.data());
    check_calls("making a sampler");
  }

  void take(const BindBuffer& step) {
    glBindBufferRange(step.target, step.unit, buffers_.at(step.buffer), guard_size + step.offset,
                      step.size);
    check_calls("binding a buffer at its offset");
  }

  void take(const BindTexture& step) {
    glActiveTexture(GL_TEXTURE0 + step.unit);
    glBindTexture(step.target, views_.at(step.view));
    glBindSampler(step.unit,
                  step.sampler < 0 ? 0 : samplers_.at(static_cast<uint32_t>(step.sampler)));
    check_calls("binding a texture");
  }

  void take(const BindImage& step) {
    glBindImageTexture(step.unit, views_.at(step.view), 0, GL_TRUE, 0, GL_READ_WRITE, step.format);
    writable_.push_back(viewed_.at(step.view));
    check_calls("binding an image");
  }

  void take(const Dispatch& step) {
    glUseProgram(programs_.at(step.program));
    glDispatchCompute(step.x, step.y, step.z);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
    check_calls("dispatching");
  }

  // OpenGL's names, by the plan's numbers.
  std::map<uint32_t, GLuint> programs_, buffers_, textures_, views_, samplers_;
  std::map<std::string, GLuint> compiled_;  // programs, by their source
  std::map<uint32_t, uint32_t> sizes_;      // of buffers
  std::map<uint32_t, uint32_t> viewed_;     // each view's texture or buffer
  std::map<uint32_t, const MakeTexture*> made_textures_;
  std::vector<uint32_t> writable_;
};

}  // namespace gl_replay
