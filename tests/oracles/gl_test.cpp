#include <gmock/gmock.h>

#include <bit>

#include "harness/campaign/campaign.h"
#include "oracles/gl/dialect.h"
#include "oracles/targets/support.h"
#include "oracles/tools/tools.h"
#include "reports/reproducers/gl_program.h"
#include "spirv/images/views.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"
#include "tests/support/cli.h"
#include "tests/support/faulty_tool.h"
#include "tests/support/worked_cases.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

// Its results are the buffer at 0:0.
Case glsl_case(size_t result_words, const std::string& body, const std::string& extensions = "") {
  const char* results = "\nlayout(binding = 0) buffer Results { uint results[]; };\n";
  return {.buffers = {{"results", Bytes(4 * result_words)}},
          .shaders = {{"compute", from_glsl("comp", extensions + results + body)}},
          .pipelines = {{.bindings = {{.slot = {0, 0}, .buffer = 0}}}},
          .steps = {Dispatch{}}};
}

class Gl : public testing::Test {
 protected:
  Judgement run(const char* route, const Case& test) {
    return runner_.run(parse_route(route, catalog_), test, interpret(test));
  }

  // On each installed OpenGL and ES driver, or on the former alone.
  void expect_everywhere(const WorkedCase& worked, bool also_es = true) {
    int count = 0;
    for (const Target* driver : catalog_.with_role(Role::OpenGl)) {
      if (driver->gl.dialect.is_es && !also_es) continue;
      const Judgement seen =
          runner_.run(route_for(*driver, catalog_), worked.test, worked.outcome());
      EXPECT_EQ(seen.verdict, Verdict::Pass) << driver->full_name() << ": " << seen.message;
      EXPECT_EQ(seen.outputs, worked.outputs()) << driver->full_name();
      ++count;
    }
    EXPECT_GE(count, also_es ? 2 : 1);
  }

  Catalog catalog_;
  Runner runner_{catalog_};
};

TEST_F(Gl, SetsArraysOffsetsPushConstantsAndSpecializationAreMappedAcross) {
  Case test = glsl_case(8, R"(
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const int negative = 1;
      layout(constant_id = 2) const float part = 1;
      layout(constant_id = 3) const bool flag = false;
      layout(constant_id = 4) const uint kept = 40;
      layout(set = 3, binding = 0) uniform Far { uint far; };
      layout(set = 1, binding = 90) readonly buffer Pair { uint word; } pair[2];
      layout(set = 2, binding = 5) buffer Unused { uint unused; };
      layout(push_constant) uniform Push { uint first; uint second; };
      void main() {
        if (gl_LocalInvocationIndex != 2) return;
        results[0] = uint(negative);
        results[1] = uint(part * 1024);
        results[2] = flag ? kept : 0;
        results[3] = far;
        results[4] = pair[0].word;
        results[5] = pair[1].word;
        results[6] = first;
        results[7] = second;
      })");
  Words inputs(65);
  inputs[0] = 50;
  inputs[64] = 60;
  test.buffers.push_back({"inputs", to_bytes(inputs)});
  test.buffers.push_back({"far", to_bytes(Words{30})});
  Pipeline& pipeline = test.pipelines[0];
  pipeline.bindings.push_back({.slot = {1, 90}, .buffer = 1, .element = 1, .range = 4});
  pipeline.bindings.push_back({.slot = {1, 90}, .buffer = 1, .offset = 256});
  pipeline.bindings.push_back({.slot = {3, 0}, .kind = DescriptorKind::Uniform, .buffer = 2});
  pipeline.specialization = {
      {0, 3}, {1, 0x8000'0000}, {2, std::bit_cast<uint32_t>(0.375F)}, {3, 1}};
  pipeline.push_constants = to_bytes(Words{70, 80});
  expect_everywhere({test, {{0, to_bytes(Words{0x8000'0000, 384, 40, 30, 60, 50, 70, 80})}}});
}

TEST_F(Gl, ImagesViewsTexelBuffersAndRecreationAreMappedAcross) {
  for (const char* name : {"storage", "sampling", "recreation"}) {
    SCOPED_TRACE(name);
    expect_everywhere(worked_case(name));
  }
  expect_everywhere(worked_case("multisampled"), false);
}

TEST_F(Gl, EachPairOfASeparateImageAndSamplerHasItsOwnUnit) {
  Case test = glsl_case(4, R"(
      layout(binding = 1) uniform texture1D row;
      layout(binding = 2) uniform sampler repeating;
      layout(binding = 3) uniform sampler bordered;
      uint at(float u, sampler with) { return uint(round(textureLod(sampler1D(row, with), u, 0).x * 255)); }
      void main() {
        results[0] = at(1.25, repeating);
        results[1] = at(1.25, bordered);
        results[2] = at(0.75, bordered);
      })");
  const uint32_t image = add_image(
      test, "row", {.kind = ImageKind::D1, .format = formats::r8_unorm, .extent = {2, 1, 1}},
      {10, 20});
  constexpr AddressMode border = AddressMode::ClampToBorder;
  // On ES the row is a 2D texture, and this filter must not reach the border below it.
  test.samplers = {{},
                   {.magnify = Filter::Linear,
                    .minify = Filter::Linear,
                    .address = {border, border, border},
                    .border = Border::FloatOpaqueWhite}};
  test.pipelines[0].image_bindings = {
      {{0, 1}, ImageUse::Sampled, add_view(test, image, ViewKind::D1)},
      {.slot = {0, 2}, .use = ImageUse::Sampler, .sampler = 0},
      {.slot = {0, 3}, .use = ImageUse::Sampler, .sampler = 1}};
  expect_everywhere({test, {{0, to_bytes(Words{10, 255, 20, 0})}}});
}

TEST_F(Gl, WrongOrInvalidTextBlamesSpirvCross) {
  const Target& cross = catalog_.find("cross@1.3");
  Judgement seen = run("cross@1.3+gl", known_bug("cross_loop_exit_phi", runner_.toolbox()));
  EXPECT_EQ(seen.verdict, Verdict::WrongResult);
  EXPECT_EQ(seen.blame, &cross);
  seen = run("cross@1.3+gles", known_bug("cross_relaxed_phi_scope", runner_.toolbox()));
  EXPECT_EQ(seen.verdict, Verdict::InvalidOutput);
  EXPECT_EQ(seen.blame, &cross);
  EXPECT_EQ(seen.blamed_stage, 0);
}

// GL_ARB_gpu_shader_int64 makes "integer" mean both widths, and a shift's count is any integer.
Case wide_shift() {
  return glsl_case(2, "void main() { results[0] = 8 >> uint64_t(results[1]); }",
                   "#extension GL_ARB_gpu_shader_int64 : require");
}

TEST_F(Gl, AWrongResultOrARefusalOfRightTextBlamesTheDriver) {
  const Target& driver = catalog_.find("gl@22");
  Judgement seen = run("cross+gl@22", known_bug("lvp_long_loop", runner_.toolbox()));
  EXPECT_EQ(seen.verdict, Verdict::WrongResult);
  EXPECT_EQ(seen.blame, &driver);
  EXPECT_EQ(seen.blamed_stage, 1);
  seen = run("cross+gl@22", wide_shift());
  EXPECT_EQ(seen.verdict, Verdict::Rejected);
  EXPECT_EQ(seen.blame, &driver);
}

TEST_F(Gl, AGpuGetsOnlyTextThatTheReferenceHasRun) {
  Target gpu = catalog_.find("gles");
  gpu.device.is_hardware = true;
  const Route route({&catalog_.find("cross@1.3"), &gpu});
  const Case wrong = known_bug("cross_loop_exit_phi", runner_.toolbox());
  EXPECT_EQ(runner_.run(route, wrong, interpret(wrong)).blame, route.stages[0]);
  EXPECT_EQ(runner_.toolbox().take_history(gpu).size, 0);
  for (const char* name : {"storage", "recreation"}) {
    const Case test = worked_case(name).test;
    const Judgement seen = runner_.run(route, test, interpret(test));
    EXPECT_EQ(seen.verdict, Verdict::Pass) << name << ": " << seen.message;
  }
}

// The stock spirv-cross and the system's own EGL are Debian's.
TEST_F(Gl, AReproducerPlaysTheCaseAndTakesTheStockCommandsText) {
  WorkedCase worked = worked_case("sampling");
  const GlEvidence evidence = gather_gl_evidence(runner_.toolbox(), catalog_.find("cross"),
                                                 catalog_.find("gles@22"), worked.test);
  const TemporaryFolder folder;
  const auto in_folder = [&](const std::string& command) {
    return shell("cd " + shell_quoted(folder.path().string()) + " && " + command);
  };
  write_file(folder.path() / "a.cpp",
             gl_reproducer_program("", evidence, worked.test, worked.outcome()));
  write_file(folder.path() / "a.spv", to_bytes(write_module(evidence.bound_modules.at(0))));
  Ran ran =
      in_folder("c++ -std=c++20 a.cpp -lepoxy && ./a.out && spirv-cross a.spv --output a.comp " +
                gl_cross_flags(evidence.driver.dialect) + " && ./a.out a.comp");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  ran = in_folder("sed -i s/255.0/510.0/ a.comp && ./a.out a.comp");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("word 1: expected 53 (0x00000035), actual 106"));
}

TEST_F(Gl, WhatTheDialectCannotSayIsSkipped) {
  const auto reason = [&](const char* route, const Case& test) {
    const Judgement seen = run(route, test);
    return seen.verdict == Verdict::Unsupported ? seen.message : to_string(seen.verdict);
  };
  EXPECT_THAT(reason("cross+gles", wide_shift()), HasSubstr("shaderInt64"));
  EXPECT_THAT(reason("cross+gl", worked_case("draws").test), HasSubstr("draw"));

  Case test = glsl_case(1, R"(
      layout(binding = 1, rgba8ui) uniform uimage2D image;
      void main() { imageStore(image, ivec2(0), imageLoad(image, ivec2(0)) + 1); })");
  const uint32_t image = add_image(test, "image", {.format = formats::rgba8_uint});
  test.pipelines[0].image_bindings = {
      {{0, 1}, ImageUse::Storage, add_view(test, image, ViewKind::D2)}};
  EXPECT_THAT(reason("cross+gles", test), HasSubstr("both reads and writes"));
  EXPECT_EQ(reason("cross+gl", test), "pass");

  test = worked_case("recreation").test;
  test.samplers[0].lod_bias = 1;
  EXPECT_THAT(reason("cross+gles", test), HasSubstr("LOD bias"));
}

// ESSL's bitCount gives a lowp integer, which SPIRV-Cross's text then shifts as it is.
TEST_F(Gl, AShiftBeyondTheWidthOfItsPrecisionIsNotTheDriversFault) {
  const auto shifted_by = [&](const std::string& count) {
    Case test = glsl_case(2, "void main() { results[0] = bitCount(results[1]) >> " + count + "; }");
    test.buffers[0].bytes = to_bytes(Words{0, 0xfffff});
    return test;
  };
  Target gpu = catalog_.find("gles");
  gpu.device.is_hardware = true;
  const Route route({&catalog_.find("cross"), &gpu});
  EXPECT_EQ(runner_.run(route, shifted_by("15"), interpret(shifted_by("15"))).verdict,
            Verdict::Pass);
  const Judgement seen = runner_.run(route, shifted_by("16"), interpret(shifted_by("16")));
  EXPECT_EQ(seen.verdict, Verdict::Unsupported);
  EXPECT_THAT(seen.message, HasSubstr("RelaxedPrecision"));
  EXPECT_NE(run("cross+gles@22", shifted_by("17")).verdict, Verdict::WrongResult);
}

TEST_F(Gl, AnOperationHasThePrecisionOfItsOperandsThatAreNoLiterals) {
  // A GPU gets a text only once the reference has vouched for it.
  Target gpu = catalog_.find("gles");
  gpu.device.is_hardware = true;
  const Route route({&catalog_.find("cross"), &gpu});
  const auto judged = [&](const std::string& body) {
    Case test = glsl_case(3, "void main() { " + body + " }", "#define COUNT bitCount(results[1])");
    test.buffers[0].bytes = to_bytes(Words{0, 7, 0x7fffffff});
    return runner_.run(route, test, interpret(test));
  };
  const Judgement promised = judged(R"(
      results[0] = uint(COUNT < 32767) + uint(COUNT < int(results[2])) + (results[2] << COUNT);
      switch (COUNT) { case -32768: case 32767: results[2] = 1; })");
  EXPECT_EQ(promised.verdict, Verdict::Pass) << promised.message;
  for (const char* body :
       {"results[0] = uint(COUNT < 32768);",
        "results[0] = uint(COUNT < int(results[1] == 0) + 0x7ffffffe);",
        "results[0] = 1u << (COUNT + 20);", "results[0] = (1u << COUNT) * 60000u;",
        "results[0] = uint(uint(COUNT) < (results[1] > 5u ? 131072u : 262144u) / 10000u);",
        "results[0] = uvec3(uvec2(uint(COUNT)), 70000u).z;",
        "results[0] = (uvec2(uint(COUNT)) * uvec2(70000u)).y;",
        "results[0] = floatBitsToUint((vec2(float(COUNT)) * 65536.0).y);",
        "switch (COUNT) { case 65539: results[0] = 1; }"}) {
    const Judgement open = judged(body);
    EXPECT_EQ(open.verdict, Verdict::Unsupported) << body;
    EXPECT_THAT(open.message, HasSubstr("RelaxedPrecision")) << body;
  }
}

TEST_F(Gl, FiltersThatOpenGlLeavesOpenPromiseNoValue) {
  Case test = glsl_case(1, "void main() {}");
  const uint32_t plain = add_image(test, "plain", {.format = formats::rgba8_unorm});
  const uint32_t srgb = add_image(test, "srgb", {.format = formats::rgba8_srgb});
  test.samplers = {{.mip = Filter::Linear}};
  test.pipelines[0].image_bindings = {
      {{0, 1}, ImageUse::Combined, add_view(test, plain, ViewKind::D2)}};
  add_view(test, srgb, ViewKind::D2);
  const auto reason = [&] {
    return unpromised_by_opengl(catalog_.find("gles@22"), test).value_or("");
  };
  EXPECT_EQ(reason(), "");
  test.steps.emplace_back(RecreateView{0, {.image = srgb}});
  EXPECT_THAT(reason(), HasSubstr("sRGB"));
  test.samplers[0].compare = CompareOp::Less;
  EXPECT_THAT(reason(), HasSubstr("comparisons"));
  test.samplers[0].mip = Filter::Nearest;
  EXPECT_EQ(reason(), "");
}

TEST(GlOnEs31, GetsEssl310AndLeavesNoCache) {
  const TemporaryFolder home;
  Catalog catalog(
      {.environments = {
           {"gles@22", {{"MESA_GLES_VERSION_OVERRIDE", "3.1"}, {"XDG_CACHE_HOME", home.path()}}}}});
  const WorkedCase worked = worked_case("recreation");
  const Judgement seen =
      Runner(catalog).run(parse_route("cross+gles@22", catalog), worked.test, worked.outcome());
  EXPECT_EQ(seen.verdict, Verdict::Pass) << seen.message;
  const Bytes& text = seen.artifacts.at(0).contents;
  EXPECT_TRUE(std::string(text.begin(), text.end()).starts_with("#version 310 es"));
  EXPECT_TRUE(std::filesystem::is_empty(home.path()));
}

TEST_F(Gl, MostCasesThatAreMadeForItRun) {
  for (const char* spelling : {"cross+gl", "cross+gles"}) {
    const std::vector routes{parse_route(spelling, catalog_)};
    int skipped = 0;
    for (uint64_t seed = 0; seed < 12; ++seed) {
      const Case test = campaign_case(seed, routes, {.size = 80});
      skipped += runner_.run(routes[0], test, interpret(test)).verdict == Verdict::Unsupported;
    }
    EXPECT_LE(skipped, 4) << spelling;
  }
}

TEST(GlNames, TheDriverWithTheBareNameAlsoAnswersToItsVendors) {
  Catalog catalog;
  EXPECT_EQ(&catalog.find("gl-llvmpipe"), &catalog.find("gl"));
  EXPECT_EQ(&catalog.find("gles-llvmpipe@22"), &catalog.find("gles@22"));
  EXPECT_EQ(catalog.lookup("gl-other"), nullptr);
}

TEST_F(Gl, TheVendorVariableIsHonoured) {
  const std::string manifest = catalog_.find("gl@22").path;
  const Ran ran = spvhunt_cli({"targets", "--json"}, "__EGL_VENDOR_LIBRARY_FILENAMES=" + manifest);
  const Json listed = ran.json();
  std::vector<std::string> paths;
  for (const Json& target : listed["targets"])
    if (target["name"] == "gl" || target["name"] == "gles") paths.push_back(target["path"]);
  EXPECT_THAT(paths, testing::ElementsAre(manifest, manifest));
}

}  // namespace
}  // namespace spvhunt
