// The vertex and fragment stages. Pictures and values are worked out from the specification.

#include <gmock/gmock.h>

#include "spirv/case/stage_rules.h"
#include "spirv/images/views.h"
#include "spirv/interpreter/graphics/topology.h"
#include "spirv/support/errors.h"
#include "tests/support/scenes.h"
#include "tests/support/worked_cases.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Its slanted edge runs through the centres of four pixels.
const std::string corner_triangle = R"(
  layout(location = 0) flat out uint tag;
  void main() {
    gl_Position = pixel(gl_VertexIndex == 1 ? 4 : 0, gl_VertexIndex == 2 ? 4 : 0);
    tag = gl_VertexIndex + 1;
  })";
// The whole attachment. Along x, `ramp` goes from 0 to 16 and w from 1 to 2 over 16 pixels.
const std::string large_triangle = R"(
  layout(location = 0) out float ramp;
  void main() {
    gl_Position = pixel(gl_VertexIndex == 1 ? 16 : 0, gl_VertexIndex == 2 ? 16 : 0);
    if (gl_VertexIndex == 1) gl_Position *= 2;
    ramp = gl_VertexIndex == 1 ? 16 : 0;
  })";
const std::string show_tag = R"(
  layout(location = 0) flat in uint tag;
  layout(location = 0) out uint color;
  void main() { color = tag; })";

std::string words(const std::string& statements, const std::string& declarations = "") {
  return declarations + "layout(location = 0) out uint color; void main() {" + statements + "}";
}

Outcome floats(const std::string& statements, const std::string& qualifier = "") {
  return interpret(make_case(
      Scene{.vertex = large_triangle,
            .fragment = "layout(location = 0) " + qualifier + " in float ramp;" +
                        "layout(location = 0) out float color; void main() {" + statements + "}",
            .format = formats::r32_float}));
}

void expect_near(const FloatRange& range, double value, double most_width) {
  EXPECT_LE(range.low, value);
  EXPECT_GE(range.high, value);
  EXPECT_LE(range.high - range.low, most_width);
}

Graphics& graphics_of(Case& test) { return test.pipelines[0].graphics.value(); }

TEST(Topology, FollowsVulkansEquations) {
  using enum Topology;
  EXPECT_THAT(assemble(Lines, 5), ElementsAre(Corners{0, 1}, Corners{2, 3}));
  EXPECT_THAT(assemble(TriangleStrip, 4), ElementsAre(Corners{0, 1, 2}, Corners{1, 3, 2}));
  EXPECT_THAT(assemble(TriangleFan, 4), ElementsAre(Corners{1, 2, 0}, Corners{2, 3, 0}));
  EXPECT_THAT(assemble(LineStripWithAdjacency, 5),
              ElementsAre(Corners{0, 1, 2, 3}, Corners{1, 2, 3, 4}));
  EXPECT_THAT(assemble(TriangleStripWithAdjacency, 7), ElementsAre(Corners{0, 1, 2, 5, 4, 3}));
  EXPECT_THAT(
      assemble(TriangleStripWithAdjacency, 10),
      ElementsAre(Corners{0, 1, 2, 6, 4, 3}, Corners{2, 5, 6, 8, 4, 0}, Corners{4, 2, 6, 9, 8, 7}));
}

TEST(Draw, ATriangleHasItsFirstVertexsValueAndOpenEdges) {
  EXPECT_THAT(picture_of(make_case(Scene{.vertex = corner_triangle, .fragment = show_tag})),
              ElementsAre("111?....", "11?.....", "1?......", "?.......", "........", "........",
                          "........", "........"));
}

TEST(Draw, FacingFollowsTheWindingOnScreen) {
  // Right and then down is clockwise.
  Case test = make_case(
      Scene{.vertex = corner_triangle, .fragment = words("color = gl_FrontFacing ? 1 : 2;")});
  EXPECT_EQ(picture_of(test)[0], "222?....");
  graphics_of(test).cull = Cull::Back;
  EXPECT_EQ(picture_of(test)[0], "........");
  graphics_of(test).clockwise_is_front = true;
  EXPECT_EQ(picture_of(test)[0], "111?....");
}

TEST(Draw, IndicesInstancesAndDrawParameters) {
  Case test = make_case(Scene{.vertex = R"(
    layout(location = 3) in uint per_vertex;
    layout(location = 4) in uvec4 per_instance;
    layout(location = 0) flat out uint tag;
    void main() {
      gl_Position = pixel(gl_VertexIndex + 0.5, gl_InstanceIndex + 0.5);
      gl_PointSize = 1;
      uint shown[] = {per_vertex, per_instance.x + per_instance.w, gl_BaseVertex, gl_BaseInstance};
      tag = gl_VertexIndex < 5 ? shown[gl_VertexIndex - 1] : gl_DrawID;
    })",
                              .fragment = show_tag,
                              .topology = Topology::Points});
  test.buffers.push_back({"values", to_bytes(Words{10, 11, 12, 13, 14, 15, 16, 17})});
  test.buffers.push_back({"indices", to_bytes(Words{9, 0, 1, 2, 3, 0})});
  graphics_of(test).attributes = {{3, formats::r32_uint, 1, 0, 4},
                                  {4, formats::r32_uint, 1, 4, 8, true}};
  test.steps = {
      Draw{.commands = {{4, 2, 1, 1, 2}, {1, 1, 5, 7, 0}}, .indices = 2, .indirect = true}};
  check_references(test);
  EXPECT_THAT(picture_of(test), ElementsAre(".......1", "........", ".bg12...", ".bi12...",
                                            "........", "........", "........", "........"));
  graphics_of(test).attributes[1].offset = 8;
  EXPECT_THAT(interpret(test).stop.reason, HasSubstr("past the end"));
}

TEST(Draw, OutputsMeetInputsByLocationAndComponent) {
  const Case test = make_case(Scene{.vertex = R"(
    struct Pair { uint a; uvec2 b; };
    layout(location = 5, component = 2) flat out uvec2 high;
    layout(location = 5, component = 0) flat out uint low;
    out Block { layout(location = 3) flat Pair pair; layout(location = 0) flat uint list[2]; } block;
    void main() {
      gl_Position = pixel(gl_VertexIndex == 1 ? 16 : 0, gl_VertexIndex == 2 ? 16 : 0);
      low = 1; high = uvec2(2, 3); block.pair = Pair(4, uvec2(5, 6)); block.list = uint[](7, 8);
    })",
                                    .fragment = words(R"(
      color = uint[](low, high.x, high.y, block.pair.a, block.pair.b.x, block.pair.b.y,
                     block.list[0], block.list[1])[int(gl_FragCoord.x)];)",
                                                      R"(
    struct Pair { uint a; uvec2 b; };
    in Block { layout(location = 3) flat Pair pair; layout(location = 0) flat uint list[2]; } block;
    layout(location = 5, component = 0) flat in uint low;
    layout(location = 5, component = 2) flat in uvec2 high;)")});
  check_stage_rules(test, test.pipelines[0]);
  EXPECT_EQ(picture_of(test)[0], "12345678");
}

TEST(Draw, InterpolationWithAndWithoutPerspective) {
  // At x = 4.5 the weight is 9/32 on screen, and (9/64) / (9/64 + 23/32) = 9/55 in space.
  expect_near(range_at(floats("color = ramp;", "noperspective"), 4, 2), 4.5, 0.3);
  expect_near(range_at(floats("color = ramp;"), 4, 2), 16 * 9.0 / 55, 0.3);
  expect_near(range_at(floats("color = gl_FragCoord.w;"), 4, 2), 55.0 / 64, 0.02);
  expect_near(range_at(floats("color = gl_BaryCoordNoPerspEXT.z;"), 4, 2), 2.5 / 16, 0.02);
  expect_near(
      range_at(floats("color = interpolateAtOffset(ramp, vec2(-0.5, 0));", "noperspective"), 4, 2),
      4, 0.3);
  EXPECT_EQ(floats("color = interpolateAtOffset(ramp, vec2(0.5));").status, Status::Unsupported);
}

TEST(Draw, DerivativesHoldWhereverTheQuadsLie) {
  const std::string product = "(gl_FragCoord.x * gl_FragCoord.y);";
  EXPECT_EQ(range_at(floats("color = dFdxFine" + product), 4, 2), (FloatRange{32, 2.5, 2.5}));
  EXPECT_EQ(range_at(floats("color = dFdxCoarse" + product), 4, 2), (FloatRange{32, 1.5, 3.5}));
  EXPECT_EQ(range_at(floats("color = fwidthFine" + product), 4, 2), (FloatRange{32, 7, 7}));
  // 4.5^2 - 3.5^2, or 5.5^2 - 4.5^2.
  EXPECT_EQ(range_at(floats("color = dFdxFine(gl_FragCoord.x * gl_FragCoord.x);"), 4, 2),
            (FloatRange{32, 8, 10}));
}

TEST(Draw, ADerivativeAfterDemotionIsDefinedAndAfterDiscardIsNot) {
  const std::string rest = "; color = dFdxFine(gl_FragCoord.x * 3);";
  const Outcome demoted = floats("if (int(gl_FragCoord.x) == 3) demote" + rest);
  EXPECT_EQ(range_at(demoted, 2, 0), (FloatRange{32, 3, 3}));
  EXPECT_EQ(range_at(demoted, 3, 0), (FloatRange{32, 0, 0}));
  EXPECT_EQ(floats("if (int(gl_FragCoord.x) == 3) discard" + rest).status, Status::Undefined);
}

TEST(Draw, DiscardInACalleeEndsTheInvocation) {
  const std::string fragment = words("drop(); color = 6 / uint(gl_FragCoord.x);",
                                     "void drop() { if (gl_FragCoord.x < 1) discard; }");
  EXPECT_EQ(picture_of(make_case(Scene{.vertex = large_triangle, .fragment = fragment}))[0],
            ".632111.");
}

TEST(Draw, DepthIsTestedAndWritten) {
  Case test = make_case(
      Scene{.vertex = large_triangle,
            .fragment = words("color = 1; gl_FragDepth = floor(gl_FragCoord.x) * 0.125;")});
  const Image image{.format = formats::d32_float, .extent = {8, 8, 1}};
  graphics_of(test).depth = add_view(
      test, add_image(test, "depth", image, to_bytes(Words(64, 0x3f00'0000))), ViewKind::D2);
  graphics_of(test).depth_test = CompareOp::Less;
  EXPECT_EQ(picture_of(test)[0], "1111....");
  EXPECT_EQ(interpret(test).buffers[1].word_at(2), 0x3e80'0000U);
  EXPECT_EQ(interpret(test).buffers[1].word_at(6), 0x3f00'0000U);
  graphics_of(test).depth_test = CompareOp::GreaterOrEqual;
  EXPECT_EQ(picture_of(test)[0], "....1111");
}

TEST(Draw, SamplesAreCoveredOneByOne) {
  // Of the four standard samples, those at (3/8, 1/8) and (1/8, 5/8) lie above the diagonal.
  const Case test = make_case(Scene{
      .vertex = corner_triangle, .fragment = words("color = gl_SampleID + 1;"), .samples = 4});
  EXPECT_EQ(picture_of(test)[2].substr(0, 12), "12341.3.....");
}

TEST(Draw, OnlyXAndYOfFragCoordFollowTheSample) {
  const auto first_sample = [](const std::string& component) {
    const std::string fragment =
        "layout(location = 0) out float color; void main() {"
        "color = gl_SampleID == 0 ? gl_FragCoord." +
        component + " : 0; }";
    const Scene scene{
        .vertex = large_triangle, .fragment = fragment, .format = formats::r32_float, .samples = 4};
    return range_at(interpret(make_case(scene)), 0, 0);
  };
  EXPECT_EQ(first_sample("x"), (FloatRange{32, 0.375, 0.375}));
  // 1/w falls by 1/32 across the pixel.
  EXPECT_LE(first_sample("w").low, 31.0 / 32);
  EXPECT_GE(first_sample("w").high, 1);
}

TEST(Draw, ALineIsSureOnlyAwayFromItsEndsAndWhenLinesAreStrict) {
  Case test = make_case(
      Scene{.vertex = "void main() { gl_Position = pixel(1.5 + 4 * gl_VertexIndex, 3.5); }",
            .fragment = words("color = 1;"),
            .topology = Topology::Lines,
            .command = {2}});
  EXPECT_EQ(picture_of(test)[2], "........");
  EXPECT_EQ(picture_of(test)[3], ".?111?..");
  test.features.clear();
  EXPECT_EQ(picture_of(test)[3], "????????");
}

Outcome with_buffer(const std::string& statements) {
  Case test =
      make_case(Scene{.vertex = corner_triangle,
                      .fragment = words("color = 1; int x = int(gl_FragCoord.x);" + statements,
                                        "layout(binding = 0) buffer B { uint data[]; };")});
  add_buffer(test, 1, {0, 0}, DescriptorKind::Storage, {"data", Bytes(32)});
  return interpret(test);
}

TEST(Draw, StoresMustBearRepeating) {
  // Diagonal 3 is the edge, and diagonal 4 has only helpers.
  const Outcome outcome =
      with_buffer("atomicMax(data[x + int(gl_FragCoord.y)], uint(dFdyFine(gl_FragCoord.y * 7)));");
  ASSERT_EQ(outcome.status, Status::Defined) << outcome.stop.reason;
  EXPECT_EQ(outcome.buffers[1].word_at(2), 7U);
  EXPECT_EQ(outcome.buffers[1].word_at(3), std::nullopt);
  EXPECT_EQ(outcome.buffers[1].word_at(4), 0U);
  EXPECT_EQ(with_buffer("atomicAdd(data[0], 1);").status, Status::Unsupported);
  EXPECT_EQ(with_buffer("if (gl_FragCoord.y < 1) data[x] += 1;").status, Status::Undefined);
}

TEST(Draw, OneThatChangesItsOwnIndicesIsNotJudged) {
  Case test = make_case(Scene{.vertex = corner_triangle, .fragment = R"(
      layout(binding = 0) buffer Data { uint data[]; };
      void main() { atomicMax(data[0], 2); })"});
  test.buffers.push_back({"data", to_bytes(Words{0, 1, 2})});
  test.pipelines[0].bindings.push_back({{0, 0}, DescriptorKind::Storage, 1});
  EXPECT_EQ(interpret(test).status, Status::Defined);
  std::get<Draw>(test.steps[0]).indices = 1;
  EXPECT_EQ(interpret(test).status, Status::Unsupported);
}

TEST(Draw, TheTraceNamesTheStoreToEachAttachment) {
  const Case test = make_case(Scene{.vertex = corner_triangle, .fragment = show_tag});
  const Outcome outcome = interpret(test, {.record = true});
  const Writer writer = outcome.buffer_traces[0].writers[(8 + 1) * 4];
  EXPECT_EQ(writer.shader, 1U);
  EXPECT_EQ(test.shaders[1].module.instructions[writer.position].op, Op::OpStore);
  EXPECT_EQ(writer.invocation, (Extent{1, 1, 0}));
  EXPECT_EQ(outcome.buffer_traces[0].writers[7 * 4].position, 0U);
}

TEST(Draw, TheReferenceAllowsWhatTheDriversWorkedCasesExpect) {
  for (const std::string& name : worked_case_names()) {
    const WorkedCase worked = worked_case(name);
    if (std::ranges::none_of(worked.test.pipelines,
                             [](const Pipeline& each) { return each.graphics.has_value(); }))
      continue;
    const Outcome outcome = interpret(worked.test);
    ASSERT_EQ(outcome.status, Status::Defined) << name << ": " << outcome.stop.reason;
    EXPECT_EQ(compare(outcome.buffers, worked.outputs()).size(), 0U) << name;
  }
}

TEST(StageRules, RefuseWhatTheValidatorCannotSee) {
  const auto expect_refused = [](const Scene& scene, const char* reason) {
    const Case test = make_case(scene);
    EXPECT_THAT(
        [&] {
          check_references(test);
          check_stage_rules(test, test.pipelines[0]);
        },
        ThrowsMessage<BadInput>(HasSubstr(reason)));
  };
  const auto reading = [](const std::string& declaration) {
    return Scene{.vertex = corner_triangle, .fragment = words("color = uint(tag);", declaration)};
  };
  expect_refused(reading("layout(location = 1) flat in uint tag;"), "is no output");
  expect_refused(reading("layout(location = 0) flat in int tag;"), "declared otherwise");
  expect_refused({.vertex = corner_triangle, .fragment = show_tag, .format = formats::r32_sint},
                 "its attachment");
  expect_refused({.vertex = corner_triangle, .fragment = show_tag, .topology = Topology::Points},
                 "PointSize");
  expect_refused({.vertex = corner_triangle, .fragment = show_tag, .topology = Topology::Patches},
                 "go together");
  expect_refused({.vertex = "layout(location = 2) in vec4 p; void main() { gl_Position = p; }",
                  .fragment = words("color = 1;")},
                 "has no attribute");
  expect_refused(
      {.vertex = corner_triangle,
       .geometry = "layout(lines) in; layout(line_strip, max_vertices = 2) out; void main() {}",
       .fragment = words("color = 1;")},
      "another primitive");
  expect_refused({.vertex = corner_triangle,
                  .geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;"
                              "void main() {}",
                  .fragment = words("color = uint(gl_PrimitiveID);")},
                 "PrimitiveId");
}

TEST(StageRules, TheInputsOfOneLocationAreInterpolatedAlike) {
  const auto pair = [](const std::string& direction) {
    return "layout(location = 0, component = 0) noperspective " + direction + " float a;" +
           "layout(location = 0, component = 1) noperspective " + direction + " float b;";
  };
  Case test =
      make_case(Scene{.vertex = pair("out") + "void main() { a = b = 1; gl_Position = vec4(1); }",
                      .fragment = words("color = uint(a + b);", pair("in"))});
  check_stage_rules(test, test.pipelines[0]);
  Instructions& all = test.shaders.back().module.instructions;
  all.erase(std::ranges::find_if(all, [](const Instruction& each) {
    return each.op == Op::OpDecorate && each.operands[1] == word(spv::Decoration::NoPerspective);
  }));
  EXPECT_THAT([&] { check_stage_rules(test, test.pipelines[0]); },
              ThrowsMessage<BadInput>(HasSubstr("interpolated otherwise")));
}

}  // namespace
}  // namespace spvhunt
