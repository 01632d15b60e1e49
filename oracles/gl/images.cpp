#include "oracles/gl/images.h"

#include <fmt/core.h>

#include "oracles/gl/textures.h"

namespace spvhunt {
namespace {

GLenum target_of(ViewKind kind, const Image& image) {
  if (image.samples > 1)
    return kind == ViewKind::D2 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
  constexpr GLenum targets[] = {GL_TEXTURE_1D,
                                GL_TEXTURE_2D,
                                GL_TEXTURE_3D,
                                GL_TEXTURE_CUBE_MAP,
                                GL_TEXTURE_1D_ARRAY,
                                GL_TEXTURE_2D_ARRAY,
                                GL_TEXTURE_CUBE_MAP_ARRAY,
                                GL_TEXTURE_BUFFER};
  return targets[word(kind)];
}

bool is_texel_buffer_format(const FormatInfo& format) {
  const bool is_plain = format.fields[0].bits % 8 == 0 && format.fields[0].offset == 0;
  return is_plain && format.numeric != Numeric::SNorm && format.numeric != Numeric::Srgb;
}

void set_swizzle(GLenum target, const std::array<Swizzle, 4>& swizzle) {
  constexpr GLint sources[] = {GL_ZERO, GL_ONE, GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};
  for (uint32_t i = 0; i < 4; ++i)
    if (swizzle[i] != Swizzle::Identity)
      glTexParameteri(target, GL_TEXTURE_SWIZZLE_R + i, sources[word(swizzle[i]) - 1]);
}

void set_border(GLuint sampler, Border border) {
  const GLint color = border >= Border::FloatOpaqueWhite ? 1 : 0;
  const GLint alpha = border >= Border::FloatOpaqueBlack ? 1 : 0;
  const GLint integers[] = {color, color, color, alpha};
  GLfloat floats[4];
  std::ranges::transform(integers, floats, [](GLint each) { return static_cast<GLfloat>(each); });
  if (word(border) % 2 == 1)
    glSamplerParameterIiv(sampler, GL_TEXTURE_BORDER_COLOR, integers);
  else
    glSamplerParameterfv(sampler, GL_TEXTURE_BORDER_COLOR, floats);
}

GlObject make_sampler(const GlContext& context, const Sampler& state) {
  if (state.unnormalized) throw BeyondDriver{"OpenGL's samplers take normalized coordinates"};
  if (state.lod_bias != 0 && context.is_es()) throw BeyondDriver{"ES's samplers have no LOD bias"};
  GlObject sampler(GlObject::Kind::Sampler);
  const auto set = [&](GLenum name, uint32_t value) {
    glSamplerParameteri(sampler.name(), name, gl_int(value));
  };
  set(GL_TEXTURE_MAG_FILTER, GL_NEAREST + word(state.magnify));
  set(GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST + word(state.minify) + 2 * word(state.mip));
  constexpr GLenum axes[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
  constexpr GLenum modes[] = {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                              GL_MIRROR_CLAMP_TO_EDGE};
  for (size_t i = 0; i < 3; ++i) set(axes[i], modes[word(state.address[i])]);
  if (contains(state.address, AddressMode::ClampToBorder)) {
    context.need_on_es("texture_border_clamp");
    set_border(sampler.name(), state.border);
  }
  if (state.lod_bias != 0) glSamplerParameterf(sampler.name(), GL_TEXTURE_LOD_BIAS, state.lod_bias);
  glSamplerParameterf(sampler.name(), GL_TEXTURE_MIN_LOD, state.min_lod);
  glSamplerParameterf(sampler.name(), GL_TEXTURE_MAX_LOD, state.max_lod);
  if (state.anisotropy != 0) set(GL_TEXTURE_MAX_ANISOTROPY_EXT, state.anisotropy);
  if (state.compare) {
    set(GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    set(GL_TEXTURE_COMPARE_FUNC, GL_NEVER + word(*state.compare));
  }
  check_gl_calls("making a sampler");
  return sampler;
}

// A filter that the format cannot have makes a texture incomplete, even for a fetch or a query.
void check_complete(const GlContext& context, const FormatInfo& format, const Sampler& sampler) {
  if (!contains(std::array{sampler.magnify, sampler.minify, sampler.mip}, Filter::Linear)) return;
  if (format.is_integer()) throw BeyondDriver{"an integer texture takes no linear sampler"};
  if (format.is_depth && context.is_es() && !sampler.compare)
    throw BeyondDriver{"ES filters depth only when it compares"};
  if (!format.is_depth && format.numeric == Numeric::Float && format.fields[0].bits == 32)
    context.need_on_es("texture_float_linear");
}

}  // namespace

GlImages::GlImages(const GlContext& context, const Case& test, const GlBuffers& buffers)
    : context_(context), test_(test), buffers_(buffers), textures_(test.images.size()) {
  for (const ImageView& view : test.views) views_.push_back({view});
  for (const Sampler& sampler : test.samplers) samplers_.push_back({sampler});
}

GlObject GlImages::make_view(const ImageView& view) {
  const Image& image = test_.images[view.image];
  const FormatInfo& format = format_info(image.format);
  const GLenum target = target_of(view.kind, image);
  GlObject object(GlObject::Kind::Texture);
  if (image.kind == ImageKind::TexelBuffer) {
    context_.need_on_es("texture_buffer");
    glBindTexture(target, object.name());
    // An image unit has a format of its own, and takes any texels of that size.
    buffers_.attach_texels(image.buffer, is_texel_buffer_format(format) ? internal_format(format)
                                                                        : raw_format(format));
  } else {
    context_.need_on_es("texture_view");
    GlObject& texture = textures_[view.image];
    if (!texture) texture = make_texture(context_, image, test_.buffers[image.buffer].bytes);
    glTextureView(object.name(), target, texture.name(), internal_format(format), view.first_level,
                  view.levels, view.first_layer, view.layers);
    glBindTexture(target, object.name());
    set_swizzle(target, view.swizzle);
    // The texture's own filters count where no sampler is bound, as in an image unit.
    if (image.samples == 1) {
      glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
      glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    }
  }
  check_gl_calls("making a view");
  return object;
}

void GlImages::prepare(const ImageBinding& binding) {
  auto& [view, object] = views_[binding.view];
  const FormatInfo& format = format_info(test_.images[view.image].format);
  if (binding.use == ImageUse::UniformTexels && !is_texel_buffer_format(format))
    throw BeyondDriver{fmt::format("OpenGL has no buffer textures of {}", format.name)};
  if (!object) object = make_view(view);
  if (binding.use == ImageUse::Storage) writable_.insert(view.image);
  if (!binding.has_sampler()) return;
  auto& [state, sampler] = samplers_[binding.sampler];
  check_complete(context_, format, state);
  if (!sampler) sampler = make_sampler(context_, state);
}

void GlImages::bind(const ImageBinding& binding) const {
  const auto& [view, object] = views_[binding.view];
  const Image& image = test_.images[view.image];
  const GLuint unit = binding.slot.binding + binding.element;
  if (binding.slot.set == word(GlUnitKind::Image)) {
    glBindImageTexture(unit, object.name(), 0, GL_TRUE, 0, GL_READ_WRITE,
                       internal_format(format_info(image.format)));
  } else {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target_of(view.kind, image), object.name());
    glBindSampler(unit, binding.has_sampler() ? samplers_[binding.sampler].object.name() : 0);
  }
  check_gl_calls("binding an image");
}

void GlImages::read(std::vector<Bytes>& outputs) const {
  for (const uint32_t index : writable_)
    outputs[test_.images[index].buffer] = read_texture(textures_[index], test_.images[index]);
}

}  // namespace spvhunt
