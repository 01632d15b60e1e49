#include "harness/steering/omission.h"

#include "harness/reducer/draft.h"
#include "harness/steering/kinship.h"

namespace spvhunt {
namespace {

bool can_be_left_out(const Outline& outline, size_t position) {
  const Instruction& each = outline.module().instructions[position];
  return outline.block_at(position) != nullptr && each.op != Op::OpLabel &&
         !is_terminator(each.op) && !is_merge(each.op) && !outline.is_remark(each);
}

// Each puts a compiler on another path for all of its work.
Traits modes_of(const Case& test) {
  std::set<std::string> names(test.features.begin(), test.features.end());
  for (const Shader& shader : test.shaders)
    for (const spv::Capability each : capabilities_of(shader.module))
      if (each == spv::Capability::VariablePointers ||
          each == spv::Capability::VariablePointersStorageBuffer)
        names.insert("VariablePointers");
      else if (each == spv::Capability::InputAttachment)
        names.insert("InputAttachment");
  Traits modes;
  for (const std::string& name : names) modes.push_back("in a case with " + name);
  return modes;
}

Traits joined(const Traits& a, const Traits& b) {
  Traits both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

bool is_named_by(const Traits& instruction, const Traits& conditions) {
  // No draw is defined without its inputs and outputs, and a bug of buffers says nothing of them.
  for (const std::string interface : {"in Input", "in Output"})
    if (contains(instruction, interface) && !contains(conditions, interface)) return false;
  return has_all_of(instruction, conditions);
}

std::vector<size_t> matches_in(const Case& test, uint32_t shader,
                               std::span<const Trigger> triggers) {
  const TraitReader reader(test, shader);
  const Outline& outline = reader.outline();
  const Traits modes = modes_of(test);
  std::vector<size_t> positions;
  for (size_t i = outline.code_start(); i < outline.module().instructions.size(); ++i) {
    const std::string opcode = opcode_at(outline, i);
    const std::string& family = family_of(opcode);
    if (std::ranges::any_of(triggers, [&](const Trigger& each) {
          return is_omission(each) && (each.opcode == opcode || each.opcode == family) &&
                 can_be_left_out(outline, i) &&
                 is_named_by(joined(reader.all_at(i), modes), each.conditions);
        }))
      positions.push_back(i);
  }
  return positions;
}

}  // namespace

std::optional<Trigger> omission_at(const TraitReader& reader, size_t position) {
  if (!can_be_left_out(reader.outline(), position)) return std::nullopt;
  return Trigger{opcode_at(reader.outline(), position), reader.all_at(position)};
}

std::vector<Trigger> omissions_in(const Case& reduced) {
  std::vector<Trigger> telling;
  std::vector<Trigger> others;
  for (uint32_t shader = 0; shader < reduced.shaders.size(); ++shader) {
    const TraitReader reader(reduced, shader);
    const Instructions& all = reduced.shaders[shader].module.instructions;
    // Of instructions that a bug needs together, the last is where they meet.
    for (size_t i = all.size(); i-- > reader.outline().code_start();) {
      const std::optional<Trigger> omission = omission_at(reader, i);
      const bool moves_data =
          is_plumbing(all[i].op) || all[i].op == Op::OpLoad || all[i].op == Op::OpVariable;
      std::vector<Trigger>& list = moves_data ? others : telling;
      const bool is_in_every_case = moves_data && omission &&
                                    std::ranges::all_of(omission->conditions, is_stage) &&
                                    all[i].op != Op::OpUConvert;
      if (omission && !is_in_every_case && !contains(list, *omission)) list.push_back(*omission);
    }
  }
  telling.insert(telling.end(), others.begin(), others.end());
  return telling;
}

Trigger within_modes_of(const Case& reduced, Trigger omission) {
  omission.conditions = joined(omission.conditions, modes_of(reduced));
  return omission;
}

bool has_match(const Case& test, const Trigger& omission) {
  for (uint32_t shader = 0; shader < test.shaders.size(); ++shader)
    if (!matches_in(test, shader, {&omission, 1}).empty()) return true;
  return false;
}

std::optional<Case> with_omissions(const Case& test, std::span<const Trigger> triggers) {
  if (std::ranges::none_of(triggers, is_omission)) return std::nullopt;
  std::optional<Case> trimmed;
  for (uint32_t shader = 0; shader < test.shaders.size(); ++shader) {
    const Case& current = trimmed ? *trimmed : test;
    if (shader >= current.shaders.size()) break;
    const std::vector<size_t> positions = matches_in(current, shader, triggers);
    if (positions.empty()) continue;
    const Subject subject = recorded(current, {}, short_step_budget);
    Draft draft(subject, shader);
    draft.remove_with_users(positions);
    trimmed = std::move(draft).finish();
  }
  return trimmed;
}

}  // namespace spvhunt
