// Where things are in a module. Positions index Module::instructions.
#pragma once

#include <optional>

#include "spirv/module/module.h"

namespace spvhunt {

struct BlockRange {
  Id label;
  size_t first;  // the OpLabel
  size_t last;   // the terminator
  Id merge = 0;
  Id continue_target = 0;  // set in loop headers
  size_t merge_position = 0;
};

struct FunctionRange {
  Id id;
  size_t first;  // the OpFunction
  size_t last;   // the OpFunctionEnd
  std::vector<Id> parameters;
  std::vector<BlockRange> blocks;
};

// Good for as long as the module stays as it is.
class Outline {
 public:
  explicit Outline(const Module& module);

  const Module& module() const { return module_; }
  const std::vector<FunctionRange>& functions() const { return functions_; }
  const FunctionRange* function(Id id) const;
  const FunctionRange* function_at(size_t position) const;
  const BlockRange* block_at(size_t position) const;
  const BlockRange* block(Id label) const { return block_at(position_of(label)); }
  // The position of the first function.
  size_t code_start() const { return code_start_; }

  const Instruction* definition(Id id) const;
  size_t position_of(Id id) const { return id < positions_.size() ? positions_[id] : absent; }
  Id type_id_of(Id value) const;
  // Tells GLSL.std.450 instructions apart.
  Opcode opcode_of(const Instruction& instruction) const;
  // The name of an OpExtInst's instruction set; empty for any other instruction.
  std::string set_of(const Instruction& instruction) const;
  // True for debug instructions, and for those of NonSemantic sets that give no value.
  bool is_remark(const Instruction& instruction) const;
  // The first literal of the decoration, 0 if it has none; nothing when it is absent.
  std::optional<uint32_t> decoration(Id target, spv::Decoration wanted) const;
  std::optional<uint32_t> member_decoration(Id structure, uint32_t member,
                                            spv::Decoration wanted) const;
  // The variable or parameter that a pointer points into, as far as the text shows.
  const Instruction* root_of(Id pointer) const;
  // The function and all that it calls.
  std::vector<const FunctionRange*> call_tree(Id root) const;

 private:
  static constexpr uint32_t absent = UINT32_MAX;

  const Module& module_;
  std::vector<uint32_t> positions_;
  std::vector<FunctionRange> functions_;
  std::vector<const Instruction*> decorations_;  // sorted by target
  size_t code_start_;
  Id glsl_ = 0;
};

// The module-scope variables that a function or its callees name, in order of first use.
std::vector<Id> globals_used_by(const Outline& outline, Id function);

// Makes each OpEntryPoint list the variables that the module's version asks for.
void update_interfaces(Module& module);

}  // namespace spvhunt
