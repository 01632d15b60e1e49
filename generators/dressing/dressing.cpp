#include "generators/dressing/dressing.h"

namespace spvhunt {

Module dress(Module module, const Features& features, Choices& choices) {
  if (features.has(Feature::Structs) && choices.percent(15))
    module = with_whole_blocks(module, choices);
  if (features.has(Feature::Locals) && choices.percent(20))
    module = with_early_pointers(module, choices);
  if (features.has(Feature::Locals) && choices.percent(15))
    module = with_copied_pointers(module, choices);
  if (features.has(Feature::FastMath)) module = with_fast_math(module, choices);
  if (features.has(Feature::Names) && choices.coin()) module = with_names(module, choices);
  if (features.has(Feature::DebugInfo)) module = with_debug_info(module, choices);
  if (features.has(Feature::Reordering) && choices.percent(40)) reorder_blocks(module, choices);
  if (features.has(Feature::Reordering) && choices.percent(25)) scatter_ids(module, choices);
  if (features.has(Feature::Hints) && choices.percent(25)) weigh_branches(module, choices);
  if (features.has(Feature::Volatile) && choices.percent(25)) flag_handle_loads(module, choices);
  return module;
}

}  // namespace spvhunt
