// Reproducers, reports and pictures of cases with images and draws.

#include <gmock/gmock.h>
#include <stb_image.h>

#include "oracles/targets/catalog.h"
#include "oracles/tools/tools.h"
#include "reports/bundle/inputs.h"
#include "reports/bundle/pictures.h"
#include "reports/reproducers/amber.h"
#include "reports/reproducers/program.h"
#include "reports/text/terminal.h"
#include "spirv/images/views.h"
#include "tests/support/cli.h"
#include "tests/support/worked_cases.h"

namespace spvhunt {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// One program holds them all, since compiling takes seconds. Only the last is checked.
TEST(ImageReproducer, RunsEveryKindOfStepUnderTheLayerAndNamesAWrongTexel) {
  WorkedCase worked = worked_case("draws");
  for (const std::string& name : worked_case_names())
    if (name != "sparse") worked.test.prelude.push_back(worked_case(name).test);
  Outcome reference = worked.outcome();
  reference.buffers[6].bytes[9] = 1;
  ExpectedBuffer& narrow = reference.buffers[4];
  narrow.states[1] = narrow.states[2] = ByteState::Open;
  narrow.fields = {{8, {8, 5, 6}}, {16, {8, 11, 12}}};

  const TemporaryFolder folder;
  write_file(folder.path() / "reproducer.cpp", reproducer_program("", worked.test, reference));
  const Ran ran = shell(
      "cd " + shell_quoted(folder.path().string()) +
      " && c++ -std=c++20 -Wall -Wextra -Werror reproducer.cpp -o reproducer -lvulkan && "
      "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer VK_DRIVER_FILES=" +
      shell_quoted(Catalog().find("lavapipe@22").path.string()) + " ./reproducer 2>&1");
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_THAT(ran.out, AllOf(HasSubstr("Insert instance layer \"VK_LAYER_KHRONOS_validation"),
                             HasSubstr("0:0 word 2, texel x 2 sample 1: expected"),
                             HasSubstr("bits from 16, texel x 2: expected 11 to 12, actual 10"),
                             HasSubstr("wrong values: 2"), Not(HasSubstr("VUID"))));
}

TEST(ImageReproducer, LeavesOutThePartsThatTheCaseDoesNotUse) {
  const auto program = [](const char* name) {
    const WorkedCase worked = worked_case(name);
    return reproducer_program("", worked.test, worked.outcome());
  };
  EXPECT_THAT(program("robust"), Not(HasSubstr("vkCmdCopyBufferToImage")));
  EXPECT_THAT(program("recreation"),
              AllOf(HasSubstr("vkCmdCopyBufferToImage"), Not(HasSubstr("vkCmdDraw")),
                    HasSubstr(".addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE")));
}

TEST(ImageReport, SaysWhatAmberCannot) {
  EXPECT_EQ(why_not_amber(worked_case("recreation").test),
            "Amber cannot recreate a view or a sampler");
  EXPECT_EQ(why_not_amber(worked_case("all_stages").test),
            "Amber can neither fill nor read a multisampled image");
  EXPECT_EQ(why_not_amber(worked_case("storage").test),
            "Amber cannot fill each level of an image by itself");
}

TEST(ImageReport, DescribesResourcesStateAndSteps) {
  EXPECT_THAT(inputs_text(worked_case("recreation").test),
              AllOf(HasSubstr("image 0:1 (2d R8G8B8A8_UINT, 2 x 1): "),
                    HasSubstr("  0:1: combined, view 0, sampler 0\n"),
                    HasSubstr("recreate sampler 0: magnify nearest, minify nearest, mip nearest; "
                              "clamp-to-edge, repeat, repeat;"),
                    HasSubstr("recreate view 0: 2d of image 0:1, swizzle b g b a\n")));
  EXPECT_THAT(inputs_text(worked_case("draws").test),
              AllOf(HasSubstr("attribute 2: R32_UINT for each instance, from buffer tags"),
                    HasSubstr("depth: view 2, test less-or-equal"),
                    HasSubstr("1 indices from 1, vertex offset -1; 1 instances from 2")));
}

TEST(ImageReport, PicturesShowTheWrongTexelOfItsSlice) {
  Case test;
  add_image(test, "pair", {.format = formats::bgra8_unorm, .extent = {2, 2, 1}, .layers = 2});
  Expectation expected{{Bytes(32), std::vector(32, ByteState::Exact)}};
  // In the second layer, blue is expected at (1, 0), green comes, and (0, 1) is open.
  expected[0].bytes[20] = 255;
  std::fill_n(&expected[0].states[24], 4, ByteState::Poison);
  std::vector<Bytes> actual{Bytes(32)};
  actual[0][21] = 200;
  const std::vector<Difference> wrong = compare(expected, actual);
  EXPECT_THAT(failure_details(test, {.differences = wrong}),
              HasSubstr("pair word 5, texel x 1 y 0 layer 1, blue: expected 255"));

  for (const std::vector<Bytes>& outputs : {actual, std::vector<Bytes>()}) {
    const std::vector<Pictures> pictures = pictures_of(test, expected, wrong, outputs);
    ASSERT_EQ(pictures.size(), 1U);
    EXPECT_EQ(pictures[0].caption, "pair, B8G8R8A8_UNORM: x 0 to 1, y 0 to 1 layer 1");
    const auto color = [&](size_t kind, int x, int y) {
      const Bytes& png = pictures[0].pngs[kind];
      int width = 0;
      int height = 0;
      const std::unique_ptr<uint8_t, void (*)(void*)> pixels(
          stbi_load_from_memory(png.data(), static_cast<int>(png.size()), &width, &height, nullptr,
                                3),
          stbi_image_free);
      const uint8_t* pixel = pixels.get() + ptrdiff_t{3} * (y * height / 2 * width + x * width / 2);
      return Bytes(pixel, pixel + 3);
    };
    EXPECT_EQ(color(0, 1, 0), (Bytes{0, 0, 255}));
    EXPECT_EQ(color(1, 1, 0), (Bytes{0, 200, 0}));
    EXPECT_EQ(color(2, 1, 0), (Bytes{255, 48, 48}));
    EXPECT_EQ(color(2, 0, 1), (Bytes{96, 96, 96}));
    EXPECT_EQ(color(2, 0, 0), (Bytes{0, 0, 0}));
  }
}

}  // namespace
}  // namespace spvhunt
