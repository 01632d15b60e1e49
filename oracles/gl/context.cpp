#include "oracles/gl/context.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <fmt/core.h>

#include "oracles/targets/version_number.h"

namespace spvhunt {
namespace {

// libepoxy would look for an extension's functions only once there is a display.
template <class Function>
Function egl_extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

std::vector<EGLDeviceEXT> list_devices(const std::string& library) {
  // glvnd then finds it loaded when it asks for that name.
  if (!library.empty() && dlopen(library.c_str(), RTLD_LAZY) == nullptr) return {};
  if (!epoxy_has_egl()) return {};
  const auto query = egl_extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (query != nullptr) query(gl_int(devices.size()), devices.data(), &count);
  devices.resize(static_cast<size_t>(count));
  return devices;
}

// A driver gives the newest version that is compatible with the one asked for.
EGLContext create_context(EGLDisplay display, bool is_es) {
  if (eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == EGL_FALSE) return EGL_NO_CONTEXT;
  // With the second of these, a reset of the GPU shows as an error and not as wrong results.
  for (const EGLint strategy : {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_NONE}) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 is_es ? 3 : 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 is_es ? 1 : 5,
                                 strategy,
                                 EGL_LOSE_CONTEXT_ON_RESET,
                                 EGL_NONE};
    if (EGLContext context =
            eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes))
      return context;
  }
  return EGL_NO_CONTEXT;
}

std::string text_of(const GLubyte* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

std::string first_word(const std::string& text) {
  std::string name;
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) break;
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

// "4.6 (Core Profile) Mesa 22.3.6" and "OpenGL ES 3.2 NVIDIA 580.95.05" start with the API's.
std::string driver_version(const std::string& text) {
  const std::string api = first_version_in(text);
  const std::string own = first_version_in(text.substr(text.find(api) + api.size()));
  return own.empty() ? api : own;
}

template <class Get>
std::string log_of(GLuint object, Get get) {
  std::string log(4096, '\0');
  GLsizei length = 0;
  get(object, gl_int(log.size()), &length, log.data());
  log.resize(static_cast<size_t>(length));
  return log.empty() ? "it gave no message" : log;
}

}  // namespace

uint32_t GlContext::count_devices(const std::string& library) {
  return size32(list_devices(library));
}

std::unique_ptr<GlContext> GlContext::open(const std::string& library, uint32_t device,
                                           bool is_es) {
  const std::vector<EGLDeviceEXT> devices = list_devices(library);
  if (device >= devices.size()) return nullptr;
  EGLDisplay display = egl_extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
      EGL_PLATFORM_DEVICE_EXT, devices[device], nullptr);
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return nullptr;
  EGLContext handle = create_context(display, is_es);
  if (handle == EGL_NO_CONTEXT) return nullptr;
  std::unique_ptr<GlContext> context(new GlContext(display, handle));
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, handle) == EGL_FALSE) return nullptr;

  const uint32_t version = 100 * gl_limit(GL_MAJOR_VERSION) + 10 * gl_limit(GL_MINOR_VERSION);
  context->dialect_ = {version, is_es};
  for (GLuint i = gl_limit(GL_NUM_EXTENSIONS); i-- != 0;)
    context->extensions_.insert(text_of(glGetStringi(GL_EXTENSIONS, i)));
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  // As in Vulkan and in ES.
  if (!is_es) glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
  return context;
}

GlContext::~GlContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, handle_);
}

bool GlContext::has_on_es(const std::string& name) const {
  return !is_es() || has("GL_OES_" + name) || has("GL_EXT_" + name);
}

void GlContext::need_on_es(const std::string& name) const {
  if (!has_on_es(name)) throw BeyondDriver{"lacks GL_*_" + name};
}

// The features have Vulkan's names, by which cases and profiles go.
DeviceInfo GlContext::describe() const {
  const std::string renderer = text_of(glGetString(GL_RENDERER));
  const bool is_software = renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe");
  const std::string version = text_of(glGetString(GL_VERSION));
  DeviceInfo info{.driver = first_word(is_software ? renderer : text_of(glGetString(GL_VENDOR))),
                  .version = driver_version(version),
                  .description = fmt::format("{}, {}", renderer, version),
                  .is_hardware = !is_software,
                  .newest_spirv = Version::V1_6};
  const bool is_desktop = !is_es();
  const bool has_shader5 = dialect_.version >= 320;
  const std::pair<const char*, bool> offers[] = {
      {"maintenance4", true},
      // Which formats a dialect has is checked one by one.
      {"shaderStorageImageExtendedFormats", true},
      // OpenGL's filters are specified with exact weights.
      {"subTexelPrecisionBits8", true},
      {"shaderFloat64", is_desktop},
      {"shaderInt64", is_desktop && has("GL_ARB_gpu_shader_int64")},
      {"shaderTrinaryMinMax", is_desktop && has("GL_AMD_shader_trinary_minmax")},
      {"shaderStorageBufferArrayDynamicIndexing", is_desktop},
      {"shaderUniformBufferArrayDynamicIndexing", has_shader5},
      // That ES has it only for textures is checked by itself.
      {"shaderStorageImageArrayDynamicIndexing", has_shader5},
      {"shaderSampledImageArrayDynamicIndexing", has_shader5},
      {"shaderImageGatherExtended", has_shader5},
      {"imageCubeArray", has_shader5},
      {"shaderStorageImageMultisample", is_desktop && gl_limit(GL_MAX_IMAGE_SAMPLES) >= 4},
      {"shaderStorageImageWriteWithoutFormat", is_desktop},
      {"shaderStorageImageReadWithoutFormat",
       is_desktop && has("GL_EXT_shader_image_load_formatted")},
      {"samplerMirrorClampToEdge", has_on_es("texture_mirror_clamp_to_edge")},
      {"samplerAnisotropy", has("GL_EXT_texture_filter_anisotropic")},
  };
  for (const auto& [feature, is_offered] : offers)
    if (is_offered) info.features.insert(feature);
  return info;
}

uint32_t gl_limit(GLenum name) {
  GLint64 value = 0;
  glGetInteger64v(name, &value);
  return static_cast<uint32_t>(std::min<GLint64>(value, UINT32_MAX));
}

void check_gl_calls(const char* what) {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  // A driver may hold several.
  for (int left = 8; left != 0 && glGetError() != GL_NO_ERROR;) --left;
  throw BeyondDriver{fmt::format("error {:#x} while {}", error, what)};
}

GlObject::GlObject(Kind kind) {
  GLuint name = 0;
  switch (kind) {
    case Kind::Buffer: glGenBuffers(1, &name); break;
    case Kind::Texture: glGenTextures(1, &name); break;
    case Kind::Sampler: glGenSamplers(1, &name); break;
    case Kind::Framebuffer: glGenFramebuffers(1, &name); break;
    case Kind::Program: name = glCreateProgram(); break;
  }
  name_.reset(new GLuint(name), [kind](const GLuint* owned) {
    switch (kind) {
      case Kind::Buffer: glDeleteBuffers(1, owned); break;
      case Kind::Texture: glDeleteTextures(1, owned); break;
      case Kind::Sampler: glDeleteSamplers(1, owned); break;
      case Kind::Framebuffer: glDeleteFramebuffers(1, owned); break;
      case Kind::Program: glDeleteProgram(*owned); break;
    }
    delete owned;
  });
}

LinkedProgram link_compute_shader(const std::string& source) {
  LinkedProgram linked{GlObject(GlObject::Kind::Program)};
  const GLuint program = linked.program.name();
  const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
  glAttachShader(program, shader);
  // It lasts for as long as it is attached.
  glDeleteShader(shader);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint is_done = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &is_done);
  if (is_done == GL_FALSE) {
    linked.log = log_of(shader, glGetShaderInfoLog);
    return linked;
  }
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &is_done);
  if (is_done == GL_FALSE) linked.log = log_of(program, glGetProgramInfoLog);
  return linked;
}

}  // namespace spvhunt
