// Images, samplers and draws in AmberScript.
#pragma once

#include "reports/text/template.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// What it has no way to say about them.
std::optional<std::string> why_not_amber_images(const Case& test);

// `declaration`, `data` and `expectations` for the image's buffer.
Fields image_fields(const Image& image, const Bytes& initial, const ExpectedBuffer* expected);
std::string sampler_line(const Sampler& sampler, size_t index);
// Those within a PIPELINE, for its images, samplers and graphics state.
std::vector<std::string> image_lines(const Case& test, uint32_t pipeline);
// Amber wants a vertex buffer that is as long as each draw. This one feeds no input of the shader.
std::string spare_vertices_line(const Case& test, uint32_t pipeline);
// What follows RUN, for each command.
std::vector<std::string> draw_lines(const Case& test, const Draw& draw);

}  // namespace spvhunt
