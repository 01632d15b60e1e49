// The ways in which a sampler, a view or a pipeline differs from the plainest one. The reducer
// undoes each that it can, and those that are left are traits of the bug.
#pragma once

#include <functional>

#include "spirv/case/case.h"

namespace spvhunt {

template <class State>
struct Oddity {
  std::string name;
  std::function<void(State&)> undo;
};
template <class State>
using Oddities = std::vector<Oddity<State>>;

Oddities<Sampler> oddities_of(const Sampler& sampler);
Oddities<ImageView> oddities_of(const ImageView& view);
Oddities<Graphics> oddities_of(const Graphics& graphics);
Oddities<Draw> oddities_of(const Draw& draw);
// Of its format and its memory. To undo these takes more than the image.
std::vector<std::string> oddities_of(const Image& image);

// Calls `visit` with each sampler, view, graphics state and draw, those of later steps too.
template <class MaybeConstCase, class Visit>
void for_each_state(MaybeConstCase& test, const Visit& visit) {
  for (auto& each : test.samplers) visit(each);
  for (auto& each : test.views) visit(each);
  for (auto& pipeline : test.pipelines)
    if (pipeline.graphics) visit(*pipeline.graphics);
  for (auto& step : test.steps) {
    if (auto* draw = std::get_if<Draw>(&step)) visit(*draw);
    if (auto* view = std::get_if<RecreateView>(&step)) visit(view->state);
    if (auto* sampler = std::get_if<RecreateSampler>(&step)) visit(sampler->state);
  }
}

// The names of them all, with repeats.
std::vector<std::string> oddities_in(const Case& test);
// Of what the shader's pipelines bind there.
std::vector<std::string> oddities_at(const Case& test, uint32_t shader, Slot slot);

}  // namespace spvhunt
