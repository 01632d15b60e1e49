#include "oracles/gl/lowering.h"

#include <fmt/core.h>

#include <bit>
#include <sstream>

#include "oracles/worker/protocol.h"
#include "spirv/images/formats.h"

namespace spvhunt {
namespace {

using gl_replay::Symbol;

#define GL(name) Symbol(GL_##name, "GL_" #name)

struct Inexpressible {
  std::string reason;
};

Symbol internal_format(const FormatInfo& format) {
  // By VkFormat's number.
  static const std::map<uint32_t, Symbol> table = {{9, GL(R8)},
                                                   {10, GL(R8_SNORM)},
                                                   {13, GL(R8UI)},
                                                   {14, GL(R8I)},
                                                   {16, GL(RG8)},
                                                   {17, GL(RG8_SNORM)},
                                                   {20, GL(RG8UI)},
                                                   {21, GL(RG8I)},
                                                   {37, GL(RGBA8)},
                                                   {38, GL(RGBA8_SNORM)},
                                                   {41, GL(RGBA8UI)},
                                                   {42, GL(RGBA8I)},
                                                   {43, GL(SRGB8_ALPHA8)},
                                                   {64, GL(RGB10_A2)},
                                                   {68, GL(RGB10_A2UI)},
                                                   {70, GL(R16)},
                                                   {71, GL(R16_SNORM)},
                                                   {74, GL(R16UI)},
                                                   {75, GL(R16I)},
                                                   {76, GL(R16F)},
                                                   {77, GL(RG16)},
                                                   {78, GL(RG16_SNORM)},
                                                   {81, GL(RG16UI)},
                                                   {82, GL(RG16I)},
                                                   {83, GL(RG16F)},
                                                   {91, GL(RGBA16)},
                                                   {92, GL(RGBA16_SNORM)},
                                                   {95, GL(RGBA16UI)},
                                                   {96, GL(RGBA16I)},
                                                   {97, GL(RGBA16F)},
                                                   {98, GL(R32UI)},
                                                   {99, GL(R32I)},
                                                   {100, GL(R32F)},
                                                   {101, GL(RG32UI)},
                                                   {102, GL(RG32I)},
                                                   {103, GL(RG32F)},
                                                   {104, GL(RGB32UI)},
                                                   {105, GL(RGB32I)},
                                                   {106, GL(RGB32F)},
                                                   {107, GL(RGBA32UI)},
                                                   {108, GL(RGBA32I)},
                                                   {109, GL(RGBA32F)},
                                                   {122, GL(R11F_G11F_B10F)},
                                                   {123, GL(RGB9_E5)},
                                                   {124, GL(DEPTH_COMPONENT16)},
                                                   {126, GL(DEPTH_COMPONENT32F)}};
  const auto found = table.find(word(format.format));
  if (found == table.end()) throw Inexpressible{fmt::format("OpenGL has no {}", format.name)};
  return found->second;
}

// How a texture holds texels of a format.
struct Storage {
  Symbol format;
  Symbol layout;
  Symbol type;
  uint32_t components;
};

Storage storage_for(const FormatInfo& format) {
  if (format.is_depth)
    return {internal_format(format), GL(DEPTH_COMPONENT),
            format.bytes == 2 ? GL(UNSIGNED_SHORT) : GL(FLOAT), 1};
  constexpr Storage by_size[] = {{GL(R8UI), GL(RED_INTEGER), GL(UNSIGNED_BYTE), 1},
                                 {GL(R16UI), GL(RED_INTEGER), GL(UNSIGNED_SHORT), 1},
                                 {GL(R32UI), GL(RED_INTEGER), GL(UNSIGNED_INT), 1},
                                 {GL(RG32UI), GL(RG_INTEGER), GL(UNSIGNED_INT), 2},
                                 {GL(RGBA32UI), GL(RGBA_INTEGER), GL(UNSIGNED_INT), 4}};
  if (!std::has_single_bit(format.bytes) || format.bytes > 16)
    throw Inexpressible{fmt::format("spvhunt makes no textures of {}", format.name)};
  return by_size[std::countr_zero(format.bytes)];
}

Symbol target_of(ViewKind kind, const Image& image) {
  if (image.samples > 1)
    return kind == ViewKind::D2 ? GL(TEXTURE_2D_MULTISAMPLE) : GL(TEXTURE_2D_MULTISAMPLE_ARRAY);
  constexpr Symbol targets[] = {GL(TEXTURE_1D),
                                GL(TEXTURE_2D),
                                GL(TEXTURE_3D),
                                GL(TEXTURE_CUBE_MAP),
                                GL(TEXTURE_1D_ARRAY),
                                GL(TEXTURE_2D_ARRAY),
                                GL(TEXTURE_CUBE_MAP_ARRAY),
                                GL(TEXTURE_BUFFER)};
  return targets[word(kind)];
}

bool is_buffer_texture_format(const FormatInfo& format) {
  const bool is_plain = format.fields[0].bits % 8 == 0 && format.fields[0].offset == 0;
  return is_plain && format.numeric != Numeric::SNorm && format.numeric != Numeric::Srgb;
}

gl_replay::Parameters view_parameters(const ImageView& view, const Image& image) {
  constexpr Symbol components[] = {GL(TEXTURE_SWIZZLE_R), GL(TEXTURE_SWIZZLE_G),
                                   GL(TEXTURE_SWIZZLE_B), GL(TEXTURE_SWIZZLE_A)};
  constexpr Symbol sources[] = {GL(ZERO), GL(ONE), GL(RED), GL(GREEN), GL(BLUE), GL(ALPHA)};
  gl_replay::Parameters parameters;
  // An image unit has no sampler, and a texture must be complete by its own filters there.
  if (image.samples == 1)
    parameters = {{GL(TEXTURE_MAG_FILTER), GL(NEAREST)},
                  {GL(TEXTURE_MIN_FILTER), GL(NEAREST_MIPMAP_NEAREST)}};
  for (size_t i = 0; i < 4; ++i)
    if (view.swizzle[i] != Swizzle::Identity)
      parameters.emplace_back(components[i], sources[word(view.swizzle[i]) - 1]);
  return parameters;
}

gl_replay::MakeSampler sampler_step(uint32_t number, const Sampler& state) {
  constexpr Symbol minifiers[] = {GL(NEAREST_MIPMAP_NEAREST), GL(LINEAR_MIPMAP_NEAREST),
                                  GL(NEAREST_MIPMAP_LINEAR), GL(LINEAR_MIPMAP_LINEAR)};
  constexpr Symbol modes[] = {GL(REPEAT), GL(MIRRORED_REPEAT), GL(CLAMP_TO_EDGE),
                              GL(CLAMP_TO_BORDER), GL(MIRROR_CLAMP_TO_EDGE)};
  constexpr Symbol tests[] = {GL(NEVER),   GL(LESS),     GL(EQUAL),  GL(LEQUAL),
                              GL(GREATER), GL(NOTEQUAL), GL(GEQUAL), GL(ALWAYS)};
  gl_replay::MakeSampler step{
      number,
      {{GL(TEXTURE_MAG_FILTER), state.magnify == Filter::Linear ? GL(LINEAR) : GL(NEAREST)},
       {GL(TEXTURE_MIN_FILTER), minifiers[word(state.minify) + 2 * word(state.mip)]},
       {GL(TEXTURE_WRAP_S), modes[word(state.address[0])]},
       {GL(TEXTURE_WRAP_T), modes[word(state.address[1])]},
       {GL(TEXTURE_WRAP_R), modes[word(state.address[2])]}},
      {{GL(TEXTURE_MIN_LOD), state.min_lod}, {GL(TEXTURE_MAX_LOD), state.max_lod}}};
  if (state.compare) {
    step.parameters.emplace_back(GL(TEXTURE_COMPARE_MODE), GL(COMPARE_REF_TO_TEXTURE));
    step.parameters.emplace_back(GL(TEXTURE_COMPARE_FUNC), tests[word(*state.compare)]);
  }
  if (state.lod_bias != 0) step.numbers.emplace_back(GL(TEXTURE_LOD_BIAS), state.lod_bias);
  if (state.anisotropy != 0)
    step.numbers.emplace_back(GL(TEXTURE_MAX_ANISOTROPY_EXT), static_cast<float>(state.anisotropy));
  if (contains(state.address, AddressMode::ClampToBorder)) {
    const GLint color = state.border >= Border::FloatOpaqueWhite ? 1 : 0;
    step.border_type = word(state.border) % 2 == 1 ? GL(INT) : GL(FLOAT);
    step.border = {color, color, color, state.border >= Border::FloatOpaqueBlack ? 1 : 0};
  }
  return step;
}

// Textures, views and samplers are made when they are first bound.
class Planner {
 public:
  Planner(const Case& test, bool is_es)
      : test_(test), is_es_(is_es), views_(test.views), samplers_(test.samplers) {}

  gl_replay::Plan plan(const std::vector<std::string>& sources) && {
    for (uint32_t i = 0; i < sources.size(); ++i) {
      need_extensions_of(sources[i]);
      asks_for_length_ |= sources[i].find(".length()") != std::string::npos;
      plan_.emplace_back(gl_replay::MakeProgram{i, sources[i]});
    }
    for (uint32_t i = 0; i < test_.buffers.size(); ++i) {
      const auto image = std::ranges::find(test_.images, i, &Image::buffer);
      const Bytes& bytes = test_.buffers[i].bytes;
      if (image == test_.images.end() || image->kind == ImageKind::TexelBuffer)
        plan_.emplace_back(gl_replay::MakeBuffer{i, size32(bytes), to_words(bytes)});
    }
    for (const Step& step : test_.steps) std::visit([&](const auto& each) { add(each); }, step);
    gl_replay::Plan whole;
    for (const std::string& name : needed_on_es_) whole.emplace_back(gl_replay::NeedOnEs{name});
    for (const auto& [name, version] : extensions_)
      whole.emplace_back(gl_replay::NeedExtension{version, name});
    for (const auto& [name, limit] : limits_) whole.emplace_back(limit);
    std::ranges::move(plan_, std::back_inserter(whole));
    return whole;
  }

 private:
  // Those under an #if have an alternative, or an #error that says so.
  void need_extensions_of(const std::string& source) {
    std::istringstream lines(source);
    int depth = 0;
    for (std::string line; std::getline(lines, line) && !line.starts_with("layout");) {
      if (line.starts_with("#if")) ++depth;
      if (line.starts_with("#endif")) --depth;
      std::string directive;
      std::string name;
      std::istringstream(line) >> directive >> name;
      if (depth == 0 && directive == "#extension")
        extensions_.emplace(name, source.substr(0, source.find('\n')));
    }
  }

  void need_on_es(const std::string& name) {
    if (is_es_) needed_on_es_.insert(name);
  }

  void need(Symbol limit, uint32_t least) {
    gl_replay::NeedLimit& known = limits_[limit.value];
    known = {limit, std::max(known.least, least)};
  }

  template <class AnyBinding>
  uint32_t unit_of(const AnyBinding& binding) {
    // In the order of GlUnitKind.
    constexpr Symbol limits[] = {
        GL(MAX_COMPUTE_SHADER_STORAGE_BLOCKS), GL(MAX_COMPUTE_UNIFORM_BLOCKS),
        GL(MAX_COMPUTE_TEXTURE_IMAGE_UNITS), GL(MAX_COMPUTE_IMAGE_UNIFORMS)};
    const uint32_t unit = binding.slot.binding + binding.element;
    need(limits[binding.slot.set], unit + 1);
    return unit;
  }

  static void add(const Draw& /*draw*/) {
    throw Inexpressible{"spvhunt does not draw with OpenGL"};
  }

  void add(const RecreateView& step) {
    views_[step.view] = step.state;
    made_views_.erase(step.view);
  }

  void add(const RecreateSampler& step) {
    samplers_[step.sampler] = step.state;
    made_samplers_.erase(step.sampler);
  }

  void add(const Dispatch& step) {
    const Pipeline& pipeline = test_.pipelines[step.pipeline];
    // To make one thing disturbs what is bound.
    for (const ImageBinding& binding : pipeline.image_bindings) prepare(binding);
    for (const ImageBinding& binding : pipeline.image_bindings) bind(binding);
    for (const Binding& binding : pipeline.bindings) bind(binding);
    plan_.emplace_back(
        gl_replay::Dispatch{step.pipeline, step.groups[0], step.groups[1], step.groups[2]});
  }

  void make_texture(const Image& image) {
    const FormatInfo& format = format_info(image.format);
    if (image.sparse) throw Inexpressible{"spvhunt makes no sparse textures"};
    if (image.samples > 1) {
      if (is_es_ || format.is_depth) throw Inexpressible{"no shader can fill these samples"};
      need(GL(MAX_IMAGE_SAMPLES), image.samples);
    }
    const ViewKind whole = image.kind == ImageKind::D1   ? ViewKind::D1Array
                           : image.kind == ImageKind::D2 ? ViewKind::D2Array
                                                         : ViewKind::D3;
    const auto size = [](uint32_t number) { return static_cast<GLsizei>(number); };
    const Storage storage = storage_for(format);
    plan_.emplace_back(gl_replay::MakeTexture{
        image.buffer, target_of(whole, image), size(image.extent[0]), size(image.extent[1]),
        size(image.extent[2] * image.layers), size(image.levels), size(image.samples),
        storage.format, storage.layout, storage.type, storage.components, format.bytes,
        to_words(test_.buffers[image.buffer].bytes)});
  }

  void make_view(uint32_t number) {
    const ImageView& view = views_[number];
    const Image& image = test_.images[view.image];
    const FormatInfo& format = format_info(image.format);
    if (image.kind == ImageKind::TexelBuffer) {
      need_on_es("texture_buffer");
      need(GL(MAX_TEXTURE_BUFFER_SIZE), image.extent[0]);
      // An image unit has a format of its own, and takes any texels of that size.
      plan_.emplace_back(gl_replay::MakeBufferView{
          number, image.buffer,
          is_buffer_texture_format(format) ? internal_format(format) : storage_for(format).format});
      return;
    }
    need_on_es("texture_view");
    if (made_textures_.insert(view.image).second) make_texture(image);
    plan_.emplace_back(gl_replay::MakeView{number, image.buffer, target_of(view.kind, image),
                                           internal_format(format), view.first_level, view.levels,
                                           view.first_layer, view.layers,
                                           view_parameters(view, image)});
  }

  void make_sampler(uint32_t number) {
    const Sampler& state = samplers_[number];
    if (state.unnormalized) throw Inexpressible{"OpenGL's samplers take normalized coordinates"};
    if (state.lod_bias != 0 && is_es_) throw Inexpressible{"ES's samplers have no LOD bias"};
    if (contains(state.address, AddressMode::ClampToBorder)) need_on_es("texture_border_clamp");
    plan_.emplace_back(sampler_step(number, state));
  }

  // A filter that the format cannot have makes a texture incomplete, even for a fetch or a query.
  void check_complete(const FormatInfo& format, const Sampler& sampler) {
    if (!contains(std::array{sampler.magnify, sampler.minify, sampler.mip}, Filter::Linear)) return;
    if (format.is_integer()) throw Inexpressible{"an integer texture takes no linear sampler"};
    if (format.is_depth && is_es_ && !sampler.compare)
      throw Inexpressible{"ES filters depth only when it compares"};
    if (!format.is_depth && format.numeric == Numeric::Float && format.fields[0].bits == 32)
      need_on_es("texture_float_linear");
  }

  void prepare(const ImageBinding& binding) {
    const FormatInfo& format = format_info(test_.images[views_[binding.view].image].format);
    if (binding.use == ImageUse::UniformTexels && !is_buffer_texture_format(format))
      throw Inexpressible{fmt::format("OpenGL has no buffer textures of {}", format.name)};
    if (made_views_.insert(binding.view).second) make_view(binding.view);
    if (!binding.has_sampler()) return;
    check_complete(format, samplers_[binding.sampler]);
    if (made_samplers_.insert(binding.sampler).second) make_sampler(binding.sampler);
  }

  void bind(const ImageBinding& binding) {
    const ImageView& view = views_[binding.view];
    const Image& image = test_.images[view.image];
    if (binding.slot.set == word(GlUnitKind::Image))
      plan_.emplace_back(gl_replay::BindImage{unit_of(binding), binding.view,
                                              internal_format(format_info(image.format))});
    else
      plan_.emplace_back(
          gl_replay::BindTexture{unit_of(binding), target_of(view.kind, image), binding.view,
                                 binding.has_sampler() ? static_cast<int>(binding.sampler) : -1});
  }

  void bind(const Binding& binding) {
    const bool is_storage = binding.kind == DescriptorKind::Storage;
    uint32_t size = binding.size_in(test_.buffers[binding.buffer]);
    // OpenGL may count the padding at a block's end as a part of it.
    if (!is_storage || !asks_for_length_) size = round_up(size, 16);
    need(is_storage ? GL(MAX_SHADER_STORAGE_BLOCK_SIZE) : GL(MAX_UNIFORM_BLOCK_SIZE), size);
    plan_.emplace_back(
        gl_replay::BindBuffer{is_storage ? GL(SHADER_STORAGE_BUFFER) : GL(UNIFORM_BUFFER),
                              unit_of(binding), binding.buffer, binding.offset, size});
  }

  const Case& test_;
  bool is_es_;
  bool asks_for_length_ = false;
  // As they are at this step.
  std::vector<ImageView> views_;
  std::vector<Sampler> samplers_;
  std::set<uint32_t> made_textures_;
  std::set<uint32_t> made_views_;
  std::set<uint32_t> made_samplers_;
  std::set<std::string> needed_on_es_;
  std::map<std::string, std::string> extensions_;  // each with its text's first line
  std::map<GLenum, gl_replay::NeedLimit> limits_;
  gl_replay::Plan plan_;
};

}  // namespace

std::variant<gl_replay::Plan, std::string> plan_for_gl(const Case& shaped,
                                                       const std::vector<std::string>& sources,
                                                       bool is_es) try {
  return Planner(shaped, is_es).plan(sources);
} catch (const Inexpressible& beyond) {
  return beyond.reason;
}

}  // namespace spvhunt
