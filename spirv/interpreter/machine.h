// The state of the invocations that run in lockstep, one in each lane.
#pragma once

#include "spirv/interpreter/parallel/ordering.h"
#include "spirv/interpreter/program.h"

namespace spvhunt {

class BufferMemory;
class Run;
class StageRun;
struct ModuleTrace;

class Machine {
 public:
  Machine(const Program& program, uint32_t lane_count, uint64_t poison_bits);

  const Program& program() const { return program_; }
  uint32_t lane_count() const { return lane_count_; }
  uint64_t poison_bits() const { return poison_bits_; }
  // Makes room for the cells that the program has by now.
  void grow();

  uint64_t* bits(Cell cell) { return bits_.data() + size_t{cell} * lane_count_; }
  Mark* marks(Cell cell) { return marks_.data() + size_t{cell} * lane_count_; }
  Mark doubt(Cell cell, Lane lane) { return marks(cell)[lane] & doubts; }
  Column column(Cell cell, Type type) { return {bits(cell), marks(cell), type->width}; }

  MarkedBits get(Cell cell, Lane lane) { return {bits(cell)[lane], marks(cell)[lane]}; }
  void set(Cell cell, Lane lane, uint64_t value, Mark mark = 0) {
    bits(cell)[lane] = value;
    marks(cell)[lane] = mark;
  }
  void copy(Cell to, Cell from, Lane lane) {
    bits(to)[lane] = bits(from)[lane];
    marks(to)[lane] = marks(from)[lane];
  }
  void copy(Cell to, Cell from, uint32_t count, Lanes lanes);
  // In the active lanes.
  void make_poison(Register target);

  // For a use that poison makes undefined behaviour, such as "an index".
  uint64_t known_bits(Cell cell, Lane lane, const char* use) {
    if (doubt(cell, lane) != 0) halt_on_doubt(cell, lane, use);
    return bits(cell)[lane];
  }

  Lanes active;
  Reals reals;
  // Set by a Launch.
  Run* run = nullptr;
  StageRun* stage = nullptr;  // in a draw
  GroupShape shape;
  Convergence convergence;
  Ordering ordering;
  BufferMemory* memory = nullptr;
  ModuleTrace* trace = nullptr;
  bool record = false;
  uint64_t steps_left = 0;
  uint32_t call_depth = 0;
  // Each lane's number in the step, and how a report names it: by its GlobalInvocationId, for one.
  std::vector<uint32_t> invocations;
  std::vector<Extent> global_ids;
  // The lanes that OpKill or OpTerminateInvocation has ended.
  std::vector<Lane> ended;

 private:
  [[noreturn]] void halt_on_doubt(Cell cell, Lane lane, const char* use);

  const Program& program_;
  uint32_t lane_count_;
  uint64_t poison_bits_;
  std::vector<uint64_t> bits_;
  std::vector<Mark> marks_;
};

// Runs a function in the active lanes. What it returns goes to `result`.
void run_routine(Machine& machine, const Routine& routine, Register result);

void store_through(Machine& machine, Register pointer, Register value, const Action& action);
MemoryClass memory_class_of(spv::StorageClass storage);

// Under RelaxedPrecision an integer may be cut to 16 bits, and a float to less than half precision.
// The reference goes on only where that cannot change it.
void check_relaxed_range(Machine& machine, Register value, Lanes lanes);

// Adds what an id holds in those lanes to the trace.
void record_value(Machine& machine, Id id, Register value, Lanes lanes);

}  // namespace spvhunt
