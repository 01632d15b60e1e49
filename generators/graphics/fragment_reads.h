// What only a fragment stage can read: interpolated inputs, derivatives, implicit levels of detail
// and input attachments.
#pragma once

#include "generators/graphics/stage_writer.h"

namespace spvhunt {

struct FragmentInputs {
  Varyings varyings;
  Value coordinate;  // FragCoord
  Value steering;    // the same all over a primitive
};

// These two give a float, which the reference holds to a range.
Value some_interpolated(StageWriter& w, const FragmentInputs& inputs);
// This and the next need control flow that is uniform.
Value some_derivative(StageWriter& w, const FragmentInputs& inputs);

// These two give a word, and add their image to the case. Call each at most once.
Value sample_with_implicit_level(StageWriter& w, const FragmentInputs& inputs);
Value read_input_attachment(StageWriter& w, Value steering);

// Adds an image and a view of all of it, and returns the view's index. Its floats lie in 0 to 1.
uint32_t add_filled_view(StageWriter& w, std::string name, const Image& image);

}  // namespace spvhunt
