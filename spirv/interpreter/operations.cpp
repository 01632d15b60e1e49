// Runs the rows of spirv/semantics.

#include "spirv/interpreter/machine.h"
#include "spirv/semantics/remainders.h"

namespace spvhunt {
namespace {

[[noreturn]] void halt_on_division(Machine& machine, const Batch& batch, Cell divisor, Lane lane) {
  if (machine.known_bits(divisor, lane, "a divisor") == 0)
    throw Halt{true, "division by zero", lane};
  if ((batch.operands[0].marks[lane] & open_mark) != 0)
    unsupported("a value on which implementations may differ, divided by -1");
  Halt overflow{true, "the most negative value is divided by -1", lane};
  if ((batch.operands[0].marks[lane] & poison_mark) != 0)
    overflow.poison_bits = batch.operands[0].bits[lane];
  throw Halt(overflow);
}

void run_operation(Machine& machine, const Action& action) {
  const Operation& operation = *action.operation;
  const Type type =
      operation.typing.gives_pair() ? action.result.type->part(0) : action.result.type;
  Batch batch{.lanes = machine.active, .poison_bits = machine.poison_bits()};
  for (uint32_t component = 0; component < type->count; ++component) {
    for (size_t i = 0; i < action.operands.size(); ++i) {
      const Register& operand = action.operands[i];
      batch.operands[i] =
          machine.column(operand.first + (operand.type->is_vector() ? component : 0), operand.type);
    }
    batch.result = machine.column(action.result.first + component, type);
    if (const Lane* lane = operation.kernel(batch))
      halt_on_division(machine, batch, action.operands[1].first + component, *lane);
    if (operation.second_kernel == nullptr) continue;
    batch.result = machine.column(action.result.first + type->count + component, type);
    operation.second_kernel(batch);
  }
}

bool wraps(Op op, Int a, Int b, Int result, bool as_signed) {
  const auto wide = [&](Int value) {
    return as_signed ? static_cast<__uint128_t>(value.as_signed()) : __uint128_t{value.bits};
  };
  switch (op) {
    case Op::OpIAdd: return wide(a) + wide(b) != wide(result);
    case Op::OpISub: return wide(a) - wide(b) != wide(result);
    case Op::OpIMul: return wide(a) * wide(b) != wide(result);
    case Op::OpShiftLeftLogical: return b.bits < a.width && wide(a) << b.bits != wide(result);
    default: return a.is_signed_min();  // OpSNegate and SAbs
  }
}

// `details` says whether signed and whether unsigned wrapping is ruled out.
void run_without_wrap(Machine& machine, const Action& action) {
  run_operation(machine, action);
  for (uint32_t component = 0; component < action.result.type->count; ++component)
    for (const Lane lane : machine.active) {
      const auto read = [&](Register each) {
        return Int{machine.known_bits(each.first + component, lane, "a value that must not wrap"),
                   each.type->width};
      };
      for (const bool as_signed : {true, false})
        if (action.details[as_signed ? 0 : 1] != 0 &&
            wraps(action.source->op, read(action.operands.front()), read(action.operands.back()),
                  read(action.result), as_signed))
          throw Halt{true, "the result wraps against its decoration", lane};
    }
}

}  // namespace

void decode_operation(Program& program, Action& action) {
  const Instruction& source = *action.source;
  const Outline& outline = program.outline();
  action.operation = find_operation(outline.opcode_of(source));
  if (action.operation == nullptr) return;
  if (const Operation* full = find_full_remainder(source.op);
      full != nullptr && program.enables("maintenance8"))
    action.operation = full;
  for (size_t i = source.op == Op::OpExtInst ? 2 : 0; i < source.operands.size(); ++i)
    action.operands.push_back(program.register_of(source.operands[i]));
  action.run = run_operation;
  for (const auto decoration : {spv::Decoration::NoSignedWrap, spv::Decoration::NoUnsignedWrap}) {
    const bool present = outline.decoration(source.result, decoration).has_value();
    action.details.push_back(present ? 1 : 0);
    if (present) action.run = run_without_wrap;
  }
}

}  // namespace spvhunt
