#include "spirv/interpreter/graphics/stage.h"

namespace spvhunt {
namespace {

// An invocation may be repeated, even at the same time. Its writes go under another number than
// its reads, so that reading what it writes is the data race that it then would be.
constexpr uint32_t repeated_invocation = 1U << 29;

// Doing one of these twice leaves what doing it once does.
bool is_idempotent(Op op) { return op >= Op::OpAtomicSMin && op <= Op::OpAtomicOr; }

bool writes_memory(const Action& action) {
  const Op op = action.source->op;
  const auto is_in_buffer = [&](size_t index) {
    return index < action.operands.size() && action.operands[index].type->is_pointer() &&
           is_buffer_storage(action.operands[index].type->storage);
  };
  if (action.float_operation != nullptr) return is_in_buffer(1);
  if (op == Op::OpStore || op == Op::OpCopyMemory) return is_in_buffer(0);
  return op == Op::OpImageWrite || (op != Op::OpAtomicLoad && name_of(op).starts_with("OpAtomic"));
}

void write_memory(Machine& machine, const Action& action) { machine.stage->write_memory(action); }

void refuse_write(Machine& machine, const Action& action) {
  unsupported(name_of(machine.program().outline().opcode_of(*action.source)) +
              " on memory, in a stage whose invocations may be repeated");
}

}  // namespace

void check_stage_size(size_t count) {
  if (count > max_stage_size) unsupported("this many vertices or fragments");
}

void refuse_builtin(const Port& port) {
  unsupported("the built-in " + name_of("BuiltIn", word(port.builtin.value_or(spv::BuiltIn::Max))));
}

void adapt_to_stage(Program& program, Action& action) {
  if (program.stage() == StageKind::Compute) return;
  if (program.stage() == StageKind::Geometry) decode_geometry_instruction(action);
  if (program.stage() == StageKind::Fragment) decode_fragment_instruction(program, action);
  if (action.run == nullptr || !writes_memory(action)) return;
  const Op op = action.source->op;
  const bool may_repeat = op == Op::OpStore || op == Op::OpImageWrite || is_idempotent(op);
  action.inner = std::exchange(action.run, may_repeat ? write_memory : refuse_write);
}

StageRun::StageRun(DrawState& state, const ShaderStage& stage)
    : state_(state),
      program_(state.run.program(state.draw.pipeline, stage)),
      interface_(
          stage_interface(program_.outline(), [&](Id id) { return program_.type(id); }, stage)) {}

Cell StageRun::contents_of(Id variable) const {
  for (const GlobalVariable& each : launch_->variables())
    if (each.source->result == variable) return each.contents;
  return poison_cell;
}

void StageRun::prepare(size_t most_lanes, const Stream* before) {
  before_ = before;
  state_.run.outcome.stop.shader = program_.shader();
  launch_.emplace(state_.run, state_.memory, program_,
                  std::max(1U, static_cast<uint32_t>(most_lanes)), GroupShape());
  machine().stage = this;
  for (const Port& port : interface_.inputs)
    if (const Cell contents = contents_of(port.variable); contents != poison_cell)
      inputs_.push_back({&port, contents + port.leaf,
                         before != nullptr ? find_port(before->ports, port) : std::nullopt});
  for (const Port& port : interface_.outputs) {
    const Cell contents = contents_of(port.variable);
    output_cells_.push_back(contents != poison_cell ? contents + port.leaf : poison_cell);
  }
}

void StageRun::start(uint32_t lanes, uint32_t group_size) {
  machine().shape = {group_size};
  const uint32_t first = round_up(state_.next_invocation, group_size);
  state_.next_invocation = first + lanes;
  launch_->start(first, lanes);
  presence.assign(lanes, Certainty::Yes);
}

void StageRun::run_each(size_t count, uint32_t group_size,
                        absl::FunctionRef<void(Lane, size_t)> fill,
                        absl::FunctionRef<void(Lane, size_t)> collect) {
  const size_t batch = size_t{machine().lane_count()} / group_size * group_size;
  for (size_t first = 0; first < count; first += batch) {
    const auto lanes = static_cast<Lane>(std::min(batch, count - first));
    start(lanes, group_size);
    for (Lane lane = 0; lane < lanes; ++lane) fill(lane, first + lane);
    run();
    for (Lane lane = 0; lane < lanes; ++lane) collect(lane, first + lane);
  }
}

void StageRun::finish_pass() {
  if (first_writes_.value_or(writes_) != writes_)
    unsupported("stores that depend on the order of a primitive's vertices, or on where quads lie");
  first_writes_ = std::exchange(writes_, 0);
}

void StageRun::fill(Lane lane, const Corners& corners,
                    absl::FunctionRef<Datum(const Port&)> other) {
  for (const auto& [port, cell, source] : inputs_) {
    if (port->vertices == 0 && !port->is_patch) {
      other(*port).write(machine(), cell, lane, port->type);
      continue;
    }
    if (!source) continue;
    check_case(before_->ports[*source].type->width == port->type->width,
               "an input's type differs from that of its output");
    const auto stride = static_cast<uint32_t>(port->whole->leaves);
    for (uint32_t i = 0; i < std::clamp(port->vertices, 1U, size32(corners)); ++i)
      before_->vertices[corners[i]][*source].write(machine(), cell + i * stride, lane, port->type);
  }
}

Cell StageRun::output_cell(size_t port, uint32_t vertex) const {
  const Port& output = interface_.outputs[port];
  if (output.vertices == 0) return output_cells_[port];
  if (output_cells_[port] == poison_cell || vertex >= output.vertices) return poison_cell;
  return output_cells_[port] + vertex * static_cast<uint32_t>(output.whole->leaves);
}

Vertex StageRun::outputs(Lane lane, uint32_t vertex) {
  Vertex data;
  data.reserve(output_cells_.size());
  for (size_t i = 0; i < output_cells_.size(); ++i)
    data.push_back(
        Datum::read(machine(), output_cell(i, vertex), lane, interface_.outputs[i].type));
  return data;
}

// A write that may not happen leaves its memory open.
void StageRun::write_memory(const Action& action) {
  Machine& machine = this->machine();
  const Lanes all = machine.active;
  for (const Lane& lane : all) {
    if (presence[lane] == Certainty::No) continue;
    uint64_t sum = digest(std::as_bytes(std::span(machine.global_ids[lane])), word(presence[lane]));
    for (const Register& operand : action.operands)
      for (Cell cell = operand.first; cell < operand.first + operand.leaves(); ++cell) {
        const uint64_t held[] = {machine.bits(cell)[lane], machine.doubt(cell, lane)};
        sum = digest(std::as_bytes(std::span(held)), sum);
      }
    writes_ += sum;
    if (first_writes_) continue;

    std::vector<Mark> marks;
    const Register value = action.operands.back();
    if (presence[lane] == Certainty::Maybe) {
      if (action.source->op == Op::OpImageWrite) unsupported("an image write that may be skipped");
      for (uint32_t i = 0; i < value.leaves(); ++i)
        marks.push_back(std::exchange(machine.marks(value.first + i)[lane], open_mark));
    }
    machine.active = {&lane, 1};
    machine.invocations[lane] += repeated_invocation;
    action.inner(machine, action);
    machine.invocations[lane] -= repeated_invocation;
    for (uint32_t i = 0; i < marks.size(); ++i) machine.marks(value.first + i)[lane] = marks[i];
  }
  machine.active = all;
  if (!action.result.type) return;
  for (const Lane lane : all) machine.set(action.result.first, lane, 0, open_mark);
}

}  // namespace spvhunt
