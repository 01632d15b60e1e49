// The parts of the language that a generated case may use.
#pragma once

#include <bitset>
#include <string>

#include "spirv/case/case.h"

namespace spvhunt {

enum class Feature : uint8_t {
  Int8,
  Int16,
  Int64,
  Storage8,
  Storage16,
  Signed,
  Vectors,
  Arrays,
  Structs,
  Glsl,
  Extended,
  Locals,
  Privates,
  Blocks,
  Uniforms,
  PushConstants,
  Volatile,
  Calls,
  Selections,
  Switches,
  Loops,
  Jumps,
  Returns,
  Unreachable,
  Hints,
  Specialization,
  Undefined,
  EqualTypes,
  DotProducts,
  Gaps,
  ScalarLayout,
  DescriptorArrays,
  Aliasing,
  BufferPointers,
  VariablePointers,
  Names,
  DebugInfo,
  Relaxed,
  NoWrap,
  EntryPoints,
  Reordering,
  Addresses,
  Assumptions,
  ShaderClock,
  Trinary,
  Robust,
  Robust2,
  Maintenance8,
  Grid,
  SharedMemory,
  ZeroedMemory,
  Atomics,
  Atomics64,
  FloatAtomics,
  FloatMinMax,
  MemoryModel,
  Subgroups,  // the rest of this group add to it
  SubgroupMath,
  Shuffles,
  Clusters,
  Quads,
  SubgroupTypes,
  Rotate,
  BallotKhr,
  BallotAmd,
  UniformSubgroups,
  Reconvergence,
  Images,  // likewise
  Sampling,
  TexelBuffers,
  ImageArrays,
  CubeArrays,
  Multisample,
  UnknownFormats,
  Sparse,
  GatherOffsets,
  MirrorClamp,
  Anisotropy,
  Recreation,
  VulkanImages,   // what OpenGL cannot do
  DesktopImages,  // what OpenGL ES cannot do
  Pixels,
  Graphics,  // likewise
  Tessellation,
  LatePatchSize,  // declared by the evaluation stage alone
  Geometry,
  DrawParameters,
  Indirect,
  Demote,
  InterpolateAt,
  PerVertex,
  InputAttachments,
  StageStores,
  Floats,  // likewise
  Float16,
  Float64,
  Matrices,
  Precise,
  Inexact,
  SignedZero,
  RoundEven,
  RoundToZero,
  KeepDenormals16,
  KeepDenormals32,
  FlushDenormals,
  FastMath,
  CubeFace,
  Always,  // for what needs no feature; also their number
};

class Features {
 public:
  static Features all();
  // "loops,int8" is just those; "-loops,-int8" is all but those; "+loops" is all, with loops in
  // every case. Throws BadInput.
  static Features parse(std::string_view list);
  // Those that a device with these features can run.
  static Features offered_by(const DeviceFeatures& device);

  bool has(Feature feature) const { return feature == Feature::Always || bits_[word(feature)]; }
  void set(Feature feature, bool on) {
    bits_[word(feature)] = on;
    if (!on) insisted_[word(feature)] = false;
  }
  // Every case is to have it, and not just some.
  bool insists_on(Feature feature) const { return insisted_[word(feature)]; }
  void insist_on(Feature feature) { bits_[word(feature)] = insisted_[word(feature)] = true; }
  Features operator&(const Features& other) const;
  bool operator==(const Features&) const = default;

  // In the form that parse() reads.
  std::string to_string() const;

 private:
  std::bitset<word(Feature::Always)> bits_;
  std::bitset<word(Feature::Always)> insisted_;
};

// Every name, with commas between.
std::string feature_names();

}  // namespace spvhunt
