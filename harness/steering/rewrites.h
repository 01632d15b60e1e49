// Ways to say an instruction differently without changing what it means. A rewrite that makes a
// failure go away shows what the failure depends on, and is the way to steer round it.
#pragma once

#include <functional>

#include "harness/steering/foldability.h"
#include "spirv/assembler/editor.h"
#include "spirv/case/case.h"
#include "spirv/module/flow.h"

namespace spvhunt {

// One module of a case, while it is being rewritten.
class Rewriter {
 public:
  // `hidden` holds what earlier rounds have hidden. Other forms leave out `shunned` if they can.
  Rewriter(const Case& test, uint32_t shader, std::set<Id>& hidden,
           const std::set<std::string>& shunned);

  const Case& test() const { return test_; }
  uint32_t shader() const { return shader_; }
  Editor& editor() { return editor_; }
  const Outline& outline() const { return editor_.outline(); }
  const Foldability& foldability();
  const std::set<std::string>& shunned() const { return shunned_; }

  // The same value, by way of a zero that no compiler can know.
  Value hide(Code& code, size_t position, Value value);
  bool is_hidden(Id id) const { return hidden_.contains(id); }
  void drop_all(Op op) { dropped_.push_back(op); }
  void mark_hidden(Id id) { hidden_.insert(id); }
  Value zero(const FunctionRange& function, Type type);
  void replace_operand(size_t position, Id old, Id with);
  void set_initializer(Id global, Id constant) { initializers_[global] = constant; }
  void freeze(Id constant) { frozen_.push_back(constant); }
  Type result_type(size_t position) const {
    return editor_.value(editor_.at(position).result).type;
  }

  const Flow& flow(const FunctionRange& function);
  bool has_loops();
  // The headers of the loops that the block is in, sorted.
  const std::vector<Id>& loops_round(Id label);

  Case finish() &&;

 private:
  const Case& test_;
  uint32_t shader_;
  std::set<Id>& hidden_;
  const std::set<std::string>& shunned_;
  Editor editor_;
  std::optional<Foldability> foldability_;
  std::map<Id, Flow> flows_;
  std::optional<std::map<Id, std::vector<Id>>> loops_;
  std::map<Id, Id> initializers_;
  std::vector<Op> dropped_;
  std::vector<Id> frozen_;
  Pointer zero_buffer_;
  Slot zero_slot_;
  std::map<std::pair<Id, Id>, Value> zeros_;  // by function and type
};

using Condition = std::optional<std::string>;

// All but the first two take away something odd, which a reduced case has only because its bug
// needs it.
enum class Reach : uint8_t {
  // One trait of an instruction among others.
  Trait,
  // Of the result; it is tried only for a value that goes wrong whatever uses it.
  Result,
  // A cause by itself, on that opcode.
  OwnOpcode,
  // Likewise, for what stands before the functions.
  Declaration,
  // A cause by itself, whichever instruction has it.
  AnyOpcode,
  // Likewise; and it changes other instructions too, so no other rewrite may run beside it.
  OtherInstructions,
  // Likewise, for a variable that two stages have to declare alike.
  Interface,
};

struct Rewrite {
  std::string name;
  // What it takes away from that instruction, in words; nothing where it does not apply.
  // Empty when that is no more than the opcode.
  std::function<Condition(Rewriter&, size_t position)> condition;
  std::function<void(Rewriter&, size_t position)> apply;
  Reach reach = Reach::Trait;
};

// A rewrite is for declarations or for code.
inline bool suits(const Rewrite& rewrite, const Outline& outline, size_t position) {
  return (rewrite.reach == Reach::Declaration || rewrite.reach == Reach::Interface) ==
         (position < outline.code_start());
}

// The gentlest first: those that keep the opcode and its types.
const std::vector<Rewrite>& all_rewrites();
std::vector<Rewrite> flow_rewrites();
std::vector<Rewrite> loop_rewrites();
std::vector<Rewrite> value_rewrites();
std::vector<Rewrite> null_rewrites();
std::vector<Rewrite> access_rewrites();
std::vector<Rewrite> index_rewrites();
std::vector<Rewrite> interface_rewrites();
Rewrite freezing();

constexpr std::string_view other_opcodes = "use other opcodes";
constexpr std::string_view hide_result = "hide the result";

// Where in the instruction's words the operand is, counting those that could be hidden.
std::optional<size_t> hideable(Rewriter& r, size_t position, size_t number);

inline bool is_specialization(Op op) {
  return op >= Op::OpSpecConstantTrue && op <= Op::OpSpecConstantOp;
}
// Of scalars alone, few of them, and with no length that specialization could change.
bool has_fixed_shape(const Outline& outline, Type type);
// Declares the id as a plain constant instead.
void freeze(Module& module, Id id, Type type, const std::vector<uint64_t>& leaves);

// Vulkan keeps types with a layout out of local variables.
inline bool fits_variable(Type type) {
  return !type->is_pointer() && !type->is_handle() && type->offsets.empty() && type->stride == 0;
}
// `place` gives the pointer anew wherever it is needed.
void phi_to_memory(Rewriter& r, size_t position, absl::FunctionRef<Pointer(Code&)> place);

// Each gives the instruction's result by other opcodes. None if we know no other way.
using OtherForm = std::function<Value(Code&)>;
std::vector<OtherForm> other_forms_of_operation(const Editor& editor, size_t position);
std::vector<OtherForm> other_forms_of_composite(const Editor& editor, size_t position);

// With a selection for each scalar.
Value select_by_parts(Code& code, Value condition, Value yes, Value no);
Value is_index(Code& code, Value index, uint32_t number);

// False for a load, store or copy whose memory operands mean something: an alignment, or a part in
// the memory model.
bool has_plain_access(const Instruction& instruction);
// False if it has no hint.
bool drop_hint(Instruction& instruction);
// Of an operation, OpSelect or OpBitcast on vectors of one length, computed on scalars.
Value one_component(const Editor& editor, Code& code, size_t position, uint32_t component);
// The operands of an instruction that are values.
Values value_operands(const Editor& editor, size_t position);

}  // namespace spvhunt
