#include "spirv/images/cubes.h"

namespace spvhunt {
namespace {

struct SignedAxis {
  uint32_t axis;
  int sign;
};

constexpr SignedAxis x_up{0, 1}, x_down{0, -1};
constexpr SignedAxis y_up{1, 1}, y_down{1, -1};
constexpr SignedAxis z_up{2, 1}, z_down{2, -1};

constexpr SignedAxis face_axes[6][3] = {
    {z_down, y_down, x_up}, {z_up, y_down, x_down}, {x_up, z_up, y_up},
    {x_up, z_down, y_down}, {x_up, y_down, z_up},   {x_down, y_down, z_down},
};

}  // namespace

Vector3 along_face(uint32_t face, const Vector3& vector) {
  Vector3 result;
  for (uint32_t i = 0; i < 3; ++i) {
    const auto [axis, sign] = face_axes[face][i];
    result[i] = sign > 0 ? vector[axis] : -vector[axis];
  }
  return result;
}

bool may_select(uint32_t face, const Vector3& direction) {
  const auto [across, down, toward] = along_face(face, direction);
  return toward.high >= std::max(across.least_size(), down.least_size()) * (1 - 0x1p-12);
}

// In half texels from the cube's centre, the step past the edge becomes one down the next face.
FaceTexel across_edge(FaceTexel texel, int64_t size) {
  const int64_t own[] = {std::clamp(2 * texel.x + 1 - size, -size, size),
                         std::clamp(2 * texel.y + 1 - size, -size, size), size - 1};
  int64_t point[3] = {};
  for (uint32_t i = 0; i < 3; ++i)
    point[face_axes[texel.face][i].axis] = own[i] * face_axes[texel.face][i].sign;
  const auto along = [&](uint32_t face, uint32_t i) {
    return point[face_axes[face][i].axis] * face_axes[face][i].sign;
  };
  for (uint32_t face = 0; face < 6; ++face)
    if (along(face, 2) == size)
      return {face, (along(face, 0) + size - 1) / 2, (along(face, 1) + size - 1) / 2};
  return texel;
}

}  // namespace spvhunt
