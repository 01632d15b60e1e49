#include "generators/core/features.h"

#include <fmt/format.h>

#include <sstream>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

struct Row {
  std::string_view name;
  std::array<std::string_view, 3> device_features;
};

// In the order of the enumeration.
constexpr Row rows[] = {
    {"int8", {"shaderInt8"}},
    {"int16", {"shaderInt16"}},
    {"int64", {"shaderInt64"}},
    {"storage8",
     {"storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8"}},
    {"storage16",
     {"storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16"}},
    {"signed"},
    {"vectors"},
    {"arrays"},
    {"structs"},
    {"glsl"},
    {"extended"},
    {"locals"},
    {"privates"},
    {"blocks"},
    {"uniforms"},
    {"push-constants"},
    {"volatile"},
    {"calls"},
    {"selections"},
    {"switches"},
    {"loops"},
    {"jumps"},
    {"returns"},
    {"unreachable"},
    {"hints"},
    {"specialization"},
    {"undefined"},
    {"equal-types"},
    {"dot-products", {"shaderIntegerDotProduct"}},
    {"gaps"},
    {"scalar-layout", {"scalarBlockLayout"}},
    {"descriptor-arrays",
     {"shaderUniformBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing"}},
    {"aliasing"},
    {"buffer-pointers", {"variablePointersStorageBuffer"}},
    {"variable-pointers", {"variablePointers"}},
    {"names"},
    {"debug-info"},
    {"relaxed"},
    {"no-wrap"},
    {"entry-points"},
    {"reordering"},
    {"addresses", {"bufferDeviceAddress"}},
    {"assumptions", {"shaderExpectAssume"}},
    {"clock", {"shaderSubgroupClock"}},
    {"trinary", {"shaderTrinaryMinMax"}},
    {"robust", {"robustBufferAccess", "robustImageAccess"}},
    {"robust2", {"robustBufferAccess2", "robustImageAccess2"}},
    {"maintenance8", {"maintenance8"}},
    {"grid"},
    {"shared"},
    {"zeroed-shared", {"shaderZeroInitializeWorkgroupMemory"}},
    {"atomics"},
    {"atomics64", {"shaderBufferInt64Atomics", "shaderSharedInt64Atomics"}},
    {"float-atomics", {"shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"}},
    {"float-min-max", {"shaderBufferFloat32AtomicMinMax", "shaderSharedFloat32AtomicMinMax"}},
    {"memory-model", {"vulkanMemoryModel", "vulkanMemoryModelDeviceScope"}},
    {"subgroups", {"subgroupVote", "subgroupBallot"}},
    {"subgroup-math", {"subgroupArithmetic"}},
    {"shuffles", {"subgroupShuffle", "subgroupShuffleRelative"}},
    {"clusters", {"subgroupClustered"}},
    {"quads", {"subgroupQuad"}},
    {"subgroup-types", {"shaderSubgroupExtendedTypes"}},
    {"rotate", {"shaderSubgroupRotate", "shaderSubgroupRotateClustered"}},
    {"ballot-khr", {"shaderSubgroupBallotKHR", "shaderSubgroupVoteKHR"}},
    {"ballot-amd", {"shaderBallotAMD"}},
    {"uniform-subgroups", {"shaderSubgroupUniformControlFlow"}},
    {"reconvergence", {"shaderMaximalReconvergence"}},
    {"images", {"shaderStorageImageExtendedFormats"}},
    {"sampling"},
    {"texel-buffers"},
    {"image-arrays",
     {"shaderSampledImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing"}},
    {"cube-arrays", {"imageCubeArray"}},
    {"multisample", {"shaderStorageImageMultisample"}},
    {"unknown-formats",
     {"shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat"}},
    {"sparse", {"sparseResidencyImage2D", "shaderResourceResidency"}},
    {"gather-offsets", {"shaderImageGatherExtended"}},
    {"mirror-clamp", {"samplerMirrorClampToEdge"}},
    {"anisotropy", {"samplerAnisotropy"}},
    {"recreation"},
    {"vulkan-images"},
    {"desktop-images"},
    {"pixels", {"shaderStorageImageExtendedFormats"}},
    {"graphics", {"independentBlend"}},
    {"tessellation", {"tessellationShader", "shaderTessellationAndGeometryPointSize"}},
    {"late-patch-size"},
    {"geometry", {"geometryShader", "shaderTessellationAndGeometryPointSize"}},
    {"draw-parameters", {"shaderDrawParameters"}},
    {"indirect", {"multiDrawIndirect", "drawIndirectFirstInstance"}},
    {"demote", {"shaderDemoteToHelperInvocation", "shaderTerminateInvocation"}},
    {"interpolate-at", {"sampleRateShading"}},
    {"per-vertex", {"fragmentShaderBarycentric"}},
    {"input-attachments"},
    {"stage-stores", {"vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics"}},
    {"floats"},
    {"float16", {"shaderFloat16"}},
    {"float64", {"shaderFloat64"}},
    {"matrices"},
    {"precise"},
    {"inexact"},
    {"signed-zero",
     {"shaderSignedZeroInfNanPreserveFloat16", "shaderSignedZeroInfNanPreserveFloat32",
      "shaderSignedZeroInfNanPreserveFloat64"}},
    {"round-even",
     {"shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat32",
      "shaderRoundingModeRTEFloat64"}},
    {"round-to-zero", {"shaderRoundingModeRTZFloat32"}},
    {"keep-denormals16", {"shaderDenormPreserveFloat16"}},
    {"keep-denormals32", {"shaderDenormPreserveFloat32"}},
    {"flush-denormals", {"shaderDenormFlushToZeroFloat32"}},
    {"fast-math", {"shaderFloatControls2"}},
    {"cube-face", {"shaderCubeFaceAMD"}},
};
static_assert(std::size(rows) == word(Feature::Always));

}  // namespace

Features Features::all() {
  Features features;
  features.bits_.set();
  return features;
}

Features Features::parse(std::string_view list) {
  Features features = list.starts_with('-') || list.starts_with('+') ? all() : Features();
  std::istringstream items{std::string(list)};
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    item.erase(item.find_last_not_of(' ') + 1);
    const bool on = !item.starts_with('-');
    const bool always = item.starts_with('+');
    const std::string_view name = std::string_view(item).substr(on && !always ? 0 : 1);
    const Row* row = std::ranges::find(rows, name, &Row::name);
    if (row != std::end(rows) && always)
      features.insist_on(static_cast<Feature>(row - rows));
    else if (row != std::end(rows))
      features.set(static_cast<Feature>(row - rows), on);
    else if (item == "all")
      features = all();
    else if (item != "none")
      throw BadInput(
          fmt::format("unknown feature \"{}\"; the features are: {}", name, feature_names()));
  }
  return features;
}

Features Features::offered_by(const DeviceFeatures& device) {
  Features features;
  for (size_t i = 0; i < std::size(rows); ++i)
    features.bits_[i] = std::ranges::all_of(rows[i].device_features, [&](std::string_view name) {
      return name.empty() || device.contains(std::string(name));
    });
  return features;
}

Features Features::operator&(const Features& other) const {
  Features both = *this;
  both.bits_ &= other.bits_;
  both.insisted_ = (insisted_ | other.insisted_) & both.bits_;
  return both;
}

std::string Features::to_string() const {
  if (bits_.none()) return "none";
  const bool list_missing = bits_.count() * 2 > bits_.size();
  std::vector<std::string> items;
  if (list_missing || insisted_.any()) items.emplace_back(list_missing ? "all" : "none");
  for (size_t i = 0; i < std::size(rows); ++i)
    if (insisted_[i] || bits_[i] != list_missing)
      items.push_back(fmt::format("{}{}",
                                  insisted_[i]   ? "+"
                                  : list_missing ? "-"
                                                 : "",
                                  rows[i].name));
  return fmt::format("{}", fmt::join(items, ","));
}

std::string feature_names() {
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.push_back(row.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace spvhunt
