#include "corpus/import/amber/script.h"

#include <fmt/core.h>

#include "corpus/import/limits.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// Each costs a run of the script up to there, on every route.
constexpr size_t max_checkpoints = 100;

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
  uint32_t index = 0;
  DataType type;
  bool is_bound = false;
  bool is_written = false;
  bool is_pushed = false;
  // Amber lets only EXPECT read a COPY's destination, so no step has to do the copying.
  std::optional<BufferAt> copy_of;
};

// These two enter the case when they first run, and `index` is their place there.
struct ScriptShader {
  Source source;
  std::optional<uint32_t> index;
};
struct ScriptPipeline {
  Pipeline pipeline;
  ScriptShader* shader = nullptr;
  std::optional<uint32_t> index;
};

Version parse_environment(const std::string& name) {
  const std::map<std::string, Version> vulkan{
      {"vulkan1.0", Version::V1_0},       {"vulkan1.1", Version::V1_3},
      {"vulkan1.1spv1.4", Version::V1_4}, {"vulkan1.2", Version::V1_5},
      {"vulkan1.3", Version::V1_6},       {"vulkan1.4", Version::V1_6}};
  if (vulkan.contains(name)) return vulkan.at(name);
  for (const Version version : all_versions)
    if (name == "spv" + to_string(version)) return version;
  throw BadInput(fmt::format("unknown TARGET_ENV \"{:.40}\"", name));
}

std::string bytes_from_hex(const std::string& text) {
  std::string bytes;
  for (Tokens tokens(text); tokens.skip_lines();) {
    const std::string byte = tokens.take("a byte");
    bytes += static_cast<char>(
        parse_number(byte.starts_with("0x") ? byte : "0x" + byte, {NumberType::Unsigned, 8}));
  }
  return bytes;
}

class Parser {
 public:
  Parser(Path file, std::string_view text) : file_(std::move(file)), tokens_(text) {}

  Input parse() {
    try {
      for (; tokens_.skip_lines(); tokens_.end_statement()) statement(tokens_.take("a command"));
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: line {}: {}", file_.string(), tokens_.line(), error.what()));
    }
    if (input_.test.steps.empty()) throw BadInput(file_.string() + ": the script has no RUN");
    return std::move(input_);
  }

 private:
  void statement(const std::string& command) {
    if (command == "SHADER") return shader();
    if (command == "BUFFER") return buffer();
    if (command == "PIPELINE") return pipeline();
    if (command == "DERIVE_PIPELINE") return derived_pipeline();
    if (command == "REPEAT") return repeat();
    if (command == "VIRTUAL_FILE") {
      Source& file = files_.add(files_.take_name(tokens_));
      file = inline_text(command);
    } else if (command == "SET") {
      tokens_.require("ENGINE_DATA");
      tokens_.require("fence_timeout_ms");
      tokens_.take_count("the time");
    } else if (command == "DEVICE_FEATURE" || command == "DEVICE_EXTENSION" ||
               command == "INSTANCE_EXTENSION") {
      // The modules' capabilities say what is needed; but this one changes what a shader means.
      if (tokens_.take("the name") == "robustBufferAccess") not_supported("robustBufferAccess");
    } else {
      action(command);
    }
  }

  void action(const std::string& command) {
    if (command == "RUN") return run();
    if (command == "EXPECT") return expect();
    if (command == "COPY") return copy();
    not_supported(fmt::format("the command {:.40}", command));
  }

  Source inline_text(std::string_view block) {
    tokens_.end_statement();
    const uint32_t first_line = tokens_.line() + 1;
    return {.file = file_, .contents = tokens_.take_text(block), .first_line = first_line};
  }

  void shader() {
    const std::string stage = tokens_.take("the shader's type");
    if (stage != "compute" && stage != "multi") not_supported("SHADER " + stage);
    Source& source = shaders_.add(shaders_.take_name(tokens_)).source;
    const std::string format = tokens_.take("the shader's format");
    const Language language = format == "GLSL"        ? Language::Glsl
                              : format == "SPIRV-ASM" ? Language::Assembly
                                                      : Language::Binary;
    if (language == Language::Binary && format != "SPIRV-HEX" && format != "SPIRV-BIN")
      not_supported("SHADER in " + format);
    std::optional<Version> version;
    if (tokens_.accept("TARGET_ENV")) version = parse_environment(tokens_.take("the environment"));
    if (tokens_.accept("FILE"))
      source = read_source(file_.parent_path() / files_.take_name(tokens_), language);
    else
      source = tokens_.accept("VIRTUAL_FILE") ? files_.take(tokens_) : inline_text("SHADER");
    if (format == "SPIRV-HEX") source.contents = bytes_from_hex(source.contents);
    source.language = language;
    source.version = version;
  }

  void buffer() {
    const std::string name = buffers_.take_name(tokens_);
    ScriptBuffer& buffer = buffers_.add(name);
    if (tokens_.peek() == "FORMAT") not_supported("BUFFER with FORMAT, which is an image,");
    tokens_.require("DATA_TYPE");
    const std::string type = tokens_.take("the data type");
    const bool is_std140 = !tokens_.accept("STD430") && tokens_.accept("STD140");
    buffer.type = parse_data_type(type, is_std140);
    buffer.index = size32(input_.test.buffers);
    input_.test.buffers.push_back({name, take_contents(tokens_, buffer.type, file_.parent_path())});
    memory_ += bytes_of(buffer.index).size();
    check_size("the size of all buffers", memory_, max_memory_bytes);
  }

  void pipeline() {
    const std::string kind = tokens_.take("the pipeline's type");
    if (kind != "compute") not_supported("PIPELINE " + kind);
    pipeline_body(pipelines_.add(pipelines_.take_name(tokens_)));
  }

  void derived_pipeline() {
    ScriptPipeline& derived = pipelines_.add(pipelines_.take_name(tokens_));
    tokens_.require("FROM");
    derived = pipelines_.take(tokens_);
    derived.index.reset();
    pipeline_body(derived);
  }

  void pipeline_body(ScriptPipeline& into) {
    for (tokens_.end_statement(); tokens_.more_in("PIPELINE"); tokens_.end_statement()) {
      const std::string command = tokens_.take("a command");
      if (command == "ATTACH")
        attach(into);
      else if (command == "BIND")
        bind(into.pipeline);
      else if (command == "SHADER_OPTIMIZATION")
        optimization();
      else
        not_supported(fmt::format("the command {:.40} in a pipeline", command));
    }
    if (into.shader == nullptr) throw BadInput("the pipeline has no ATTACH");
  }

  void attach(ScriptPipeline& into) {
    into.shader = &shaders_.take(tokens_);
    if (tokens_.accept("TYPE")) tokens_.require("compute");
    if (tokens_.accept("ENTRY_POINT")) into.pipeline.entry = tokens_.take("the entry point");
    while (tokens_.accept("SPECIALIZE")) {
      const uint32_t id = tokens_.take_count("the constant's id");
      tokens_.require("AS");
      const DataType type = parse_data_type(tokens_.take("the type"), false);
      if (type.item_bytes() != 4 || type.rows != 1)
        throw BadInput("SPECIALIZE takes uint32, int32 or float");
      into.pipeline.specialization[id] = take_value(tokens_, type.number);
    }
  }

  // The passes keep the meaning, so the shader runs as written and they go to the `opt` route.
  void optimization() {
    shaders_.take(tokens_);
    std::string flags;
    while (tokens_.more_in("SHADER_OPTIMIZATION")) flags += tokens_.take("a pass") + " ";
    input_.test.opt_passes = parse_passes(flags);
  }

  void bind(Pipeline& pipeline) {
    const std::string what = tokens_.take("BUFFER");
    if (what != "BUFFER" && what != "BUFFER_ARRAY") not_supported("BIND " + what);
    std::vector<ScriptBuffer*> bound{&buffers_.take(tokens_)};
    while (what == "BUFFER_ARRAY" && tokens_.peek() != "AS")
      bound.push_back(&buffers_.take(tokens_));
    tokens_.require("AS");
    const std::string use = tokens_.take("the buffer's type");
    const bool is_dynamic = use == "storage_dynamic" || use == "uniform_dynamic";
    const bool is_push = use == "push_constant";
    if (!is_dynamic && !is_push && use != "storage" && use != "uniform")
      not_supported("BIND AS " + use);
    const bool is_storage = use.starts_with("storage");
    for (ScriptBuffer* each : bound) {
      each->is_bound = true;
      each->is_written |= is_storage;
      each->is_pushed |= is_push;
      if (each->copy_of) throw BadInput("the destination of a COPY cannot be bound");
      if (each->is_written && each->is_pushed)
        not_supported("a buffer that is both storage and push constants");
    }
    if (!is_push)
      return bind_descriptors(pipeline, bound,
                              is_storage ? DescriptorKind::Storage : DescriptorKind::Uniform,
                              is_dynamic);
    pipeline.push_constants = bytes_of(bound[0]->index);
    pipeline.push_constants.resize(round_up(size32(pipeline.push_constants), 4));
  }

  void bind_descriptors(Pipeline& pipeline, const std::vector<ScriptBuffer*>& bound,
                        DescriptorKind kind, bool is_dynamic) {
    Slot slot;
    tokens_.require("DESCRIPTOR_SET");
    slot.set = tokens_.take_count("the set");
    tokens_.require("BINDING");
    slot.binding = tokens_.take_count("the binding");
    std::erase_if(pipeline.bindings, [&](const Binding& old) { return old.slot == slot; });
    for (uint32_t element = 0; element < bound.size(); ++element)
      pipeline.bindings.push_back({slot, kind, bound[element]->index, element});
    check_limit("the number of descriptors", pipeline.bindings.size(), max_descriptors);

    const std::span<Binding> added = std::span(pipeline.bindings).last(bound.size());
    // A dynamic offset is fixed for the whole script, so it adds to the descriptor's own.
    const auto add_offsets = [&] {
      for (Binding& each : added) {
        const uint32_t offset = tokens_.take_count("an offset for each buffer");
        if (uint64_t{each.offset} + offset >= bytes_of(each.buffer).size())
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
    for (Binding& each : added)
      each.range = tokens_.accept("-1") ? 0 : tokens_.take_count("a range for each buffer");
  }

  void run() {
    tokens_.accept("TIMED_EXECUTION");
    ScriptPipeline& named = pipelines_.take(tokens_);
    Case& test = input_.test;
    if (!named.shader->index) {
      named.shader->index = size32(test.shaders);
      test.shaders.push_back(
          {test.shaders.empty() ? "compute" : fmt::format("compute{}", test.shaders.size() + 1)});
      input_.sources.push_back(named.shader->source);
    }
    if (!named.index) {
      named.index = size32(test.pipelines);
      test.pipelines.emplace_back(named.pipeline).shader = *named.shader->index;
    }
    Dispatch dispatch{*named.index};
    for (uint32_t& count : dispatch.groups) count = tokens_.take_count("a count of workgroups");
    test.steps.emplace_back(dispatch);
    check_limit("the number of dispatches", test.steps.size(), max_steps);
  }

  void repeat() {
    const uint32_t count = tokens_.take_count("the count");
    if (count == 0) throw BadInput("REPEAT needs a count of at least 1");
    check_limit("the count of a REPEAT", count, max_steps);
    tokens_.end_statement();
    const Tokens body = tokens_;
    for (uint32_t round = 0; round < count; ++round) {
      for (tokens_ = body; tokens_.more_in("REPEAT"); tokens_.end_statement()) {
        if (tokens_.peek() == "REPEAT") throw BadInput("a REPEAT cannot hold another");
        action(tokens_.take("a command"));
      }
      unrolled_ += body.bytes_left() - tokens_.bytes_left();
      check_size("the script with each REPEAT written out", unrolled_, max_source_bytes);
    }
  }

  void copy() {
    const ScriptBuffer& from = buffers_.take(tokens_);
    tokens_.require("TO");
    ScriptBuffer& to = buffers_.take(tokens_);
    if (to.is_bound) throw BadInput("the destination of a COPY cannot be bound");
    if (from.type != to.type || bytes_of(from.index).size() != bytes_of(to.index).size())
      throw BadInput("the two buffers differ in type or size");
    to.copy_of = state_of(from);
  }

  void expect() {
    Expect expect{tokens_.line()};
    const ScriptBuffer& subject = buffers_.take(tokens_);
    expect.type = subject.type;
    expect.subject = expect.other = observe(subject);
    if (tokens_.accept("IDX"))
      take_comparison(tokens_, expect);
    else
      take_other_buffer(expect);
    input_.expects.push_back(std::move(expect));
  }

  void take_other_buffer(Expect& expect) {
    if (tokens_.accept("EQ_BUFFER"))
      expect.test = Expect::EqBuffer;
    else if (tokens_.accept("RMSE_BUFFER"))
      expect.test = Expect::Rmse;
    else if (tokens_.accept("EQ_HISTOGRAM_EMD_BUFFER"))
      expect.test = Expect::Histogram;
    else
      tokens_.require("IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER");
    const ScriptBuffer& other = buffers_.take(tokens_);
    if (other.type != expect.type) throw BadInput("the two buffers differ in type");
    if (expect.test == Expect::Histogram && other.type != parse_data_type("vec4<uint8>", false))
      throw BadInput("histograms need four unsigned 8-bit channels");
    expect.other = observe(other);
    if (expect.test == Expect::EqBuffer) return;
    tokens_.require("TOLERANCE");
    expect.tolerance = take_real(tokens_, "the tolerance");
  }

  const Bytes& bytes_of(uint32_t buffer) const { return input_.test.buffers[buffer].bytes; }

  BufferAt state_of(const ScriptBuffer& buffer) const {
    return buffer.copy_of.value_or(
        BufferAt{buffer.index, buffer.is_written ? size32(input_.test.steps) : 0});
  }

  BufferAt observe(const ScriptBuffer& buffer) {
    const BufferAt state = state_of(buffer);
    if (observed_.insert(state).second) observed_bytes_ += bytes_of(state.buffer).size();
    checkpoints_.insert(state.steps);
    check_size("the size of all that EXPECT lines look at", observed_bytes_, max_memory_bytes);
    check_limit("the number of points between RUNs with an EXPECT", checkpoints_.size(),
                max_checkpoints);
    return state;
  }

  Path file_;
  Tokens tokens_;
  Input input_;
  Names<Source> files_{"file"};
  Names<ScriptShader> shaders_{"shader"};
  Names<ScriptBuffer> buffers_{"buffer"};
  Names<ScriptPipeline> pipelines_{"pipeline"};
  std::set<BufferAt> observed_;
  std::set<uint32_t> checkpoints_;
  uint64_t memory_ = 0;
  uint64_t observed_bytes_ = 0;
  uint64_t unrolled_ = 0;
};

}  // namespace

Input parse_amber(const Path& file) {
  const std::string text = read_source_text(file);
  return Parser(file, text).parse();
}

}  // namespace spvhunt
