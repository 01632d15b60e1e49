// The rules of grouping that run nothing.

#include <gtest/gtest.h>

#include "harness/steering/ingredients.h"
#include "harness/steering/kinship.h"
#include "harness/triage/twins.h"

namespace spvhunt {
namespace {

bool have_same_ingredients(const Shape& a, const Shape& b) {
  return Ingredients(a).are_same_as(Ingredients(b));
}

TEST(Shapes, EverydayCodeDoesNotTellTwoCasesApartButARareOpcodeDoes) {
  EXPECT_TRUE(have_same_ingredients({"OpAtomicIAdd", "OpISub", "OpLoopMerge"},
                                    {"OpAtomicIAdd", "OpLoopMerge", "OpSLessThan"}));
  EXPECT_FALSE(
      have_same_ingredients({"OpAtomicIAdd", "OpLoopMerge"}, {"OpAtomicSMin", "OpLoopMerge"}));
  EXPECT_TRUE(
      have_same_ingredients({"InterpolateAtOffset", "Quads"}, {"InterpolateAtOffset", "lines"}));
  EXPECT_FALSE(
      have_same_ingredients({"Quads", "SpacingFractionalOdd"}, {"Quads", "VertexOrderCw"}));
  EXPECT_FALSE(have_same_ingredients({"OpIMul", "OpLoopMerge"}, {"OpISub", "OpLoopMerge"}));
}

TEST(Shapes, TheAtomicByWhichAStageStoresItsResultJoinsNoTwoDraws) {
  EXPECT_FALSE(have_same_ingredients({"OpAtomicSMax", "OpUMod", "Vertex"},
                                     {"Int8", "OpAtomicUMin", "OpSNegate", "Vertex"}));
  EXPECT_TRUE(have_same_ingredients({"OpAtomicSMax", "OpUMod"}, {"Int8", "OpAtomicUMin"}));
}

TEST(Shapes, AnImagesKindCountsOnlyWhereNoOddStateDoes) {
  EXPECT_TRUE(have_same_ingredients({"2D image", "OpImageGather", "anisotropy"},
                                    {"Cube image", "OpImageGather", "a swizzle", "anisotropy"}));
  EXPECT_FALSE(
      have_same_ingredients({"2D image", "OpImageGather"}, {"Cube image", "OpImageGather"}));
  EXPECT_FALSE(have_same_ingredients({"2D image", "OpImageGather", "anisotropy"},
                                     {"2D image", "OpImageGather", "mirror-clamp-to-edge"}));
  EXPECT_FALSE(have_same_ingredients({"Cube image", "OpImageDrefGather", "a later first level"},
                                     {"2D image", "OpImageFetch", "a later first level"}));
  EXPECT_TRUE(have_same_ingredients({"1D image", "OpAtomicSMax", "OpImageTexelPointer"},
                                    {"3D image", "OpAtomicUMin", "OpImageTexelPointer"}));
}

TEST(Shapes, ABugWithOneTexelIsNotOneThatNeedsItsNeighbours) {
  const Shape nearest{"Cube image", "OpImageSampleExplicitLod"};
  const Shape linear{"Cube image", "OpImageSampleExplicitLod", "linear magnification"};
  const Shape gather{"Cube image", "OpImageGather"};
  EXPECT_TRUE(have_same_ingredients(linear, gather));
  EXPECT_FALSE(have_same_ingredients(nearest, linear));
  EXPECT_FALSE(have_same_ingredients(nearest, gather));
}

TEST(Shapes, WhatHasAnotherFormOrOnlyComesWithAnotherTraitDoesNotCount) {
  EXPECT_TRUE(have_same_ingredients({"OpAtomicIAdd", "OpLoopMerge", "OpSDiv", "SMax"},
                                    {"AtomicFloat32AddEXT", "OpAtomicFAddEXT", "OpLoopMerge"}));
  EXPECT_FALSE(have_same_ingredients({"OpAtomicIAdd", "OpLoopMerge", "FSign"},
                                     {"OpAtomicIAdd", "OpLoopMerge"}));
}

TEST(Shapes, EitherLinearFilterIsOneTraitAndAQueryReadsNoTexel) {
  EXPECT_TRUE(have_same_ingredients(
      {"Cube image", "OpImageSampleExplicitLod", "linear minification"},
      {"Cube image", "Grad", "OpImageSampleExplicitLod", "linear magnification"}));
  EXPECT_TRUE(have_same_ingredients({"OpImageQuerySizeLod", "a swizzle", "several levels"},
                                    {"OpImageQuerySizeLod", "depth texels", "several levels"}));
}

TEST(Shapes, AProjectionIsPartOfTheBackdropAndASettingMayHaveMoreByChance) {
  const Shape projected{"Grad", "OpImageSampleProjExplicitLod"};
  EXPECT_TRUE(have_same_ingredients(projected, {"OpImageSampleProjExplicitLod"}));
  EXPECT_FALSE(
      have_same_ingredients(projected, {"Cube image", "Grad", "OpImageSampleExplicitLod"}));
  EXPECT_TRUE(have_same_ingredients({"OpAtomicIAdd", "OpLoopMerge"},
                                    {"OpAtomicIAdd", "OpFunctionCall", "OpLoopMerge"}));
  EXPECT_FALSE(have_same_ingredients({"OpLoopMerge", "OpSwitch"}, {"OpFunctionCall", "OpSwitch"}));
}

TEST(Shapes, OneMoreOddityOrAnOddityInAnotherSettingIsAnotherBug) {
  EXPECT_FALSE(have_same_ingredients({"scalarBlockLayout"}, {"OpTypeMatrix", "scalarBlockLayout"}));
  EXPECT_FALSE(have_same_ingredients({"Fragment", "several samples"},
                                     {"Centroid", "Fragment", "several samples"}));
}

const std::string constant = "operand 1 is constant";
const std::string is_unsigned = "has an unsigned type";

TEST(Mistakes, SiblingsAreOneUnderOneOddity) {
  EXPECT_TRUE(are_one_mistake({"SMin", {is_unsigned, constant}},
                              {"UMax", {"has a signed type", "operand 1 is from OpIMul"}}));
  EXPECT_TRUE(are_one_mistake({"OpShiftLeftLogical", {"has 64 bits", "on vectors"}},
                              {"OpShiftRightLogical", {"has 8 or 16 bits"}}));
  EXPECT_TRUE(are_one_mistake({"OpBitFieldInsert", {constant, "operand 2 is constant"}},
                              {"OpBitFieldUExtract", {constant}}));
  EXPECT_FALSE(
      are_one_mistake({"OpUDiv", {"on vectors", constant}}, {"OpSDiv", {is_unsigned, constant}}));
  EXPECT_FALSE(are_one_mistake({"SMin", {is_unsigned}}, {"OpSDiv", {is_unsigned}}));
  EXPECT_FALSE(are_one_mistake({"SMin"}, {"SMax"}));
  EXPECT_TRUE(are_one_mistake({"FSign", {"operand 1 is from OpFAdd"}},
                              {"FSign", {"operand 1 is from OpFMul"}}));
}

TEST(Mistakes, AnyUsersOfOneRareOperationAreOne) {
  const Trigger user{"OpSDiv", {"operand 1 is from OpSNegate"}};
  EXPECT_TRUE(are_one_mistake(user, {"OpSConvert", {"operand 2 is from OpSNegate"}}));
  EXPECT_TRUE(are_one_mistake(user, {"OpSNegate", {"whatever uses its result"}}));
  EXPECT_FALSE(are_one_mistake({"OpSDiv", {"operand 1 is from OpIAdd"}},
                               {"OpSConvert", {"operand 1 is from OpIAdd"}}));
}

TEST(Mistakes, GuisesOfOnePatternAreOne) {
  const Trigger null{"", {"an OpConstantNull operand"}};
  const Trigger after_loop{"", {"a value used after the loop that computes it"}};
  EXPECT_TRUE(are_one_mistake(null, {"", {"a constant with an OpConstantNull part"}}));
  EXPECT_TRUE(
      are_one_mistake(after_loop, {"", {"a load after a loop that stores to its variable"}}));
  EXPECT_FALSE(are_one_mistake(null, after_loop, {.have_one_symptom = true}));
  EXPECT_FALSE(are_one_mistake(null, {"", {"a null matrix"}}));
}

TEST(Mistakes, ASpecializedOperationIsThatOperation) {
  const Trigger shift{"OpSpecConstantOp", {"OpShiftRightArithmetic to scalar"}};
  const Trigger plain{"OpShiftLeftLogical", {"has 64 bits"}};
  EXPECT_TRUE(are_one_mistake(shift, plain, {.have_odd_widths = true}));
  EXPECT_FALSE(are_one_mistake(shift, plain));
}

TEST(Mistakes, ConstantsThatGoWrongOnlyUnderOneModeAreOne) {
  const Trigger product{"OpFMul", {constant}};
  const Trigger difference{"OpFSub", {constant}};
  EXPECT_TRUE(are_one_mistake(product, difference, {.have_one_oddity = true}));
  EXPECT_FALSE(are_one_mistake(product, difference));
}

Finding found_in(const std::string& blame, std::vector<std::string> affected) {
  return {.blame = blame, .is_reduced = true, .affected = std::move(affected)};
}

TEST(Twins, MayBeInTwoTargetsOnlyIfTheyShareCode) {
  const Finding vulkan = found_in("lavapipe-128", {"lavapipe-128@22.3.6"});
  EXPECT_TRUE(may_be_twins(vulkan, found_in("gles", {"gles@22.3.6"})));
  EXPECT_FALSE(may_be_twins(vulkan, found_in("gles", {"gles@26.2.3"})));
  const Finding embedding = found_in("swiftshader", {"swiftshader@5.0.0"});
  EXPECT_FALSE(may_be_twins(vulkan, embedding));
  EXPECT_TRUE(may_be_twins(found_in("opt", {"opt@2026.4", "swiftshader@5.0.0"}), embedding));
  EXPECT_FALSE(may_be_twins(found_in("opt", {"opt@2026.4"}), found_in("val", {"val@2026.4"})));
}

TEST(Twins, ASmallerCaseIsBetterOnlyIfItBearsOutTheFinding) {
  const Finding known{
      .blame = "cross", .is_reduced = true, .instructions = 30, .triggers = {{"SMin"}}};
  Finding again = known;
  again.instructions = 20;
  EXPECT_TRUE(is_better_case(again, known));
  again.blame = "glslang";
  EXPECT_FALSE(is_better_case(again, known));
  again.blame = known.blame;
  again.triggers.clear();
  EXPECT_FALSE(is_better_case(again, known));
}

}  // namespace
}  // namespace spvhunt
