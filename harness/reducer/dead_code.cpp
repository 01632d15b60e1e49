// Removes what nothing needs: instructions, functions and declarations.

#include "harness/reducer/draft.h"
#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

// These live for as long as the id that they name does.
bool is_annotation(Op op) {
  return op == Op::OpName || op == Op::OpTypeForwardPointer || op == Op::OpMemberName ||
         op == Op::OpDecorate || op == Op::OpMemberDecorate || op == Op::OpDecorateString ||
         op == Op::OpMemberDecorateString;
}

// The local variable that the instruction writes, or 0.
Id stored_variable(const Outline& outline, const Instruction& instruction) {
  if (instruction.op != Op::OpStore && instruction.op != Op::OpCopyMemory) return 0;
  const Instruction* root = outline.root_of(instruction.operands[0]);
  const bool is_local = root != nullptr && root->op == Op::OpVariable &&
                        (root->operands[0] == word(spv::StorageClass::Function) ||
                         root->operands[0] == word(spv::StorageClass::Private));
  return is_local ? root->result : 0;
}

class Liveness {
 public:
  // Ids in `pinned` count as used, if their function is.
  Liveness(const Outline& outline, const std::vector<bool>& pinned)
      : outline_(outline),
        all_(outline.module().instructions),
        pinned_(pinned),
        live_(all_.size()) {
    for (size_t i = outline.code_start(); i < all_.size(); ++i)
      if (const Id variable = stored_variable(outline, all_[i])) stores_[variable].push_back(i);
    for (size_t i = 0; i < outline.code_start(); ++i) {
      const Instruction& each = all_[i];
      const bool sets_size =
          is_constant(each.op) && outline.decoration(each.result, spv::Decoration::BuiltIn);
      if (sets_size || is_pinned(each) || (each.result == 0 && !is_annotation(each.op))) mark(i);
    }
    while (!work_.empty()) {
      const size_t position = work_.back();
      work_.pop_back();
      follow(position);
    }
  }

  bool is_live(size_t position) const {
    if (!is_annotation(all_[position].op)) return live_[position];
    const size_t target = outline_.position_of(all_[position].operands[0]);
    return target < live_.size() && live_[target];
  }

 private:
  bool is_pinned(const Instruction& each) const {
    return each.result < pinned_.size() && pinned_[each.result];
  }

  void mark(size_t position) {
    if (position >= live_.size() || live_[position]) return;
    live_[position] = true;
    work_.push_back(position);
  }

  bool has_effect(const Instruction& each) const {
    if (const Id variable = stored_variable(outline_, each))
      return live_[outline_.position_of(variable)];
    return each.result == 0 || each.op == Op::OpLabel || each.op == Op::OpFunctionParameter ||
           each.op == Op::OpFunctionCall || find_spec(each.op)->family == "Atomic";
  }

  void follow(size_t position) {
    const Instruction& each = all_[position];
    // Its interface is worked out again afterwards.
    if (each.op == Op::OpEntryPoint) return mark(outline_.position_of(each.operands[1]));
    for_each_id(each, [&](Id id) { mark(outline_.position_of(id)); });
    if (each.op == Op::OpFunction)
      for (size_t i = position, last = outline_.function_at(position)->last; i <= last; ++i)
        if (has_effect(all_[i]) || is_pinned(all_[i])) mark(i);
    if (const auto stores = stores_.find(each.result); stores != stores_.end())
      for (const size_t store : stores->second)
        if (live_[outline_.function_at(store)->first]) mark(store);
  }

  const Outline& outline_;
  const Instructions& all_;
  const std::vector<bool>& pinned_;
  std::vector<bool> live_;
  std::vector<size_t> work_;
  std::map<Id, std::vector<size_t>> stores_;
};

}  // namespace

std::vector<bool> dead_ids(const Outline& outline) {
  const std::vector<bool> none;
  const Liveness liveness(outline, none);
  std::vector<bool> dead(outline.module().bound);
  for (size_t i = 0; i < outline.module().instructions.size(); ++i)
    if (const Id id = outline.module().instructions[i].result) dead[id] = !liveness.is_live(i);
  return dead;
}

void remove_dead_code(Module& module, const std::vector<bool>& pinned) {
  const Outline outline(module);
  const Liveness liveness(outline, pinned);
  Instructions kept;
  for (size_t i = 0; i < module.instructions.size(); ++i)
    if (liveness.is_live(i)) kept.push_back(module.instructions[i]);
  module.instructions = std::move(kept);
  update_interfaces(module);
}

}  // namespace spvhunt
