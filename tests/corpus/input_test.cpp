#include "corpus/import/input.h"

#include <fmt/core.h>

#include "corpus/cases/case_folder.h"
#include "corpus/import/place.h"
#include "spirv/module/binary.h"
#include "tests/corpus/inputs.h"

namespace spvhunt {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string doubling = assembly("%result = OpIAdd %uint %x %x");

class Inputs : public WithFiles {
 protected:
  Input read(const std::string& name, const InputOptions& options = {}) {
    return read_input(name, options, toolbox_);
  }
  std::string refusal(const std::string& name, const InputOptions& options = {}) {
    return refusal_of([&] { read(name, options); });
  }
  std::string why_undefined(const std::string& name, const InputOptions& options) {
    const Input input = read(name, options);
    return explain_stop(input, interpret(input.test), toolbox_);
  }
  std::string binary(const std::string& name, const Words& words) {
    write_file(path(name), to_bytes(words));
    return path(name);
  }
  Words words_of(const std::string& text) {
    return write_module(load_module(file("words.spvasm", text), toolbox_));
  }
  // A saved case, with the first `from` in its case.json replaced.
  std::string edited_case(const std::string& from, const std::string& to) {
    save_case(read(file("a.spvasm", doubling)).test, path("case"));
    std::string json = read_text(path("case/case.json"));
    file("case/case.json", json.replace(json.find(from), from.size(), to));
    return path("case");
  }

  Catalog catalog_;
  Toolbox toolbox_{catalog_};
};

TEST_F(Inputs, ACaseFolderKeepsEveryField) {
  Case test = read(file("a.spvasm", doubling)).test;
  test.prelude = {test};
  test.buffers.push_back({"odd \"size\"", {1, 2, 3, 4, 5}});
  test.pipelines[0].bindings.push_back({{2, 3}, DescriptorKind::Uniform, 1, 0, 1, 2});
  test.pipelines[0].specialization = {{7, uint64_t{1} << 63}};
  test.pipelines[0].push_constants = {9, 8, 7, 6};
  test.steps.emplace_back(Dispatch{0, {2, 3, 4}});
  test.features = {"scalarBlockLayout"};
  test.opt_passes = {"--ccp"};
  test.history = {"by hand"};
  save_case(test, path("case"));
  EXPECT_EQ(load_case(path("case")), test);
}

// As 0.1.0 wrote it.
TEST_F(Inputs, ACaseOfFormat1OpensWhole) {
  const Case test = read(file("a.spvasm", doubling)).test;
  save_case(test, path("case"));
  write_file(path("case/case.json"), R"({
  "format": 1, "history": ["old"], "features": [], "opt_passes": ["--ccp"], "prelude": [],
  "modules": ["compute"],
  "pipelines": [{"bindings":[{"binding":1,"buffer":0,"element":0,"kind":"storage","offset":4,"range":0,"set":0}],
                 "entry":"main","module":0,"push_constants":[],"specialization":[[3,4]]}],
  "steps": [{"dispatch":0,"groups":[2,3,1]}],
  "buffers": [{"name":"out","bytes":8,"words":[5,6]}]})");
  const Case expected{
      .buffers = {{"out", to_bytes(Words{5, 6})}},
      .shaders = test.shaders,
      .pipelines = {{.bindings = {{.slot = {0, 1}, .offset = 4}}, .specialization = {{3, 4}}}},
      .steps = {Dispatch{0, {2, 3, 1}}},
      .opt_passes = {"--ccp"},
      .history = {"old"}};
  EXPECT_EQ(load_case(path("case")), expected);
}

TEST_F(Inputs, ABadCaseFolderIsRefusedWithItsCause) {
  EXPECT_THAT(refusal(edited_case("\"format\": 2", "\"format\": 99")),
              HasSubstr("case.json: it has format 99, and this spvhunt reads formats up to"));
  EXPECT_THAT(refusal(edited_case("\"history\":", "history")),
              HasSubstr("case.json: parse error at line 3"));
  EXPECT_THAT(refusal(edited_case("\"steps\"", "\"stairs\"")), HasSubstr("'steps' not found"));
  EXPECT_THAT(refusal(edited_case("[\"compute\"]", "[\"../a\"]")), HasSubstr("not a plain file"));
  EXPECT_THAT(refusal(edited_case("\"buffer\":0", "\"buffer\":5")), HasSubstr("names no buffer"));
  EXPECT_THAT(refusal(edited_case("[]", std::string(100'000, '[') + std::string(100'000, ']'))),
              HasSubstr("the nesting is over the limit of 32"));
}

TEST_F(Inputs, BinariesComeInEitherByteOrderAndByAnyName) {
  Words words = words_of(doubling);
  const Case plain = read(binary("plain.spv", words)).test;
  for (uint32_t& each : words) each = __builtin_bswap32(each);
  EXPECT_EQ(read(binary("swapped.bin", words)).test, plain);
}

TEST_F(Inputs, TextAsWindowsSavesItGivesTheSameCase) {
  const std::string shader = glsl("b[i] = a[i];");
  const std::pair<std::string, std::string> kinds[] = {
      {".spvasm", "; Version: 1.3\n" + doubling},
      {".comp", shader},
      {".amber", amber(shader, "uint32 \\\nDATA 1 END", "uint32 SIZE 1 FILL 0") + "RUN p 1 1 1\n"}};
  for (const auto& [extension, text] : kinds) {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : text) saved += letter == '\n' ? " \t\r\n" : std::string(1, letter);
    EXPECT_EQ(read(file("mes données/é 1" + extension, saved)).test,
              read(file("plain" + extension, text)).test)
        << extension;
  }
}

TEST_F(Inputs, CompileErrorsNameTheLineOfTheFile) {
  const std::string shader = glsl("b[i] = nowhere;");
  EXPECT_THAT(refusal(file("a.comp", shader)), HasSubstr("a.comp: line 7: 'nowhere'"));
  EXPECT_THAT(
      refusal(file("a.amber", amber(shader, "int8 DATA 1 END", "int8 DATA 1 END") + "RUN p 1 1 1")),
      HasSubstr("a.amber: line 9: 'nowhere'"));
  EXPECT_THAT(refusal(file("a.spvasm", assembly("OpNothing"))), HasSubstr("a.spvasm: line 24:"));
}

TEST_F(Inputs, FloatsAreFilledWithOrdinaryValues) {
  const Case test = read(file("a.comp", glsl("b[i] = a[i];", "", "vec4"))).test;
  std::set<double> values;
  for (const uint32_t each : to_words(test.buffers[0].bytes))
    values.insert(to_double(each, {NumberType::Float, 32}));
  EXPECT_GE(values.size(), 8);
  for (const double value : values)
    EXPECT_TRUE(value == 0 || (std::abs(value) >= 0.125 && std::abs(value) <= 125)) << value;
}

TEST_F(Inputs, UndefinedBehaviourIsShownAtItsLine) {
  const InputOptions options{.buffers = {"0:0=u32:5"}};
  EXPECT_THAT(why_undefined(file("a.comp", glsl("b[i] = a[a[0]];")), options),
              AllOf(HasSubstr("a.comp:7: "), HasSubstr("\n  b[i] = a[a[0]];")));
  const std::string text = assembly(
      "%far = OpAccessChain %to_word %data %zero %x\n"
      "%result = OpLoad %uint %far");
  EXPECT_THAT(why_undefined(file("a.spvasm", text), options),
              AllOf(HasSubstr("a.spvasm:24: "), HasSubstr("%far = OpAccessChain")));
  EXPECT_THAT(why_undefined(binary("a.spv", words_of(text)), options),
              HasSubstr("using not an OpNop"));
}

std::string nested_types(int depth, int members) {
  std::string text = "%t0 = OpTypeStruct %uint";
  for (int i = 1; i < depth; ++i) {
    text += fmt::format("\n%t{} = OpTypeStruct", i);
    for (int member = 0; member < members; ++member) text += fmt::format(" %t{}", i - 1);
  }
  return assembly("%result = OpIAdd %uint %x %x", text);
}

std::string nested_selections(int depth) {
  std::string text = "%result = OpIAdd %uint %x %x\n";
  for (int i = 0; i < depth; ++i)
    text +=
        fmt::format("OpSelectionMerge %m{0} None OpSwitch %x %m{0} 1 %in{0} %in{0} = OpLabel\n", i);
  for (int i = depth - 1; i >= 0; --i) text += fmt::format("OpBranch %m{0} %m{0} = OpLabel\n", i);
  return assembly(text);
}

TEST_F(Inputs, NestingIsTakenUpToItsLimit) {
  EXPECT_NO_THROW(read(file("a.spvasm", nested_types(255, 1))));
  EXPECT_THAT(refusal(file("a.spvasm", nested_types(256, 1))),
              HasSubstr("the nesting of types is over the limit of 255"));
  EXPECT_NO_THROW(read(file("a.spvasm", nested_selections(255))));
  EXPECT_THAT(refusal(file("a.spvasm", nested_selections(256))),
              HasSubstr("the nesting of control flow is over the limit of 255"));
  EXPECT_THAT(refusal(file("a.comp", glsl(std::string(20'000, '{')))),
              HasSubstr("the nesting is over glslang's limit"));
  EXPECT_THAT(refusal(file("a.spvasm", nested_types(60, 2))), HasSubstr("nested in one type"));
}

TEST_F(Inputs, SizesOverALimitAreRefused) {
  EXPECT_THAT(refusal(file("a.spvasm", assembly("%4000000000 = OpUndef %uint"))),
              HasSubstr("id bound 4000000001 is over the limit"));
  EXPECT_THAT(refusal(file("a.spvasm", assembly("%4294967295 = OpUndef %uint"))),
              HasSubstr("an id is over the limit"));
  EXPECT_THAT(refusal(file("a.spvasm", doubling), {.buffers = {"0:4000000000=u32:1"}}),
              HasSubstr("the number of a binding is over the limit"));
  std::filesystem::resize_file(file("large.spv", ""), 17 << 20);
  EXPECT_THAT(refusal(path("large.spv")), HasSubstr("over the limit of 16 MiB"));
  EXPECT_THAT(refusal(file("a.spvasm", doubling), {.groups = "65535,65535,65535"}),
              HasSubstr("the number of invocations is over the limit"));
  const std::pair<std::string, std::string> cases[] = {
      {"uint g[100000000];", "scalars in one value"},
      {"layout(binding = 2) buffer G { uint g[100000000]; };", "buffer 0:2 is over the limit"},
      {"layout(binding = 2) buffer G { uint g[]; } h[100000000]; uint g[1];", "descriptors"}};
  for (const auto& [declaration, message] : cases)
    EXPECT_THAT(refusal(file("a.comp", glsl("b[i] = g[a[i]];", declaration))), HasSubstr(message));
  EXPECT_THAT(refusal(file("a.comp", glsl("b[i] = g[0];",
                                          "layout(constant_id = 1) const uint n = 2;"
                                          "shared uint g[n];")),
                      {.specs = {"1=100000000"}}),
              HasSubstr("scalars in one value"));
}

}  // namespace
}  // namespace spvhunt
