// Images, and the state of samplers, views and pipelines.

#include "harness/reducer/passes.h"
#include "harness/steering/oddities.h"
#include "spirv/images/texels.h"
#include "spirv/images/views.h"

namespace spvhunt {
namespace {

// Each texel keeps its place and, as far as the new format can hold it, its value.
void remake(Case& test, uint32_t index, const Image& wanted) {
  const Image old = std::exchange(test.images[index], wanted);
  const FormatInfo& from = format_info(old.format);
  const FormatInfo& to = format_info(wanted.format);
  Bytes& bytes = test.buffers[old.buffer].bytes;
  const ExpectedBuffer before{bytes, std::vector(bytes.size(), ByteState::Exact)};
  const uint32_t size = image_size(wanted);
  ExpectedBuffer after{Bytes(size), std::vector(size, ByteState::Exact)};
  for (uint32_t at = 0; at < size; at += to.bytes) {
    const uint32_t source = texel_offset(old, texel_at(wanted, at));
    if (old.format == wanted.format) {
      std::copy_n(&bytes[source], to.bytes, &after.bytes[at]);
      continue;
    }
    Texel texel = read_texel(from, before, source);
    for (Interval& each : texel)
      each = Interval::exactly(each.is_known() ? (each.low + each.high) / 2 : 0);
    write_texel(to, texel, after, at);
  }
  bytes = std::move(after.bytes);
}

std::set<uint32_t> attached_images(const Case& test) {
  std::set<uint32_t> images;
  for (const Pipeline& pipeline : test.pipelines) {
    if (!pipeline.graphics) continue;
    for (const uint32_t view : pipeline.graphics->colors) images.insert(test.views[view].image);
    if (pipeline.graphics->depth) images.insert(test.views[*pipeline.graphics->depth].image);
  }
  return images;
}

// It gets only the levels and layers that a view reaches.
Image trimmed(const Case& test, uint32_t index) {
  Image image = test.images[index];
  image.levels = image.layers = 1;
  for_each_state(test,
                 Overloaded{[&](const ImageView& view) {
                              if (view.image != index) return;
                              image.levels = std::max(image.levels, view.first_level + view.levels);
                              image.layers = std::max(image.layers, view.first_layer + view.layers);
                            },
                            [](const auto&) {}});
  return image;
}

// Attachments have to stay alike, so they change together.
void propose(const Case& test, const std::set<uint32_t>& images,
             const std::function<void(Image&)>& change, Edits& edits) {
  std::map<uint32_t, Image> wanted;
  for (const uint32_t index : images) {
    Image image = trimmed(test, index);
    change(image);
    if (image.levels > most_levels(image.extent)) return;
    if (image != test.images[index]) wanted[index] = image;
  }
  if (!wanted.empty())
    edits.emplace_back([=](Draft& draft) {
      for (const auto& [index, image] : wanted) remake(draft.test, index, image);
    });
}

void propose_smaller(const Case& test, const std::set<uint32_t>& images, Edits& edits) {
  const auto halve = [](uint32_t& side) { side = (side + 1) / 2; };
  propose(test, images, [](Image& image) { image.extent = {1, 1, 1}; }, edits);
  propose(test, images, [&](Image& image) { std::ranges::for_each(image.extent, halve); }, edits);
  for (size_t axis = 0; axis < 3; ++axis)
    propose(test, images, [&](Image& image) { halve(image.extent[axis]); }, edits);
  propose(test, images, [](Image& image) { image.samples = 1; }, edits);
  propose(test, images, [](Image& image) { image.sparse = false; }, edits);
  propose(test, images, [](Image&) {}, edits);
}

// The plainest first. A shader sees them all as the same type.
std::vector<Format> formats_like(const FormatInfo& format) {
  if (format.is_depth) return {formats::d32_float};
  const Numeric wide = format.is_integer() ? format.numeric : Numeric::Float;
  std::vector like{plain_format(wide, 32, 1), plain_format(wide, 32, 4)};
  if (format.numeric <= Numeric::Srgb) like.push_back(plain_format(format.numeric, 8, 4));
  return like;
}

// Images of one format may share a declaration, so they change together.
Edit reformatting(Format from, Format to) {
  const auto redeclare = [=](Module& module) {
    for (Instruction& each : module.instructions)
      if (each.op == Op::OpTypeImage && each.operands[6] != word(spv::ImageFormat::Unknown) &&
          each.operands[6] == word(format_info(from).spirv))
        each.operands[6] = word(format_info(to).spirv);
  };
  return [=](Draft& draft) {
    for (uint32_t i = 0; i < draft.test.images.size(); ++i)
      if (Image image = draft.test.images[i]; std::exchange(image.format, to) == from)
        remake(draft.test, i, image);
    for (Shader& shader : draft.test.shaders) redeclare(shader.module);
    draft.afterwards(redeclare);
  };
}

}  // namespace

Edits plainer_state(const View& view) {
  Edits edits;
  if (view.shader != 0) return edits;
  size_t number = 0;
  for_each_state(view.subject.test, [&]<class State>(const State& state) {
    for (const Oddity<State>& oddity : oddities_of(state))
      edits.emplace_back([number, undo = oddity.undo](Draft& draft) {
        size_t count = 0;
        for_each_state(draft.test, Overloaded{[&](State& each) {
                                                if (count++ == number) undo(each);
                                              },
                                              [&](auto&) { ++count; }});
      });
    ++number;
  });
  return edits;
}

// With no dispatch before it, an object may as well start in its later state.
Edits earlier_recreations(const View& view) {
  if (view.shader != 0 || pipeline_of(view.subject.test.steps[0]) != nullptr) return {};
  return {[](Draft& draft) {
    Case& test = draft.test;
    if (const auto* again = std::get_if<RecreateView>(test.steps.data()))
      test.views[again->view] = again->state;
    if (const auto* again = std::get_if<RecreateSampler>(test.steps.data()))
      test.samplers[again->sampler] = again->state;
    test.steps.erase(test.steps.begin());
  }};
}

Edits smaller_images(const View& view) {
  const Case& test = view.subject.test;
  Edits edits;
  if (view.shader != 0) return edits;
  const std::set<uint32_t> attached = attached_images(test);
  propose_smaller(test, attached, edits);
  for (uint32_t i = 0; i < test.images.size(); ++i)
    if (!attached.contains(i)) propose_smaller(test, {i}, edits);
  return edits;
}

Edits plainer_formats(const View& view) {
  std::set<Format> used;
  for (const Image& image : view.subject.test.images) used.insert(image.format);
  Edits edits;
  for (const Format format : view.shader == 0 ? used : std::set<Format>())
    for (const Format plainer : formats_like(format_info(format))) {
      if (plainer == format) break;
      edits.push_back(reformatting(format, plainer));
    }
  return edits;
}

// All that is not read becomes zero.
Edits blank_texels(const View& view) {
  Edits edits;
  if (view.shader != 0) return edits;
  for (const Image& image : view.subject.test.images)
    edits.emplace_back(
        [buffer = image.buffer,
         read = view.subject.outcome.buffer_traces[image.buffer].read](Draft& draft) {
          Bytes& bytes = draft.test.buffers[buffer].bytes;
          for (size_t at = 0; at < bytes.size(); ++at)
            if (!read[at]) bytes[at] = 0;
        });
  return edits;
}

// An optional operand goes, and gradients become a level.
Edits fewer_image_operands(const View& view) {
  using Mask = spv::ImageOperandsMask;
  Edits edits;
  for (size_t i = view.outline.code_start(); i < view.all.size(); ++i) {
    const std::optional<size_t> place = image_operands_of(view.all[i]);
    const uint32_t mask = place ? view.all[i].operands[*place] : 0;
    size_t at = place.value_or(0) + 1;
    // Those above MinLod are flags, or belong to the memory model.
    for (uint32_t bit = 1; bit <= word(Mask::MinLod); bit *= 2) {
      if ((mask & bit) == 0) continue;
      const bool is_gradient = bit == word(Mask::Grad);
      edits.emplace_back([=](Draft& draft) {
        Operands& operands = draft.editor.change(i).operands;
        operands[*place] &= ~bit;
        operands.erase(operands.begin() + at);
        if (is_gradient) {
          operands[*place] |= word(Mask::Lod);
          operands[at] = draft.editor.assembler().f32(0.0F).id;
        }
        if (operands[*place] == 0) operands.pop_back();
      });
      at += is_gradient ? 2 : 1;
    }
  }
  return edits;
}

}  // namespace spvhunt
