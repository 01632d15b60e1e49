#include "oracles/routes/legality.h"

#include <fmt/core.h>

#include "oracles/targets/image_access.h"
#include "spirv/case/layout_rules.h"
#include "spirv/case/operand_rules.h"
#include "spirv/case/reflection.h"
#include "spirv/case/stage_rules.h"
#include "spirv/images/views.h"
#include "spirv/module/binary.h"
#include "spirv/module/operands.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

uint32_t image_operands_of(const Instruction& access) {
  uint32_t mask = 0;
  walk_operands(access, [&](const OperandView& operand) {
    if (operand.kind->name == "ImageOperands") mask = access.operands[operand.position];
  });
  return mask;
}

// Something reads or writes the variable's texels, and all that may do so have that operand.
bool always_extends(const Module& module, Slot slot, spv::ImageOperandsMask extension) {
  const Outline outline(module);
  const TypeTable types(module);
  bool is_used = false;
  for (const ImageAccess& access : image_accesses(outline, types)) {
    if (access.is_named("Query") || !access.image->element->is_integer()) continue;
    const Id source = access.source != nullptr ? access.source->result : 0;
    if (slot_of(outline, source).value_or(slot) != slot) continue;
    if ((image_operands_of(*access.instruction) & word(extension)) == 0) return false;
    is_used = true;
  }
  return is_used;
}

// A view must suit its variable whenever the pipeline runs, even if no invocation uses it.
std::optional<std::string> why_views_are_unfit(const Case& test, const Pipeline& pipeline,
                                               const Module& module,
                                               const std::vector<HandleUse>& uses) {
  std::vector<ImageView> views = test.views;
  for (const Step& step : test.steps) {
    if (const auto* again = std::get_if<RecreateView>(&step)) views[again->view] = again->state;
    const uint32_t* index = pipeline_of(step);
    if (index == nullptr || &test.pipelines[*index] != &pipeline) continue;
    for (const ImageBinding& binding : pipeline.image_bindings)
      for (const HandleUse& use : uses) {
        if (use.slot != binding.slot || !binding.has_view()) continue;
        const ImageView& view = views[binding.view];
        if (const auto why =
                why_unfit(use.traits, use.sampled_type.is_float, view, test.images[view.image]))
          return fmt::format("{}: {}", to_string(use.slot), *why);
        const FormatInfo& format = format_info(test.images[view.image].format);
        const bool is_signed = format.numeric == Numeric::SInt;
        if (format.is_integer() && use.sampled_type.is_signed != is_signed &&
            !always_extends(module, use.slot,
                            is_signed ? spv::ImageOperandsMask::SignExtend
                                      : spv::ImageOperandsMask::ZeroExtend))
          return fmt::format("{}: the module's sampled type has another sign than {}",
                             to_string(use.slot), format.name);
      }
  }
  return std::nullopt;
}

std::optional<std::string> why_unbound(const Case& test, const Pipeline& pipeline,
                                       const ShaderStage& stage) {
  const Module& module = test.shaders[stage.shader].module;
  const Interface interface = reflect(module, stage.entry, stage.kind);
  if (!interface.other_resources.empty())
    return fmt::format("{} is a kind of resource that spvhunt cannot supply",
                       to_string(interface.other_resources[0]));
  if (interface.push_constant_bytes > pipeline.push_constants.size())
    return fmt::format("the module needs {} bytes of push constants and gets {}",
                       interface.push_constant_bytes, pipeline.push_constants.size());
  for (const BufferUse& use : interface.buffers) {
    if (!use.used) continue;
    uint32_t bound = 0;
    for (const Binding& binding : pipeline.bindings) {
      if (binding.slot != use.slot) continue;
      ++bound;
      if (binding.kind != use.kind)
        return fmt::format("{} is bound as another kind of buffer than the module declares",
                           to_string(use.slot));
    }
    if (bound < std::max(use.descriptors, 1U))
      return fmt::format("too few buffers are bound to {}", to_string(use.slot));
  }
  for (const HandleUse& use : interface.handles)
    if (std::ranges::count_if(pipeline.image_bindings, [&](const ImageBinding& each) {
          return each.slot == use.slot && each.use == use.use;
        }) < std::max(use.descriptors, 1U))
      return fmt::format("too few descriptors of kind \"{}\" are bound to {}", spelling(use.use),
                         to_string(use.slot));
  return why_views_are_unfit(test, pipeline, module, interface.handles);
}

// Only each other, names and decorations may refer to these, so a valid module stays valid.
Module without_non_semantic_instructions(Module module) {
  std::set<Id> sets;
  std::set<Id> gone;
  const auto starts_with_one = [](const Instruction& each, const std::set<Id>& ids) {
    return !each.operands.empty() && ids.contains(each.operands[0]);
  };
  for (const Instruction& each : module.instructions) {
    if (each.op == Op::OpExtInstImport && string_at(each, 0).starts_with("NonSemantic."))
      sets.insert(each.result);
    if (name_of(each.op).starts_with("OpExtInst") && each.type != 0 && starts_with_one(each, sets))
      gone.insert(each.result);
  }
  gone.merge(sets);
  std::erase_if(module.instructions, [&](const Instruction& each) {
    const bool annotates = each.op == Op::OpName || name_of(each.op).starts_with("OpDecorate");
    return gone.contains(each.result) || (annotates && starts_with_one(each, gone));
  });
  return module;
}

std::optional<Illegality> find_invalidity(const Module& module, const Case& test, Toolbox& toolbox,
                                          Limits limits, const Target* validator = nullptr) {
  if (!contains(all_versions, module.version))
    return Illegality{"the header names SPIR-V " + to_string(module.version)};
  limits.time = Seconds(120);
  if (validator == nullptr) validator = &toolbox.catalog().find("val");
  Reply reply = toolbox.validate(*validator, write_module(module), test, limits);
  if (std::holds_alternative<Finished>(reply)) return std::nullopt;
  const auto* refusal = std::get_if<Refused>(&reply);
  if (refusal == nullptr) {
    // It may have failed while it quoted the debug information for a refusal.
    if (const Module bare = without_non_semantic_instructions(module); bare != module)
      if (auto found = find_invalidity(bare, test, toolbox, limits, validator);
          found && found->is_invalid)
        return found;
    return Illegality{"the validator crashes or hangs on it", std::move(reply)};
  }
  return Illegality{refusal->message.substr(0, refusal->message.find_last_not_of(" \n") + 1),
                    std::nullopt, true};
}

std::optional<std::string> reason_of(const std::optional<Illegality>& found) {
  return found ? std::optional(found->reason) : std::nullopt;
}

}  // namespace

std::optional<Illegality> find_illegality(const Case& test, Toolbox& toolbox, Limits limits,
                                          const Target* validator) try {
  check_references(test);
  for (const Shader& shader : test.shaders) {
    if (auto found = find_invalidity(shader.module, test, toolbox, limits, validator)) return found;
    check_operand_rules(shader.module);
    if (!test.features.contains("scalarBlockLayout")) check_struct_alignment(shader.module);
  }
  for (const Pipeline& pipeline : test.pipelines) {
    for (const ShaderStage& stage : stages_of(pipeline))
      if (auto reason = why_unbound(test, pipeline, stage)) return Illegality{*reason};
    check_stage_rules(test, pipeline);
  }

  return std::nullopt;
} catch (const BadInput& error) {
  return Illegality{error.what()};
}

std::optional<std::string> why_invalid(const Module& module, const Case& test, Toolbox& toolbox,
                                       Limits limits) {
  return reason_of(find_invalidity(module, test, toolbox, limits));
}

std::optional<std::string> why_illegal(const Case& test, Toolbox& toolbox, Limits limits) {
  return reason_of(find_illegality(test, toolbox, limits));
}

}  // namespace spvhunt
