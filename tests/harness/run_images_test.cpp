// `run` on shaders and scripts with images, subgroups and draws.

#include "corpus/import/input.h"
#include "reports/reproducers/amber.h"
#include "tests/corpus/inputs.h"
#include "tests/support/cli.h"

namespace spvhunt {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class RunImages : public WithFiles {
 protected:
  static Ran run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"run", "--route", "lavapipe@22"});
    return spvhunt_cli(arguments);
  }

  // The script, and then the one that spvhunt writes for the case that it made of it.
  void expect_all_met(const std::string& script, size_t count) {
    const std::string first = file("first.amber", script);
    const Ran ran = run({first});
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    const std::string all = std::to_string(count);
    EXPECT_THAT(ran.out, HasSubstr("lavapipe@22: pass\n  EXPECT: " + all + " of " + all + " met"));

    Catalog catalog;
    Toolbox toolbox(catalog);
    const Case test = load_input(first, {}, toolbox);
    ASSERT_EQ(why_not_amber(test), std::nullopt);
    const Ran again = run({file("second.amber", amber_script("", test, interpret(test)))});
    EXPECT_EQ(again.status, 0) << again.out << again.err;
  }
};

constexpr const char* sampling = R"(#!amber
SHADER compute s GLSL
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) uniform utexture2D source;
layout(binding = 1) uniform sampler edge;
layout(binding = 2) uniform samplerBuffer greens;
layout(binding = 3, rgba8) uniform image1D row;
void main() {
  int x = int(gl_LocalInvocationID.x);
  uint red = textureLod(usampler2D(source, edge), vec2(x * 2 - 0.25, 0.75), 0).x;
  imageStore(row, x, vec4(red / 255.0, texelFetch(greens, x).x, 0, 1));
}
END
IMAGE source DATA_TYPE uint32 DIM_2D WIDTH 2 HEIGHT 2 SERIES_FROM 10 INC_BY 10
SAMPLER edge ADDRESS_MODE_U clamp_to_edge
BUFFER greens DATA_TYPE float DATA 1.0 0.0 END
IMAGE row FORMAT R8G8B8A8_UNORM DIM_1D WIDTH 2
PIPELINE compute p
  ATTACH s
  BIND BUFFER source AS sampled_image DESCRIPTOR_SET 0 BINDING 0
  BIND SAMPLER edge DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER greens AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 2
  BIND BUFFER row AS storage_image DESCRIPTOR_SET 0 BINDING 3
END
RUN p 1 1 1
EXPECT row IDX 0 0 SIZE 1 1 EQ_RGBA 30 255 0 255 TOLERANCE 0.005
EXPECT row IDX 1 0 SIZE 1 1 EQ_RGB 40 0 0 TOLERANCE 0.005
)";

TEST_F(RunImages, ScriptWithImagesSamplersAndTexelBuffers) {
  expect_all_met(sampling, 2);
  const Ran wrong =
      run({file("a.amber", std::string(sampling) + "EXPECT row IDX 0 0 SIZE 2 1 EQ_RGB 30 255 9")});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, HasSubstr("line 29: B at pixel (0, 0) is 0, not 9"));
}

TEST_F(RunImages, ScriptThatClearsAndDraws) {
  expect_all_met(R"(#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
#version 450
layout(constant_id = 0) const float red = 0;
layout(location = 0) out vec4 color;
void main() { color = vec4(red, 1, 0, 1); }
END
BUFFER corners DATA_TYPE vec3<float> DATA 9 9 9  -1 -1 0.5  3 -1 0.5  -1 3 0.5 END
BUFFER order DATA_TYPE uint32 DATA 0 1 2 2 END
BUFFER depths FORMAT D32_SFLOAT
PIPELINE graphics p
  ATTACH v
  ATTACH f
  FRAMEBUFFER_SIZE 8 4
  BIND BUFFER depths AS depth_stencil
  DEPTH
    TEST on
    WRITE on
    COMPARE_OP less
  END
END
DERIVE_PIPELINE behind FROM p
  ATTACH f SPECIALIZE 0 AS float 1.0
  VERTEX_DATA corners LOCATION 0
  INDEX_DATA order
END
CLEAR_COLOR p 0 0 51 255
CLEAR p
RUN p DRAW_RECT POS 0 0 SIZE 4 4
EXPECT framebuffer IDX 0 0 SIZE 4 4 EQ_RGBA 0 255 0 255
EXPECT framebuffer IDX 4 0 SIZE 4 4 EQ_RGBA 0 0 51 255
CLEAR p
RUN p DRAW_GRID POS 4 0 SIZE 4 2 CELLS 2 1
RUN behind DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 1
EXPECT framebuffer IDX 4 0 SIZE 4 2 EQ_RGB 0 255 0
EXPECT framebuffer IDX 0 0 SIZE 4 4 EQ_RGB 255 255 0
EXPECT depths IDX 0 TOLERANCE 0.01 EQ 0.5 0.5 0.5 0.5 0
)",
                 5);
}

TEST_F(RunImages, BareShaderGetsImagesAndSamplersByReflection) {
  const std::string shader = file("a.comp", R"(#version 450
      layout(local_size_x = 4, local_size_y = 2) in;
      layout(binding = 0, r32ui) uniform uimage2D counts;
      layout(binding = 1) uniform textureCube depths[2];
      layout(binding = 2) uniform samplerShadow compared;
      layout(binding = 3) uniform isampler2DMSArray samples;
      void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID);
        float lit = textureGather(samplerCubeShadow(depths[1], compared), vec3(1, 0.1, 0.2), -1).x;
        uint more = textureSamples(samples) + imageSize(counts).x + uint(lit);
        imageStore(counts, at, imageLoad(counts, at) + more);
      })");
  const Ran given = run({shader, "--image", "0:0=5,2", "--buffer", "0:0=u32:100,200"});
  EXPECT_EQ(given.status, 0) << given.out << given.err;
  EXPECT_THAT(given.out, HasSubstr("0:0 (2d R32_UINT, 5 x 2) = 110 210 10 10 0 10 10 10 10 0\n"));
  const Json images = run({shader, "--groups", "1,20", "--json"}).json()["reference"]["images"];
  EXPECT_EQ(images["0:0"]["extent"], Json({16, 40, 1}));
  EXPECT_EQ(images["0:1[1]"]["format"], "D32_SFLOAT");

  const Ran small = run({shader, "--image", "0:0=3,2"});
  EXPECT_EQ(small.status, 2);
  EXPECT_THAT(small.err, AllOf(HasSubstr("undefined"), HasSubstr("--image")));
  EXPECT_THAT(run({shader, "--image", "0:2=3"}).err, HasSubstr("uses no image at 0:2"));
  EXPECT_THAT(run({shader, "--image", "0:0=4000000000,4000000000"}).err,
              HasSubstr("over the limit"));
}

TEST_F(RunImages, TwinsShareTheirImages) {
  const auto shader = [&](const std::string& name, const std::string& value) {
    return file(name, glsl("imageStore(t, 1, " + value + ");",
                           "layout(binding = 2, r32ui) uniform uimage1D t;"));
  };
  const std::string twice = shader("a.comp", "imageLoad(t, 0) * 2");
  const auto against = [&](const std::string& value) {
    return spvhunt_cli({"run", twice, "--against", shader("b.comp", value), "--count", "5"});
  };
  EXPECT_EQ(against("imageLoad(t, 0) << 1").status, 0);
  EXPECT_THAT(against("imageLoad(t, 2) << 1").out, HasSubstr("They differ at 0:2 word 1"));
}

TEST_F(RunImages, SubgroupResultsAreCheckedAsFarAsTheSizeIsKnown) {
  const std::string shader = file("a.comp", R"(#version 450
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 16) in;
      layout(binding = 0) buffer B { uint total; uint most; };
      void main() {
        uint sum = subgroupAdd(1u);
        if (subgroupElect()) atomicAdd(total, sum);
        atomicMax(most, sum);
      })");
  const Ran any = run({shader, "--buffer", "0:0=u32:0,0"});
  EXPECT_EQ(any.status, 0) << any.err;
  EXPECT_THAT(any.out, HasSubstr("0:0 = 16 ?\n"));
  const Ran pinned = run({shader, "--buffer", "0:0=u32:0,0", "--subgroup-size", "8"});
  EXPECT_EQ(pinned.status, 0) << pinned.err;
  EXPECT_THAT(pinned.out, HasSubstr("0:0 = 16 8\n"));
}

TEST_F(RunImages, LinesMayEndInCrAlone) {
  std::string script = sampling;
  std::ranges::replace(script, '\n', '\r');
  EXPECT_THAT(run({file("a.amber", script)}).out, HasSubstr("EXPECT: 2 of 2 met"));
}

}  // namespace
}  // namespace spvhunt
