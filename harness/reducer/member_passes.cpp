// Members of blocks and other structs that no access chain reaches.

#include "harness/reducer/passes.h"

namespace spvhunt {
namespace {

struct MemberUse {
  size_t position;
  size_t operand;
  uint32_t member;
};

// By the struct's id.
std::map<Id, std::vector<MemberUse>> member_uses(const View& view) {
  std::map<Id, std::vector<MemberUse>> uses;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const Instruction& each = view.all[i];
    if (each.op == Op::OpArrayLength)
      uses[view.type_of(each.operands[0])->element->id].push_back({i, 1, each.operands[1]});
    const bool skips_one = each.op == Op::OpPtrAccessChain;
    if (each.op != Op::OpAccessChain && each.op != Op::OpInBoundsAccessChain && !skips_one)
      continue;
    Type type = view.type_of(each.operands[0])->element;
    for (size_t at = skips_one ? 2 : 1; at < each.operands.size(); ++at) {
      uint32_t member = 0;
      if (type->kind == TypeKind::Struct) {
        const Operands& literal = view.outline.definition(each.operands[at])->operands;
        member = literal.empty() ? 0 : literal[0];
        uses[type->id].push_back({i, at, member});
      }
      type = type->part(member);
    }
  }
  return uses;
}

// The others keep their offsets.
Edit removal(Id structure, const std::vector<uint32_t>& doomed,
             const std::vector<MemberUse>& uses) {
  const auto renumbered = [doomed](uint32_t member) {
    return member -
           static_cast<uint32_t>(std::ranges::lower_bound(doomed, member) - doomed.begin());
  };
  return [=](Draft& draft) {
    for (const auto& [position, operand, member] : uses) {
      Instruction& user = draft.editor.change(position);
      user.operands[operand] = user.op == Op::OpArrayLength
                                   ? renumbered(member)
                                   : draft.editor.assembler().u32(renumbered(member)).id;
    }
    draft.afterwards([=](Module& module) {
      const auto is_about_member = [&](const Instruction& each) {
        return (each.op == Op::OpMemberDecorate || each.op == Op::OpMemberName) &&
               each.operands[0] == structure;
      };
      std::erase_if(module.instructions, [&](const Instruction& each) {
        return is_about_member(each) && contains(doomed, each.operands[1]);
      });
      for (Instruction& each : module.instructions) {
        if (is_about_member(each)) each.operands[1] = renumbered(each.operands[1]);
        for (size_t i = doomed.size(); each.result == structure && i-- > 0;)
          each.operands.erase(each.operands.begin() + doomed[i]);
      }
    });
  };
}

Type without_arrays(Type type) {
  while (type->kind == TypeKind::Array) type = type->element;
  return type;
}

// By location: the struct that a stage's variable holds, once or for each vertex.
std::map<uint32_t, Type> interface_structs(const View& view, spv::StorageClass storage) {
  std::map<uint32_t, Type> structs;
  for (const Instruction& each : std::span(view.all).first(view.outline.code_start())) {
    if (each.op != Op::OpVariable || each.operands[0] != word(storage)) continue;
    const Type type = without_arrays(view.types[each.type]->element);
    std::optional<uint32_t> location =
        view.outline.decoration(each.result, spv::Decoration::Location);
    if (!location)
      location = view.outline.member_decoration(type->id, 0, spv::Decoration::Location);
    if (location && type->kind == TypeKind::Struct) structs[*location] = type;
  }
  return structs;
}

// The structs that a stage takes in, each with the one that the stage before gives for it.
std::vector<std::pair<Type, Type>> passed_structs(const View& view, const View& before) {
  std::vector<std::pair<Type, Type>> pairs;
  const auto add = [&](Type input, Type output) {
    if (input->kind == TypeKind::Struct && input->members.size() == output->members.size())
      pairs.emplace_back(input, output);
  };
  const std::map<uint32_t, Type> outputs = interface_structs(before, spv::StorageClass::Output);
  for (const auto& [location, input] : interface_structs(view, spv::StorageClass::Input))
    if (outputs.contains(location)) add(input, outputs.at(location));
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [input, output] = pairs[i];
    for (uint32_t member = 0; member < input->count; ++member)
      add(without_arrays(input->part(member)), without_arrays(output->part(member)));
  }
  return pairs;
}

}  // namespace

// Both sides of an interface have to lose a member together.
Edits fewer_passed_members(const View& view) {
  const Case& test = view.subject.test;
  const std::vector<uint32_t> pipelines = pipelines_of(test, view.shader);
  if (pipelines.empty()) return {};
  const std::vector<ShaderStage> stages = stages_of(test.pipelines[pipelines[0]]);
  const auto own = std::ranges::find(stages, view.shader, &ShaderStage::shader);
  if (own == stages.begin()) return {};
  const View before(view.subject, std::prev(own)->shader);
  Edits edits;
  for (const auto& [input, output] : passed_structs(view, before)) {
    if (input->count == 1) continue;
    const std::vector<MemberUse> reads = member_uses(view)[input->id];
    const std::vector<MemberUse> writes = member_uses(before)[output->id];
    for (uint32_t member = 0; member < input->count; ++member)
      if (std::ranges::count(reads, member, &MemberUse::member) +
              std::ranges::count(writes, member, &MemberUse::member) ==
          0)
        edits.emplace_back([here = removal(input->id, {member}, reads),
                            there = removal(output->id, {member}, writes),
                            shader = before.shader](Draft& draft) {
          here(draft);
          draft.edit_other(shader, there);
        });
  }
  return edits;
}

Edits fewer_members(const View& view) {
  std::map<Id, std::vector<MemberUse>> uses = member_uses(view);
  std::set<Id> value_types;
  for (const Instruction& each : view.all) value_types.insert(each.type);
  Edits edits;
  for (size_t i = view.outline.code_start(); i-- > 0;) {
    const Instruction& each = view.all[i];
    if (each.op != Op::OpTypeStruct || value_types.contains(each.result)) continue;
    const std::vector<MemberUse>& own = uses[each.result];
    std::vector<uint32_t> unused;
    for (uint32_t member = 0; member < each.operands.size(); ++member)
      if (std::ranges::count(own, member, &MemberUse::member) == 0) unused.push_back(member);
    if (unused.size() > 1 && !own.empty()) edits.push_back(removal(each.result, unused, own));
    for (const uint32_t member : unused)
      if (each.operands.size() > 1) edits.push_back(removal(each.result, {member}, own));
  }
  return edits;
}

}  // namespace spvhunt
