// Vertex input, the vertex stage and primitive assembly.

#include "spirv/interpreter/graphics/stage.h"

namespace spvhunt {
namespace {

using spv::BuiltIn;

struct VertexCall {
  uint32_t vertex;
  uint32_t instance;
  uint32_t command;
  // One that no primitive needs may be left out.
  Certainty runs = Certainty::Maybe;
};

void note_read(Outcome& outcome, uint32_t buffer, size_t offset, size_t size) {
  if (outcome.buffer_traces.empty()) return;
  std::fill_n(outcome.buffer_traces[buffer].read.begin() + static_cast<ptrdiff_t>(offset), size,
              true);
}

uint32_t vertex_index(DrawState& state, const DrawCommand& command, uint32_t at) {
  const uint32_t place = command.first + at;
  if (!state.draw.indices) return place;
  Outcome& outcome = state.run.outcome;
  const std::optional<uint32_t> index = outcome.buffers[*state.draw.indices].word_at(place);
  // Every device takes 24 bits.
  if (!index || *index >= 1 << 24) unsupported("an index that is open, or above 2^24 - 1");
  note_read(outcome, *state.draw.indices, size_t{place} * 4, 4);
  return *index + word(command.vertex_offset);
}

// An index that an instance repeats is shaded once.
void add_instance(DrawState& state, uint32_t command_index, uint32_t instance,
                  std::vector<VertexCall>& calls, std::vector<Primitive>& primitives) {
  const Graphics& graphics = state.graphics;
  const DrawCommand& command = state.draw.commands[command_index];
  std::unordered_map<uint32_t, uint32_t> known;
  Words call_of;
  for (uint32_t at = 0; at < command.count; ++at) {
    const uint32_t vertex = vertex_index(state, command, at);
    const auto [entry, is_new] = known.try_emplace(vertex, size32(calls));
    if (is_new) calls.push_back({vertex, instance, command_index});
    call_of.push_back(entry->second);
  }
  const bool sees_adjacency = graphics.later_stages.size() > 1;
  uint32_t id = 0;
  for (Corners& corners : assemble(graphics.topology, command.count, graphics.patch_points)) {
    if (!sees_adjacency) corners = without_adjacency(corners);
    for (uint32_t& corner : corners) {
      corner = call_of[corner];
      calls[corner].runs = Certainty::Yes;
    }
    primitives.push_back({.faces = {corners}, .id = id++});
  }
}

Datum fetch(DrawState& state, const VertexCall& call, const Port& port) {
  const std::vector<VertexAttribute>& all = state.graphics.attributes;
  const auto attribute = std::ranges::find(all, port.location, &VertexAttribute::location);
  check_case(attribute != all.end(), "a vertex input has no attribute");
  const FormatInfo& format = format_info(attribute->format);
  if (port.type->width != 32) unsupported("a vertex input that is not of 32 bits");
  check_case(port.type->is_float() != format.is_integer(),
             "a vertex input has another type than its attribute");
  const ExpectedBuffer& buffer = state.run.outcome.buffers[attribute->buffer];
  const uint64_t element = attribute->per_instance ? call.instance : call.vertex;
  const uint64_t offset = attribute->offset + element * attribute->stride;
  check_case(offset + format.bytes <= buffer.bytes.size(),
             "an attribute is fetched from past the end of its buffer");
  note_read(state.run.outcome, attribute->buffer, offset, format.bytes);
  return Datum::within(read_texel(format, buffer, static_cast<uint32_t>(offset))[port.component],
                       port.type);
}

Datum input(DrawState& state, const VertexCall& call, const Port& port) {
  if (!port.builtin) return fetch(state, call, port);
  const DrawCommand& command = state.draw.commands[call.command];
  switch (*port.builtin) {
    case BuiltIn::VertexIndex: return Datum::exact(call.vertex);
    case BuiltIn::InstanceIndex: return Datum::exact(call.instance);
    case BuiltIn::BaseVertex:
      return Datum::exact(state.draw.indices ? word(command.vertex_offset) : command.first);
    case BuiltIn::BaseInstance: return Datum::exact(command.first_instance);
    case BuiltIn::DrawIndex: return Datum::exact(state.draw.indirect ? call.command : 0);
    default: refuse_builtin(port);
  }
}

}  // namespace

Stream shade_vertices(DrawState& state, const ShaderStage& stage) {
  StageRun run(state, stage);
  Stream stream{run.interface().outputs};
  std::vector<VertexCall> calls;
  size_t total = 0;
  for (uint32_t i = 0; i < state.draw.commands.size(); ++i) {
    const DrawCommand& command = state.draw.commands[i];
    check_stage_size(total += size_t{command.count} * command.instances);
    for (uint32_t instance = 0; command.count != 0 && instance < command.instances; ++instance)
      add_instance(state, i, command.first_instance + instance, calls, stream.primitives);
  }
  run.prepare(std::min(calls.size(), wanted_stage_lanes), nullptr);
  run.run_each(
      calls.size(), 1,
      [&](Lane lane, size_t index) {
        const VertexCall& call = calls[index];
        run.machine().global_ids[lane] = {call.vertex, call.instance, call.command};
        run.presence[lane] = call.runs;
        run.fill(lane, {}, [&](const Port& port) { return input(state, call, port); });
      },
      [&](Lane lane, size_t /*index*/) { stream.vertices.push_back(run.outputs(lane)); });
  return stream;
}

}  // namespace spvhunt
