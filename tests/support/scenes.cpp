#include "tests/support/scenes.h"

#include "oracles/tools/tools.h"
#include "spirv/images/views.h"
#include "spirv/module/binary.h"
#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

constexpr uint32_t side = 8;

Module compiled(const std::string& text, StageKind kind) {
  const std::string start =
      kind == StageKind::Fragment
          ? "#extension GL_EXT_demote_to_helper_invocation : enable\n"
            "#extension GL_EXT_fragment_shader_barycentric : enable\n"
          : "vec4 pixel(float x, float y) { return vec4(x * 0.25 - 1, y * 0.25 - 1, 0.5, 1); }\n";
  const Reply reply = run_tool(CompileGlsl{"#version 460\n" + start + text, Version::V1_3, kind});
  if (const auto* refusal = std::get_if<Refused>(&reply)) throw std::logic_error(refusal->message);
  return parse_module(std::get<Finished>(reply).outputs.at(0));
}

}  // namespace

Case make_case(const Scene& scene) {
  Case test;
  Graphics graphics{.topology = scene.topology};
  if (scene.topology == Topology::Patches) graphics.patch_points = 1;
  const std::string* texts[] = {&scene.vertex, &scene.control, &scene.evaluation, &scene.geometry,
                                &scene.fragment};
  for (size_t i = 0; i < std::size(texts); ++i) {
    const auto kind = static_cast<StageKind>(i);
    if (texts[i]->empty()) continue;
    if (i != 0) graphics.later_stages.push_back({kind, size32(test.shaders)});
    test.shaders.push_back({std::string(spelling(kind)), compiled(*texts[i], kind)});
  }
  const Image image{.format = scene.format, .extent = {side, side, 1}, .samples = scene.samples};
  graphics.colors = {add_view(test, add_image(test, "color", image), ViewKind::D2)};
  test.pipelines.push_back({.graphics = graphics});
  test.steps.emplace_back(Draw{.commands = {scene.command}});
  test.features = {"largePoints", "standardSampleLocations", "strictLines"};
  return test;
}

std::vector<std::string> picture_of(const Case& test) {
  const Outcome outcome = interpret(test);
  if (outcome.status != Status::Defined) throw std::logic_error(describe_stop(test, outcome));
  std::vector<std::string> rows(side);
  const size_t words = outcome.buffers[0].bytes.size() / 4;
  for (size_t i = 0; i < words; ++i) {
    const std::optional<uint32_t> word = outcome.buffers[0].word_at(i);
    rows[i / (words / side)] +=
        word ? std::string(".123456789abcdefghijklmnopqrstuvwxyz").at(*word) : '?';
  }
  return rows;
}

FloatRange range_at(const Outcome& outcome, uint32_t x, uint32_t y) {
  const ExpectedBuffer& buffer = outcome.buffers[0];
  const std::optional<uint32_t> bits = buffer.word_at(y * side + x);
  if (!bits) return buffer.ranges.at((y * side + x) * 4);
  return {32, decode_float(*bits, 32), decode_float(*bits, 32)};
}

}  // namespace spvhunt
