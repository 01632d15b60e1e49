#include <gmock/gmock.h>

#include "oracles/routes/runner.h"
#include "spirv/assembler/declare_images.h"
#include "spirv/assembler/function_builder.h"
#include "spirv/case/operand_rules.h"
#include "spirv/images/views.h"
#include "spirv/support/errors.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

constexpr const char* storage_type = "%u32 2D 0 1 0 2 R32ui";
constexpr const char* sampled_type = "%u32 2D 0 1 0 1 Unknown";

// %image holds two layers of 3 by 2 texels, 100 to 111, then a level of 112 and 113. %at is
// (x, 1, 1).
Case with_image(const std::string& type, ImageUse use, const std::string& body,
                std::vector<std::string> results, Words input) {
  const bool is_combined = use == ImageUse::Combined;
  const std::string handle = is_combined ? "%combined" : "%plain";
  Case test = make_case(
      {.annotations = "OpDecorate %variable DescriptorSet 1 OpDecorate %variable Binding 0",
       .declarations = "%plain = OpTypeImage " + type +
                       (is_combined ? " %combined = OpTypeSampledImage %plain" : "") +
                       " %handle = OpTypePointer UniformConstant " + handle +
                       " %variable = OpVariable %handle UniformConstant "
                       "%texel = OpTypePointer Image %u32 %f32 = OpTypeFloat 32 "
                       "%f32x3 = OpTypeVector %f32 3 %f0 = OpConstant %f32 0 "
                       "%fx = OpConstant %f32 1.1 %fy = OpConstant %f32 0.3 "
                       "%place = OpConstantComposite %f32x3 %fx %fy %f0",
       .body = "%image = OpLoad " + handle +
               " %variable %at = OpCompositeConstruct %u32x3 %x %c1 %c1 " + body,
       .results = std::move(results),
       .input = std::move(input),
       .capabilities = "OpCapability ImageQuery"});
  Words texels;
  while (texels.size() < 14) texels.push_back(100 + size32(texels));
  const Image image{.format = formats::r32_uint, .extent = {3, 2, 1}, .layers = 2, .levels = 2};
  add_view(test, add_image(test, "image", image, to_bytes(texels)), ViewKind::D2Array);
  test.samplers.push_back({.border = Border::IntOpaqueBlack});
  test.pipelines[0].image_bindings.push_back({{1, 0}, use});
  return test;
}

Case reading(Words input) {
  return with_image(storage_type, ImageUse::Storage,
                    "%t = OpImageRead %u32x4 %image %at %r = OpCompositeExtract %u32 %t 0 "
                    "%a = OpCompositeExtract %u32 %t 3",
                    {"%r", "%a"}, std::move(input));
}

Case writing(Words input) {
  return with_image(storage_type, ImageUse::Storage, "OpImageWrite %image %at %id", {"%x"},
                    std::move(input));
}

Words texels_after(const Case& test) {
  const Outcome outcome = interpret(test);
  EXPECT_EQ(outcome.status, Status::Defined) << outcome.stop.reason;
  const Words all = to_words(outcome.buffers.back().bytes);
  return {all.begin() + 9, all.begin() + 12};
}

TEST(ImageInstructions, ReadAndWriteNameTexelsByXYAndLayer) {
  EXPECT_EQ(outputs_of(reading({2, 0})), (CheckedWords{111, 1, 109, 1}));
  EXPECT_EQ(texels_after(writing({2, 0})), (Words{1, 110, 0}));
}

TEST(ImageInstructions, TwoWritesToOneTexelRace) {
  EXPECT_THAT(interpret(writing({1, 1})).stop.reason, HasSubstr("data race"));
}

TEST(ImageInstructions, OutsideIsUndefinedUnlessTheCaseIsRobust) {
  Case read = reading({3, 0xffff'ffff});
  Case write = writing({3, 1});
  EXPECT_EQ(interpret(read).status, Status::Undefined);
  EXPECT_EQ(interpret(write).status, Status::Undefined);
  read.features = write.features = {"robustImageAccess"};
  EXPECT_EQ(outputs_of(read), (CheckedWords{0, std::nullopt, 0, std::nullopt}));
  EXPECT_EQ(texels_after(write), (Words{109, 1, 111}));
  read.features = {"robustImageAccess2"};
  EXPECT_EQ(outputs_of(read), (CheckedWords{0, 1, 0, 1}));
}

TEST(ImageInstructions, AViewMustSuitItsVariable) {
  Case test = reading({0});
  test.images[0].format = formats::rgba8_uint;
  EXPECT_THAT(interpret(test).stop.reason, HasSubstr("another format"));
  test = reading({0});
  test.views[0] = {.kind = ViewKind::D2};
  EXPECT_THAT(interpret(test).stop.reason, HasSubstr("another kind"));
}

TEST(ImageInstructions, AFormatOfTheOtherSignIsIllegal) {
  Catalog catalog;
  Runner runner(catalog);
  Case test = with_image(sampled_type, ImageUse::Sampled, "", {"%x"}, {0});
  EXPECT_EQ(runner.why_illegal(test), std::nullopt);
  test.images[0].format = formats::r32_sint;
  EXPECT_THAT(runner.why_illegal(test), testing::Optional(HasSubstr("another sign")));
}

TEST(ImageInstructions, AtomicsMeetThroughTexelPointers) {
  const Case test = with_image(storage_type, ImageUse::Storage,
                               "%p = OpImageTexelPointer %texel %variable %at %c0 "
                               "%old = OpAtomicIAdd %u32 %p %c1 %c0 %c5",
                               {"%old"}, {1, 1, 2});
  EXPECT_EQ(texels_after(test), (Words{109, 120, 116}));
  EXPECT_EQ(outputs_of(test), (CheckedWords{std::nullopt, std::nullopt, 111}));
}

TEST(ImageInstructions, SizesAreThoseOfTheViewsLevels) {
  const Case test = with_image(sampled_type, ImageUse::Sampled,
                               "%size = OpImageQuerySizeLod %u32x3 %image %x "
                               "%w = OpCompositeExtract %u32 %size 0 "
                               "%layers = OpCompositeExtract %u32 %size 2",
                               {"%w", "%layers"}, {0, 1, 2});
  EXPECT_EQ(outputs_of(test), (CheckedWords{3, 2, 1, 2, std::nullopt, std::nullopt}));
}

TEST(ImageInstructions, ADispatchSeesTheViewAndSamplerThatWereLastMade) {
  Case test = with_image(sampled_type, ImageUse::Combined,
                         "%t = OpImageSampleExplicitLod %u32x4 %image %place Lod %f0 "
                         "%r = OpCompositeExtract %u32 %t 0",
                         {"%r"}, {0});
  EXPECT_EQ(outputs_of(test), CheckedWords{100});
  const Step dispatch = test.steps[0];
  test.steps.insert(test.steps.end(),
                    {RecreateSampler{0, {.address = {AddressMode::ClampToEdge}}}, dispatch});
  EXPECT_EQ(outputs_of(test), CheckedWords{102});
  test.steps.insert(test.steps.end(),
                    {RecreateView{0, {.kind = ViewKind::D2Array, .first_layer = 1}}, dispatch});
  EXPECT_EQ(outputs_of(test), CheckedWords{108});
  test.samplers[0].minify = Filter::Linear;
  EXPECT_THAT(interpret(test).stop.reason, HasSubstr("linear filter"));
}

TEST(ImageInstructions, AnExplicitLodIsIllegalWithoutLodOrGrad) {
  Module module =
      with_image(sampled_type, ImageUse::Combined,
                 "%t = OpImageSampleExplicitLod %u32x4 %image %place Lod %f0", {"%x"}, {0})
          .shaders[0]
          .module;
  check_operand_rules(module);
  std::ranges::find(module.instructions, Op::OpImageSampleExplicitLod, &Instruction::op)
      ->operands[2] = word(spv::ImageOperandsMask::ConstOffset);
  EXPECT_THROW(check_operand_rules(module), BadInput);
}

TEST(ImageInstructions, ANegativeOffsetNeedsASignedType) {
  const auto fetching = [](const std::string& type, const std::string& number) {
    return make_case({.declarations =
                          "%plain = OpTypeImage %u32 1D 0 0 0 1 Unknown %image = OpUndef %plain "
                          "%offset = OpConstant " +
                          type + " " + number,
                      .body = "%t = OpImageFetch %u32x4 %image %x Lod|ConstOffset %c0 %offset",
                      .results = {"%x"},
                      .capabilities = "OpCapability Sampled1D"})
        .shaders[0]
        .module;
  };
  check_operand_rules(fetching("%i32", "-1"));
  check_operand_rules(fetching("%u32", "7"));
  EXPECT_THROW(check_operand_rules(fetching("%u32", "4294967295")), BadInput);
}

TEST(DeclareImages, EveryKindIsValidWithTheCapabilitiesThatItAdds) {
  for (uint32_t number = 0; number <= word(ViewKind::TexelBuffer); ++number) {
    const auto kind = static_cast<ViewKind>(number);
    Assembler assembler(Version::V1_0);
    const ImageUse use =
        kind == ViewKind::TexelBuffer ? ImageUse::StorageTexels : ImageUse::Storage;
    const Pointer variable = declare_image(
        assembler, {},
        {use, kind, formats::r16_unorm, kind == ViewKind::D2Array, false, number == 2});
    FunctionBuilder code(assembler, assembler.void_type());
    const Value image = code.load(variable);
    const uint32_t components = coordinate_count(image.type->image);
    const Value at = assembler.null(assembler.vector(assembler.i32(), components));
    const Value sample = kind == ViewKind::D2Array ? assembler.u32(1) : Value();
    write_image(code, image, at, read_image(code, image, at, sample), sample);
    EXPECT_EQ(query_size(code, image).type->count, kind == ViewKind::Cube ? 2 : components);
    EXPECT_THROW(write_image(code, image, at, assembler.u32(0), sample), AssemblyError);
    assembler.compute_entry(std::move(code).finish(), "main", {});
    EXPECT_EQ(validation_errors(std::move(assembler).finish()), "") << number;
  }
}

}  // namespace
}  // namespace spvhunt
