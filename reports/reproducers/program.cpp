#include "reports/reproducers/program.h"

#include <fmt/format.h>

#include <cmath>

#include "oracles/targets/support.h"
#include "oracles/vulkan/feature_table.h"
#include "reports/reproducers/expected.h"
#include "reports/text/template.h"
#include "reports/text/terminal.h"
#include "spirv/case/reflection.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

std::string word_list(const Words& words) {
  constexpr size_t in_a_line = 8;
  std::string text = "{";
  for (size_t i = 0; i < words.size(); ++i) {
    if (i != 0) text += ",";
    text += words.size() > in_a_line && i % in_a_line == 0 ? "\n      " : i != 0 ? " " : "";
    text += fmt::format("{:#010x}", words[i]);
  }
  return text + "}";
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char letter : text)
    literal += std::isprint(letter) != 0 && !contains(std::string_view("\"\\?"), letter)
                   ? std::string(1, static_cast<char>(letter))
                   : fmt::format("\\{:03o}", letter);
  return literal + "\"";
}

std::string real_literal(double value) {
  if (std::isnan(value)) return "NAN";
  return std::isinf(value) ? value < 0 ? "-HUGE_VAL" : "HUGE_VAL" : fmt::format("{:#}", value);
}

Fields buffer_fields(const Case& test, const Outcome& reference, uint32_t index) {
  const Bytes& initial = test.buffers[index].bytes;
  const Bytes mask = checked_bits(test, reference, index);
  const bool is_checked = contains(mask, 0xff);
  FieldList floats;
  for (const auto& [offset, range] : checked_floats(reference, index))
    floats.emplace_back(fmt::format("{{{}, {}, {}, {}}}", offset, range.width,
                                    real_literal(range.low), real_literal(range.high)));
  return {{"floats", floats},
          {"addresses", word_list(test.buffers[index].addresses)},
          {"label", string_literal(buffer_label(test, index))},
          {"size", std::to_string(initial.size())},
          {"initial", word_list(to_words(initial))},
          {"expected", word_list(is_checked ? to_words(reference.buffers[index].bytes) : Words())},
          {"masks", word_list(is_checked && contains(mask, 0) ? to_words(mask) : Words())}};
}

Fields pipeline_fields(const Case& test, const Pipeline& pipeline) {
  const Module& module = test.shaders[pipeline.shader].module;
  FieldList bindings;
  for (const Binding& each : pipeline.bindings)
    bindings.emplace_back(fmt::format("{{{}, {}, {}, VK_DESCRIPTOR_TYPE_{}_BUFFER, {}, {}, {}}}",
                                      each.slot.set, each.slot.binding, each.element,
                                      each.kind == DescriptorKind::Storage ? "STORAGE" : "UNIFORM",
                                      each.buffer, each.offset,
                                      each.size_in(test.buffers[each.buffer])));
  const SpecializationData given = specialization_data(module, pipeline);
  std::vector<std::string> entries;
  entries.reserve(given.entries.size());
  for (const auto& [id, offset, size] : given.entries)
    entries.push_back(fmt::format("{{{}, {}, {}}}", id, offset, size));
  return {{"name", test.shaders[pipeline.shader].name},
          {"code", word_list(write_module(module))},
          {"entry", string_literal(pipeline.entry)},
          {"bindings", bindings},
          {"push", word_list(to_words(pipeline.push_constants))},
          {"spec_entries", fmt::format("{{{}}}", fmt::join(entries, ", "))},
          {"spec_data", word_list(to_words(given.bytes))}};
}

Fields case_fields(const Case& test, const Outcome& reference) {
  FieldList buffers;
  for (uint32_t i = 0; i < test.buffers.size(); ++i)
    buffers.emplace_back(buffer_fields(test, reference, i));
  FieldList pipelines;
  for (const Pipeline& pipeline : test.pipelines)
    pipelines.emplace_back(pipeline_fields(test, pipeline));
  FieldList dispatches;
  for (const Step& step : test.steps) {
    if (!std::holds_alternative<Dispatch>(step)) continue;
    const auto& [pipeline, groups] = std::get<Dispatch>(step);
    dispatches.emplace_back(fmt::format("{{{}, {}}}", pipeline, fmt::join(groups, ", ")));
  }
  return {{"buffers", buffers}, {"pipelines", pipelines}, {"dispatches", dispatches}};
}

}  // namespace

std::string reproducer_program(const std::string& title, const Case& test,
                               const Outcome& reference) {
  FieldList cases;
  for (const Case& earlier : test.prelude)
    cases.emplace_back(case_fields(earlier, {.status = Status::Unsupported}));
  cases.emplace_back(case_fields(test, reference));

  DeviceFeatures needed = needed_features(test);
  FieldList extensions;
  for (const DeviceFeature& each : device_features())
    if (each.extension != nullptr && needed.erase(each.name) != 0)
      extensions.emplace_back(Fields{{"extension", std::string(each.extension)},
                                     {"has_structure", each.structure != 0},
                                     {"type", std::to_string(each.structure)}});
  FieldList features;
  // The names come from a case file, and go into code.
  for (const std::string& name : needed)
    if (std::ranges::all_of(name, [](unsigned char each) { return std::isalnum(each) != 0; }))
      features.emplace_back(name);
  return render("reproducer.cpp", {{"title", title},
                                   {"cases", cases},
                                   {"features", features},
                                   {"extensions", extensions},
                                   {"has_addresses", needed.contains("bufferDeviceAddress")},
                                   {"vulkan_minor", std::to_string(vulkan_minor_for(test))}});
}

uint32_t vulkan_minor_for(const Case& test) {
  Version newest = Version::V1_0;
  for (const Shader& shader : test.shaders) newest = std::max(newest, shader.module.version);
  // Devices of these versions take them without an extension.
  for (const Shader& shader : test.shaders)
    for (const Instruction& each : shader.module.instructions) {
      const std::string name = each.op == Op::OpExtension ? string_at(each, 0) : "";
      if (name == "SPV_KHR_non_semantic_info") newest = Version::V1_6;
      if (name == "SPV_KHR_float_controls") newest = std::max(newest, Version::V1_5);
    }
  return newest <= Version::V1_3 ? 1 : newest <= Version::V1_5 ? 2 : 3;
}

}  // namespace spvhunt
