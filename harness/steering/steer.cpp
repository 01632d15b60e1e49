#include "harness/steering/steer.h"

#include <fmt/format.h>

#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

// A rewrite may bring in an instruction that another trigger names.
constexpr int max_rounds = 4;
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
  if (has_width(rewriter, position, 64)) traits.emplace_back(has_64_bits);
  if (has_width(rewriter, position, 8) || has_width(rewriter, position, 16))
    traits.emplace_back("has 8 or 16 bits");
  return traits;
}

// The first trigger that fits the instruction gives the rewrite.
const Rewrite* rewrite_for(Rewriter& rewriter, size_t position,
                           const std::vector<const Trigger*>& triggers) {
  std::vector<std::string> traits = lasting_traits(rewriter, position);
  std::vector<const Rewrite*> applicable;
  for (const Rewrite& rewrite : all_rewrites())
    if (std::optional<std::string> trait = rewrite.condition(rewriter, position)) {
      traits.push_back(std::move(*trait));
      applicable.push_back(&rewrite);
    }
  for (const Trigger* trigger : triggers) {
    const Rewrite* rewrite = rewrite_named(trigger->rewrite);
    if (contains(applicable, rewrite) &&
        std::ranges::all_of(trigger->conditions,
                            [&](const std::string& each) { return contains(traits, each); }))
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

// Nothing when no rewrite of that instruction makes the failure go away.
std::optional<Trigger> trigger_at(const Case& reduced, uint32_t shader, size_t position,
                                  const std::set<std::string>& shunned,
                                  absl::FunctionRef<bool(const Case&)> passes) {
  std::set<Id> none;
  Rewriter plain(reduced, shader, none, shunned);
  Trigger trigger{opcode_at(plain.outline(), position), lasting_traits(plain, position)};
  for (const Rewrite& rewrite : all_rewrites()) {
    const std::optional<std::string> condition = rewrite.condition(plain, position);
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

// These carry every value to an output, so rewriting them says least and costs most.
bool is_plumbing(Op op) {
  return op == Op::OpStore || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain ||
         op == Op::OpCompositeExtract || op == Op::OpBitcast || op == Op::OpUConvert ||
         op == Op::OpSelect || op == Op::OpBranchConditional || op == Op::OpReturnValue;
}

}  // namespace

std::optional<Case> steer(const Case& test, std::span<const Trigger> triggers) {
  if (triggers.empty()) return std::nullopt;
  std::map<std::string, std::vector<const Trigger*>> by_opcode;
  for (const Trigger& trigger : triggers) by_opcode[trigger.opcode].push_back(&trigger);
  const std::set<std::string> shunned = shunned_opcodes(triggers);

  std::optional<Case> steered;
  for (uint32_t shader = 0; shader < test.shaders.size(); ++shader) {
    std::set<Id> hidden;
    for (int round = 0; round < max_rounds; ++round) {
      const Case& current = steered ? *steered : test;
      // Asking whether a rewrite applies may declare types, so that is done on a copy.
      Rewriter reader(current, shader, hidden, shunned);
      std::vector<std::pair<size_t, const Rewrite*>> sites;
      const Outline& outline = reader.outline();
      for (size_t i = outline.code_start(); i < outline.module().instructions.size(); ++i)
        if (const auto named = by_opcode.find(opcode_at(outline, i)); named != by_opcode.end())
          if (const Rewrite* rewrite = rewrite_for(reader, i, named->second))
            sites.emplace_back(i, rewrite);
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
  struct Site {
    int rank;
    uint32_t shader;
    size_t position;
  };
  // Of instructions that a bug needs together, the last is where they meet.
  std::vector<Site> sites;
  for (uint32_t shader = 0; shader < reduced.shaders.size(); ++shader) {
    const Instructions& all = reduced.shaders[shader].module.instructions;
    for (size_t i = all.size(), first = Outline(reduced.shaders[shader].module).code_start();
         i-- > first;) {
      if (all[i].op == Op::OpLabel || all[i].op == Op::OpBranch) continue;
      Instruction copy = all[i];
      const bool is_suspect = suspect && suspect->shader == shader && suspect->position == i;
      sites.push_back({drop_hint(copy)        ? 0
                       : is_suspect           ? 1
                       : is_plumbing(copy.op) ? 3
                                              : 2,
                       shader, i});
    }
  }
  std::ranges::stable_sort(sites, {}, &Site::rank);
  sites.resize(std::min(sites.size(), max_sites_tried));
  const std::set<std::string> shunned = shunned_opcodes(known);
  for (const Site& site : sites)
    if (std::optional<Trigger> trigger =
            trigger_at(reduced, site.shader, site.position, shunned, passes))
      return Learned{std::move(*trigger), site.shader, site.position};
  return std::nullopt;
}

Trigger widened(Trigger trigger) {
  std::erase_if(trigger.conditions,
                [](const std::string& each) { return each.starts_with("operand"); });
  return trigger;
}

std::string to_string(const Trigger& trigger) {
  if (trigger.conditions.empty()) return trigger.opcode;
  return fmt::format("{} ({})", trigger.opcode, fmt::join(trigger.conditions, ", "));
}

}  // namespace spvhunt
