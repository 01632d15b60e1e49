// Changes an existing module with the assembler API. Edits name positions in the original and
// take effect together in finish().
#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <unordered_map>

#include "spirv/assembler/code.h"
#include "spirv/module/outline.h"

namespace spvhunt {

class Editor {
 public:
  explicit Editor(const Module& module) : outline_(module), assembler_(module) {}

  const Outline& outline() const { return outline_; }
  Assembler& assembler() { return assembler_; }
  const Instruction& at(size_t position) const { return outline_.module().instructions[position]; }
  // The type is null when the id is no value.
  Value value(Id id) const { return {id, assembler_.types()[outline_.type_id_of(id)]}; }

  // These work inside functions.
  void replace(size_t position, Instructions with) { replacements_[position] = std::move(with); }
  void remove(size_t position) { replace(position, {}); }
  // The instruction as it will be, to change in place.
  Instruction& change(size_t position);
  // Code goes as near to the position as phis, variables and merge instructions allow.
  void insert_before(size_t position, absl::FunctionRef<void(Code&)> build);
  void insert_after(size_t position, absl::FunctionRef<void(Code&)> build);
  // Computes the instruction's result another way. Not for phis.
  void recompute(size_t position, absl::FunctionRef<Value(Code&)> build);
  // Later code uses `wrap(result)` in place of the result.
  void wrap_result(size_t position, absl::FunctionRef<Value(Code&, Value)> wrap);
  void replace_uses(Id of, Id with) { aliases_[of] = with; }
  Pointer add_variable(const FunctionRange& function, Type type);

  // No code may use it any more.
  void remove_global(Id variable) { removed_globals_.push_back(variable); }

  Module finish() &&;

 private:
  size_t insertion_point(size_t position) const;
  Id resolve(Id id) const;

  Outline outline_;
  Assembler assembler_;
  std::map<size_t, Instructions> replacements_;
  // At one position, what follows the instruction before comes ahead of what leads up to this one.
  std::map<size_t, Instructions> followers_;
  std::map<size_t, Instructions> leaders_;
  std::map<size_t, Instructions> variables_;
  std::vector<Id> removed_globals_;
  std::unordered_map<Id, Id> aliases_;
  // Results whose instruction now has another id, or 0 when it is gone.
  std::unordered_map<Id, Id> renamed_;
};

}  // namespace spvhunt
