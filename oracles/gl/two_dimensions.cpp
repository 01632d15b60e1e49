#include "oracles/gl/two_dimensions.h"

#include "spirv/case/reflection.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// What the view is at first, and what steps make of it.
std::vector<ImageView*> states_of(Case& test, uint32_t view) {
  std::vector<ImageView*> states{&test.views[view]};
  for (Step& step : test.steps)
    if (auto* recreation = std::get_if<RecreateView>(&step); recreation && recreation->view == view)
      states.push_back(&recreation->state);
  return states;
}

// Each state of each view that a module uses, with the dimension that it declares.
std::vector<std::pair<const ImageView*, spv::Dim>> declared_views(Case& test) {
  std::vector<std::pair<const ImageView*, spv::Dim>> views;
  for (const Pipeline& pipeline : test.pipelines)
    for (const auto& [kind, shader, entry] : stages_of(pipeline))
      for (const HandleUse& use : reflect(test.shaders[shader].module, entry, kind).handles)
        for (const ImageBinding& binding : pipeline.image_bindings) {
          if (binding.slot != use.slot || !binding.has_view()) continue;
          for (const ImageView* state : states_of(test, binding.view))
            views.emplace_back(state, use.traits.dim);
        }
  return views;
}

}  // namespace

void make_two_dimensional(Case& test, uint32_t image) {
  if (test.images[image].kind != ImageKind::D1) return;
  test.images[image].kind = ImageKind::D2;
  for (uint32_t view = 0; view < test.views.size(); ++view)
    for (ImageView* state : states_of(test, view))
      if (state->image == image)
        state->kind = state->kind == ViewKind::D1 ? ViewKind::D2 : ViewKind::D2Array;
}

bool binds_1d_array_storage_image(const Case& test) {
  for (const Pipeline& pipeline : test.pipelines)
    for (const ImageBinding& binding : pipeline.image_bindings)
      if (binding.use == ImageUse::Storage && test.views[binding.view].kind == ViewKind::D1Array)
        return true;
  return false;
}

std::optional<std::string> follow_lowering(Case& test) try {
  const auto views = declared_views(test);
  for (const auto& [view, dim] : views)
    if (view->kind == ViewKind::D1Array && dim == spv::Dim::Dim2D)
      make_two_dimensional(test, view->image);
  for (const auto& [view, dim] : views)
    if (dim == spv::Dim::Dim1D && test.images[view->image].kind == ImageKind::D2)
      return "one image would have to be both 1D and 2D";
  return std::nullopt;
} catch (const BadInput&) {
  // The tool has lost an entry point, which the check of its output will say.
  return std::nullopt;
}

}  // namespace spvhunt
