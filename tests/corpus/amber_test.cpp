#include "corpus/import/amber/script.h"
#include "tests/corpus/inputs.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Amber : public WithFiles {
 protected:
  // With a shader and a pipeline, so that `text` starts on line 7.
  Input parse(const std::string& text) {
    return parse_amber(file("test.amber",
                            "#!amber\nSHADER compute s GLSL\nEND\n"
                            "PIPELINE compute p\nATTACH s\nEND\n" +
                                text + "\nRUN p 1 1 1\n"));
  }
  Words contents(const std::string& buffer) {
    return to_words(parse("BUFFER b DATA_TYPE " + buffer).test.buffers[0].bytes);
  }
  ExpectResult check(const std::string& a, const std::string& expect, const std::string& b = "") {
    const Input input = parse("BUFFER a DATA_TYPE " + a + "\nBUFFER b DATA_TYPE " +
                              (b.empty() ? a : b) + "\nEXPECT a " + expect);
    const Expect& line = input.expects[0];
    check_bounds(line, input.test);
    return evaluate(line, {input.test.buffers[0].bytes},
                    {input.test.buffers[line.other.buffer].bytes});
  }
  bool meets(const std::string& a, const std::string& expect, const std::string& b = "") {
    return check(a, expect, b).status == ExpectStatus::Met;
  }
  std::string refusal(const std::string& text) {
    return refusal_of([&] { parse(text); });
  }
};

TEST_F(Amber, ScalarsOfEachWidth) {
  EXPECT_THAT(contents("int8 DATA -1 2 3 0x7f END"), ElementsAre(0x7f0302ff));
  EXPECT_THAT(contents("uint16 DATA 1 # one\n 65535\nEND"), ElementsAre(0xffff0001));
  EXPECT_THAT(contents("int64 DATA -2 END"), ElementsAre(0xfffffffe, 0xffffffff));
  EXPECT_THAT(contents("float DATA 1. -2 0x10 END"),
              ElementsAre(0x3f800000, 0xc0000000, 0x41800000));
  EXPECT_THAT(contents("double DATA 1 END"), ElementsAre(0, 0x3ff00000));
  EXPECT_THAT(contents("float16 DATA 1 -2 0 65504 6e-8 0.1 2047.5 1e6 END"),
              ElementsAre(0xc0003c00, 0x7bff0000, 0x2e660001, 0x7c006800));
}

TEST_F(Amber, PaddingFollowsTheLayout) {
  EXPECT_THAT(contents("vec3<int32> DATA 1 2 3 4 5 6 END"), ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
  EXPECT_THAT(contents("mat2x2<int32> DATA 1 2 3 4 END"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(contents("mat2x2<int32> STD140 DATA 1 2 3 4 END"),
              ElementsAre(1, 2, 0, 0, 3, 4, 0, 0));
  EXPECT_THAT(contents("uint32[] STD140 DATA 1 2 END"), ElementsAre(1, 0, 0, 0, 2, 0, 0, 0));
  EXPECT_THAT(contents("uint32[] STD430 DATA 1 2 END"), ElementsAre(1, 2));
  EXPECT_THAT(contents("R8G8B8A8_UNORM DATA 255 0 1 2 END"), ElementsAre(0x020100ff));
}

TEST_F(Amber, Initializers) {
  EXPECT_THAT(contents("vec2<uint32> SIZE 2 \\\n FILL 7"), ElementsAre(7, 7, 7, 7));
  EXPECT_THAT(contents("uint32 WIDTH 1 HEIGHT 2 FILL 10.0"), ElementsAre(10, 10));
  EXPECT_THAT(contents("int32 SIZE 3 SERIES_FROM 5 INC_BY -2"), ElementsAre(5, 3, 1));
  EXPECT_THAT(contents("float SIZE 2 SERIES_FROM 0.5 INC_BY 1.5"),
              ElementsAre(0x3f000000, 0x40000000));
  file("values.txt", "1 2\n3\n");
  EXPECT_THAT(contents("uint32 SIZE 3 FILE TEXT values.txt"), ElementsAre(1, 2, 3));
  EXPECT_THAT(contents("uint8 SIZE 6 FILE BINARY values.txt"), ElementsAre(0x0a322031, 0x0a33));
}

TEST_F(Amber, DerivedPipelineReplacesABindingAndLeavesItsParent) {
  const Case test = parse(R"(BUFFER a DATA_TYPE uint32 SIZE 256 FILL 0
      BUFFER c DATA_TYPE uint8 DATA 9 END
      DERIVE_PIPELINE q FROM p
        ATTACH s ENTRY_POINT other SPECIALIZE 3 AS float 1 SPECIALIZE 4 AS int32 -1
        BIND BUFFER c AS storage DESCRIPTOR_SET 1 BINDING 2
        BIND BUFFER_ARRAY a a AS uniform_dynamic DESCRIPTOR_SET 1 BINDING 2 OFFSET 0 256 \
            DESCRIPTOR_OFFSET 0 512 DESCRIPTOR_RANGE 16 -1
      END
      RUN q 2 3 4)")
                        .test;
  const Pipeline& derived = test.pipelines[0];
  EXPECT_EQ(derived.entry, "other");
  EXPECT_EQ(derived.specialization,
            (std::map<uint32_t, uint64_t>{{3, 0x3f800000}, {4, 0xffffffff}}));
  EXPECT_THAT(derived.bindings,
              ElementsAre(Binding{{1, 2}, DescriptorKind::Uniform, 0, 0, 0, 16},
                          Binding{{1, 2}, DescriptorKind::Uniform, 0, 1, 768, 0}));
  EXPECT_EQ(test.pipelines[1], Pipeline());
  EXPECT_EQ(test.steps, (std::vector<Step>{Dispatch{0, {2, 3, 4}}, Dispatch{1}}));
}

TEST_F(Amber, ShadersComeFromFilesAndFromHex) {
  file("outer.comp", "outer");
  const Input input = parse(R"(VIRTUAL_FILE "inner.comp"
SEND
END
SHADER compute a GLSL TARGET_ENV vulkan1.2 VIRTUAL_FILE inner.comp
SHADER compute b GLSL FILE outer.comp
SHADER compute c SPIRV-HEX
0x41 42
END
PIPELINE compute pa
ATTACH a
END
PIPELINE compute pb
ATTACH b
END
PIPELINE compute pc
ATTACH c
END
RUN pa 1 1 1
RUN pb 1 1 1
RUN pc 1 1 1)");
  EXPECT_EQ(input.sources[0].contents, "SEND\n");
  EXPECT_EQ(input.sources[0].first_line, 8);
  EXPECT_EQ(input.sources[0].version, Version::V1_5);
  EXPECT_EQ(input.sources[1].contents, "outer");
  EXPECT_EQ(input.sources[2].contents, "AB");
}

TEST_F(Amber, ComparatorsKnowTheSign) {
  for (const char* met : {"EQ -1 2", "NE 0 0", "LT 0 3", "LE -1 2", "GT -2 1", "GE -1 2"})
    EXPECT_TRUE(meets("int8 DATA -1 2 END", std::string("IDX 0 ") + met)) << met;
  for (const char* unmet : {"EQ -1 3", "NE 0 2", "LT -1", "LE -2", "GT -1", "GE 0"})
    EXPECT_FALSE(meets("int8 DATA -1 2 END", std::string("IDX 0 ") + unmet)) << unmet;
  EXPECT_TRUE(meets("uint64 DATA 0xffffffffffffffff END", "IDX 0 GT 0xfffffffffffffffe"));
  EXPECT_EQ(check("vec3<float16> DATA 1 2 3 4 5 -6 END", "IDX 8 EQ 4 5 6.5").message,
            "the value at byte 12 is -6, not EQ 6.5");
}

TEST_F(Amber, Tolerances) {
  const std::string hundred = "float DATA 100 END";
  EXPECT_TRUE(meets("float DATA 0.1 END", "IDX 0 EQ 0.1"));
  EXPECT_FALSE(meets(hundred, "IDX 0 EQ 100.001"));
  EXPECT_TRUE(meets(hundred, "IDX 0 TOLERANCE 2 EQ 102"));
  EXPECT_FALSE(meets(hundred, "IDX 0 TOLERANCE 2 9 EQ 103"));
  EXPECT_TRUE(meets(hundred, "IDX 0 TOLERANCE 50% EQ 200"));
  EXPECT_FALSE(meets(hundred, "IDX 0 TOLERANCE 50 % EQ 60"));
}

TEST_F(Amber, BufferAgainstBuffer) {
  const std::string a = "int32 DATA 0 0 0 0 END";
  const std::string b = "int32 DATA 0 0 0 -4 END";
  EXPECT_TRUE(meets(a, "EQ_BUFFER b", a));
  EXPECT_EQ(check(a, "EQ_BUFFER b", b).message, "the value at byte 12 is 0, not EQ -4");
  EXPECT_TRUE(meets(a, "RMSE_BUFFER b TOLERANCE 2", b));
  EXPECT_FALSE(meets(a, "RMSE_BUFFER b TOLERANCE 1.9", b));
  // Half of one channel moves across half of the bins.
  const std::string dark = "R8G8B8A8_UNORM DATA 0 0 0 0 0 0 0 0 END";
  const std::string lit = "R8G8B8A8_UNORM DATA 0 0 0 0 0 128 0 0 END";
  EXPECT_TRUE(meets(dark, "EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0.25", lit));
  EXPECT_FALSE(meets(dark, "EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0.24", lit));
}

TEST_F(Amber, RefusalsNameTheLineAndTheCause) {
  const std::string a = "BUFFER a DATA_TYPE uint32 DATA 1 END\n";
  const std::pair<std::string, std::string> cases[] = {
      {"IMAGE i DATA_TYPE float MIP_LEVELS 2 WIDTH 2",
       "line 7: MIP_LEVELS above 1 is not supported"},
      {"IMAGE i DATA_TYPE float WIDTH 2 DATA 1 END",
       "line 7: the DATA has 1 texels, and the image 2"},
      {"IMAGE i FORMAT D24_UNORM_S8_UINT", "line 7: the format D24_UNORM_S8_UINT is not supported"},
      {"IMAGE i DATA_TYPE float WIDTH 4000000000 HEIGHT 4000000000 DEPTH 4000000000",
       "line 7: the buffer is over the limit"},
      {"\nSAMPLER s MAG_FILTER cubic", "line 8: \"cubic\" stands where a filter belongs"},
      {"PIPELINE ray_tracing g", "line 7: PIPELINE ray_tracing is not supported yet"},
      {"PIPELINE graphics g\nATTACH s", "line 8: a compute shader does not belong"},
      {"PIPELINE graphics g\nBLEND", "line 8: the command BLEND in a pipeline is not supported"},
      {a + "DERIVE_PIPELINE q FROM p\nBIND BUFFER a AS storage_image DESCRIPTOR_SET 0 BINDING 0\n"
           "END\nRUN q 1 1 1",
       "line 11: \"a\" has no width and height"},
      {"IMAGE i DATA_TYPE float WIDTH 2\nEXPECT i IDX 1 0 SIZE 2 1 EQ_RGB 0 0 0",
       "line 8: the rectangle reaches out of 2 x 1 pixels"},
      {"BUFFER a DATA_TYPE vec5<float> SIZE 1 FILL 0", "line 7: unknown data type"},
      {"BUFFER a DATA_TYPE uint8 DATA\n1\n256 END", "line 9: \"256\" is no 8-bit integer"},
      {"BUFFER a DATA_TYPE vec2<int8> DATA 1 END", "do not make whole items"},
      {a + a, "line 8: the buffer \"a\" is declared twice"},
      {a + "EXPECT a IDX 1 EQ 1", "line 8: IDX counts bytes"},
      {a + "EXPECT a IDX 0 TOLERANCE 1", "line 8: EQ is missing"},
      {"RUN q 1 1 1", "line 7: unknown pipeline \"q\""},
      {"RUN p 1 1 1 1", "line 7: \"1\" is unexpected"},
      {"REPEAT 2", "REPEAT has no END"},
      {"SHADER compute t GLSL", "line 7: SHADER has no END"},
      {"REPEAT 4000000000\nRUN p 1 1 1\nEND", "line 7: the count of a REPEAT is over the limit"},
      {"REPEAT 9000\nRUN p 1 1 1\nRUN p 1 1 1\nEND", "dispatches is over the limit of 10000"},
      {"BUFFER a DATA_TYPE mat4x4<double> WIDTH 4000000000 HEIGHT 4000000000 FILL 0",
       "line 7: the buffer is over the limit of 64 MiB"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message));
  EXPECT_THAT(refusal_of([&] { check("uint32 DATA 1 END", "IDX 0 EQ 1 1"); }),
              HasSubstr("line 9: EXPECT reads past"));
}

}  // namespace
}  // namespace spvhunt
