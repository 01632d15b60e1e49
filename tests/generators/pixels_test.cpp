#include "generators/pixels/pixels.h"

#include <gmock/gmock.h>

#include "generators/pixels/twin.h"
#include "harness/triage/diagnosis.h"
#include "tests/support/cli.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using namespace pixels;  // NOLINT(google-build-using-namespace)

// example begins
// From packed 8-bit BGRA to three planes of 16-bit RGB, at three quarters of the brightness.
Case dimmed_planes() {
  const Scaler scaler{.input = {Channel::U8},
                      .steps = {Reorder{{2, 1, 0, 3}}, Widen{Channel::U16}, Convert{Channel::F32},
                                Scale{3, 2}, Clamp{256, 65535}, Convert{Channel::U16}},
                      .output = {Channel::U16, 3, true},
                      .group = {8, 8}};
  return scaler_case(scaler, Version::V1_3, 2, 1, {{0, 0x10, 0xff, 9, 0x80, 4, 1, 9}});
}
// The red, green and blue of its two pixels.
std::vector<Words> dimmed_values() { return {{49151, 256}, {3084, 771}, {256, 24672}}; }
// example ends

std::vector<Words> planes_of(const std::vector<Bytes>& buffers) {
  std::vector<Words> planes;
  for (const Bytes& bytes : std::span(buffers).subspan(1))
    planes.push_back({static_cast<uint32_t>(load_bits(bytes, 0, 16)),
                      static_cast<uint32_t>(load_bits(bytes, 2, 16))});
  return planes;
}

TEST(Pixels, TheExampleGivesItsValuesInBothForms) {
  Catalog catalog;
  Runner runner(catalog);
  const Case test = dimmed_planes();
  for (const char* route : {"lavapipe", "glslang+lavapipe"}) {
    const Judgement seen = runner.run(parse_route(route, catalog), test, interpret(test));
    ASSERT_EQ(seen.verdict, Verdict::Pass) << route << ": " << seen.message;
    EXPECT_EQ(planes_of(seen.outputs), dimmed_values()) << route;
  }
}

TEST(Pixels, ThePageShowsTheCodeAsItIs) {
  const std::string page = read_text(source_file("docs/assembler.md"));
  const std::string code = read_text(source_file("generators/pixels/to_spirv.cpp")) +
                           read_text(source_file("tests/generators/pixels_test.cpp"));
  const size_t section = page.find("## Worked example");
  ASSERT_NE(section, std::string::npos);
  const size_t end = page.find("\n## ", section);
  int blocks = 0;
  for (size_t at = section; (at = page.find("```cpp\n", at)) < end; ++blocks) {
    at += 7;
    EXPECT_THAT(code, testing::HasSubstr(page.substr(at, page.find("```", at) - at)));
  }
  EXPECT_EQ(blocks, 4);
}

TEST(Pixels, EachTwinAgreesWithTheReferenceOnEveryByte) {
  Catalog catalog;
  Runner runner(catalog);
  const Route route = parse_route("glslang+ref", catalog);
  const Profile profile = profile_for(route, {});
  int varied = 0;
  constexpr int count = 40;
  for (uint64_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    const Case test = generate(seed, default_case_size, profile);
    ASSERT_EQ(runner.why_illegal(test), std::nullopt);
    const Outcome outcome = interpret(test);
    ASSERT_EQ(outcome.status, Status::Defined) << describe_stop(test, outcome);
    const ExpectedBuffer& target = outcome.buffers.back();
    // A zero may have either sign.
    for (const auto& [offset, range] : target.ranges) EXPECT_EQ(range.low, range.high);
    EXPECT_THAT(target.states, testing::Each(testing::AnyOf(ByteState::Exact, ByteState::Bounded)));
    varied += std::set(target.bytes.begin(), target.bytes.end()).size() > 3 ? 1 : 0;

    const Extent size = *workgroup_size(test, test.pipelines[0]);
    EXPECT_NE(test.images[0].extent[0] % size[0], 0);
    const Judgement seen = runner.run(route, test, outcome);
    EXPECT_EQ(seen.verdict, Verdict::Pass) << seen.message;
  }
  EXPECT_GT(varied, count / 2);
}

TEST(Pixels, AFewDefaultCasesAreScalers) {
  int count = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) count += is_pixel_seed(seed, {}) ? 1 : 0;
  EXPECT_THAT(count, testing::AllOf(testing::Gt(10), testing::Lt(60)));
  EXPECT_TRUE(is_pixel_seed(0, {Features::parse("pixels")}));
}

TEST(Pixels, ADifferenceBlamesGlslangUnlessTheModuleHasBeenChanged) {
  Catalog catalog;
  Runner runner(catalog);
  const Route route = parse_route("glslang+ref", catalog);
  Scaler scaler{.steps = {Scale{3, 0}}, .group = {2, 2}};
  Case test = scaler_case(scaler, Version::V1_3, 1, 1, {{1, 2, 3, 4}});
  Module& module = test.shaders[0].module;

  // As a reducer might.
  std::ranges::find(module.instructions, Op::OpIMul, &Instruction::op)->op = Op::OpIAdd;
  EXPECT_EQ(try_variant(runner, route, test).verdict, Verdict::Unsupported);

  // As if glslang had compiled the text wrongly.
  const Module thrice = to_spirv(scaler, Version::V1_3);
  scaler.steps = {Scale{5, 0}};
  module = with_glsl_twin(thrice, to_glsl(scaler));
  const Judgement seen = try_variant(runner, route, test);
  EXPECT_EQ(seen.verdict, Verdict::WrongResult);
  EXPECT_EQ(seen.blame, &catalog.find("glslang"));
}

}  // namespace
}  // namespace spvhunt
