#include <fmt/core.h>

#include "generators/pixels/steps.h"
#include "spirv/images/formats.h"

namespace spvhunt::pixels {
namespace {

std::string declarations(const Planes& planes, uint32_t first_binding, const char* access,
                         const char* name) {
  std::string format = name_of("ImageFormat", word(format_info(planes.format()).spirv));
  format[0] = 'r';
  std::string text;
  for (uint32_t i = 0; i < planes.images(); ++i)
    text += fmt::format("layout(binding = {}, {}) uniform {} {}image2D {}{};\n", first_binding + i,
                        format, access, planes.type == Channel::F32 ? "" : "u", name, i);
  return text;
}

// The statements of main(). Each conversion declares the pixel anew.
class Body {
 public:
  explicit Body(bool has_narrow_types) : has_narrow_types_(has_narrow_types) {}

  void read(const Planes& planes) {
    std::string channels = "imageLoad(source0, place)";
    if (planes.is_planar) {
      channels += ".r";
      for (uint32_t i = 1; i < 4; ++i)
        channels += i < planes.channels ? fmt::format(", imageLoad(source{}, place).r", i) : ", 0";
    }
    declare(planes.type, channels);
  }

  void operator()(const Reorder& step) {
    std::string order;
    for (const uint32_t channel : step.from) order += "rgba"[channel];
    add(fmt::format("{0} = {0}.{1}", name_, order));
  }

  void operator()(const Convert& step) {
    const bool narrows = type_ != Channel::F32 && bits_of(step.to) < bits_of(type_);
    declare(step.to, name_);
    if (narrows) wrap();
  }

  void operator()(const Widen& step) {
    const uint32_t copies = largest(step.to) / largest(type_);
    declare(step.to, name_);
    add(fmt::format("{} *= {}", name_, number(copies)));
  }

  void operator()(const Scale& step) {
    if (type_ == Channel::F32) return add(fmt::format("{} *= {:#}", name_, multiplier(step)));
    add(fmt::format("{} *= {}", name_, number(step.factor)));
    wrap();
    add(fmt::format("{} >>= {}", name_, step.shift));
  }

  void operator()(const Clamp& step) {
    add(fmt::format("{0} = clamp({0}, {1}, {2})", name_, number(step.low), number(step.high)));
  }

  std::string write(const Planes& planes) && {
    for (uint32_t i = 0; i < planes.images(); ++i)
      add(fmt::format("imageStore(target{}, place, {}vec4({}{}))", i,
                      type_ == Channel::F32 ? "" : "u", name_,
                      planes.is_planar ? std::string(".") + "rgba"[i] : ""));
    return std::move(text_);
  }

 private:
  bool is_narrow() const { return bits_of(type_) < 32; }

  std::string vector() const {
    if (type_ == Channel::F32) return "vec4";
    return has_narrow_types_ && is_narrow() ? fmt::format("u{}vec4", bits_of(type_)) : "uvec4";
  }

  std::string number(uint32_t whole) const { return fmt::format("{}({}u)", vector(), whole); }

  void add(const std::string& statement) { text_ += "  " + statement + ";\n"; }

  void declare(Channel type, const std::string& from) {
    type_ = type;
    const std::string name = fmt::format("pixel{}", declared_++);
    add(fmt::format("{0} {1} = {0}({2})", vector(), name, from));
    name_ = name;
  }

  void wrap() {
    if (is_narrow() && !has_narrow_types_) add(fmt::format("{} &= {}u", name_, largest(type_)));
  }

  bool has_narrow_types_;
  Channel type_ = Channel::U8;
  std::string name_;
  uint32_t declared_ = 0;
  std::string text_;
};

}  // namespace

std::string to_glsl(const Scaler& scaler) {
  Body body(scaler.has_narrow_types);
  body.read(scaler.input);
  for (const Step& step : scaler.steps) std::visit(body, step);
  return fmt::format(
      R"(#version 450
{}layout(local_size_x = {}, local_size_y = {}) in;
{}{}
void main() {{
  ivec2 place = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(place, imageSize(target0)))) return;
{}}}
)",
      scaler.has_narrow_types ? "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                              : "",
      scaler.group.x, scaler.group.y, declarations(scaler.input, 0, "readonly", "source"),
      declarations(scaler.output, scaler.input.images(), "writeonly", "target"),
      std::move(body).write(scaler.output));
}

}  // namespace spvhunt::pixels
