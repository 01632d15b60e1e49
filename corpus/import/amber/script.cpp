#include "corpus/import/amber/script.h"

#include "corpus/import/amber/parser.h"
#include "corpus/import/limits.h"

namespace spvhunt {
namespace amber {
namespace {

// Each costs a run of the script up to there, on every route.
constexpr size_t max_checkpoints = 100;

constexpr const char* passthrough = R"(#version 450
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
)";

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

}  // namespace

Input Parser::parse() {
  try {
    for (; tokens_.skip_lines(); tokens_.end_statement()) statement(tokens_.take("a command"));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: line {}: {}", file_.string(), tokens_.line(), error.what()));
  }
  if (input_.test.steps.empty()) throw BadInput(file_.string() + ": the script has no RUN");
  return std::move(input_);
}

void Parser::statement(const std::string& command) {
  if (command == "SHADER") return shader();
  if (command == "BUFFER") return buffer();
  if (command == "IMAGE") return image();
  if (command == "SAMPLER") return sampler();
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
    if (tokens_.take("the name") == "robustBufferAccess")
      input_.test.features.insert("robustBufferAccess");
  } else {
    action(command);
  }
}

void Parser::action(const std::string& command) {
  if (command == "RUN") return run();
  if (command == "EXPECT") return expect();
  if (command == "COPY") return copy();
  if (command.starts_with("CLEAR")) return clear_command(command);
  not_supported(fmt::format("the command {:.40}", command));
}

Source Parser::inline_text(std::string_view block) {
  tokens_.end_statement();
  const uint32_t first_line = tokens_.line() + 1;
  return {.file = file_, .contents = tokens_.take_text(block), .first_line = first_line};
}

void Parser::shader() {
  std::optional<StageKind> kind;
  if (!tokens_.accept("multi")) kind = take_enumerant<StageKind>(tokens_, "a type of shader");
  ScriptShader& declared = shaders_.add(shaders_.take_name(tokens_));
  declared.kind = kind;
  Source& source = declared.source;
  if (kind == StageKind::Vertex && tokens_.accept("PASSTHROUGH")) {
    source = {Language::Glsl, file_, passthrough, tokens_.line(), std::nullopt, *kind};
    return;
  }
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
  source.stage = kind.value_or(StageKind::Compute);
}

void Parser::buffer() {
  const std::string name = buffers_.take_name(tokens_);
  ScriptBuffer& buffer = buffers_.add(name);
  if (tokens_.accept("FORMAT")) {
    take_format(buffer);
    while (accept_image_option()) {
    }
    if (tokens_.peek() == "FILE") not_supported("FILE PNG");
    // The pipeline that it is attached to gives it a size.
    buffer.index = add_buffer(name, {});
    return;
  }
  tokens_.require("DATA_TYPE");
  const std::string type = tokens_.take("the data type");
  const bool is_std140 = !tokens_.accept("STD430") && tokens_.accept("STD140");
  buffer.type = parse_data_type(type, is_std140);
  if (contains(type, '_')) buffer.format = type;
  if (Tokens ahead = tokens_; ahead.accept("WIDTH")) {
    const uint32_t width = ahead.take_count("the width");
    ahead.require("HEIGHT");
    buffer.shape = {.extent = {width, ahead.take_count("the height"), 1}};
  }
  buffer.index = add_buffer(name, take_contents(tokens_, buffer.type, file_.parent_path()));
}

uint32_t Parser::add_buffer(std::string name, Bytes bytes) {
  memory_ += bytes.size();
  check_size("the size of all buffers", memory_, max_memory_bytes);
  input_.test.buffers.push_back({std::move(name), std::move(bytes)});
  return size32(input_.test.buffers) - 1;
}

void Parser::repeat() {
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

void Parser::copy() {
  ScriptBuffer& from = buffers_.take(tokens_);
  tokens_.require("TO");
  ScriptBuffer& to = buffers_.take(tokens_);
  if (to.is_bound) throw BadInput("the destination of a COPY cannot be bound");
  if (from.type != to.type ||
      (!bytes_of(to).empty() && bytes_of(from).size() != bytes_of(to).size()))
    throw BadInput("the two buffers differ in type or size");
  to.shape = from.shape;
  to.copy_of = state_of(from);
}

void Parser::expect() {
  Expect expect{tokens_.line()};
  ScriptBuffer& subject = buffers_.take(tokens_);
  expect.type = subject.type;
  expect.subject = expect.other = observe(subject);
  if (!tokens_.accept("IDX")) {
    take_other_buffer(expect);
  } else if (!names_pixels(tokens_)) {
    take_comparison(tokens_, expect);
  } else {
    if (!subject.shape) throw BadInput("the buffer has no width and height");
    take_pixels(tokens_, format_of(subject), subject.shape->extent, expect);
  }
  input_.expects.push_back(std::move(expect));
}

void Parser::take_other_buffer(Expect& expect) {
  if (tokens_.accept("EQ_BUFFER"))
    expect.test = Expect::EqBuffer;
  else if (tokens_.accept("RMSE_BUFFER"))
    expect.test = Expect::Rmse;
  else if (tokens_.accept("EQ_HISTOGRAM_EMD_BUFFER"))
    expect.test = Expect::Histogram;
  else
    tokens_.require("IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER");
  ScriptBuffer& other = buffers_.take(tokens_);
  if (other.type != expect.type) throw BadInput("the two buffers differ in type");
  if (expect.test == Expect::Histogram && other.type != parse_data_type("vec4<uint8>", false))
    throw BadInput("histograms need four unsigned 8-bit channels");
  expect.other = observe(other);
  if (expect.test == Expect::EqBuffer) return;
  tokens_.require("TOLERANCE");
  expect.tolerance.amount = take_real(tokens_, "the tolerance");
}

BufferAt Parser::state_of(ScriptBuffer& buffer) const {
  buffer.is_used = true;
  return buffer.copy_of.value_or(
      BufferAt{buffer.index, buffer.is_written ? size32(input_.test.steps) : 0});
}

BufferAt Parser::observe(ScriptBuffer& buffer) {
  const BufferAt state = state_of(buffer);
  if (observed_.insert(state).second)
    observed_bytes_ += input_.test.buffers[state.buffer].bytes.size();
  checkpoints_.insert(state.steps);
  check_size("the size of all that EXPECT lines look at", observed_bytes_, max_memory_bytes);
  check_limit("the number of points between RUNs with an EXPECT", checkpoints_.size(),
              max_checkpoints);
  return state;
}

}  // namespace amber

Input parse_amber(const Path& file) {
  const std::string text = read_source_text(file);
  return amber::Parser(file, text).parse();
}

}  // namespace spvhunt
