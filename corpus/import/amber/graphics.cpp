// The state of graphics pipelines, clears and draws.

#include <bit>

#include "corpus/import/amber/parser.h"
#include "corpus/import/limits.h"
#include "spirv/images/texels.h"

namespace spvhunt::amber {
namespace {

constexpr uint64_t max_cells = 1 << 18;

[[noreturn]] void refuse_size(const Buffer& attachment) {
  throw BadInput(fmt::format("\"{:.40}\" is attached with two sizes", attachment.name));
}

}  // namespace

bool Parser::graphics_state(const std::string& command, ScriptPipeline& into) {
  if (command == "FRAMEBUFFER_SIZE") {
    into.size[0] = tokens_.take_count("the width");
    into.size[1] = tokens_.take_count("the height");
  } else if (command == "VERTEX_DATA") {
    vertex_data(into);
  } else if (command == "INDEX_DATA") {
    into.indices = &buffers_.take(tokens_);
    const DataType& type = into.indices->type;
    if (type.number.kind == NumberType::Float || type.number.width > 32 ||
        type.values_in_item() != 1)
      throw BadInput("an index is an integer of at most 32 bits");
  } else if (command == "PATCH_CONTROL_POINTS") {
    into.patch_points = tokens_.take_count("the count");
  } else if (command == "DEPTH") {
    depth_state(into);
  } else {
    return command == "POLYGON_MODE" && tokens_.accept("fill");
  }
  return true;
}

void Parser::depth_state(ScriptPipeline& into) {
  bool tests = false;
  bool writes = false;
  CompareOp comparison = CompareOp::Always;
  while (tokens_.more_in("DEPTH")) {
    const std::string option = tokens_.take("an option");
    if (option == "TEST" || option == "WRITE")
      (option == "TEST" ? tests : writes) = take_switch(tokens_);
    else if (option == "COMPARE_OP")
      comparison = take_enumerant<CompareOp>(tokens_, "a comparison");
    else if (option != "CLAMP" || take_switch(tokens_))
      not_supported(fmt::format("{:.40} in DEPTH", option));
  }
  if (tests && !writes) not_supported("a depth test without WRITE on");
  into.depth_test = tests ? std::optional(comparison) : std::nullopt;
}

void Parser::vertex_data(ScriptPipeline& into) {
  ScriptBuffer& buffer = buffers_.take(tokens_);
  buffer.is_bound = true;
  tokens_.require("LOCATION");
  VertexAttribute attribute{tokens_.take_count("the location")};
  ScriptBuffer read_as{.type = buffer.type, .format = buffer.format};
  while (!tokens_.peek().empty()) {
    if (tokens_.accept("FORMAT")) {
      take_format(read_as);
    } else if (tokens_.accept("OFFSET")) {
      attribute.offset = tokens_.take_count("the offset");
    } else if (tokens_.accept("STRIDE")) {
      attribute.stride = tokens_.take_count("the stride");
    } else {
      tokens_.require("RATE");
      attribute.per_instance = tokens_.accept("instance");
      if (!attribute.per_instance) tokens_.require("vertex");
    }
  }
  attribute.format = format_of(read_as).format;
  if (attribute.stride == 0) attribute.stride = static_cast<uint32_t>(read_as.type.item_bytes());
  std::erase_if(into.attributes,
                [&](const auto& old) { return old.use.location == attribute.location; });
  into.attributes.push_back({attribute, &buffer});
}

void Parser::size_attachments(ScriptPipeline& into) {
  if (!into.stages.contains(StageKind::Vertex)) throw BadInput("the pipeline has no vertex shader");
  if (into.colors.empty()) {
    constexpr const char* usual = "framebuffer";
    constexpr const char* format = "B8G8R8A8_UNORM";
    if (!buffers_.has(usual))
      buffers_.add(usual) = {add_buffer(usual, {}), parse_data_type(format, false), format};
    into.colors[0] = &buffers_.at(usual);
    into.colors[0]->is_bound = into.colors[0]->is_written = true;
  }
  if (into.colors.rbegin()->first != into.colors.size() - 1)
    not_supported("a gap between the locations of colour attachments");
  const Image shape{.extent = into.size};
  const auto give_size = [&](ScriptBuffer& buffer) {
    if (buffer.shape == shape) return;
    if (buffer.is_used) refuse_size(input_.test.buffers[buffer.index]);
    // As in Amber, the framebuffer's size wins over an IMAGE's own.
    buffer.shape = shape;
    const size_t size = zeroed(buffer.type, count_texels(shape)).size();
    memory_ = memory_ - bytes_of(buffer).size() + size;
    bytes_of(buffer).resize(size);
    check_size("the size of all buffers", memory_, max_memory_bytes);
  };
  for (const auto& [location, buffer] : into.colors) give_size(*buffer);
  if (into.depth != nullptr) give_size(*into.depth);
}

void Parser::clear_command(const std::string& command) {
  if (!contains(std::array{"CLEAR", "CLEAR_COLOR", "CLEAR_DEPTH"}, command))
    not_supported(fmt::format("the command {:.40}", command));
  ScriptPipeline& named = pipelines_.take(tokens_);
  if (!named.is_graphics) throw BadInput(command + " needs a graphics pipeline");
  if (command == "CLEAR_COLOR") {
    for (double& each : named.clear_color)
      each = static_cast<double>(take_value(tokens_, {NumberType::Unsigned, 8})) / 255;
  } else if (command == "CLEAR_DEPTH") {
    named.clear_depth = take_real(tokens_, "the depth");
    if (std::isnan(named.clear_depth) || named.clear_depth < 0 || named.clear_depth > 1)
      throw BadInput("a depth lies between 0 and 1");
  } else {
    for (const auto& [location, buffer] : named.colors) clear(*buffer, named.clear_color);
    if (named.depth != nullptr) clear(*named.depth, {named.clear_depth});
  }
}

// No step clears. What was in use is left as it is, and a new image goes on under the name.
void Parser::clear(ScriptBuffer& buffer, std::array<double, 4> values) {
  const FormatInfo& format = format_of(buffer);
  if (format.is_integer() && values != std::array<double, 4>{})
    not_supported("clearing integers to anything but 0");
  Texel texel;
  std::ranges::transform(values, texel.begin(), [](double each) {
    return Interval::exactly(static_cast<double>(static_cast<float>(each)));
  });
  ExpectedBuffer one{Bytes(format.bytes), std::vector(format.bytes, ByteState::Exact)};
  write_texel(format, texel, one, 0);
  if (buffer.is_used) {
    const std::vector<Buffer>& all = input_.test.buffers;
    const std::string& name = all[buffer.index].name;
    buffer.index = add_buffer(fmt::format("{}#{}", name.substr(0, name.find('#')), all.size()),
                              bytes_of(buffer));
    buffer.view.reset();
    buffer.is_used = false;
  }
  Bytes& bytes = bytes_of(buffer);
  for (size_t at = 0; at < bytes.size(); ++at) bytes[at] = one.bytes[at % format.bytes];
}

// With the vertices that Amber makes, in floats as it computes them.
DrawCommand Parser::draw_cells(const ScriptPipeline& named, Graphics& graphics, bool is_grid) {
  const auto take_pair = [&](const char* keyword, float origin) {
    tokens_.require(keyword);
    std::array<float, 2> pair{};
    for (size_t i = 0; i < 2; ++i)
      pair[i] = static_cast<float>(take_real(tokens_, "a number of pixels")) /
                    static_cast<float>(named.size[i]) * 2 +
                origin;
    return pair;
  };
  const std::array start = take_pair("POS", -1);
  const std::array size = take_pair("SIZE", 0);
  std::array<uint32_t, 2> cells{1, 1};
  if (is_grid) {
    tokens_.require("CELLS");
    for (uint32_t& each : cells) each = tokens_.take_count("a count of cells");
    if (contains(cells, 0U)) throw BadInput("a grid needs at least one cell");
    check_limit("the number of cells", uint64_t{cells[0]} * cells[1], max_cells);
  }
  using Corners = std::vector<std::array<uint32_t, 2>>;
  const Corners corners = is_grid ? Corners{{1, 1}, {0, 1}, {0, 0}, {1, 1}, {0, 0}, {1, 0}}
                                  : Corners{{0, 1}, {0, 0}, {1, 1}, {1, 0}};
  Words vertices;
  const auto add = [&](size_t axis, uint32_t line) {
    vertices.push_back(std::bit_cast<uint32_t>(
        start[axis] + size[axis] / static_cast<float>(cells[axis]) * static_cast<float>(line)));
  };
  for (uint32_t row = 0; row < cells[1]; ++row)
    for (uint32_t column = 0; column < cells[0]; ++column)
      for (const auto& [right, down] : corners) {
        add(0, column + right);
        add(1, row + down);
      }
  const uint32_t buffer =
      add_buffer(fmt::format("vertices#{}", input_.test.buffers.size()), to_bytes(vertices));
  graphics.attributes = {{.format = formats::rg32_float, .buffer = buffer, .stride = 8}};
  graphics.topology = is_grid ? Topology::Triangles : Topology::TriangleStrip;
  return {.count = size32(vertices) / 2};
}

// A case's indices are 32 bits wide.
uint32_t Parser::use_as_indices(ScriptBuffer& buffer) {
  const uint32_t width = buffer.type.number.width;
  if (width == 32) return use_as_buffer(buffer);
  if (buffer.is_written) not_supported("a storage buffer of narrow indices");
  Words wide;
  for (size_t at = 0; at < bytes_of(buffer).size(); at += width / 8)
    wide.push_back(static_cast<uint32_t>(load_bits(bytes_of(buffer), at, width)));
  return add_buffer(fmt::format("indices#{}", input_.test.buffers.size()), to_bytes(wide));
}

void Parser::draw_array(const ScriptPipeline& named, Graphics& graphics, Draw& draw) {
  tokens_.require("AS");
  graphics.topology = take_enumerant<Topology>(tokens_, "a topology");
  if (graphics.topology == Topology::Patches) graphics.patch_points = named.patch_points;
  for (const auto& [use, buffer] : named.attributes)
    graphics.attributes.emplace_back(use).buffer = use_as_buffer(*buffer);
  if (named.attributes.empty()) throw BadInput("DRAW_ARRAY needs VERTEX_DATA");
  DrawCommand& command = draw.commands.emplace_back(DrawCommand{.count = 0});
  const ScriptBuffer* counted = named.attributes[0].buffer;
  while (!tokens_.peek().empty()) {
    if (tokens_.accept("INDEXED")) {
      if (named.indices == nullptr) throw BadInput("INDEXED needs INDEX_DATA");
      draw.indices = use_as_indices(*named.indices);
      counted = named.indices;
    } else if (tokens_.accept("START_IDX")) {
      command.first = tokens_.take_count("the start");
    } else if (tokens_.accept("START_INSTANCE")) {
      command.first_instance = tokens_.take_count("the instance");
    } else if (tokens_.accept("INSTANCE_COUNT")) {
      command.instances = tokens_.take_count("the count");
    } else {
      tokens_.require("COUNT");
      command.count = tokens_.take_count("the count");
    }
  }
  const uint64_t items = bytes_of(*counted).size() / counted->type.item_bytes();
  if (uint64_t{command.first} + command.count > items)
    throw BadInput("START_IDX and COUNT reach past the end of the data");
  if (command.count == 0) command.count = static_cast<uint32_t>(items) - command.first;
  // Amber starts at the first index, and adds START_IDX to each.
  if (draw.indices) command.vertex_offset = static_cast<int32_t>(std::exchange(command.first, 0));
}

Draw Parser::draw(const ScriptPipeline& named) {
  Graphics graphics;
  const auto attach_image = [&](ScriptBuffer& buffer) {
    if (buffer.shape != Image{.extent = named.size}) refuse_size(input_.test.buffers[buffer.index]);
    return use_as_image(buffer);
  };
  for (const auto& [location, buffer] : named.colors)
    graphics.colors.push_back(attach_image(*buffer));
  if (named.depth != nullptr && named.depth_test) {
    graphics.depth = attach_image(*named.depth);
    graphics.depth_test = *named.depth_test;
  }
  Draw draw;
  if (tokens_.accept("DRAW_ARRAY")) {
    draw_array(named, graphics, draw);
  } else {
    const bool is_grid = tokens_.accept("DRAW_GRID");
    if (!is_grid) tokens_.require("DRAW_RECT");
    draw.commands = {draw_cells(named, graphics, is_grid)};
  }
  draw.pipeline = add_pipeline(named, std::move(graphics));
  return draw;
}

}  // namespace spvhunt::amber
