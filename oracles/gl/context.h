// An OpenGL or OpenGL ES context with no surface, on a device of EGL's.
#pragma once

#include <epoxy/gl.h>

#include <memory>

#include "oracles/worker/protocol.h"

namespace spvhunt {

// Thrown when the driver lacks something that the case needs.
struct BeyondDriver {
  std::string reason;
};

class GlContext {
 public:
  // Makes it current. Null when the device offers no OpenGL 4.5, or no OpenGL ES 3.1.
  static std::unique_ptr<GlContext> open(const std::string& library, uint32_t device, bool is_es);
  static uint32_t count_devices(const std::string& library);

  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  ~GlContext();

  GlDialect dialect() const { return dialect_; }
  bool is_es() const { return dialect_.is_es; }
  bool has(const std::string& extension) const { return extensions_.contains(extension); }
  // Throws BeyondDriver unless it has GL_OES_name or GL_EXT_name. Those that are asked for are all
  // part of OpenGL 4.5.
  void need_on_es(const std::string& name) const;
  DeviceInfo describe() const;

 private:
  GlContext(void* display, void* handle) : display_(display), handle_(handle) {}
  bool has_on_es(const std::string& name) const;

  void* display_;
  void* handle_;
  GlDialect dialect_;
  std::set<std::string> extensions_;
};

// What OpenGL takes as a signed number.
inline GLint gl_int(uint64_t number) { return static_cast<GLint>(number); }
uint32_t gl_limit(GLenum name);
// Throws BeyondDriver if a call has failed. The calls round a shader are not under test.
void check_gl_calls(const char* what);

// Owns the name of a buffer, a texture, a sampler, a framebuffer or a program.
class GlObject {
 public:
  enum class Kind : uint8_t { Buffer, Texture, Sampler, Framebuffer, Program };

  GlObject() = default;
  explicit GlObject(Kind kind);

  explicit operator bool() const { return name_ != nullptr; }
  GLuint name() const { return *name_; }

 private:
  std::shared_ptr<const GLuint> name_;
};

// The log is empty unless it has failed.
struct LinkedProgram {
  GlObject program;
  std::string log;
};
LinkedProgram link_compute_shader(const std::string& source);

}  // namespace spvhunt
