// The faces of a cube, numbered +X, -X, +Y, -Y, +Z, -Z.
#pragma once

#include <array>
#include <cstdint>

#include "spirv/images/intervals.h"

namespace spvhunt {

using Vector3 = std::array<Interval, 3>;

// Across the face, down it, and toward it.
Vector3 along_face(uint32_t face, const Vector3& vector);
// More than one face may be chosen near a tie.
bool may_select(uint32_t face, const Vector3& direction);

struct FaceTexel {
  uint32_t face;
  int64_t x;
  int64_t y;

  bool operator==(const FaceTexel&) const = default;
};

// For a texel that lies just outside its face along one axis: that texel of the neighbouring face.
FaceTexel across_edge(FaceTexel texel, int64_t size);

}  // namespace spvhunt
