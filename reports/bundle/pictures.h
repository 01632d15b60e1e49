// Wrong texels, to look at.
#pragma once

#include "spirv/case/expectation.h"

namespace spvhunt {

constexpr const char* picture_kinds[] = {"expected", "actual", "difference"};

// Of one level, layer and depth of an image. A texel's samples lie side by side.
struct Pictures {
  std::string caption;
  std::array<Bytes, 3> pngs;  // by kind
};

// For the first few slices that hold a wrong texel. Without `outputs`, the actual texels are the
// expected ones but for the differences.
std::vector<Pictures> pictures_of(const Case& test, const Expectation& expected,
                                  const std::vector<Difference>& differences,
                                  const std::vector<Bytes>& outputs);

// Within a bundle.
std::string picture_file(size_t index, std::string_view kind);

}  // namespace spvhunt
