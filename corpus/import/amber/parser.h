// Reads a script's statements, and builds the case as its pipelines run.
#pragma once

#include <fmt/core.h>

#include "corpus/import/amber/names.h"
#include "corpus/import/input.h"
#include "spirv/images/formats.h"
#include "spirv/support/errors.h"

namespace spvhunt::amber {

// One kind of thing that a script declares, by name.
template <class Thing>
class Names {
 public:
  explicit Names(std::string_view kind) : kind_(kind) {}

  std::string take_name(Tokens& tokens) const {
    std::string name = tokens.take(fmt::format("the {}'s name", kind_));
    // Only files may be quoted, but nothing else has reason to start with a quote.
    if (name.size() > 2 && name.starts_with('"')) name = name.substr(1, name.size() - 2);
    return name;
  }
  Thing& add(const std::string& name) {
    const auto [entry, is_new] = things_.try_emplace(name);
    if (!is_new) throw BadInput(fmt::format("the {} \"{}\" is declared twice", kind_, name));
    return entry->second;
  }
  bool has(const std::string& name) const { return things_.contains(name); }
  Thing& at(const std::string& name) { return things_.at(name); }
  Thing& take(Tokens& tokens) {
    const std::string name = take_name(tokens);
    const auto entry = things_.find(name);
    if (entry == things_.end()) throw BadInput(fmt::format("unknown {} \"{:.40}\"", kind_, name));
    return entry->second;
  }

 private:
  std::string_view kind_;
  std::map<std::string, Thing> things_;
};

struct ScriptBuffer {
  uint32_t index = 0;  // into Case::buffers; a CLEAR may give it another
  DataType type;
  std::string format;  // as Vulkan names it, if the script does
  // Of an IMAGE or an attachment, or a buffer with WIDTH and HEIGHT.
  std::optional<Image> shape;
  bool is_bound = false;
  bool is_written = false;
  bool is_pushed = false;
  // Amber lets only EXPECT read a COPY's destination, so no step has to do the copying.
  std::optional<BufferAt> copy_of;
  // These two are about the buffer at `index`.
  std::optional<uint32_t> view;
  bool is_used = false;  // by a RUN, an EXPECT or a COPY
};

struct ScriptShader {
  Source source;
  std::optional<StageKind> kind;  // nothing for "multi"
  std::optional<uint32_t> index;  // into Case::shaders, once it has run
};

struct ScriptStage {
  ScriptShader* shader = nullptr;
  std::string entry = "main";
  std::map<uint32_t, uint64_t> specialization;
};

// These name their buffers through the script, so that each RUN finds them as they are by then.
template <class Use>
struct Using {
  Use use;
  ScriptBuffer* buffer = nullptr;
};

struct ScriptPipeline {
  bool is_graphics = false;
  std::map<StageKind, ScriptStage> stages;
  std::vector<Using<Binding>> bindings;
  std::vector<Using<ImageBinding>> image_bindings;
  Bytes push_constants;
  uint32_t subgroup_size = 0;

  Extent size{250, 250, 1};
  std::map<uint32_t, ScriptBuffer*> colors;  // by location
  ScriptBuffer* depth = nullptr;
  std::optional<CompareOp> depth_test;
  std::vector<Using<VertexAttribute>> attributes;
  ScriptBuffer* indices = nullptr;
  uint32_t patch_points = 3;
  std::array<double, 4> clear_color{};
  double clear_depth = 1;
};

// Takes a word that is the AmberScript name of one of the enumeration's values.
template <class Enum>
Enum take_enumerant(Tokens& tokens, std::string_view what) {
  const std::string name = tokens.take(what);
  for (size_t i = 0; i < enumerant_names(Enum()).size(); ++i)
    if (amber_name(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  throw BadInput(fmt::format("\"{:.40}\" stands where {} belongs", name, what));
}

bool take_switch(Tokens& tokens);
// Throws BadInput when its type is no format that spvhunt knows.
const FormatInfo& format_of(const ScriptBuffer& buffer);

class Parser {
 public:
  Parser(Path file, std::string_view text) : file_(std::move(file)), tokens_(text) {}

  Input parse();

 private:
  // In script.cpp.
  void statement(const std::string& command);
  void action(const std::string& command);
  Source inline_text(std::string_view block);
  void shader();
  void buffer();
  uint32_t add_buffer(std::string name, Bytes bytes);
  Bytes& bytes_of(const ScriptBuffer& buffer) { return input_.test.buffers[buffer.index].bytes; }
  void repeat();
  void copy();
  void expect();
  void take_other_buffer(Expect& expect);
  BufferAt state_of(ScriptBuffer& buffer) const;
  BufferAt observe(ScriptBuffer& buffer);

  // In pipelines.cpp.
  void pipeline();
  void derived_pipeline();
  void pipeline_body(ScriptPipeline& into);
  void attach(ScriptPipeline& into);
  void optimization();
  void subgroup(ScriptPipeline& into);
  void bind(ScriptPipeline& into);
  Slot take_slot(ScriptPipeline& into);
  void bind_buffers(ScriptPipeline& into, const std::vector<ScriptBuffer*>& bound,
                    DescriptorKind kind, bool is_dynamic);
  void run();
  uint32_t add_shader(ScriptShader& shader, StageKind kind);
  uint32_t add_pipeline(const ScriptPipeline& named, std::optional<Graphics> graphics);
  uint32_t use_as_buffer(ScriptBuffer& buffer);

  // In images.cpp.
  void image();
  void take_format(ScriptBuffer& buffer);
  bool accept_image_option();
  void sampler();
  void bind_samplers(ScriptPipeline& into, bool is_array);
  void bind_images(ScriptPipeline& into, const std::vector<ScriptBuffer*>& bound, ImageUse use);
  uint32_t use_as_image(ScriptBuffer& buffer, bool as_texel_buffer = false);

  // In graphics.cpp.
  bool graphics_state(const std::string& command, ScriptPipeline& into);
  void depth_state(ScriptPipeline& into);
  void vertex_data(ScriptPipeline& into);
  void size_attachments(ScriptPipeline& into);
  void clear_command(const std::string& command);
  void clear(ScriptBuffer& buffer, std::array<double, 4> values);
  Draw draw(const ScriptPipeline& named);
  DrawCommand draw_cells(const ScriptPipeline& named, Graphics& graphics, bool is_grid);
  uint32_t use_as_indices(ScriptBuffer& buffer);
  void draw_array(const ScriptPipeline& named, Graphics& graphics, Draw& draw);

  Path file_;
  Tokens tokens_;
  Input input_;
  Names<Source> files_{"file"};
  Names<ScriptShader> shaders_{"shader"};
  Names<ScriptBuffer> buffers_{"buffer"};
  Names<uint32_t> samplers_{"sampler"};
  Names<ScriptPipeline> pipelines_{"pipeline"};
  std::set<BufferAt> observed_;
  std::set<uint32_t> checkpoints_;
  uint64_t memory_ = 0;
  uint64_t observed_bytes_ = 0;
  uint64_t unrolled_ = 0;
};

}  // namespace spvhunt::amber
