#include <gtest/gtest.h>

#include "tests/support/cli.h"

namespace spvhunt {
namespace {

TEST(FloatTwins, DifferOnlyWhenTheirRangesHaveNothingInCommon) {
  const TemporaryFolder folder;
  const auto shader = [&](const std::string& name, const std::string& value) {
    Path file = folder.path() / (name + ".comp");
    write_file(
        file,
        "#version 450\nlayout(binding = 0) buffer B { float a; float r; };\nvoid main() { r = " +
            value + "; }\n");
    return file;
  };
  const auto status = [&](const std::string& other) {
    return spvhunt_cli(
               {"run", shader("a", "a / 3.0"), "--against", shader("b", other), "--route", "ref"})
        .status;
  };
  EXPECT_EQ(status("a * (1.0 / 3.0)"), 0);
  EXPECT_EQ(status("a / 3.01"), 1);
}

}  // namespace
}  // namespace spvhunt
