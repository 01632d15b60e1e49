#include "tests/support/worked_cases.h"

#include <bit>
#include <numeric>

#include "spirv/images/views.h"
#include "spirv/module/binary.h"
#include "tests/support/cli.h"

namespace spvhunt {
namespace {

using namespace formats;  // NOLINT(google-build-using-namespace)

constexpr const char* results = "layout(binding = 0) buffer Results { uint results[]; };\n";

Bytes counting(size_t size, uint8_t first = 0) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

Bytes words(const Words& list) { return to_bytes(list); }

Bytes floats(const std::vector<float>& list) {
  Words bits;
  for (const float each : list) bits.push_back(std::bit_cast<uint32_t>(each));
  return to_bytes(bits);
}

// One invocation, with that many words of results in buffer 0.
Case compute_case(size_t result_words, const std::string& body) {
  return {.buffers = {{"results", Bytes(4 * result_words)}},
          .shaders = {{"compute", from_glsl("comp", results + body)}},
          .pipelines = {{.bindings = {{.slot = {0, 0}, .buffer = 0}}}},
          .steps = {Dispatch{}}};
}

// Binds a view of all of it after the earlier ones.
uint32_t bind_image(Case& test, ImageUse use, ViewKind kind, Image image, Bytes texels) {
  image.kind = image_kind_of(kind);
  const std::string name = "image" + std::to_string(test.images.size());
  const uint32_t view = add_view(test, add_image(test, name, image, std::move(texels)), kind);
  std::vector<ImageBinding>& bound = test.pipelines[0].image_bindings;
  bound.push_back({{0, size32(bound) + 1}, use, view});
  return view;
}

WorkedCase storage() {
  Case test = compute_case(2, R"(
      layout(binding = 1, r32ui) uniform uimage2DArray layers;
      layout(binding = 2, rgba8ui) uniform uimageBuffer row;
      layout(binding = 3) uniform usamplerBuffer bytes;
      layout(binding = 4, r32ui) uniform uimage3D volume;
      void main() {
        results[0] = imageAtomicAdd(layers, ivec3(1, 0, 1), 100);
        imageStore(row, 1, uvec4(9, 8, 7, 6));
        results[1] = texelFetch(bytes, 4).x;
        imageStore(volume, ivec3(0, 1, 1), imageLoad(volume, ivec3(1, 0, 0)));
      })");
  // Level 1 has 2 x 1 x 2 texels, after the 16 of level 0.
  Words layers(20);
  std::iota(layers.begin(), layers.end(), 0);
  ImageView& second_level = test.views[bind_image(
      test, ImageUse::Storage, ViewKind::D2Array,
      {.format = r32_uint, .extent = {4, 2, 1}, .layers = 2, .levels = 2}, words(layers))];
  second_level.first_level = second_level.levels = 1;
  bind_image(test, ImageUse::StorageTexels, ViewKind::TexelBuffer,
             {.format = rgba8_uint, .extent = {2, 1, 1}}, counting(8));
  bind_image(test, ImageUse::UniformTexels, ViewKind::TexelBuffer,
             {.format = r8_uint, .extent = {5, 1, 1}}, counting(5, 40));
  bind_image(test, ImageUse::Storage, ViewKind::D3, {.format = r32_uint, .extent = {2, 2, 2}},
             words({10, 11, 12, 13, 14, 15, 16, 17}));
  layers[19] = 119;
  return {test,
          {{0, words({19, 44})},
           {1, words(layers)},
           {2, {0, 1, 2, 3, 9, 8, 7, 6}},
           {4, words({10, 11, 12, 13, 14, 15, 11, 17})}}};
}

WorkedCase sampling() {
  Case test = compute_case(3, R"(
      layout(binding = 1) uniform sampler2D depths;
      layout(binding = 2) uniform textureCube cube;
      layout(binding = 3) uniform sampler2D colors;
      layout(binding = 4) uniform sampler nearest;
      void main() {
        results[0] = uint(round(textureLod(depths, vec2(0.5), 1).x * 65535));
        results[1] = uint(round(textureLod(samplerCube(cube, nearest), vec3(0, -1, 0), 0).x * 255));
        results[2] = uint(round(texelFetch(colors, ivec2(0), 0).x * 100));
      })");
  test.samplers.emplace_back();
  // Level 1 starts at byte 18, where no copy can.
  bind_image(test, ImageUse::Combined, ViewKind::D2,
             {.format = d16_unorm, .extent = {3, 3, 1}, .levels = 2}, counting(20));
  bind_image(test, ImageUse::Sampled, ViewKind::Cube, {.format = r8_unorm, .layers = 6},
             counting(6, 50));
  bind_image(test, ImageUse::Combined, ViewKind::D2, {.format = rgba8_srgb}, {188, 0, 0, 0});
  test.pipelines[0].image_bindings.push_back({{0, 4}, ImageUse::Sampler});
  return {test, {{0, words({19 * 256 + 18, 53, 50})}}};
}

WorkedCase recreation() {
  Case test = compute_case(4, R"(
      layout(binding = 1) uniform usampler2D picture;
      void main() { results[++results[0]] = textureLod(picture, vec2(1.25, 0.5), 0).x; })");
  test.samplers.emplace_back();
  bind_image(test, ImageUse::Combined, ViewKind::D2, {.format = rgba8_uint, .extent = {2, 1, 1}},
             counting(8, 10));
  test.steps.insert(test.steps.end(),
                    {RecreateSampler{0, {.address = {AddressMode::ClampToEdge}}}, Dispatch{},
                     RecreateView{0, {.swizzle = {Swizzle::B}}}, Dispatch{}});
  return {test, {{0, words({3, 10, 14, 16})}}};
}

WorkedCase multisampled() {
  Case test = compute_case(1, R"(
      layout(binding = 1) uniform sampler2DMSArray colors;
      layout(binding = 2, r32ui) uniform uimage2DMS numbers;
      void main() {
        results[0] = uint(round(texelFetch(colors, ivec3(1, 0, 1), 2).y * 255));
        imageStore(numbers, ivec2(0, 1), 3, imageLoad(numbers, ivec2(0, 0), 1));
      })");
  test.samplers.emplace_back();

  bind_image(test, ImageUse::Combined, ViewKind::D2Array,
             {.format = rgba8_unorm, .extent = {3, 2, 1}, .layers = 2, .samples = 4},
             counting(192));
  bind_image(test, ImageUse::Storage, ViewKind::D2,
             {.format = r32_uint, .extent = {1, 2, 1}, .samples = 4},
             words({1, 2, 3, 4, 5, 6, 7, 8}));
  // The floats include NaNs, whose bits must be kept.
  for (const Format format : {r8_uint, r16_uint, rgba16_float, rgba32_float, rgba8_srgb}) {
    const Image image{.format = format, .extent = {3, 1, 1}, .samples = 4};
    add_image(test, std::string(format_info(format).name), image, counting(image_size(image), 252));
  }
  return {test, {{0, words({((6 + 1) * 4 + 2) * 4 + 1})}, {2, words({1, 2, 3, 4, 5, 6, 7, 2})}}};
}

WorkedCase multisampled_depths() {
  Case test = compute_case(2, R"(
      layout(binding = 1) uniform sampler2DMSArray narrow;
      layout(binding = 2) uniform sampler2DMS wide;
      void main() {
        results[0] = uint(round(texelFetch(narrow, ivec3(1, 0, 1), 2).x * 65535));
        results[1] = uint(texelFetch(wide, ivec2(0, 1), 1).x * 8);
      })");
  test.samplers.emplace_back();
  bind_image(test, ImageUse::Combined, ViewKind::D2Array,
             {.format = d16_unorm, .extent = {2, 1, 1}, .layers = 2, .samples = 4}, counting(32));
  bind_image(test, ImageUse::Combined, ViewKind::D2,
             {.format = d32_float, .extent = {1, 2, 1}, .samples = 4},
             floats({0, 0.1F, 0.2F, 0.3F, 0.4F, 0.625F, 0.9F, 1}));
  return {test, {{0, words({29 * 256 + 28, 5})}}};
}

WorkedCase sparse() {
  Case test = compute_case(2, R"(
      layout(binding = 1, r32ui) uniform uimage2D picture;
      void main() {
        uvec4 texel;
        results[0] = uint(sparseTexelsResidentARB(sparseImageLoadARB(picture, ivec2(1, 1), texel)));
        results[1] = texel.x;
        imageStore(picture, ivec2(0, 1), uvec4(9));
      })");
  bind_image(test, ImageUse::Storage, ViewKind::D2,
             {.format = r32_uint, .extent = {2, 2, 1}, .sparse = true}, words({1, 2, 3, 4}));
  return {test, {{0, words({1, 4})}, {1, words({1, 2, 9, 4})}}};
}

WorkedCase robust() {
  Case test = compute_case(2, R"(
      void main() { results[results[0] + 2] = 7; results[1] = 1; })");
  test.buffers.push_back({"unused", Bytes(4)});
  test.features = {"robustBufferAccess2"};
  return {test, {{0, words({0, 1})}}};
}

uint32_t add_attachment(Case& test, Format format, Bytes texels, uint32_t samples = 1) {
  const Image image{.format = format, .extent = {4, 1, 1}, .samples = samples};
  return add_view(
      test, add_image(test, "image" + std::to_string(test.images.size()), image, std::move(texels)),
      ViewKind::D2);
}

// Points on a row of four pixels.
WorkedCase draws() {
  Case test{.buffers = {{"columns", words({99, 0, 1, 2, 3})},
                        {"tags", words({100, 200, 300})},
                        {"indices", words({0, 2, 3})}},
            .shaders = {{"vertex", from_glsl("vert", R"(
                layout(location = 0) in uint column;
                layout(location = 2) in uint tag;
                layout(location = 0) flat out uint value;
                void main() {
                  gl_Position = vec4((column + 0.5) / 2 - 1, 0, 0.5, 1);
                  gl_PointSize = 1;
                  value = tag + gl_VertexIndex;
                })")},
                        {"fragment", from_glsl("frag", R"(
                layout(location = 0) flat in uint value;
                layout(binding = 0, input_attachment_index = 1) uniform usubpassInputMS under;
                layout(location = 0) out uint first;
                layout(location = 1) out uint second;
                void main() { first = value; second = subpassLoad(under, 2).x; })")}}};
  const Graphics graphics{
      .later_stages = {{StageKind::Fragment, 1}},
      .attributes = {{0, r32_uint, 0, 4, 4}, {2, r32_uint, 1, 0, 4, true}},
      .topology = Topology::Points,
      .colors = {add_attachment(test, r32_uint, {}), add_attachment(test, r8_uint, {})},
      .depth = add_attachment(test, d32_float, floats({1, 1, 1, 0.25F})),
      .depth_test = CompareOp::LessOrEqual};
  const uint32_t under = add_attachment(test, r8_uint, counting(16), 4);
  test.pipelines = {
      {.image_bindings = {{{0, 0}, ImageUse::InputAttachment, under}}, .graphics = graphics}};
  test.steps = {
      Draw{.commands = {{.count = 1, .instances = 2}}},
      Draw{.commands = {{.count = 1, .first = 1, .vertex_offset = -1, .first_instance = 2},
                        {.count = 1, .first = 2}},
           .indices = 2,
           .indirect = true},
      Draw{.commands = {{.count = 1, .first = 2}}, .indirect = true}};
  return {
      test,
      {{3, words({200, 301, 102, 0})}, {4, {2, 6, 10, 0}}, {5, floats({0.5F, 0.5F, 0.5F, 0.25F})}}};
}

// A quad over the left half, which the geometry stage moves to the right. Two samples are kept.
WorkedCase all_stages() {
  Case test{.shaders = {{"vertex", from_glsl("vert", R"(
                layout(location = 0) out uint value;
                void main() { value = 1; })")},
                        {"control", from_glsl("tesc", R"(
                layout(vertices = 1) out;
                layout(location = 0) in uint given[];
                layout(location = 0) patch out uint value;
                void main() {
                  gl_TessLevelOuter = float[](1, 1, 1, 1);
                  gl_TessLevelInner = float[](1, 1);
                  value = given[1] * 10 + 2;
                })")},
                        {"evaluation", from_glsl("tese", R"(
                layout(quads) in;
                layout(location = 0) patch in uint given;
                layout(location = 0) out uint value;
                void main() {
                  gl_Position = vec4(gl_TessCoord.x - 1, gl_TessCoord.y * 2 - 1, 0, 1);
                  value = given * 10 + 3;
                })")},
                        {"geometry", from_glsl("geom", R"(
                layout(triangles) in;
                layout(triangle_strip, max_vertices = 3) out;
                layout(location = 0) in uint given[];
                layout(location = 0) flat out uint value;
                void main() {
                  for (int i = 0; i < 3; ++i) {
                    gl_Position = gl_in[i].gl_Position + vec4(1, 0, 0, 0);
                    value = given[i];
                    EmitVertex();
                  }
                })")},
                        {"fragment", from_glsl("frag", R"(
                layout(constant_id = 3) const uint more = 0;
                layout(push_constant) uniform Pushed { int mask; };
                layout(location = 0) flat in uint value;
                layout(location = 0) out float color;
                void main() { color = (value + more) / 255.0; gl_SampleMask[0] = mask; })")}}};
  const Graphics graphics{.later_stages = {{StageKind::TessControl, 1},
                                           {StageKind::TessEvaluation, 2},
                                           {StageKind::Geometry, 3},
                                           {StageKind::Fragment, 4}},
                          .topology = Topology::Patches,
                          .patch_points = 2,
                          .colors = {add_attachment(test, r8_unorm, counting(16), 4)}};
  test.pipelines = {
      {.specialization = {{3, 100}}, .push_constants = words({0b1010}), .graphics = graphics}};
  test.steps = {Draw{.commands = {{.count = 2}}}};
  return {test, {{0, {0, 1, 2, 3, 4, 5, 6, 7, 8, 223, 10, 223, 12, 223, 14, 223}}}};
}

constexpr std::pair<const char*, WorkedCase (*)()> makers[] = {
    {"storage", storage},
    {"sampling", sampling},
    {"recreation", recreation},
    {"multisampled", multisampled},
    {"multisampled_depths", multisampled_depths},
    {"sparse", sparse},
    {"robust", robust},
    {"draws", draws},
    {"all_stages", all_stages}};

}  // namespace

std::vector<Bytes> WorkedCase::outputs() const {
  std::vector<Bytes> all;
  all.reserve(test.buffers.size());
  for (const Buffer& buffer : test.buffers) all.push_back(buffer.bytes);
  for (const auto& [index, bytes] : changed) all.at(index) = bytes;
  return all;
}

Outcome WorkedCase::outcome() const {
  Outcome made;
  for (const Bytes& bytes : outputs())
    made.buffers.push_back({bytes, std::vector(bytes.size(), ByteState::Exact)});
  return made;
}

std::vector<std::string> worked_case_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : makers) names.emplace_back(name);
  return names;
}

WorkedCase worked_case(const std::string& name) {
  for (const auto& [known, make] : makers)
    if (name == known) return make();
  throw std::logic_error("there is no worked case " + name);
}

Module from_glsl(const std::string& stage, const std::string& body) {
  const TemporaryFolder folder;
  const Path source = folder.path() / ("shader." + stage);
  const Path binary = folder.path() / "shader.spv";
  write_file(source,
             "#version 460\n#extension GL_ARB_sparse_texture2 : enable\n"
             "#extension GL_KHR_shader_subgroup_basic : enable\n" +
                 body);
  const std::string command = "glslangValidator --quiet -g0 --target-env vulkan1.1 " +
                              source.string() + " -o " + binary.string();
  if (const Ran ran = shell(command); ran.status != 0) throw std::logic_error(ran.out + ran.err);
  return parse_module(read_bytes(binary));
}

}  // namespace spvhunt
