#include "oracles/tools/lower_1d.h"

#include <gmock/gmock.h>

#include <numeric>

#include "corpus/cases/case_folder.h"
#include "oracles/routes/runner.h"
#include "oracles/tools/tools.h"
#include "spirv/assembler/declare_images.h"
#include "spirv/assembler/function_builder.h"
#include "spirv/images/views.h"
#include "spirv/module/outline.h"
#include "tests/support/cli.h"
#include "tests/support/shaders.h"
#include "tests/support/worked_cases.h"

namespace spvhunt {
namespace {

using spv::Capability;
using testing::Contains;
using testing::Not;

// Bound after the others, with texels that count up from `first`.
Value add_bound_image(Case& test, Code& code, ImageUse use, ViewKind kind, uint32_t first,
                      Pointer* variable = nullptr) {
  const Slot slot{0, size32(test.images)};
  const uint32_t layers = is_arrayed(kind) ? 3 : 1;
  Words texels(size_t{4} * layers);
  std::iota(texels.begin(), texels.end(), first);
  const uint32_t image = add_image(test, "image" + std::to_string(slot.binding),
                                   {.kind = image_kind_of(kind),
                                    .format = formats::r32_uint,
                                    .extent = {4, 1, 1},
                                    .layers = layers},
                                   to_bytes(texels));
  test.pipelines[0].image_bindings.push_back({slot, use, add_view(test, image, kind)});
  const Pointer declared = declare_image(code.assembler(), slot, {use, kind, formats::r32_uint});
  if (variable != nullptr) *variable = declared;
  return code.load(declared);
}

struct Beside {
  ImageUse use;
  ViewKind kind;
};

// Reads, writes, queries and adds to a 1D array of 4 x 3 texels, and may query one more image.
WorkedCase array_case(Signedness signedness, std::optional<Beside> other = {}) {
  Case test{.pipelines = {Pipeline()}, .steps = {Dispatch()}};
  Assembler assembler(Version::V1_3);
  FunctionBuilder code(assembler, assembler.void_type());
  const Type u32 = assembler.u32();
  const Type integer = assembler.integer(32, signedness);
  const auto at = [&](uint32_t u, uint32_t layer) {
    const Value first = assembler.constant(integer, u);
    const Value second = assembler.constant(integer, layer);
    return assembler.composite(assembler.vector(integer, 2), {first, second});
  };
  Pointer variable;
  const Value image =
      add_bound_image(test, code, ImageUse::Storage, ViewKind::D1Array, 100, &variable);
  const auto put = [&](Value place, Value number) {
    write_image(code, image, place, code.splat(code.bitcast(u32, number), 4));
  };
  write_image(code, image, at(0, 1), read_image(code, image, at(3, 2)));
  const Value size = query_size(code, image);
  put(at(0, 0), code.extract(size, {0U}));
  put(at(1, 0), code.extract(size, {1U}));
  const Value texel =
      code.emit(Op::OpImageTexelPointer, assembler.pointer_to(u32, spv::StorageClass::Image),
                {variable, at(1, 2), assembler.u32(0)});
  put(at(2, 0), code.emit(Op::OpAtomicIAdd, u32,
                          {texel, assembler.u32(1), assembler.u32(0), assembler.u32(1000)}));
  Words result{4, 3, 109, 103, 111, 105, 106, 107, 108, 1109, 110, 111};
  if (other) {
    const Value second = add_bound_image(test, code, other->use, other->kind, 200);
    const Value extent =
        query_size(code, second, other->use == ImageUse::Sampled ? assembler.i32(0) : Value());
    put(at(3, 0), extent.type->is_vector() ? code.extract(extent, {0U}) : extent);
    result[3] = 4;
  }
  assembler.compute_entry(std::move(code).finish(), "main", {});
  test.shaders = {{"compute", std::move(assembler).finish()}};
  return {test, {{0, to_bytes(result)}}};
}

class Lowering : public testing::Test {
 protected:
  Judgement run(const char* route, const WorkedCase& worked) {
    return runner_.run(parse_route(route, catalog_), worked.test, worked.outcome());
  }

  // The module after lowering, which must still give the case's values.
  Module lowered(const WorkedCase& worked, const char* route = "lower-1d+lavapipe") {
    const Judgement seen = run(route, worked);
    EXPECT_EQ(seen.verdict, Verdict::Pass) << seen.message;
    EXPECT_EQ(seen.outputs, worked.outputs());
    return lower_1d(worked.test.shaders[0].module);
  }

  Catalog catalog_;
  Runner runner_{catalog_};
};

std::vector<spv::Dim> image_types_of(const Module& module) {
  std::vector<spv::Dim> dims;
  for (const Instruction& each : module.instructions)
    if (each.op == Op::OpTypeImage) dims.push_back(static_cast<spv::Dim>(each.operands[1]));
  return dims;
}

TEST_F(Lowering, ReadsWritesTexelPointersAndSizesKeepTheirMeaningOnEs) {
  for (const Signedness signedness : {Signedness::Signed, Signedness::Unsigned}) {
    const Module module = lowered(array_case(signedness), "lower-1d+cross+gles");
    EXPECT_EQ(image_types_of(module), std::vector{spv::Dim::Dim2D});
    EXPECT_THAT(capabilities_of(module), Not(Contains(Capability::Image1D)));
    const Outline outline(module);
    const TypeTable types(module);
    const auto read = std::ranges::find(module.instructions, Op::OpImageRead, &Instruction::op);
    EXPECT_EQ(short_name(types[outline.type_id_of(read->operands[1])]),
              signedness == Signedness::Signed ? "i32x3" : "u32x3");
  }
}

TEST_F(Lowering, SpirvCrossAloneGetsThemWrongOnEs) {
  const Judgement seen = run("cross@1.3+gles", array_case(Signedness::Signed));
  EXPECT_EQ(seen.verdict, Verdict::InvalidOutput);
  EXPECT_EQ(seen.blame, &catalog_.find("cross@1.3"));
}

TEST_F(Lowering, AnEqual2dArrayTypeIsReused) {
  const WorkedCase worked =
      array_case(Signedness::Signed, {{ImageUse::Storage, ViewKind::D2Array}});
  const Module module = lowered(worked);
  ASSERT_EQ(image_types_of(module), std::vector{spv::Dim::Dim2D});
  EXPECT_THAT(worked.test.shaders[0].module.instructions,
              Contains(*std::ranges::find(module.instructions, Op::OpTypeImage, &Instruction::op)));
}

TEST_F(Lowering, Other1dImagesStayAndKeepTheCapability) {
  for (const Beside other :
       {Beside{ImageUse::Storage, ViewKind::D1}, {ImageUse::Sampled, ViewKind::D1Array}}) {
    const Module module = lowered(array_case(Signedness::Signed, other));
    EXPECT_EQ(image_types_of(module), (std::vector{spv::Dim::Dim2D, spv::Dim::Dim1D}));
    EXPECT_THAT(capabilities_of(module), Contains(Capability::Image1D));
  }
}

TEST_F(Lowering, FunctionTypesThatBecomeEqualAreMerged) {
  Assembler assembler(Version::V1_3);
  for (const ViewKind kind : {ViewKind::D2Array, ViewKind::D1Array})
    FunctionBuilder(assembler, assembler.void_type(),
                    {handle_type(assembler, {.kind = kind, .format = formats::r32_uint})})
        .finish();
  assembler.compute_entry(FunctionBuilder(assembler, assembler.void_type()).finish(), "main", {});
  const Module module = lower_1d(std::move(assembler).finish());
  EXPECT_EQ(validation_errors(module), "");
  EXPECT_EQ(std::ranges::count(module.instructions, Op::OpTypeFunction, &Instruction::op), 2);
}

TEST_F(Lowering, AModuleWithoutSuchImagesComesBackUnchanged) {
  const Module module = worked_case("storage").test.shaders[0].module;
  EXPECT_EQ(lower_1d(module), module);
}

std::string tool(const std::string& flags) {
  return "mine=" + shell_quoted(built_file("lower_1d_tool").string()) + " {in} {out}" + flags;
}

// As docs/fuzzing-a-pass.md has it.
TEST(LoweringAsATool, AVersionThatPutsTheZeroLastIsCaughtAndReduced) {
  const TemporaryFolder folder;
  const auto fuzz = [&](const std::string& name, const std::string& flags) {
    return spvhunt_cli({"fuzz", "--tool", tool(flags), "--route", "mine+ref", "--features",
                        "+images,-graphics", "--size", "150", "--count", "40", "--seed", "1",
                        "--jobs", "1", "--out", folder.path() / name, "--json"});
  };
  const Ran right = fuzz("right", "");
  EXPECT_EQ(right.status, 0) << right.out << right.err;
  ASSERT_EQ(fuzz("wrong", " --zero-last").status, 1);
  const Json findings =
      spvhunt_cli({"findings", folder.path() / "wrong", "--json"}).json()["findings"];
  ASSERT_FALSE(findings.empty());
  for (const Json& finding : findings) {
    EXPECT_EQ(finding["blame"], "mine");
    const Case reduced = load_case(finding["case"].get<std::string>());
    EXPECT_TRUE(has_1d_array_storage_image(reduced.shaders[0].module));
    EXPECT_LE(count_inside_functions(reduced), 15);
  }
}

}  // namespace
}  // namespace spvhunt
