#include "oracles/routes/legality.h"

#include <fmt/core.h>

#include "spirv/case/operand_rules.h"
#include "spirv/case/reflection.h"
#include "spirv/case/stage_rules.h"
#include "spirv/images/views.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// A view must suit its variable whenever the pipeline runs, even if no invocation uses it.
std::optional<std::string> why_views_are_unfit(const Case& test, const Pipeline& pipeline,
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
        // SignExtend and ZeroExtend could make up for it, but only for the accesses that have them.
        const FormatInfo& format = format_info(test.images[view.image].format);
        if (format.is_integer() && use.sampled_type.is_signed != (format.numeric == Numeric::SInt))
          return fmt::format("{}: the module's sampled type has another sign than {}",
                             to_string(use.slot), format.name);
      }
  }
  return std::nullopt;
}

std::optional<std::string> why_unbound(const Case& test, const Pipeline& pipeline,
                                       const ShaderStage& stage) {
  const Interface interface = reflect(test.shaders[stage.shader].module, stage.entry, stage.kind);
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
  return why_views_are_unfit(test, pipeline, interface.handles);
}

std::optional<Illegality> find_invalidity(const Module& module, const Case& test, Toolbox& toolbox,
                                          Limits limits) {
  if (!contains(all_versions, module.version))
    return Illegality{"the header names SPIR-V " + to_string(module.version)};
  limits.time = Seconds(120);
  Reply reply = toolbox.validate(toolbox.catalog().find("val"), write_module(module), test, limits);
  if (std::holds_alternative<Finished>(reply)) return std::nullopt;
  const auto* refusal = std::get_if<Refused>(&reply);
  if (refusal == nullptr)
    return Illegality{"the validator crashes or hangs on it", std::move(reply)};
  return Illegality{refusal->message.substr(0, refusal->message.find_last_not_of(" \n") + 1),
                    std::nullopt, true};
}

std::optional<std::string> reason_of(const std::optional<Illegality>& found) {
  return found ? std::optional(found->reason) : std::nullopt;
}

}  // namespace

std::optional<Illegality> find_illegality(const Case& test, Toolbox& toolbox, Limits limits) try {
  check_references(test);
  for (const Shader& shader : test.shaders) {
    if (auto found = find_invalidity(shader.module, test, toolbox, limits)) return found;
    check_operand_rules(shader.module);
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
