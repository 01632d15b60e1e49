// What a graphics stage takes from the one before it and gives to the next, scalar by scalar.
#pragma once

#include <absl/functional/function_ref.h>

#include "spirv/case/case.h"
#include "spirv/module/outline.h"

namespace spvhunt {

// One scalar of an Input or Output variable.
struct Port {
  Id variable = 0;
  Type type;
  // What the variable holds for one vertex, and which of its leaves this is.
  Type whole;
  uint32_t leaf = 0;
  // The length of the outer array that goes by vertex; 0 without one.
  uint32_t vertices = 0;

  std::optional<spv::BuiltIn> builtin;
  uint32_t location = 0;   // 0 for a built-in
  uint32_t component = 0;  // a built-in counts its leaves here
  bool is_patch = false;
  bool is_flat = false;
  bool is_linear = false;  // NoPerspective
  bool is_centroid = false;
  bool is_per_sample = false;

  bool meets(const Port& other) const {
    return builtin == other.builtin && location == other.location && component == other.component;
  }
};

using Ports = std::vector<Port>;

struct StageInterface {
  StageKind kind = StageKind::Vertex;
  Ports inputs;
  Ports outputs;
  // With the first literal of each, or 0.
  std::map<spv::ExecutionMode, uint32_t> modes;

  bool has(spv::ExecutionMode mode) const { return modes.contains(mode); }
};

// The module must be valid. Its types come from `type_of`, and must outlive the result.
// Throws BadInput when there is no such entry point, or no device could hold its interface.
StageInterface stage_interface(const Outline& outline, absl::FunctionRef<Type(Id)> type_of,
                               const ShaderStage& stage);

// The index of the port that meets `wanted`.
std::optional<uint32_t> find_port(const Ports& ports, const Port& wanted);
std::optional<uint32_t> find_port(const Ports& ports, spv::BuiltIn which, uint32_t leaf = 0);

enum class PatchDomain : uint8_t { Triangles, Quads, Isolines };
enum class Spacing : uint8_t { Equal, FractionalEven, FractionalOdd };

struct TessellationModes {
  PatchDomain domain = PatchDomain::Triangles;
  Spacing spacing = Spacing::Equal;
  bool is_clockwise = false;
  bool makes_points = false;
  uint32_t output_vertices = 0;

  // Of each primitive that comes out.
  uint32_t corners() const { return makes_points ? 1 : domain == PatchDomain::Isolines ? 2 : 3; }
};

// Either stage may declare each. Throws BadInput when one is missing, or the stages disagree.
TessellationModes tessellation_modes(const StageInterface& control,
                                     const StageInterface& evaluation);

struct GeometryModes {
  uint32_t input_vertices = 0;  // with the adjacent ones
  uint32_t corners = 0;         // of each primitive that comes out
  uint32_t most_vertices = 0;
  uint32_t invocations = 1;
};

// Throws BadInput when one is missing.
GeometryModes geometry_modes(const StageInterface& geometry);

// Of each primitive, with the adjacent ones.
uint32_t vertices_per_primitive(Topology topology, uint32_t patch_points = 0);

}  // namespace spvhunt
