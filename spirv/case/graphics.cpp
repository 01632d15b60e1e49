#include "spirv/case/case.h"

namespace spvhunt {

void check_graphics(const Case& test) {
  for (const Pipeline& pipeline : test.pipelines) {
    if (!pipeline.graphics) continue;
    for (const VertexAttribute& attribute : pipeline.graphics->attributes)
      check_case(attribute.buffer < test.buffers.size(), "an attribute names no buffer");
    for (const uint32_t view : pipeline.graphics->colors)
      check_case(view < test.views.size(), "an attachment names no view");
  }
}

}  // namespace spvhunt
