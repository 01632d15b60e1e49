// A case: resources, modules, pipelines, and the steps that use them.
#pragma once

#include <map>
#include <set>
#include <variant>

#include "spirv/case/graphics.h"

namespace spvhunt {

struct Buffer {
  std::string name;
  Bytes bytes;
  // Where it holds device addresses of places in itself. `bytes` has each as a 64-bit offset.
  std::vector<uint32_t> addresses;

  bool operator==(const Buffer&) const = default;
};
SPVHUNT_FIELDS(Buffer, name, bytes, addresses)

struct Shader {
  std::string name;
  Module module;

  bool operator==(const Shader&) const = default;
};
SPVHUNT_FIELDS(Shader, name, module)

enum class DescriptorKind : uint8_t { Storage, Uniform };

struct Binding {
  Slot slot;
  DescriptorKind kind = DescriptorKind::Storage;
  uint32_t buffer = 0;   // index into Case::buffers
  uint32_t element = 0;  // within an array of descriptors
  uint32_t offset = 0;
  uint32_t range = 0;  // 0 reaches to the end of the buffer

  uint32_t size_in(const Buffer& bound) const {
    return range != 0 ? range : size32(bound.bytes) - offset;
  }
  bool operator==(const Binding&) const = default;
};
SPVHUNT_FIELDS(Binding, slot, kind, buffer, element, offset, range)

// Its stages share its bindings, specialization and push constants.
struct Pipeline {
  uint32_t shader = 0;  // index into Case::shaders; of the compute or the vertex stage
  std::string entry = "main";
  std::vector<Binding> bindings;
  std::map<uint32_t, uint64_t> specialization;  // bits by SpecId
  Bytes push_constants;
  std::vector<ImageBinding> image_bindings;
  // Asks for full subgroups of just this size. At 0 the device chooses.
  uint32_t subgroup_size = 0;
  std::optional<Graphics> graphics;

  bool operator==(const Pipeline&) const = default;
};
SPVHUNT_FIELDS(Pipeline, shader, entry, bindings, specialization, push_constants, image_bindings,
               subgroup_size, graphics)

std::vector<ShaderStage> stages_of(const Pipeline& pipeline);

struct Dispatch {
  uint32_t pipeline = 0;
  Extent groups{1, 1, 1};

  bool operator==(const Dispatch&) const = default;
};
SPVHUNT_FIELDS(Dispatch, pipeline, groups)

// Each step sees all that the earlier ones wrote.
using Step = std::variant<Dispatch, Draw, RecreateView, RecreateSampler>;

// The step's index into Case::pipelines; null for one that runs none.
uint32_t* pipeline_of(Step& step);
const uint32_t* pipeline_of(const Step& step);

// Members of Vulkan's feature structures, by name: "shaderInt64".
using DeviceFeatures = std::set<std::string>;

struct Case {
  std::vector<Buffer> buffers;
  std::vector<Shader> shaders;
  std::vector<Pipeline> pipelines;
  std::vector<Step> steps;
  // Those that no capability implies, such as scalarBlockLayout.
  DeviceFeatures features;
  // What `opt` does to this case; empty means -O.
  std::vector<std::string> opt_passes;
  // For a failure that depends on what its process did earlier: cases to run first, in order.
  std::vector<Case> prelude;
  // How it came about, a line for each step. Nothing is computed from this.
  std::vector<std::string> history;
  std::vector<Image> images;
  std::vector<ImageView> views;
  std::vector<Sampler> samplers;

  bool operator==(const Case&) const = default;
};
SPVHUNT_FIELDS(Case, buffers, shaders, pipelines, steps, features, opt_passes, prelude, history,
               images, views, samplers)

// The little-endian number of that many bits that starts at `offset`.
uint64_t load_bits(std::span<const uint8_t> bytes, size_t offset, uint32_t width);
void store_bits(std::span<uint8_t> bytes, size_t offset, uint32_t width, uint64_t bits);

// "0:1".
std::string to_string(Slot slot);

// Throws BadInput when an index, a range or a name points at nothing.
void check_references(const Case& test);
void check_case(bool holds, std::string_view complaint);

// One that no pipeline binds and no module declares.
Slot free_slot(const Case& test);
// Binds it in each pipeline of that shader.
void add_buffer(Case& test, uint32_t shader, Slot slot, DescriptorKind kind, Buffer buffer);

size_t count_instructions(const Case& test);
size_t count_inside_functions(const Case& test);
// Covers all that affects a run.
uint64_t digest(const Case& test);

}  // namespace spvhunt
