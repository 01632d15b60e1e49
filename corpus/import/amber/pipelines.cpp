// PIPELINE and RUN.

#include "corpus/import/amber/parser.h"
#include "corpus/import/limits.h"

namespace spvhunt::amber {

bool take_switch(Tokens& tokens) {
  if (tokens.accept("on")) return true;
  if (!tokens.accept("off")) tokens.require("on or off");
  return false;
}

void Parser::pipeline() {
  const std::string kind = tokens_.take("the pipeline's type");
  if (kind != "compute" && kind != "graphics") not_supported("PIPELINE " + kind);
  ScriptPipeline& declared = pipelines_.add(pipelines_.take_name(tokens_));
  declared.is_graphics = kind == "graphics";
  pipeline_body(declared);
}

void Parser::derived_pipeline() {
  ScriptPipeline& derived = pipelines_.add(pipelines_.take_name(tokens_));
  tokens_.require("FROM");
  derived = pipelines_.take(tokens_);
  pipeline_body(derived);
}

void Parser::pipeline_body(ScriptPipeline& into) {
  for (tokens_.end_statement(); tokens_.more_in("PIPELINE"); tokens_.end_statement()) {
    const std::string command = tokens_.take("a command");
    if (command == "ATTACH")
      attach(into);
    else if (command == "BIND")
      bind(into);
    else if (command == "SHADER_OPTIMIZATION")
      optimization();
    else if (command == "SUBGROUP" && !into.is_graphics)
      subgroup(into);
    // Amber takes a size in a compute pipeline too, where it means nothing.
    else if ((!into.is_graphics && command != "FRAMEBUFFER_SIZE") || !graphics_state(command, into))
      not_supported(fmt::format("the command {:.40} in a pipeline", command));
  }
  if (into.stages.empty()) throw BadInput("the pipeline has no ATTACH");
  if (into.is_graphics) size_attachments(into);
}

void Parser::attach(ScriptPipeline& into) {
  ScriptStage stage{&shaders_.take(tokens_)};
  const StageKind kind = tokens_.accept("TYPE")
                             ? take_enumerant<StageKind>(tokens_, "a type of shader")
                             : stage.shader->kind.value_or(StageKind::Compute);
  if ((kind == StageKind::Compute) == into.is_graphics)
    throw BadInput(fmt::format("a {} shader does not belong in this pipeline", amber_name(kind)));
  if (tokens_.accept("ENTRY_POINT")) stage.entry = tokens_.take("the entry point");
  // A derived pipeline keeps the values that it does not give anew.
  stage.specialization = into.stages[kind].specialization;
  while (tokens_.accept("SPECIALIZE")) {
    const uint32_t id = tokens_.take_count("the constant's id");
    tokens_.require("AS");
    const DataType type = parse_data_type(tokens_.take("the type"), false);
    if (type.item_bytes() != 4 || type.rows != 1)
      throw BadInput("SPECIALIZE takes uint32, int32 or float");
    stage.specialization[id] = take_value(tokens_, type.number);
  }
  into.stages[kind] = std::move(stage);
}

// The passes keep the meaning, so the shader runs as written and they go to the `opt` route.
void Parser::optimization() {
  shaders_.take(tokens_);
  std::string flags;
  while (tokens_.more_in("SHADER_OPTIMIZATION")) flags += tokens_.take("a pass") + " ";
  input_.test.opt_passes = parse_passes(flags);
}

// A case pins a size only together with full subgroups. Anything less leaves it to the device,
// which allows all that the script would.
void Parser::subgroup(ScriptPipeline& into) {
  shaders_.take(tokens_);
  bool is_full = false;
  uint32_t size = 0;
  while (tokens_.more_in("SUBGROUP")) {
    if (tokens_.accept("FULLY_POPULATED")) {
      is_full = take_switch(tokens_);
    } else if (tokens_.accept("VARYING_SIZE")) {
      take_switch(tokens_);
    } else {
      tokens_.require("REQUIRED_SIZE");
      if (tokens_.peek() == "MIN" || tokens_.peek() == "MAX")
        not_supported("REQUIRED_SIZE MIN or MAX");
      size = tokens_.take_count("the size");
    }
  }
  if (is_full != (size != 0))
    not_supported("one of FULLY_POPULATED and REQUIRED_SIZE without the other");
  into.subgroup_size = size;
}

void Parser::bind(ScriptPipeline& into) {
  const std::string what = tokens_.take("BUFFER");
  if (what == "SAMPLER" || what == "SAMPLER_ARRAY") return bind_samplers(into, what != "SAMPLER");
  if (what != "BUFFER" && what != "BUFFER_ARRAY") not_supported("BIND " + what);
  std::vector<ScriptBuffer*> bound{&buffers_.take(tokens_)};
  while (what == "BUFFER_ARRAY" && tokens_.peek() != "AS") bound.push_back(&buffers_.take(tokens_));
  tokens_.require("AS");
  const std::string use = tokens_.take("the buffer's type");
  const bool is_attachment = into.is_graphics && (use == "color" || use == "depth_stencil");
  for (ScriptBuffer* each : bound) {
    each->is_bound = true;
    each->is_written |= use.starts_with("storage") || is_attachment;
    each->is_pushed |= use == "push_constant";
    if (each->copy_of) throw BadInput("the destination of a COPY cannot be bound");
    if (each->is_written && each->is_pushed)
      not_supported("a buffer that is both storage and push constants");
  }
  for (const ImageUse each : {ImageUse::Combined, ImageUse::Sampled, ImageUse::Storage,
                              ImageUse::UniformTexels, ImageUse::StorageTexels})
    if (use == amber_name(each)) return bind_images(into, bound, each);
  if (use == "storage" || use == "uniform" || use == "storage_dynamic" || use == "uniform_dynamic")
    return bind_buffers(
        into, bound, use.starts_with("storage") ? DescriptorKind::Storage : DescriptorKind::Uniform,
        use.ends_with("_dynamic"));
  if (use == "push_constant") {
    into.push_constants = bytes_of(*bound[0]);
    into.push_constants.resize(round_up(size32(into.push_constants), 4));
  } else if (!is_attachment) {
    not_supported("BIND AS " + use);
  } else if (use == "depth_stencil") {
    into.depth = bound[0];
  } else {
    tokens_.require("LOCATION");
    into.colors[tokens_.take_count("the location")] = bound[0];
    accept_image_option();
  }
}

// What was bound there before is dropped.
Slot Parser::take_slot(ScriptPipeline& into) {
  Slot slot;
  tokens_.require("DESCRIPTOR_SET");
  slot.set = tokens_.take_count("the set");
  tokens_.require("BINDING");
  slot.binding = tokens_.take_count("the binding");
  const auto is_there = [&](const auto& old) { return old.use.slot == slot; };
  std::erase_if(into.bindings, is_there);
  std::erase_if(into.image_bindings, is_there);
  return slot;
}

void Parser::bind_buffers(ScriptPipeline& into, const std::vector<ScriptBuffer*>& bound,
                          DescriptorKind kind, bool is_dynamic) {
  const Slot slot = take_slot(into);
  for (uint32_t element = 0; element < bound.size(); ++element)
    into.bindings.push_back({{.slot = slot, .kind = kind, .element = element}, bound[element]});
  check_limit("the number of descriptors", into.bindings.size(), max_descriptors);

  const auto added = std::span(into.bindings).last(bound.size());
  // A dynamic offset is fixed for the whole script, so it adds to the descriptor's own.
  const auto add_offsets = [&] {
    for (auto& [each, buffer] : added) {
      const uint32_t offset = tokens_.take_count("an offset for each buffer");
      if (uint64_t{each.offset} + offset >= bytes_of(*buffer).size())
        throw BadInput("the offset is past the end of the buffer");
      each.offset += offset;
    }
  };
  if (is_dynamic) {
    tokens_.require("OFFSET");
    add_offsets();
  }
  if (tokens_.accept("DESCRIPTOR_OFFSET")) add_offsets();
  if (!tokens_.accept("DESCRIPTOR_RANGE")) return;
  for (auto& [each, buffer] : added)
    each.range = tokens_.accept("-1") ? 0 : tokens_.take_count("a range for each buffer");
}

uint32_t Parser::use_as_buffer(ScriptBuffer& buffer) {
  if (buffer.view) not_supported("a buffer that is also an image");
  buffer.is_used = true;
  return buffer.index;
}

uint32_t Parser::add_shader(ScriptShader& shader, StageKind kind) {
  if (shader.index) return *shader.index;
  std::vector<Shader>& shaders = input_.test.shaders;
  std::string name(spelling(kind));
  if (std::ranges::count(shaders, name, &Shader::name) != 0)
    name += std::to_string(shaders.size() + 1);
  shader.index = size32(shaders);
  shaders.push_back({name});
  input_.sources.push_back(shader.source);
  return *shader.index;
}

uint32_t Parser::add_pipeline(const ScriptPipeline& named, std::optional<Graphics> graphics) {
  Pipeline pipeline{.push_constants = named.push_constants, .subgroup_size = named.subgroup_size};
  for (const auto& [kind, stage] : named.stages) {
    const uint32_t shader = add_shader(*stage.shader, kind);
    if (graphics && kind != StageKind::Vertex) {
      graphics->later_stages.push_back({kind, shader, stage.entry});
    } else {
      pipeline.shader = shader;
      pipeline.entry = stage.entry;
    }
    for (const auto& [id, bits] : stage.specialization)
      if (pipeline.specialization.try_emplace(id, bits).first->second != bits)
        not_supported("a constant that two stages specialize differently");
  }
  for (const auto& [kind, stage] : named.stages)
    for (const auto& [id, bits] : pipeline.specialization)
      if (!stage.specialization.contains(id))
        input_.unspecialized.emplace(stage.shader->index.value(), id);
  pipeline.graphics = std::move(graphics);
  for (const auto& [use, buffer] : named.image_bindings) {
    ImageBinding& binding = pipeline.image_bindings.emplace_back(use);
    if (buffer != nullptr)
      binding.view = use_as_image(
          *buffer, use.use == ImageUse::UniformTexels || use.use == ImageUse::StorageTexels);
  }
  for (const auto& [use, buffer] : named.bindings)
    pipeline.bindings.emplace_back(use).buffer = use_as_buffer(*buffer);

  std::vector<Pipeline>& all = input_.test.pipelines;
  const auto place = std::ranges::find(all, pipeline) - all.begin();
  if (place == std::ssize(all)) all.push_back(std::move(pipeline));
  return static_cast<uint32_t>(place);
}

void Parser::run() {
  tokens_.accept("TIMED_EXECUTION");
  const ScriptPipeline& named = pipelines_.take(tokens_);
  std::vector<Step>& steps = input_.test.steps;
  if (named.is_graphics) {
    steps.emplace_back(draw(named));
  } else {
    Dispatch dispatch{add_pipeline(named, std::nullopt)};
    for (uint32_t& count : dispatch.groups) count = tokens_.take_count("a count of workgroups");
    steps.emplace_back(dispatch);
  }
  check_limit("the number of dispatches", steps.size(), max_steps);
}

}  // namespace spvhunt::amber
