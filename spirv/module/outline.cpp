#include "spirv/module/outline.h"

#include "spirv/module/operands.h"

namespace spvhunt {
namespace {

Id target_of(const Instruction* decoration) { return decoration->operands.at(0); }

template <class Range>
const Range* range_at(const std::vector<Range>& ranges, size_t position) {
  const auto found = std::ranges::lower_bound(ranges, position, {}, &Range::last);
  return found != ranges.end() && found->first <= position ? &*found : nullptr;
}

void extend(FunctionRange& function, const Instruction& instruction, size_t position) {
  if (instruction.op == Op::OpFunctionEnd) function.last = position;
  if (instruction.op == Op::OpFunctionParameter) function.parameters.push_back(instruction.result);
  if (instruction.op == Op::OpLabel)
    function.blocks.push_back({instruction.result, position, position});
  if (function.blocks.empty()) return;
  BlockRange& block = function.blocks.back();
  if (is_terminator(instruction.op)) block.last = position;
  // A case's features are read from an outline before the validator has seen its modules.
  if (is_merge(instruction.op) && instruction.operands.size() > 1) {
    block.merge = instruction.operands[0];
    block.merge_position = position;
    if (instruction.op == Op::OpLoopMerge) block.continue_target = instruction.operands[1];
  }
}

}  // namespace

Outline::Outline(const Module& module)
    : module_(module), positions_(module.bound, absent), code_start_(module.instructions.size()) {
  for (uint32_t i = 0; i < module.instructions.size(); ++i) {
    const Instruction& each = module.instructions[i];
    if (each.result != 0) positions_.at(each.result) = i;
    if (each.op == Op::OpFunction) functions_.push_back({each.result, i, i});
    if (!functions_.empty()) extend(functions_.back(), each, i);
    if (each.op == Op::OpDecorate && each.operands.size() > 1) decorations_.push_back(&each);
    if (each.op == Op::OpExtInstImport && string_at(each, 0) == "GLSL.std.450") glsl_ = each.result;
  }
  if (!functions_.empty()) code_start_ = functions_.front().first;
  std::ranges::sort(decorations_, {}, target_of);
}

const FunctionRange* Outline::function(Id id) const { return function_at(position_of(id)); }

const FunctionRange* Outline::function_at(size_t position) const {
  return range_at(functions_, position);
}

const BlockRange* Outline::block_at(size_t position) const {
  const FunctionRange* owner = function_at(position);
  return owner != nullptr ? range_at(owner->blocks, position) : nullptr;
}

const Instruction* Outline::definition(Id id) const {
  const size_t position = position_of(id);
  return position == absent ? nullptr : &module_.instructions[position];
}

Id Outline::type_id_of(Id value) const {
  const Instruction* found = definition(value);
  return found != nullptr ? found->type : 0;
}

Opcode Outline::opcode_of(const Instruction& instruction) const {
  if (instruction.op == Op::OpExtInst && instruction.operands.at(0) == glsl_ &&
      instruction.operands.at(1) < GLSLstd450Count)
    return static_cast<GLSLstd450>(instruction.operands[1]);
  return instruction.op;
}

std::string Outline::set_of(const Instruction& instruction) const {
  if (instruction.op != Op::OpExtInst) return "";
  const Instruction* import = definition(instruction.operands.at(0));
  return import != nullptr ? string_at(*import, 0) : "";
}

bool Outline::is_remark(const Instruction& instruction) const {
  if (instruction.op != Op::OpExtInst) return is_debug(instruction.op);
  const Instruction* type = definition(instruction.type);
  return type != nullptr && type->op == Op::OpTypeVoid &&
         set_of(instruction).starts_with("NonSemantic.");
}

std::optional<uint32_t> Outline::decoration(Id target, spv::Decoration wanted) const {
  for (const Instruction* each : std::ranges::equal_range(decorations_, target, {}, target_of))
    if (each->operands.at(1) == word(wanted))
      return each->operands.size() > 2 ? each->operands[2] : 0;
  return std::nullopt;
}

std::optional<uint32_t> Outline::member_decoration(Id structure, uint32_t member,
                                                   spv::Decoration wanted) const {
  for (const Instruction& each : std::span(module_.instructions).first(position_of(structure)))
    if (each.op == Op::OpMemberDecorate && each.operands[0] == structure &&
        each.operands[1] == member && each.operands[2] == word(wanted))
      return each.operands.size() > 3 ? each.operands[3] : 0;
  return std::nullopt;
}

const Instruction* Outline::root_of(Id pointer) const {
  const Instruction* current = definition(pointer);
  while (current != nullptr &&
         (current->op == Op::OpAccessChain || current->op == Op::OpInBoundsAccessChain ||
          current->op == Op::OpPtrAccessChain || current->op == Op::OpCopyObject)) {
    // Going only backwards ends even in an invalid module.
    const Instruction* base = definition(current->operands.at(0));
    if (base == nullptr || base >= current) break;
    current = base;
  }
  return current;
}

std::vector<const FunctionRange*> Outline::call_tree(Id root) const {
  std::vector<const FunctionRange*> tree;
  const auto add = [&](Id id) {
    const FunctionRange* callee = function(id);
    if (callee != nullptr && !contains(tree, callee)) tree.push_back(callee);
  };
  add(root);
  for (size_t next = 0; next < tree.size(); ++next)
    for (size_t i = tree[next]->first; i < tree[next]->last; ++i)
      if (module_.instructions[i].op == Op::OpFunctionCall)
        add(module_.instructions[i].operands.at(0));
  return tree;
}

std::vector<Id> globals_used_by(const Outline& outline, Id function) {
  const Instructions& all = outline.module().instructions;
  std::vector<bool> unseen(outline.module().bound);
  for (size_t i = 0; i < outline.code_start(); ++i)
    if (all[i].op == Op::OpVariable) unseen[all[i].result] = true;
  const auto is_unseen = [&](uint32_t id) { return id < unseen.size() && unseen[id]; };

  std::vector<Id> used;
  for (const FunctionRange* each : outline.call_tree(function))
    for (size_t i = each->first; i < each->last; ++i) {
      // The grammar is asked only when some word looks like such an id.
      if (std::ranges::none_of(all[i].operands, is_unseen)) continue;
      for_each_id(all[i], [&](Id id) {
        if (!is_unseen(id)) return;
        unseen[id] = false;
        used.push_back(id);
      });
    }
  return used;
}

void update_interfaces(Module& module) {
  const Outline outline(module);
  for (size_t i = 0; i < outline.code_start(); ++i) {
    Instruction& entry = module.instructions[i];
    if (entry.op != Op::OpEntryPoint) continue;
    entry.operands.resize(2 + string_at(entry, 2).size() / 4 + 1);
    for (const Id id : globals_used_by(outline, entry.operands[1])) {
      const spv::StorageClass storage{outline.definition(id)->operands.at(0)};
      if (module.version >= Version::V1_4 || storage == spv::StorageClass::Input ||
          storage == spv::StorageClass::Output)
        entry.operands.push_back(id);
    }
  }
}

}  // namespace spvhunt
