#include "harness/steering/steer.h"

#include <fmt/format.h>

#include "harness/steering/kinship.h"
#include "harness/steering/omission.h"
#include "harness/steering/rewrites.h"
#include "spirv/semantics/operation.h"

namespace spvhunt {
namespace {

// A rewrite may bring in an instruction that another trigger names.
constexpr int max_rounds = 8;
// Forms that keep bringing in each other stop here.
constexpr size_t max_growth = 8;
constexpr size_t max_sites_tried = 40;

// No rewrite takes these away, but the reducer has tried to.
constexpr std::string_view has_64_bits = "has 64 bits";

const Rewrite* rewrite_named(const std::string& name) {
  const auto found = std::ranges::find(all_rewrites(), name, &Rewrite::name);
  return found == all_rewrites().end() ? nullptr : &*found;
}

bool has_width(Rewriter& rewriter, size_t position, uint32_t width) {
  Values values = value_operands(rewriter.editor(), position);
  values.push_back(rewriter.editor().value(rewriter.editor().at(position).result));
  return std::ranges::any_of(
      values, [&](const Value& each) { return each.type && each.type->width == width; });
}

std::vector<std::string> lasting_traits(Rewriter& rewriter, size_t position) {
  std::vector<std::string> traits;
  // A conversion has some such width whatever the bug is.
  if (const Op op = rewriter.editor().at(position).op; op == Op::OpUConvert || op == Op::OpSConvert)
    return traits;
  if (has_width(rewriter, position, 64)) traits.emplace_back(has_64_bits);
  if (has_width(rewriter, position, 8) || has_width(rewriter, position, 16))
    traits.emplace_back("has 8 or 16 bits");
  return traits;
}

struct Rule {
  const Trigger* trigger;
  const Rewrite* rewrite;
};

// The first trigger that fits the instruction gives the rewrite.
const Rewrite* rewrite_for(Rewriter& rewriter, size_t position, const std::vector<Rule>& rules) {
  std::vector<std::string> traits;
  const auto holds = [&](const std::string& condition) {
    if (traits.empty()) {
      traits = lasting_traits(rewriter, position);
      for (const Rewrite& each : all_rewrites())
        if (suits(each, rewriter.outline(), position))
          traits.push_back(each.condition(rewriter, position).value_or(""));
    }
    return contains(traits, condition);
  };
  for (const auto& [trigger, rewrite] : rules) {
    if (!suits(*rewrite, rewriter.outline(), position)) continue;
    const Condition own = rewrite->condition(rewriter, position);
    if (own && std::ranges::all_of(trigger->conditions, [&](const std::string& each) {
          return each == own || (each.starts_with("to ") && own->ends_with(each)) || holds(each);
        }))
      return rewrite;
  }
  return nullptr;
}

std::set<std::string> shunned_opcodes(std::span<const Trigger> triggers) {
  std::set<std::string> opcodes;
  for (const Trigger& trigger : triggers)
    if (trigger.rewrite == other_opcodes) opcodes.insert(trigger.opcode);
  return opcodes;
}

using Site = std::pair<size_t, const Rewrite*>;

std::vector<Site> find_sites(Rewriter& reader,
                             const std::map<std::string, std::vector<Rule>>& rules) {
  const Outline& outline = reader.outline();
  std::vector<Site> sites;
  for (size_t i = 0; i < outline.module().instructions.size(); ++i)
    for (const std::string own = opcode_at(outline, i);
         const std::string& opcode : {std::string(), own, family_of(own)}) {
      const auto named = rules.find(opcode);
      const Rewrite* rewrite =
          named == rules.end() ? nullptr : rewrite_for(reader, i, named->second);
      if (rewrite == nullptr) continue;
      sites.emplace_back(i, rewrite);
      break;
    }
  const auto alone = std::ranges::find_if(
      sites, [](const Site& each) { return each.second->reach >= Reach::OtherInstructions; });
  if (alone != sites.end())
    std::erase_if(sites, [only = alone->second](const Site& each) { return each.second != only; });
  return sites;
}

bool is_telling(const Rewrite& rewrite) { return rewrite.reach > Reach::Result; }

std::optional<Learned> telling_trigger(const Case& reduced,
                                       absl::FunctionRef<bool(const Case&)> passes) {
  std::set<Id> none;
  const std::set<std::string> nothing;
  std::vector<Learned> candidates;
  for (const Rewrite& rewrite : all_rewrites())
    for (uint32_t shader = 0; is_telling(rewrite) && shader < reduced.shaders.size(); ++shader) {
      Rewriter reader(reduced, shader, none, nothing);
      for (size_t i = 0; i < reader.outline().module().instructions.size(); ++i) {
        const Condition condition =
            suits(rewrite, reader.outline(), i) ? rewrite.condition(reader, i) : std::nullopt;
        if (!condition) continue;
        const Trigger trigger{
            rewrite.reach < Reach::AnyOpcode ? opcode_at(reader.outline(), i) : "",
            {*condition},
            rewrite.name};
        if (std::ranges::count(candidates, trigger, &Learned::trigger) == 0)
          candidates.push_back({trigger, shader, i});
      }
    }
  // To freeze these would freeze all that is made from them.
  std::ranges::stable_partition(candidates, [&](const Learned& each) {
    const Op op = reduced.shaders[each.shader].module.instructions[each.position].op;
    return !is_specialization(op) || op >= Op::OpSpecConstantComposite;
  });
  for (const Learned& each : candidates)
    if (passes(steer(reduced, {&each.trigger, 1}).value())) return each;
  return std::nullopt;
}

// Nothing when no rewrite of that instruction makes the failure go away.
std::optional<Trigger> trigger_at(const Case& reduced, uint32_t shader, size_t position,
                                  const std::set<std::string>& shunned,
                                  absl::FunctionRef<bool(const Case&)> passes) {
  std::set<Id> none;
  Rewriter plain(reduced, shader, none, shunned);
  Trigger trigger{opcode_at(plain.outline(), position), lasting_traits(plain, position)};
  for (const Rewrite& rewrite : all_rewrites()) {
    const Condition condition =
        rewrite.reach == Reach::Trait ? rewrite.condition(plain, position) : std::nullopt;
    if (!condition || (condition->empty() && !trigger.rewrite.empty())) continue;
    std::set<Id> hidden;
    Rewriter rewriter(reduced, shader, hidden, shunned);
    rewrite.apply(rewriter, position);
    if (!passes(std::move(rewriter).finish())) {
      // Still failing without it, the bug does not need it.
      std::erase(trigger.conditions, *condition);
      continue;
    }
    if (trigger.rewrite.empty()) trigger.rewrite = rewrite.name;
    if (!condition->empty() && !contains(trigger.conditions, *condition))
      trigger.conditions.push_back(*condition);
  }
  std::ranges::sort(trigger.conditions);
  return trigger.rewrite.empty() ? std::nullopt : std::optional(trigger);
}

// The reducer has made all types unsigned that could be.
bool mixes_signs(const Editor& editor, size_t position) {
  const Type result = editor.value(editor.at(position).result).type;
  return result && result->is_integer() &&
         std::ranges::any_of(value_operands(editor, position), [&](const Value& each) {
           return each.type->is_integer() && each.type->is_signed != result->is_signed;
         });
}

// The reduced case with each other operation that can take the place of the value's user.
std::vector<std::pair<Opcode, Case>> with_other_users(const Case& reduced, const Learned& user,
                                                      Id used) {
  const Module& module = reduced.shaders[user.shader].module;
  std::vector<std::pair<Opcode, Case>> variants;
  for (const Operation* other : all_operations()) {
    Editor editor(module);
    const Instruction& instruction = editor.at(user.position);
    const Type result = editor.value(instruction.result).type;
    const Values operands = other->typing.arity == 1 ? Values{editor.value(used)}
                                                     : value_operands(editor, user.position);
    std::vector<Type> types;
    std::ranges::transform(operands, std::back_inserter(types), &Value::type);
    if (!result || other->opcode == editor.outline().opcode_of(instruction) ||
        types.size() != other->typing.arity || !fits(other->typing, result, types))
      continue;
    editor.recompute(user.position,
                     [&](Code& code) { return code.apply(other->opcode, result, operands); });
    variants.emplace_back(other->opcode, reduced).second.shaders[user.shader].module =
        std::move(editor).finish();
  }
  return variants;
}

// An everyday instruction may only pass on what the compiler believes of its operand.
Learned traced_back(const Case& reduced, const Learned& source,
                    absl::FunctionRef<bool(const Case&)> passes) {
  if (!is_everyday(source.trigger.opcode)) return source;
  const Editor reader(reduced.shaders[source.shader].module);
  for (const Value& operand : value_operands(reader, source.position)) {
    Learned earlier = source;
    earlier.position = reader.outline().position_of(operand.id);
    earlier.trigger.opcode = opcode_at(reader.outline(), earlier.position);
    if (is_everyday(earlier.trigger.opcode) ||
        find_operation(reader.outline().opcode_of(reader.at(earlier.position))) == nullptr)
      continue;
    if (const std::optional<Case> hidden = steer(reduced, {&earlier.trigger, 1});
        hidden && passes(*hidden))
      return earlier;
  }
  return source;
}

// When a value goes wrong in other users too, the fault is with what the compiler takes that value
// to be, and so with the instruction that gives it.
std::optional<Learned> source_trigger(const Case& reduced, const Learned& user,
                                      absl::FunctionRef<bool(const Case&)> passes) {
  constexpr std::string_view hiding = "hide operand ";
  if (!user.trigger.rewrite.starts_with(hiding)) return std::nullopt;
  std::set<Id> hidden;
  const std::set<std::string> nothing;
  Rewriter reader(reduced, user.shader, hidden, nothing);
  const size_t number = std::stoul(user.trigger.rewrite.substr(hiding.size())) - 1;
  const Id used =
      reader.editor().at(user.position).operands[*hideable(reader, user.position, number)];
  const size_t position = reader.outline().position_of(used);
  const Op op = reader.editor().at(position).op;
  const Rewrite& rewrite = *rewrite_named(std::string(hide_result));
  const Condition condition = rewrite.condition(reader, position);
  if (!condition || is_plumbing(op) || op == Op::OpLoad) return std::nullopt;

  // Any instruction will do to make a constant.
  if (reader.foldability().may_fold(used)) {
    for (const Rewrite& each : all_rewrites())
      if (each.name.starts_with(hiding) && each.condition(reader, position))
        each.apply(reader, position);
    if (passes(std::move(reader).finish())) return std::nullopt;
  }
  const Trigger trigger{opcode_at(Outline(reduced.shaders[user.shader].module), position),
                        {*condition},
                        rewrite.name};
  // Siblings share much code, so it takes two of them.
  int evidence = 0;
  for (const auto& [opcode, variant] : with_other_users(reduced, user, used)) {
    if (passes(variant) || !passes(steer(variant, {&trigger, 1}).value())) continue;
    evidence += are_siblings(name_of(opcode), user.trigger.opcode) ? 1 : 2;
    if (evidence >= 2) return traced_back(reduced, {trigger, user.shader, position}, passes);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Case> steer(const Case& test, std::span<const Trigger> triggers) {
  if (triggers.empty()) return std::nullopt;
  std::map<std::string, std::vector<Rule>> rules;
  for (const Trigger& trigger : triggers)
    if (const Rewrite* rewrite = rewrite_named(trigger.rewrite))
      rules[trigger.opcode].push_back({&trigger, rewrite});
  const std::set<std::string> shunned = shunned_opcodes(triggers);

  std::optional<Case> steered = with_omissions(test, triggers);
  for (uint32_t shader = 0; shader < (steered ? *steered : test).shaders.size(); ++shader) {
    std::set<Id> hidden;
    for (int round = 0; round < max_rounds; ++round) {
      const Case& current = steered ? *steered : test;
      if (count_instructions(current) > max_growth * (count_instructions(test) + 100)) break;
      // Asking whether a rewrite applies may declare types, so that is done on a copy.
      Rewriter reader(current, shader, hidden, shunned);
      const std::vector<Site> sites = find_sites(reader, rules);
      if (sites.empty()) break;
      Rewriter rewriter(current, shader, hidden, shunned);
      for (const auto& [position, rewrite] : sites) rewrite->apply(rewriter, position);
      steered = std::move(rewriter).finish();
    }
  }
  return steered;
}

std::optional<Learned> learn_trigger(const Case& reduced, std::span<const Trigger> known,
                                     const std::optional<WrongInstruction>& suspect,
                                     absl::FunctionRef<bool(const Case&)> passes) {
  if (std::optional<Learned> learned = telling_trigger(reduced, passes)) return learned;
  struct Candidate {
    int rank;
    uint32_t shader;
    size_t position;
  };
  // Of instructions that a bug needs together, the last is where they meet.
  std::vector<Candidate> sites;
  for (uint32_t shader = 0; shader < reduced.shaders.size(); ++shader) {
    const Instructions& all = reduced.shaders[shader].module.instructions;
    const Editor reader(reduced.shaders[shader].module);
    for (size_t i = all.size(); i-- > reader.outline().code_start();) {
      if (all[i].op == Op::OpLabel || all[i].op == Op::OpBranch) continue;
      const bool is_suspect = suspect && suspect->shader == shader && suspect->position == i;
      sites.push_back({is_suspect               ? 0
                       : is_plumbing(all[i].op) ? 3
                       : mixes_signs(reader, i) ? 1
                                                : 2,
                       shader, i});
    }
  }
  std::ranges::stable_sort(sites, {}, &Candidate::rank);
  sites.resize(std::min(sites.size(), max_sites_tried));
  const std::set<std::string> shunned = shunned_opcodes(known);
  for (const Candidate& site : sites)
    if (std::optional<Trigger> trigger =
            trigger_at(reduced, site.shader, site.position, shunned, passes)) {
      const Learned learned{std::move(*trigger), site.shader, site.position};
      return source_trigger(reduced, learned, passes).value_or(learned);
    }

  // In straight code, right operands and a wrong result leave no doubt. The other form has then run
  // into a bug that is not known yet.
  if (!suspect || suspect->actual.empty()) return std::nullopt;
  const Editor reader(reduced.shaders[suspect->shader].module);
  if (reader.outline().function_at(suspect->position)->blocks.size() != 1 ||
      other_forms_of_operation(reader, suspect->position).empty())
    return std::nullopt;
  return Learned{{opcode_at(reader.outline(), suspect->position), {}, std::string(other_opcodes)},
                 suspect->shader,
                 suspect->position};
}

std::vector<std::pair<Opcode, Case>> with_other_operations(const Case& reduced,
                                                           const Learned& site) {
  const Editor reader(reduced.shaders[site.shader].module);
  const Values operands = value_operands(reader, site.position);
  if (operands.empty()) return {};
  return with_other_users(reduced, site, operands[0].id);
}

bool says_little(const Trigger& trigger) {
  const auto spec = std::ranges::find(core_instructions(), trigger.opcode, &InstructionSpec::name);
  return spec != core_instructions().end() && is_plumbing(Op{spec->number}) &&
         trigger.rewrite.starts_with("hide");
}

Trigger widened(Trigger trigger) {
  std::erase_if(trigger.conditions,
                [](const std::string& each) { return each.starts_with("operand"); });
  return trigger;
}

std::string to_string(const Trigger& trigger) {
  if (trigger.conditions.empty()) return trigger.opcode;
  if (trigger.opcode.empty()) return trigger.conditions[0];
  return fmt::format("{} ({})", trigger.opcode, fmt::join(trigger.conditions, ", "));
}

}  // namespace spvhunt
