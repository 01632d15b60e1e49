// An OpenGL or OpenGL ES context with no surface, on a device of EGL's. Reproducers carry the
// files of this folder, which so need only libepoxy and the standard library.
#pragma once

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace gl_replay {

// The driver lacks something that a plan needs.
struct CannotRun {
  std::string reason;
};
// Its compiler or linker has reported an error.
struct Rejected {
  std::string log;
};
// The GPU was reset.
struct Lost {};

// libepoxy would look for an extension's functions only once there is a display.
template <class Function>
Function egl_extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

inline std::vector<EGLDeviceEXT> list_devices() {
  if (!epoxy_has_egl()) return {};
  const auto query = egl_extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  constexpr EGLint most = 32;
  std::vector<EGLDeviceEXT> devices(most);
  EGLint count = 0;
  if (query != nullptr) query(most, devices.data(), &count);
  devices.resize(static_cast<size_t>(count));
  return devices;
}

// Makes one current for good. False when the device offers no OpenGL 4.5, or no OpenGL ES 3.1.
inline bool open_own_context(uint32_t device, bool is_es) {
  const std::vector<EGLDeviceEXT> devices = list_devices();
  if (device >= devices.size()) return false;
  EGLDisplay display = egl_extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
      EGL_PLATFORM_DEVICE_EXT, devices[device], nullptr);
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE ||
      eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == EGL_FALSE)
    return false;
  // With either of the first two, a reset of the GPU shows as an error and not as wrong results.
  constexpr EGLint strategies[] = {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                   EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_NONE};
  for (const EGLint minor : {is_es ? 2 : 6, is_es ? 1 : 5})
    for (const EGLint strategy : strategies) {
      const EGLint attributes[] = {
          EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4, EGL_CONTEXT_MINOR_VERSION, minor, strategy,
          EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
      if (EGLContext made =
              eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes))
        return eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, made) == EGL_TRUE;
    }
  return false;
}

// A driver that was built without ES may still compile ESSL 3.20 in a desktop context.
inline bool open_context(uint32_t device, bool is_es) {
  return open_own_context(device, is_es) || (is_es && open_own_context(device, false) &&
                                             epoxy_has_gl_extension("GL_ARB_ES3_2_compatibility"));
}

inline std::string gl_string(GLenum name) {
  const GLubyte* text = glGetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

inline uint32_t gl_limit(GLenum name) {
  GLint64 value = 0;
  glGetInteger64v(name, &value);
  return static_cast<uint32_t>(std::min<GLint64>(value, UINT32_MAX));
}

// Some drivers give an error only at the next submission. The first call must be in a live context.
inline bool was_reset() {
  static const bool tells = epoxy_is_desktop_gl() || epoxy_gl_version() >= 32 ||
                            epoxy_has_gl_extension("GL_KHR_robustness");
  return tells && glGetGraphicsResetStatus() != GL_NO_ERROR;
}

// The calls round a shader are not under test.
inline void check_calls(const char* what) {
  const GLenum error = glGetError();
  if (error == GL_CONTEXT_LOST || was_reset()) throw Lost();
  if (error == GL_NO_ERROR) return;
  // A driver may hold several.
  for (int left = 8; left != 0 && glGetError() != GL_NO_ERROR;) --left;
  throw CannotRun{"OpenGL error " + std::to_string(error) + " while " + what};
}

template <class GetStatus, class GetLog>
void check_status(GLuint object, GLenum status, GetStatus get_status, GetLog get_log) {
  GLint is_done = GL_FALSE;
  get_status(object, status, &is_done);
  if (is_done != GL_FALSE) return;
  char log[4096] = "";
  get_log(object, sizeof log, nullptr, log);
  throw Rejected{log};
}

inline GLuint compile_compute_shader(const std::string& source) {
  const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  return shader;
}

inline void link_compute_shader(GLuint program, const std::string& source) {
  const GLuint shader = compile_compute_shader(source);
  glAttachShader(program, shader);
  // It lasts for as long as it is attached.
  glDeleteShader(shader);
  check_status(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
  glLinkProgram(program);
  check_status(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
}

}  // namespace gl_replay
