#include "spirv/case/case.h"

namespace spvhunt {

void check_images(const Case& test) {
  for (const Image& image : test.images)
    check_case(image.buffer < test.buffers.size(), "an image names no buffer");
  for (const ImageView& view : test.views)
    check_case(view.image < test.images.size(), "a view names no image");
  for (const Pipeline& pipeline : test.pipelines)
    for (const ImageBinding& binding : pipeline.image_bindings) {
      check_case(!binding.has_view() || binding.view < test.views.size(),
                 "a binding names no view");
      check_case(!binding.has_sampler() || binding.sampler < test.samplers.size(),
                 "a binding names no sampler");
    }
}

}  // namespace spvhunt
