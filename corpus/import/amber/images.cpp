// IMAGE, SAMPLER, and their bindings.

#include "corpus/import/amber/parser.h"
#include "corpus/import/limits.h"
#include "spirv/images/views.h"

namespace spvhunt::amber {

const FormatInfo& format_of(const ScriptBuffer& buffer) {
  if (!buffer.format.empty()) {
    for (const FormatInfo& each : all_formats())
      if (each.name == buffer.format) return each;
    not_supported(fmt::format("the format {:.40}", buffer.format));
  }
  constexpr Numeric numerics[] = {Numeric::UInt, Numeric::SInt, Numeric::Float};
  const DataType& type = buffer.type;
  return format_info(
      plain_format(numerics[type.number.kind], type.number.width, type.values_in_item()));
}

void Parser::take_format(ScriptBuffer& buffer) {
  const std::string name = tokens_.take("the format");
  if (contains(name, '_')) {
    buffer.format = name;
    format_of(buffer);
  }
  buffer.type = parse_data_type(name, false);
}

// Amber fills all levels from the same bytes, and loses samples between pipelines, so neither has
// contents that a case could state.
bool Parser::accept_image_option() {
  for (const auto& [option, usual] :
       {std::pair{"MIP_LEVELS", 1U}, {"SAMPLES", 1U}, {"BASE_MIP_LEVEL", 0U}}) {
    if (!tokens_.accept(option)) continue;
    if (tokens_.take_count("the number") != usual)
      not_supported(fmt::format("{} above {}", option, usual));
    return true;
  }
  return false;
}

void Parser::image() {
  const std::string name = buffers_.take_name(tokens_);
  ScriptBuffer& buffer = buffers_.add(name);
  Image shape{.extent = {0, 1, 1}};
  bool has_type = false;
  const auto accept_axis = [&](const char* dimensions, const char* size, uint8_t axis) {
    if (tokens_.accept(dimensions))
      shape.kind = ImageKind{axis};
    else if (tokens_.accept(size))
      shape.extent[axis] = tokens_.take_count("the size");
    else
      return false;
    return true;
  };
  while (!contains(std::array{"", "DATA", "FILL", "SERIES_FROM"}, tokens_.peek())) {
    if (tokens_.accept("FORMAT") || tokens_.accept("DATA_TYPE")) {
      take_format(buffer);
      has_type = true;
    } else if (!accept_axis("DIM_1D", "WIDTH", 0) && !accept_axis("DIM_2D", "HEIGHT", 1) &&
               !accept_axis("DIM_3D", "DEPTH", 2) && !accept_image_option()) {
      tokens_.end_statement();
    }
  }
  if (!has_type) throw BadInput("the IMAGE has no FORMAT or DATA_TYPE");
  if (contains(shape.extent, 0U)) throw BadInput("the IMAGE needs a size of at least 1");
  buffer.shape = shape;
  buffer.index = add_buffer(name, take_texels(tokens_, buffer.type, count_texels(shape)));
}

void Parser::sampler() {
  samplers_.add(samplers_.take_name(tokens_)) = size32(input_.test.samplers);
  Sampler state{.max_lod = 1};
  bool compares = false;
  CompareOp comparison = CompareOp::Never;
  while (!tokens_.peek().empty()) {
    const std::string option = tokens_.take("an option");
    if (option == "MAG_FILTER" || option == "MIN_FILTER")
      (option == "MAG_FILTER" ? state.magnify : state.minify) =
          take_enumerant<Filter>(tokens_, "a filter");
    else if (option == "ADDRESS_MODE_U" || option == "ADDRESS_MODE_V" || option == "ADDRESS_MODE_W")
      state.address.at(static_cast<size_t>(option.back() - 'U')) =
          take_enumerant<AddressMode>(tokens_, "an address mode");
    else if (option == "BORDER_COLOR")
      state.border = take_enumerant<Border>(tokens_, "a border colour");
    else if (option == "MIN_LOD" || option == "MAX_LOD")
      (option == "MIN_LOD" ? state.min_lod : state.max_lod) =
          static_cast<float>(take_real(tokens_, "the LOD"));
    else if (option == "NORMALIZED_COORDS" || option == "UNNORMALIZED_COORDS")
      state.unnormalized = option.starts_with("UN");
    else if (option == "COMPARE")
      compares = take_switch(tokens_);
    else if (option == "COMPARE_OP")
      comparison = take_enumerant<CompareOp>(tokens_, "a comparison");
    else
      throw BadInput(fmt::format("a SAMPLER has no option \"{:.40}\"", option));
  }
  if (state.unnormalized) state.min_lod = state.max_lod = 0;
  if (compares) state.compare = comparison;
  input_.test.samplers.push_back(state);
  check_limit("the number of samplers", input_.test.samplers.size(), max_descriptors);
}

void Parser::bind_samplers(ScriptPipeline& into, bool is_array) {
  Words samplers{samplers_.take(tokens_)};
  while (is_array && tokens_.peek() != "DESCRIPTOR_SET")
    samplers.push_back(samplers_.take(tokens_));
  const Slot slot = take_slot(into);
  for (uint32_t element = 0; element < samplers.size(); ++element)
    into.image_bindings.push_back({{slot, ImageUse::Sampler, 0, samplers[element], element}});
  check_limit("the number of descriptors", into.image_bindings.size(), max_descriptors);
}

void Parser::bind_images(ScriptPipeline& into, const std::vector<ScriptBuffer*>& bound,
                         ImageUse use) {
  uint32_t sampler = 0;
  if (use == ImageUse::Combined) {
    tokens_.require("SAMPLER");
    sampler = samplers_.take(tokens_);
  }
  const Slot slot = take_slot(into);
  accept_image_option();
  for (uint32_t element = 0; element < bound.size(); ++element)
    into.image_bindings.push_back({{slot, use, 0, sampler, element}, bound[element]});
  check_limit("the number of descriptors", into.image_bindings.size(), max_descriptors);
}

// Gives the index of its view.
uint32_t Parser::use_as_image(ScriptBuffer& buffer, bool as_texel_buffer) {
  Case& test = input_.test;
  if (buffer.view) {
    if ((test.views[*buffer.view].kind == ViewKind::TexelBuffer) != as_texel_buffer)
      not_supported("a texel buffer that is also an image");
    return *buffer.view;
  }
  for (const Pipeline& pipeline : test.pipelines)
    if (std::ranges::count(pipeline.bindings, buffer.index, &Binding::buffer) != 0)
      not_supported("a buffer that is also an image");
  const FormatInfo& format = format_of(buffer);
  if (format.bytes != buffer.type.item_bytes()) not_supported("a padded texel");
  if (!as_texel_buffer && !buffer.shape)
    throw BadInput(
        fmt::format("\"{:.40}\" has no width and height", test.buffers[buffer.index].name));
  Image image = as_texel_buffer ? Image{.kind = ImageKind::TexelBuffer,
                                        .extent = {size32(bytes_of(buffer)) / format.bytes, 1, 1}}
                                : *buffer.shape;
  image.buffer = buffer.index;
  image.format = format.format;
  test.images.push_back(image);
  constexpr ViewKind kinds[] = {ViewKind::D1, ViewKind::D2, ViewKind::D3, ViewKind::TexelBuffer};
  buffer.view = add_view(test, size32(test.images) - 1, kinds[word(image.kind)]);
  buffer.is_used = true;
  return *buffer.view;
}

}  // namespace spvhunt::amber
