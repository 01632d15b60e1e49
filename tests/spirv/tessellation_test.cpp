// Tessellation and geometry. Counts, places and pictures are worked out from the specification.

#include <gmock/gmock.h>

#include "spirv/interpreter/graphics/tessellator.h"
#include "spirv/interpreter/program.h"
#include "tests/support/scenes.h"

namespace spvhunt {
namespace {

using enum PatchDomain;
using enum Spacing;
using testing::ElementsAre;
using testing::HasSubstr;

Tessellation points_of(PatchDomain domain, Spacing spacing, std::array<double, 6> levels) {
  TessLevels exact;
  std::ranges::transform(levels, exact.begin(), Interval::exactly);
  return tessellate({.domain = domain, .spacing = spacing, .makes_points = true}, exact);
}

size_t count_near(const Tessellation& made, double u, double v) {
  return std::ranges::count_if(made.points, [&](const TessCoord& point) {
    return point[0].low <= u && u <= point[0].high && point[1].low <= v && v <= point[1].high;
  });
}

TEST(Tessellator, CountsOfPoints) {
  EXPECT_EQ(points_of(Triangles, Equal, {1, 1, 1, 9, 1, 9}).points.size(), 3U);
  // An inner level of 1 counts as 2 once an outer one is above 1.
  EXPECT_EQ(points_of(Triangles, Equal, {2, 1, 1, 0, 1, 0}).points.size(), 4U + 1);
  EXPECT_EQ(points_of(Triangles, Equal, {4.2, 5, 5, 0, 5, 0}).points.size(), 15U + 9 + 3);
  EXPECT_EQ(points_of(Quads, Equal, {1, 2, 3, 4, 4, 3}).points.size(), 10U + 3 * 2);
  EXPECT_EQ(points_of(Quads, FractionalEven, {1, 2, 3, 4, 4, 3}).points.size(), 12U + 3 * 3);
  EXPECT_EQ(points_of(Quads, FractionalOdd, {1, 2, 3, 4, 1, 3}).points.size(), 12U + 2 * 2);
  // The number of lines always has equal spacing.
  EXPECT_EQ(points_of(Isolines, FractionalEven, {3, 3, 0, 0, 0, 0}).points.size(), 3U * 5);
  EXPECT_TRUE(points_of(Quads, Equal, {1, 1, 1, 0, 1, 1}).points.empty());
  EXPECT_THROW(points_of(Quads, Equal, {65, 1, 1, 1, 1, 1}), Halt);
}

TEST(Tessellator, PlacesOfPoints) {
  const Tessellation triangle = points_of(Triangles, Equal, {2, 3, 4, 0, 3, 0});
  EXPECT_EQ(count_near(triangle, 0, 0.5), 1U);
  EXPECT_EQ(count_near(triangle, 1.0 / 3, 0), 1U);
  EXPECT_EQ(count_near(triangle, 0.25, 0.75), 1U);
  EXPECT_EQ(count_near(triangle, 5.0 / 9, 2.0 / 9), 1U);
  EXPECT_EQ(count_near(triangle, 0.5, 0), 0U);
  // At 2.5 the two short segments may lie at the ends or in the middle.
  const Tessellation line = points_of(Isolines, FractionalEven, {1, 2.5, 0, 0, 0, 0});
  EXPECT_EQ(count_near(line, 0.1, 0), 1U);
  EXPECT_EQ(count_near(line, 0.4, 0), 1U);
  EXPECT_EQ(count_near(points_of(Isolines, FractionalEven, {1, 4, 0, 0, 0, 0}), 0.4, 0), 0U);
}

const std::string show_tag = R"(
  layout(location = 0) flat in uint tag;
  layout(location = 0) out uint color;
  void main() { color = tag + (gl_FrontFacing ? 0 : 10); })";

// The patch is drawn over six pixels, from `origin`.
Scene patch(const std::string& modes, const std::string& origin, const std::string& tag = "total") {
  return {.vertex = "void main() {}",
          .control = R"(
            layout(vertices = 3) out;
            layout(location = 0) out uint own[];
            layout(location = 1) patch out uint total;
            void main() {
              own[gl_InvocationID] = gl_InvocationID + gl_PatchVerticesIn;
              barrier();
              if (gl_InvocationID != 1) return;
              total = own[0] + own[2];
              gl_TessLevelOuter = float[](2, 3, 1, 1);
              gl_TessLevelInner = float[](3, 2);
            })",
          .evaluation = "layout(" + modes + R"() in;
            layout(location = 1) patch in uint total;
            layout(location = 0) flat out uint tag;
            void main() {
              vec2 at = gl_TessCoord.xy * 6 + )" +
                        origin + R"(;
              gl_Position = pixel(at.x, at.y);
              gl_PointSize = 1;
              tag = )" + tag +
                        "; }",
          .fragment = show_tag,
          .topology = Topology::Patches,
          .command = {1}};
}

TEST(Patches, PointsShowTheLevelOfEachEdge) {
  EXPECT_THAT(picture_of(make_case(patch("quads, point_mode", "0.5"))),
              ElementsAre("4.4.4.4.", "........", "........", "4.4.4...", "........", "........",
                          "4.....4.", "........"));
}

TEST(Patches, TrianglesCoverTheDomainWithOneFacing) {
  EXPECT_THAT(picture_of(make_case(patch("quads, ccw", "1"))),
              ElementsAre("........", ".444444.", ".444444.", ".444444.", ".444444.", ".444444.",
                          ".444444.", "........"));
  EXPECT_EQ(picture_of(make_case(patch("triangles, cw", "1")))[2], ".eeee?..");
}

TEST(Patches, ShortSegmentsLeaveTheAreaOfAQuadSure) {
  Scene scene = patch("quads, fractional_even_spacing", "1");
  scene.fragment = "layout(location = 0) out uint color; void main() { color = 1; }";
  const std::vector<std::string> picture = picture_of(make_case(scene));
  EXPECT_EQ(picture[0], "........");
  EXPECT_EQ(picture[1], ".111111.");
}

TEST(Patches, TheProvokingVertexIsOpen) {
  EXPECT_EQ(picture_of(make_case(patch("quads", "1", "uint(gl_TessCoord.x * 3 + 0.5)")))[3],
            ".??????.");
}

TEST(Patches, PointsThatMeetComeInAnyOrder) {
  Scene scene = patch("isolines, point_mode", "0.5", "uint(gl_TessCoord.y * 2 + 1.5)");
  scene.evaluation.replace(scene.evaluation.find("at.y"), 4, "at.x < 2 ? 0.5 : at.y");
  const std::vector<std::string> picture = picture_of(make_case(scene));
  EXPECT_EQ(picture[0], "?.1.1.1.");
  EXPECT_EQ(picture[3], "..2.2.2.");
}

TEST(Patches, AnotherInvocationsOutputNeedsABarrier) {
  Scene scene = patch("quads", "1");
  scene.control.erase(scene.control.find("barrier();"), 10);
  EXPECT_THAT(interpret(make_case(scene)).stop.reason, HasSubstr("data race"));
}

Scene geometry(const std::string& layout, const std::string& statements, Topology topology,
               uint32_t count) {
  return {.vertex = R"(
            layout(location = 0) out uint number;
            void main() {
              gl_Position = pixel(gl_VertexIndex == 1 ? 4 : 0, gl_VertexIndex == 2 ? 4 : 0);
              number = gl_VertexIndex + 1;
            })",
          .geometry = layout + R"(
            layout(location = 0) in uint number[];
            layout(location = 0) flat out uint tag;
            void put(vec4 at, uint value) { gl_Position = at; gl_PointSize = 1; tag = value; EmitVertex(); }
            void main() {)" +
                      statements + "}",
          .fragment = show_tag,
          .topology = topology,
          .command = {count}};
}

TEST(Geometry, InvocationsSeeTheirPrimitivesVertices) {
  const std::vector<std::string> picture = picture_of(make_case(geometry(
      "layout(lines_adjacency, invocations = 4) in; layout(points, max_vertices = 1) out;",
      "put(pixel(gl_InvocationID + 0.5, gl_PrimitiveIDIn + 0.5), number[gl_InvocationID]);",
      Topology::LineStripWithAdjacency, 5)));
  EXPECT_EQ(picture[0], "1234....");
  EXPECT_EQ(picture[1], "2345....");
}

TEST(Geometry, ATriangleMayStartAtAnyCorner) {
  const auto first_row = [](const std::string& tag) {
    return picture_of(
        make_case(geometry("layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;",
                           "for (int i = 0; i < 3; ++i) put(gl_in[i].gl_Position, " + tag + ");",
                           Topology::Triangles, 3)))[0];
  };
  EXPECT_EQ(first_row("number[0] + number[1] + number[2]"), "ggg?....");
  EXPECT_EQ(first_row("number[i]"), "????....");
}

TEST(Geometry, IncompletePrimitivesAreDroppedAndTooManyVerticesAreUndefined) {
  const std::string layout = "layout(points) in; layout(triangle_strip, max_vertices = 3) out;";
  const std::string two = "put(pixel(0, 0), 1); put(pixel(0, 4), 1);";
  const std::string last = "put(pixel(4, 0), 1);";
  EXPECT_EQ(picture_of(make_case(geometry(layout, two + last, Topology::Points, 1)))[0],
            "111?....");
  EXPECT_EQ(picture_of(make_case(
                geometry(layout, two + "EndPrimitive();" + last, Topology::Points, 1)))[0],
            "........");
  EXPECT_EQ(interpret(make_case(geometry(layout, two + two, Topology::Points, 1))).status,
            Status::Undefined);
}

}  // namespace
}  // namespace spvhunt
