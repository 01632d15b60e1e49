#include "reports/reproducers/amber.h"

#include <fmt/format.h>

#include <cmath>

#include "corpus/import/amber/names.h"
#include "oracles/targets/support.h"
#include "oracles/tools/assembly.h"
#include "oracles/vulkan/feature_table.h"
#include "reports/reproducers/amber_images.h"
#include "reports/reproducers/expected.h"
#include "reports/reproducers/program.h"
#include "reports/text/template.h"
#include "spirv/case/reflection.h"
#include "spirv/module/binary.h"
#include "spirv/semantics/floats/format.h"

namespace spvhunt {
namespace {

constexpr size_t values_in_a_line = 8;

// What a script says to get a feature. Either may be empty.
struct Wish {
  std::string feature;
  std::string extension;
};

// Amber names a feature by the structure that first held it, and asks for that one's extension.
// It takes the names of variable pointers too, but then creates its device without them.
std::optional<Wish> wish_for(const std::string& feature) {
  struct Group {
    std::string prefix;
    std::string extension;
    std::vector<std::string> features;
  };
  static const Group groups[] = {
      {"Float16Int8Features.", "VK_KHR_shader_float16_int8", {"shaderInt8", "shaderFloat16"}},
      {"Storage8BitFeatures.",
       "VK_KHR_8bit_storage",
       {"storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8"}},
      {"Storage16BitFeatures.",
       "VK_KHR_16bit_storage",
       {"storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16",
        "storageInputOutput16"}},
      {"VulkanMemoryModelFeatures.",
       "VK_KHR_vulkan_memory_model",
       {"vulkanMemoryModel", "vulkanMemoryModelDeviceScope"}},
      {"SubgroupSizeControl.",
       "VK_EXT_subgroup_size_control",
       {"subgroupSizeControl", "computeFullSubgroups"}},
      {"ShaderSubgroupExtendedTypesFeatures.",
       "VK_KHR_shader_subgroup_extended_types",
       {"shaderSubgroupExtendedTypes"}},
      {"ZeroInitializeWorkgroupMemoryFeatures.",
       "VK_KHR_zero_initialize_workgroup_memory",
       {"shaderZeroInitializeWorkgroupMemory"}},
  };
  for (const Group& group : groups)
    if (contains(group.features, feature)) return Wish{group.prefix + feature, group.extension};
  if (feature == "samplerMirrorClampToEdge") return Wish{"", "VK_KHR_sampler_mirror_clamp_to_edge"};
  if (feature == "shaderDrawParameters") return Wish{"", "VK_KHR_shader_draw_parameters"};
  for (const DeviceFeature& row : device_features()) {
    if (row.name != feature) continue;
    if (row.structure == 0) return Wish{"", row.extension};
    return is_vulkan10(row) ? std::optional(Wish{feature, ""}) : std::nullopt;
  }
  // It is a property, which needs no enabling.
  return Wish();
}

// Amber's plain identifiers.
bool is_plain(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(
             name, [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; });
}

// With no white space at its end, on which Amber's reader of hex would never finish.
std::string lines_of(const Words& values, fmt::format_string<const uint32_t&> format) {
  std::string text = " ";
  for (size_t i = 0; i < values.size(); ++i) {
    text += i != 0 && i % values_in_a_line == 0 ? "\n  " : " ";
    text += fmt::format(format, values[i]);
  }
  return text;
}

// Of a module that serves as several stages, or as none, "multi".
std::string type_of_shader(const Case& test, uint32_t shader) {
  std::set<StageKind> kinds;
  for (const Pipeline& pipeline : test.pipelines)
    for (const ShaderStage& stage : stages_of(pipeline))
      if (stage.shader == shader) kinds.insert(stage.kind);
  return kinds.size() == 1 ? amber_name(*kinds.begin()) : "multi";
}

Fields shader_fields(const Case& test, uint32_t index) {
  const Module& module = test.shaders[index].module;
  const std::string text = disassemble(module);
  // Amber ends a shader at the first END, even within a string.
  const bool as_text = text.find("END") == std::string::npos;
  const Bytes bytes = as_text ? Bytes() : to_bytes(write_module(module));
  return {{"index", std::to_string(index)},
          {"type", type_of_shader(test, index)},
          {"version", to_string(module.version)},
          {"format", as_text ? "SPIRV-ASM" : "SPIRV-HEX"},
          {"code", as_text ? text : lines_of({bytes.begin(), bytes.end()}, "{:#04x}")}};
}

// One line for each run of checked values.
FieldList expect_lines(const Words& expected, const Words& masks, size_t value_bytes) {
  FieldList lines;
  for (size_t first = 0; first < masks.size();) {
    size_t end = first;
    while (end < masks.size() && masks[end] != 0 && end - first < values_in_a_line) ++end;
    if (end != first)
      lines.emplace_back(fmt::format("IDX {} EQ {}", first * value_bytes,
                                     fmt::join(std::span(&expected[first], end - first), " ")));
    first = std::max(end, first + 1);
  }
  return lines;
}

// Floats of one sign are in the order of their bits, so those can be bounded as integers.
// Nothing for a range that holds zero, or that is not of a 32-bit float.
std::optional<std::pair<uint64_t, uint64_t>> range_of_bits(const FloatRange& range) {
  if (range.width != 32 || std::isnan(range.low) || (range.low <= 0 && range.high >= 0))
    return std::nullopt;
  const uint64_t low = encode_float(round_to(range.low, float_format(32), Direction::Up), 32);
  const uint64_t high = encode_float(round_to(range.high, float_format(32), Direction::Down), 32);
  return std::pair(std::min(low, high), std::max(low, high));
}

// For ranges that only floats can state. Nothing when the buffer's words are not all floats.
std::optional<Fields> float_buffer_fields(const Case& test, const Outcome& reference,
                                          size_t index) {
  const Bytes& initial = test.buffers[index].bytes;
  const ExpectedBuffer& expected = reference.buffers[index];
  std::string data = " ";
  FieldList expectations;
  for (uint32_t at = 0; at < initial.size(); at += 4) {
    if (at + 4 > initial.size()) return std::nullopt;
    const double start = decode_float(load_bits(initial, at, 32), 32);
    if (!std::isfinite(start)) return std::nullopt;
    data += fmt::format("{} {:.9e}", at != 0 && at % 16 == 0 ? "\n " : "", start);
    FloatRange range;
    if (const std::optional<uint32_t> bits = expected.word_at(at / 4))
      range = {32, decode_float(*bits, 32), decode_float(*bits, 32)};
    else if (expected.ranges.contains(at))
      range = expected.ranges.at(at);
    else
      continue;
    if (range.width != 32 || !std::isfinite(range.low) || !std::isfinite(range.high))
      return std::nullopt;
    // Nine digits tell floats apart, but do not say them exactly.
    expectations.emplace_back(
        fmt::format("IDX {} GE {:.9e}", at, range.low - std::abs(range.low) * 1e-8));
    expectations.emplace_back(
        fmt::format("IDX {} LE {:.9e}", at, range.high + std::abs(range.high) * 1e-8));
  }
  return Fields{{"index", std::to_string(index)},
                {"declaration", fmt::format("BUFFER buffer{} DATA_TYPE float", index)},
                {"data", data},
                {"expectations", expectations}};
}

Fields buffer_fields(const Case& test, const Outcome& reference, size_t index) {
  if (const auto image = std::ranges::find(test.images, index, &Image::buffer);
      image != test.images.end())
    return image_fields(*image, test.buffers[index].bytes,
                        reference.status == Status::Defined ? &reference.buffers[index] : nullptr);
  const std::map<uint32_t, FloatRange> floats = checked_floats(reference, index);
  if (std::ranges::any_of(floats, [](const auto& each) { return !range_of_bits(each.second); }))
    if (std::optional<Fields> fields = float_buffer_fields(test, reference, index)) return *fields;
  const Bytes mask = checked_bits(test, reference, index);
  // EXPECT takes whole values, so a word that is only partly checked makes it a buffer of bytes.
  const bool in_words =
      std::ranges::all_of(to_words(mask),
                          [](uint32_t each) { return each == 0 || each == UINT32_MAX; }) &&
      mask.size() % 4 == 0;
  const auto values = [&](const Bytes& bytes) {
    return in_words ? to_words(bytes) : Words(bytes.begin(), bytes.end());
  };
  FieldList expectations;
  if (contains(mask, 0xff))
    expectations =
        expect_lines(values(reference.buffers[index].bytes), values(mask), in_words ? 4 : 1);
  for (const auto& [offset, range] : floats)
    if (const auto bits = range_of_bits(range); bits && in_words) {
      expectations.emplace_back(fmt::format("IDX {} GE {}", offset, bits->first));
      expectations.emplace_back(fmt::format("IDX {} LE {}", offset, bits->second));
    }
  return {
      {"index", std::to_string(index)},
      {"declaration", fmt::format("BUFFER buffer{} DATA_TYPE uint{}", index, in_words ? 32 : 8)},
      {"data", lines_of(values(test.buffers[index].bytes), "{}")},
      {"expectations", expectations}};
}

std::string bind_line(const Case& test, const Pipeline& pipeline, const Binding& first) {
  std::map<uint32_t, const Binding*> elements;
  for (const Binding& each : pipeline.bindings)
    if (each.slot == first.slot) elements[each.element] = &each;
  std::string names;
  std::string offsets;
  std::string ranges;
  bool is_whole = true;
  for (const auto& [element, each] : elements) {
    names += fmt::format(" buffer{}", each->buffer);
    offsets += fmt::format(" {}", each->offset);
    ranges += fmt::format(" {}", each->size_in(test.buffers[each->buffer]));
    is_whole &= each->offset == 0 && each->range == 0;
  }
  return fmt::format("BIND BUFFER{}{} AS {} DESCRIPTOR_SET {} BINDING {}{}",
                     elements.size() > 1 ? "_ARRAY" : "", names,
                     first.kind == DescriptorKind::Storage ? "storage" : "uniform", first.slot.set,
                     first.slot.binding,
                     is_whole ? "" : " DESCRIPTOR_OFFSET" + offsets + " DESCRIPTOR_RANGE" + ranges);
}

Fields stage_fields(const Case& test, const Pipeline& pipeline, const ShaderStage& stage) {
  std::string options;
  if (type_of_shader(test, stage.shader) == "multi") options = " TYPE " + amber_name(stage.kind);
  options += " ENTRY_POINT " + stage.entry;
  for (const auto& entry : specialization_data(test.shaders[stage.shader].module, pipeline).entries)
    options += fmt::format(" SPECIALIZE {} AS uint32 {}", entry.id,
                           static_cast<uint32_t>(pipeline.specialization.at(entry.id)));
  return {
      {"shader", std::to_string(stage.shader)},
      {"options", options},
      {"subgroup_size",
       unless_empty(pipeline.subgroup_size != 0 ? std::to_string(pipeline.subgroup_size) : "")}};
}

Fields pipeline_fields(const Case& test, uint32_t index) {
  const Pipeline& pipeline = test.pipelines[index];
  FieldList stages;
  for (const ShaderStage& stage : stages_of(pipeline))
    stages.emplace_back(stage_fields(test, pipeline, stage));
  FieldList lines;
  for (const Binding& each : pipeline.bindings)
    if (each.element == 0) lines.emplace_back(bind_line(test, pipeline, each));
  std::ranges::copy(image_lines(test, index), std::back_inserter(lines));
  return {
      {"index", std::to_string(index)},
      {"kind", pipeline.graphics ? "graphics" : "compute"},
      {"spare", unless_empty(pipeline.graphics ? spare_vertices_line(test, index) : "")},
      {"stages", stages},
      {"lines", lines},
      {"push", unless_empty(fmt::format("{}", fmt::join(to_words(pipeline.push_constants), " ")))}};
}

}  // namespace

std::optional<std::string> why_not_amber(const Case& test) {
  if (!test.prelude.empty()) return "other cases must run first, in the same process";
  if (auto reason = why_not_amber_images(test)) return reason;
  for (const std::string& feature : needed_features(test))
    if (!wish_for(feature)) return "Amber cannot enable " + feature;
  for (const Pipeline& pipeline : test.pipelines)
    for (const ShaderStage& stage : stages_of(pipeline)) {
      if (!is_plain(stage.entry)) return "Amber cannot spell the entry point's name";
      for (const auto& entry :
           specialization_data(test.shaders[stage.shader].module, pipeline).entries)
        if (entry.size != 4) return "Amber specializes only 32-bit constants";
    }
  return std::nullopt;
}

std::string amber_script(const std::string& title, const Case& test, const Outcome& reference,
                         const std::vector<std::string>& passes) {
  FieldList features;
  std::set<std::string> extensions;
  for (const DeviceFeature& row : rows_for(needed_features(test))) {
    const Wish wish = wish_for(row.name).value();
    if (!wish.feature.empty()) features.emplace_back(wish.feature);
    if (!wish.extension.empty()) extensions.insert(wish.extension);
  }
  FieldList shaders;
  for (uint32_t i = 0; i < test.shaders.size(); ++i) shaders.emplace_back(shader_fields(test, i));
  FieldList buffers;
  for (size_t i = 0; i < test.buffers.size(); ++i)
    if (!test.buffers[i].bytes.empty()) buffers.emplace_back(buffer_fields(test, reference, i));
  FieldList samplers;
  for (const Sampler& sampler : test.samplers)
    samplers.emplace_back(sampler_line(sampler, samplers.size()));
  FieldList pipelines;
  for (uint32_t i = 0; i < test.pipelines.size(); ++i)
    pipelines.emplace_back(pipeline_fields(test, i));
  FieldList runs;
  for (const Step& step : test.steps)
    if (const auto* dispatch = std::get_if<Dispatch>(&step))
      runs.emplace_back(
          fmt::format("pipeline{} {}", dispatch->pipeline, fmt::join(dispatch->groups, " ")));
    else
      std::ranges::copy(draw_lines(test, std::get<Draw>(step)), std::back_inserter(runs));
  return render("test.amber", {{"title", title},
                               {"command", amber_command(test)},
                               {"extensions", FieldList(extensions.begin(), extensions.end())},
                               {"features", features},
                               {"shaders", shaders},
                               {"buffers", buffers},
                               {"samplers", samplers},
                               {"pipelines", pipelines},
                               {"optimizes", !passes.empty()},
                               {"passes", FieldList(passes.begin(), passes.end())},
                               {"runs", runs}});
}

std::string amber_command(const Case& test) {
  return fmt::format("amber -d -v 1.{} test.amber", vulkan_minor_for(test));
}

}  // namespace spvhunt
