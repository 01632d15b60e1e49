// Runs the rows of spirv/semantics/floats.

#include "spirv/grammar/newer.h"
#include "spirv/interpreter/machine.h"
#include "spirv/semantics/floats/float_operation.h"

namespace spvhunt {
namespace {

// The scalar of a scalar, a vector or a matrix.
Type leaf_of(Type type) {
  return type->kind == TypeKind::Matrix ? type->element->element : type->scalar();
}

// The instruction's own share of the entry point's controls. `details[0]` says NoContraction,
// `details[1]` that no control applies, and `details[2]`, if it is there, holds FPFastMathMode.
FloatRules rules_for(const Machine& machine, const Action& action, uint32_t width) {
  FloatRules rules = machine.reals.controls()[width];
  if (action.details[1] != 0) return {width};
  const Respects respects = action.float_operation->respects;
  rules.is_precise |= action.details[0] != 0;
  if (action.details.size() > 2) {
    rules.is_precise = (action.details[2] & newer::rearrange) == 0;
    rules.keeps_specials &= (action.details[2] & newer::ignore_specials) == 0;
  }
  rules.keeps_specials &= respects == Respects::Specials || respects == Respects::Everything;
  if (respects != Respects::Denormals && respects != Respects::Everything)
    rules.denormals = Denormals::Either;
  if (action.source->op == Op::OpExtInst) rules.rounding = Rounding::Either;
  return rules;
}

class FloatRun {
 public:
  // A pair's members are given apart. `second` has no type for any other result.
  FloatRun(Machine& machine, const Action& action, std::span<const Register> operands,
           Register first, Register second)
      : machine_(machine),
        row_(*action.float_operation),
        operands_(operands),
        first_(first),
        second_(second),
        call_{Arithmetic(rules_for(
                  machine, action,
                  leaf_of(leaf_of(first.type)->is_float() ? first.type : operands[0].type)->width)),
              first.type} {
    for (size_t i = 0; i < operands.size(); ++i) {
      call_.operand_types[i] = operands[i].type;
      const Type leaf = leaf_of(operands[i].type);
      readers_.emplace_back(leaf->is_float() ? rules_for(machine, action, leaf->width)
                                             : FloatRules());
    }
    // A conversion keeps specials only as far as both widths do.
    result_keeps_specials_ = !leaf_of(first.type)->is_float() ||
                             machine.reals.controls()[leaf_of(first.type)->width].keeps_specials;
  }

  void run() {
    const uint32_t calls = row_.takes_whole_values ? 1 : first_.leaves();
    for (uint32_t component = 0; component < calls; ++component)
      for (const Lane lane : machine_.active) run(component, lane);
  }

 private:
  void run(uint32_t component, Lane lane) {
    Mark poison = 0;
    for (size_t i = 0; i < operands_.size(); ++i) {
      const Register from = operands_[i];
      const Cell start = from.first + (from.leaves() > 1 ? component : 0);
      const uint32_t count = row_.takes_whole_values ? from.leaves() : 1;
      for (uint32_t leaf = 0; leaf < count; ++leaf) {
        poison |= machine_.marks(start + leaf)[lane] & poison_mark;
        read(start + leaf, lane, leaf_of(from.type), readers_[i], inputs_[i][leaf]);
      }
      call_.operands[i] = std::span(inputs_[i]).first(count);
    }
    const uint32_t count = row_.takes_whole_values ? first_.leaves() : 1;
    call_.result = std::span(outputs_).first(count + (second_.type ? 1 : 0));
    std::ranges::fill(call_.result, Component());
    row_.evaluate(call_);
    if (const char* reason = std::exchange(call_.undefined, nullptr);
        reason != nullptr && poison == 0) {
      if (call_.is_surely_undefined) throw Halt{true, reason, lane};
      unsupported(std::string("a case in which it may be that ") + reason);
    }
    for (uint32_t leaf = 0; leaf < count; ++leaf)
      write(first_.first + component + leaf, lane, leaf_of(first_.type), outputs_[leaf], poison);
    if (second_.type)
      write(second_.first + component, lane, leaf_of(second_.type), outputs_[1], poison);
  }

  void read(Cell cell, Lane lane, Type leaf, const Arithmetic& reader, Component& into) {
    const MarkedBits held{machine_.bits(cell)[lane], machine_.marks(cell)[lane]};
    if (leaf->is_float())
      into.real = reader.read(machine_.reals.read(held, leaf->width));
    else
      into.integer =
          (held.mark & open_mark) == 0 ? std::optional(Int{held.bits, leaf->width}) : std::nullopt;
  }

  void write(Cell cell, Lane lane, Type leaf, Component& value, Mark poison) {
    MarkedBits held{0, open_mark};
    if (leaf->is_float() && (result_keeps_specials_ || value.real.is_finite())) {
      value.real.zero_has_sign &= result_keeps_specials_;
      held = machine_.reals.write(value.real, leaf->width);
    } else if (value.integer) {
      held = {value.integer->bits & low_bits(leaf->width), 0};
    }
    machine_.set(cell, lane, held.bits, poison == 0 ? held.mark : (held.mark & doubts) | poison);
  }

  Machine& machine_;
  const FloatOperation& row_;
  std::span<const Register> operands_;
  Register first_;
  Register second_;
  FloatCall call_;
  absl::InlinedVector<Arithmetic, 3> readers_;
  bool result_keeps_specials_;
  std::array<Component, 16> inputs_[3];
  std::array<Component, 16> outputs_;
};

void run_float(Machine& machine, const Action& action) {
  const Type type = action.result.type;
  if (type->kind != TypeKind::Struct)
    return FloatRun(machine, action, action.operands, action.result, {}).run();
  FloatRun(machine, action, action.operands, {action.result.first, type->part(0)},
           {action.result.first + type->leaves_before(1), type->part(1)})
      .run();
}

// The operands are the value, a pointer for the second result, and room for that.
void run_float_with_pointer(Machine& machine, const Action& action) {
  FloatRun(machine, action, std::span(action.operands).first(1), action.result, action.operands[2])
      .run();
  store_through(machine, action.operands[1], action.operands[2], action);
}

}  // namespace

void decode_float_operation(Program& program, Action& action) {
  using spv::Decoration;
  const Instruction& source = *action.source;
  const Outline& outline = program.outline();
  if (source.type == 0 ||
      (source.op != Op::OpExtInst &&
       (source.op < Op::OpConvertFToU || source.op > Op::OpFUnordGreaterThanEqual)))
    return;
  action.float_operation = find_float_operation(outline.opcode_of(source));
  if (action.float_operation == nullptr) return;
  for (size_t i = source.op == Op::OpExtInst ? 2 : 0; i < source.operands.size(); ++i)
    action.operands.push_back(program.register_of(source.operands[i]));
  const auto has = [&](Decoration decoration) {
    return outline.decoration(source.result, decoration) ? 1U : 0U;
  };
  // Specialization may be done apart from the entry point, and so without its controls.
  const bool is_constant = outline.position_of(source.result) < outline.code_start();
  action.details = {has(Decoration::NoContraction),
                    has(Decoration::FPRoundingMode) | (is_constant ? 1U : 0U)};
  if (const auto flags = outline.decoration(source.result, Decoration::FPFastMathMode))
    action.details.push_back(*flags);
  action.run = run_float;
  const Type last = action.operands.back().type;
  if (!last->is_pointer()) return;
  action.operands.push_back({program.allocate(last->element->leaves), last->element});
  action.run = run_float_with_pointer;
}

}  // namespace spvhunt
