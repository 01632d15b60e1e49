#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

class Walker {
 public:
  Walker(const Instruction& instruction, absl::FunctionRef<void(const OperandView&)> visit)
      : instruction_(instruction), visit_(visit) {}

  bool walk(std::span<const OperandSpec> specs) {
    for (const OperandSpec& spec : specs) {
      if (spec.quantity == Quantity::One && !take(spec.kind())) return false;
      if (spec.quantity == Quantity::Optional && !done() && !take(spec.kind())) return false;
      while (spec.quantity == Quantity::Any && !done())
        if (!take(spec.kind())) return false;
    }
    return true;
  }

  bool done() const { return next_ == instruction_.operands.size(); }

 private:
  bool take_words(OperandForm form, const OperandKind& kind, size_t count = 1) {
    if (count == 0 || next_ + count > instruction_.operands.size()) return false;
    visit_({form, next_, &kind});
    next_ += count;
    return true;
  }

  bool take_enum(const OperandKind& kind) {
    if (!take_words(kind.form, kind)) return false;
    bool fits = true;
    for_each_enumerant(kind, instruction_.operands[next_ - 1], [&](const Enumerant& enumerant) {
      fits = fits && walk(enumerant.parameters);
    });
    return fits;
  }

  bool take(const OperandKind& kind) {
    using enum OperandForm;
    switch (kind.form) {
      case Id:
      case Literal: return take_words(kind.form, kind);
      case String: return take_words(String, kind, string_at(instruction_, next_).size() / 4 + 1);
      case TypedLiteral: return take_words(Literal, kind, instruction_.operands.size() - next_);
      case ValueEnum:
      case BitEnum: return take_enum(kind);
      case TwoIds: return take_words(Id, kind) && take_words(Id, kind);
      case IdThenLiteral: return take_words(Id, kind) && take_words(Literal, kind);
      case LiteralThenId:
        return take_words(Literal, kind, instruction_.wide_literals ? 2 : 1) &&
               take_words(Id, kind);
      case NestedOpcode: {
        if (!take_words(Literal, kind)) return false;
        const InstructionSpec* nested = find_spec(Op{instruction_.operands[next_ - 1]});
        return nested != nullptr && nested->has_type && Op{nested->number} != instruction_.op &&
               walk(nested->operands);
      }
    }
    return false;
  }

  const Instruction& instruction_;
  absl::FunctionRef<void(const OperandView&)> visit_;
  size_t next_ = 0;
};

}  // namespace

bool walk_operands(const Instruction& instruction,
                   absl::FunctionRef<void(const OperandView&)> visit) {
  const InstructionSpec* spec = find_spec(instruction.op);
  Walker walker(instruction, visit);
  return spec != nullptr && walker.walk(spec->operands) && walker.done();
}

void for_each_enumerant(const OperandKind& kind, uint32_t value,
                        absl::FunctionRef<void(const Enumerant&)> visit) {
  if (kind.form == OperandForm::ValueEnum) {
    if (const Enumerant* found = kind.find(value)) visit(*found);
    return;
  }
  for (uint32_t rest = value; rest != 0; rest &= rest - 1)
    if (const Enumerant* found = kind.find(rest & -rest)) visit(*found);
}

std::vector<SwitchCase> cases_of(const Instruction& branch) {
  const Operands& words = branch.operands;
  const size_t step = branch.wide_literals ? 3 : 2;
  std::vector<SwitchCase> cases;
  for (size_t i = 2; i + step <= words.size(); i += step) {
    const uint64_t high = branch.wide_literals ? words[i + 1] : 0;
    cases.push_back({high << 32 | words[i], words[i + step - 1]});
  }
  return cases;
}

std::vector<Id> targets_of(const Instruction& terminator) {
  std::vector<Id> targets;
  const auto add = [&](Id label) {
    if (!contains(targets, label)) targets.push_back(label);
  };
  if (terminator.op == Op::OpBranch) add(terminator.operands.at(0));
  if (terminator.op == Op::OpBranchConditional) {
    add(terminator.operands.at(1));
    add(terminator.operands.at(2));
  }
  if (terminator.op == Op::OpSwitch) {
    add(terminator.operands.at(1));
    for (const SwitchCase& each : cases_of(terminator)) add(each.target);
  }
  return targets;
}

}  // namespace spvhunt
