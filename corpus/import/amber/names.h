// How AmberScript spells a case's enumerations.
#pragma once

#include "spirv/case/case.h"

namespace spvhunt {

// Filters, borders and comparisons.
template <HasNames Enum>
std::string amber_name(Enum value) {
  std::string name(spelling(value));
  std::ranges::replace(name, '-', '_');
  return name;
}

inline std::string amber_name(AddressMode mode) {
  return mode == AddressMode::MirrorClampToEdge ? "mirrored_clamp_to_edge"
                                                : amber_name<AddressMode>(mode);
}

inline std::string amber_name(StageKind kind) {
  return kind == StageKind::TessControl      ? "tessellation_control"
         : kind == StageKind::TessEvaluation ? "tessellation_evaluation"
                                             : amber_name<StageKind>(kind);
}

// Empty for one that it lacks.
inline std::string amber_name(ImageUse use) {
  constexpr const char* names[] = {"",
                                   "combined_image_sampler",
                                   "sampled_image",
                                   "storage_image",
                                   "uniform_texel_buffer",
                                   "storage_texel_buffer"};
  return word(use) < std::size(names) ? names[word(use)] : "";
}

// As Vulkan does, after VK_PRIMITIVE_TOPOLOGY_.
inline std::string amber_name(Topology topology) {
  constexpr const char* names[] = {"POINT_LIST",
                                   "LINE_LIST",
                                   "LINE_STRIP",
                                   "TRIANGLE_LIST",
                                   "TRIANGLE_STRIP",
                                   "TRIANGLE_FAN",
                                   "LINE_LIST_WITH_ADJACENCY",
                                   "LINE_STRIP_WITH_ADJACENCY",
                                   "TRIANGLE_LIST_WITH_ADJACENCY",
                                   "TRIANGLE_STRIP_WITH_ADJACENCY",
                                   "PATCH_LIST"};
  return names[word(topology)];
}

}  // namespace spvhunt
