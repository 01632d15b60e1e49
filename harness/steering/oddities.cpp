#include "harness/steering/oddities.h"

#include <fmt/core.h>

#include "spirv/images/views.h"

namespace spvhunt {
namespace {

using Names = std::vector<std::string>;

// Gathers the fields that do not have their plain value.
template <class State>
class Finder {
 public:
  explicit Finder(const State& state) : state_(state) {}

  template <class Field>
  void expect(Field State::* field, std::type_identity_t<Field> plain, std::string name) {
    if (state_.*field != plain) add(std::move(name), [=](State& state) { state.*field = plain; });
  }
  void add(std::string name, std::function<void(State&)> undo) {
    found.push_back({std::move(name), std::move(undo)});
  }

  Oddities<State> found;

 private:
  const State& state_;
};

template <class State>
void add_names(const State& state, Names& names) {
  for (const auto& each : oddities_of(state)) names.push_back(each.name);
}

void add_view(const Case& test, const ImageView& view, Names& names) {
  add_names(view, names);
  std::ranges::move(oddities_of(test.images[view.image]), std::back_inserter(names));
}

void add_bound(const Case& test, const ImageBinding& binding, Names& names) {
  if (binding.has_view()) add_view(test, test.views[binding.view], names);
  if (binding.has_sampler()) add_names(test.samplers[binding.sampler], names);
  for (const Step& step : test.steps) {
    if (const auto* again = std::get_if<RecreateView>(&step);
        again != nullptr && binding.has_view() && again->view == binding.view) {
      names.emplace_back("a recreated view");
      add_view(test, again->state, names);
    }
    if (const auto* again = std::get_if<RecreateSampler>(&step);
        again != nullptr && binding.has_sampler() && again->sampler == binding.sampler) {
      names.emplace_back("a recreated sampler");
      add_names(again->state, names);
    }
  }
}

}  // namespace

Oddities<Sampler> oddities_of(const Sampler& sampler) {
  const Sampler plain;
  Finder finder(sampler);
  // An unnormalized sampler has one filter for both.
  if (sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear)
    finder.add("linear filtering",
               [](Sampler& each) { each.magnify = each.minify = Filter::Nearest; });
  finder.expect(&Sampler::magnify, Filter::Nearest, "linear magnification");
  finder.expect(&Sampler::minify, Filter::Nearest, "linear minification");
  finder.expect(&Sampler::mip, Filter::Nearest, "linear between levels");
  for (size_t axis = 0; axis < 3; ++axis)
    if (sampler.address[axis] != AddressMode::ClampToEdge)
      finder.add(std::string(spelling(sampler.address[axis])),
                 [=](Sampler& each) { each.address[axis] = AddressMode::ClampToEdge; });
  // The integer ones have odd numbers.
  finder.expect(&Sampler::border, static_cast<Border>(word(sampler.border) % 2),
                sampler.border >= Border::FloatOpaqueWhite ? "a white border" : "an opaque border");
  finder.expect(&Sampler::lod_bias, 0, "a LOD bias");
  finder.expect(&Sampler::min_lod, 0, "a least LOD");
  if (!sampler.unnormalized) finder.expect(&Sampler::max_lod, plain.max_lod, "a greatest LOD");
  finder.expect(&Sampler::anisotropy, 0, "anisotropy");
  finder.expect(&Sampler::unnormalized, false, "unnormalized coordinates");
  finder.expect(&Sampler::compare, std::nullopt, "a comparison");
  if (sampler.compare)
    finder.expect(&Sampler::compare, CompareOp::Less, std::string(spelling(*sampler.compare)));
  return std::move(finder.found);
}

Oddities<ImageView> oddities_of(const ImageView& view) {
  Finder finder(view);
  for (size_t i = 0; i < 4; ++i)
    if (view.swizzle[i] != Swizzle::Identity)
      finder.add(view.swizzle[i] < Swizzle::R
                     ? fmt::format("a swizzle to {}", spelling(view.swizzle[i]))
                     : "a swizzle",
                 [=](ImageView& each) { each.swizzle[i] = Swizzle::Identity; });
  finder.expect(&ImageView::levels, 1, "several levels");
  finder.expect(&ImageView::first_level, 0, "a later first level");
  finder.expect(&ImageView::layers, is_cube(view.kind) ? 6 : 1, "several layers");
  finder.expect(&ImageView::first_layer, 0, "a later first layer");
  return std::move(finder.found);
}

Oddities<Graphics> oddities_of(const Graphics& graphics) {
  Finder finder(graphics);
  finder.expect(&Graphics::cull, Cull::None, "culling");
  finder.expect(&Graphics::clockwise_is_front, false, "clockwise fronts");
  finder.expect(&Graphics::depth, std::nullopt, "a depth attachment");
  finder.expect(&Graphics::depth_test, CompareOp::Always, "a depth test");
  const Topology topology = graphics.topology;
  const std::string name(spelling(topology));
  if (topology == Topology::LineStrip) finder.expect(&Graphics::topology, Topology::Lines, name);
  if (topology != Topology::Patches)
    finder.expect(&Graphics::topology, Topology::Triangles,
                  topology == Topology::LineStrip ? "lines" : name);
  for (size_t i = 0; i < graphics.attributes.size(); ++i)
    if (graphics.attributes[i].per_instance)
      finder.add("an attribute for each instance",
                 [=](Graphics& each) { each.attributes[i].per_instance = false; });
  return std::move(finder.found);
}

Oddities<Draw> oddities_of(const Draw& draw) {
  Finder finder(draw);
  finder.expect(&Draw::indirect, false, "an indirect draw");
  if (draw.indices)
    finder.add("indices", [](Draw& each) {
      each.indices.reset();
      for (DrawCommand& command : each.commands) command.vertex_offset = 0;
    });
  const auto expect = [&](auto field, int plain, const char* name) {
    for (size_t i = 0; i < draw.commands.size(); ++i)
      if (std::cmp_not_equal(draw.commands[i].*field, plain))
        finder.add(name, [=](Draw& each) {
          auto& value = each.commands[i].*field;
          value = static_cast<std::remove_reference_t<decltype(value)>>(plain);
        });
  };
  expect(&DrawCommand::instances, 1, "several instances");
  expect(&DrawCommand::first_instance, 0, "a later first instance");
  expect(&DrawCommand::vertex_offset, 0, "a vertex offset");
  return std::move(finder.found);
}

Names oddities_of(const Image& image) {
  static const std::map<Numeric, const char*> numerics{
      {Numeric::UNorm, "unsigned normalized"},
      {Numeric::SNorm, "signed normalized"},
      {Numeric::Srgb, "sRGB"},
      {Numeric::UFloat, "unsigned float"},
      {Numeric::SharedExponent, "shared exponent"}};
  const FormatInfo& format = format_info(image.format);
  Names names;
  if (const auto found = numerics.find(format.numeric); found != numerics.end())
    names.push_back(fmt::format("{} texels", found->second));
  if (format.fields[0].bits != 32)
    names.push_back(fmt::format("{}-bit texels", format.fields[0].bits));
  if (format.fields[0].offset != 0) names.emplace_back("red is not first");
  if (format.is_depth) names.emplace_back("depth texels");
  if (image.samples > 1) names.emplace_back("several samples");
  if (image.sparse) names.emplace_back("a sparse image");
  return names;
}

Names oddities_in(const Case& test) {
  Names names;
  for_each_state(test, [&](const auto& state) { add_names(state, names); });
  for (const Image& image : test.images)
    std::ranges::move(oddities_of(image), std::back_inserter(names));
  for (const Step& step : test.steps) {
    if (std::holds_alternative<RecreateView>(step)) names.emplace_back("a recreated view");
    if (std::holds_alternative<RecreateSampler>(step)) names.emplace_back("a recreated sampler");
  }
  for (const Pipeline& pipeline : test.pipelines)
    if (pipeline.subgroup_size != 0) names.emplace_back("full subgroups");
  names.insert(names.end(), test.features.begin(), test.features.end());
  return names;
}

Names oddities_at(const Case& test, uint32_t shader, Slot slot) {
  Names names;
  for (const Pipeline& pipeline : test.pipelines)
    if (std::ranges::count(stages_of(pipeline), shader, &ShaderStage::shader) != 0)
      for (const ImageBinding& binding : pipeline.image_bindings)
        if (binding.slot == slot) add_bound(test, binding, names);
  return names;
}

}  // namespace spvhunt
