#include "harness/steering/steer.h"

#include <fmt/format.h>

#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

// A rewrite may bring in an instruction that another trigger names.
constexpr int max_rounds = 8;
// Forms that keep bringing in each other stop here.
constexpr size_t max_growth = 8;
constexpr size_t max_sites_tried = 40;
constexpr std::string_view other_opcodes = "use other opcodes";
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
        traits.push_back(each.condition(rewriter, position).value_or(""));
    }
    return contains(traits, condition);
  };
  for (const auto& [trigger, rewrite] : rules) {
    const Condition own = rewrite->condition(rewriter, position);
    if (own && std::ranges::all_of(trigger->conditions, [&](const std::string& each) {
          return each == own || holds(each);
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

std::string opcode_at(const Outline& outline, size_t position) {
  return name_of(outline.opcode_of(outline.module().instructions[position]));
}

using Site = std::pair<size_t, const Rewrite*>;

std::vector<Site> find_sites(Rewriter& reader,
                             const std::map<std::string, std::vector<Rule>>& rules) {
  const Outline& outline = reader.outline();
  std::vector<Site> sites;
  for (size_t i = outline.code_start(); i < outline.module().instructions.size(); ++i)
    for (const std::string& opcode : {std::string(), opcode_at(outline, i)}) {
      const auto named = rules.find(opcode);
      const Rewrite* rewrite =
          named == rules.end() ? nullptr : rewrite_for(reader, i, named->second);
      if (rewrite == nullptr) continue;
      sites.emplace_back(i, rewrite);
      break;
    }
  const auto alone = std::ranges::find(sites, Reach::OtherInstructions,
                                       [](const Site& each) { return each.second->reach; });
  if (alone != sites.end())
    std::erase_if(sites, [only = alone->second](const Site& each) { return each.second != only; });
  return sites;
}

bool is_telling(const Rewrite& rewrite) { return rewrite.reach != Reach::Trait; }

std::optional<Learned> telling_trigger(const Case& reduced,
                                       absl::FunctionRef<bool(const Case&)> passes) {
  std::set<Id> none;
  const std::set<std::string> nothing;
  std::vector<Trigger> tried;
  for (const Rewrite& rewrite : all_rewrites())
    for (uint32_t shader = 0; is_telling(rewrite) && shader < reduced.shaders.size(); ++shader) {
      Rewriter reader(reduced, shader, none, nothing);
      for (size_t i = reader.outline().code_start();
           i < reader.outline().module().instructions.size(); ++i) {
        const Condition condition = rewrite.condition(reader, i);
        if (!condition) continue;
        const Trigger trigger{
            rewrite.reach == Reach::OwnOpcode ? opcode_at(reader.outline(), i) : "",
            {*condition},
            rewrite.name};
        if (contains(tried, trigger)) continue;
        tried.push_back(trigger);
        if (passes(steer(reduced, {&trigger, 1}).value())) return Learned{trigger, shader, i};
      }
    }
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
        is_telling(rewrite) ? std::nullopt : rewrite.condition(plain, position);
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

// These carry every value to an output, so rewriting them says least and costs most.
bool is_plumbing(Op op) {
  return op == Op::OpStore || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain ||
         op == Op::OpCompositeExtract || op == Op::OpBitcast || op == Op::OpUConvert ||
         op == Op::OpSelect || op == Op::OpBranchConditional || op == Op::OpReturnValue;
}

}  // namespace

std::optional<Case> steer(const Case& test, std::span<const Trigger> triggers) {
  if (triggers.empty()) return std::nullopt;
  std::map<std::string, std::vector<Rule>> rules;
  for (const Trigger& trigger : triggers)
    if (const Rewrite* rewrite = rewrite_named(trigger.rewrite))
      rules[trigger.opcode].push_back({&trigger, rewrite});
  const std::set<std::string> shunned = shunned_opcodes(triggers);

  std::optional<Case> steered;
  for (uint32_t shader = 0; shader < test.shaders.size(); ++shader) {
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
            trigger_at(reduced, site.shader, site.position, shunned, passes))
      return Learned{std::move(*trigger), site.shader, site.position};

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
