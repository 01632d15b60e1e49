#include "tests/support/shaders.h"

#include <fmt/core.h>

#include "oracles/tools/assembly.h"
#include "oracles/tools/tools.h"
#include "spirv/module/binary.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

constexpr std::string_view frame = R"(
  OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64
  {capabilities}
  OpExtension "SPV_KHR_no_integer_wrap_decoration"
  %glsl = OpExtInstImport "GLSL.std.450"
  {imports}
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %global_id
  OpExecutionMode %main LocalSize {invocations} 1 1
  {modes}
  {annotations}
  OpDecorate %global_id BuiltIn GlobalInvocationId
  OpDecorate %words ArrayStride 4
  OpDecorate %buffer Block OpMemberDecorate %buffer 0 Offset 0
  OpDecorate %in DescriptorSet 0 OpDecorate %in Binding 0
  OpDecorate %out DescriptorSet 0 OpDecorate %out Binding 1
  %void = OpTypeVoid %bool = OpTypeBool %procedure = OpTypeFunction %void
  %u8 = OpTypeInt 8 0 %u16 = OpTypeInt 16 0 %u32 = OpTypeInt 32 0 %u64 = OpTypeInt 64 0
  %i8 = OpTypeInt 8 1 %i16 = OpTypeInt 16 1 %i32 = OpTypeInt 32 1 %i64 = OpTypeInt 64 1
  %u32x2 = OpTypeVector %u32 2 %u32x3 = OpTypeVector %u32 3 %u32x4 = OpTypeVector %u32 4
  %true = OpConstantTrue %bool %false = OpConstantFalse %bool
  %row_length = OpConstant %u32 {row_length}
  {constants}
  %words = OpTypeRuntimeArray %u32 %buffer = OpTypeStruct %words
  %local = OpTypePointer Function %u32 %stored = OpTypePointer StorageBuffer %u32
  %buffer_pointer = OpTypePointer StorageBuffer %buffer
  %in = OpVariable %buffer_pointer StorageBuffer %out = OpVariable %buffer_pointer StorageBuffer
  %id_pointer = OpTypePointer Input %u32x3 %global_id = OpVariable %id_pointer Input
  {declarations}
  %main = OpFunction %void None %procedure
  %entry = OpLabel
  {variables}
  %ids = OpLoad %u32x3 %global_id %id = OpCompositeExtract %u32 %ids 0
  %x_at = OpAccessChain %stored %in %c0 %id %x = OpLoad %u32 %x_at
  %row = OpIMul %u32 %id %row_length
  {body}
  {stores}
  OpReturn
  OpFunctionEnd
  {functions}
)";

constexpr std::string_view store = R"(
  %index{0} = OpIAdd %u32 %row %c{0}
  %result_at{0} = OpAccessChain %stored %out %c0 %index{0}
  OpStore %result_at{0} {1}
)";

}  // namespace

std::string validation_errors(const Module& module, bool scalar_layout) {
  const Reply reply = run_tool(Validate{write_module(module), scalar_layout});
  return std::holds_alternative<Finished>(reply) ? "" : std::get<Refused>(reply).message;
}

Case make_case(Module module, const Words& input, size_t output_words) {
  if (const std::string errors = validation_errors(module); !errors.empty())
    throw std::logic_error(errors + "\n" + disassemble(module));
  Case test;
  test.buffers = {{"in", to_bytes(input)}, {"out", to_bytes(Words(output_words, untouched))}};
  test.shaders.push_back({"compute", std::move(module)});
  test.pipelines.push_back({.bindings = {{.slot = {0, 0}}, {.slot = {0, 1}, .buffer = 1}}});
  test.steps.emplace_back(Dispatch{});
  return test;
}

Case make_case(const ShaderText& text) {
  std::string constants;
  for (int i = 0; i < 10; ++i) constants += fmt::format("%c{0} = OpConstant %u32 {0}\n", i);
  std::string stores;
  for (size_t i = 0; i < text.results.size(); ++i) stores += fmt::format(store, i, text.results[i]);
  const std::string whole = fmt::format(
      fmt::runtime(frame), fmt::arg("invocations", text.input.size()),
      fmt::arg("annotations", text.annotations), fmt::arg("row_length", text.results.size()),
      fmt::arg("constants", constants), fmt::arg("declarations", text.declarations),
      fmt::arg("variables", text.variables), fmt::arg("body", text.body),
      fmt::arg("stores", stores), fmt::arg("functions", text.functions),
      fmt::arg("capabilities", text.capabilities), fmt::arg("imports", text.imports),
      fmt::arg("modes", text.modes));
  Module module = assemble(whole, text.version);
  update_interfaces(module);
  return make_case(std::move(module), text.input,
                   text.input.size() * std::max<size_t>(text.results.size(), 1));
}

CheckedWords outputs_of(const Case& test) {
  const Outcome outcome = interpret(test);
  if (outcome.status != Status::Defined) throw std::logic_error(describe_stop(test, outcome));
  const ExpectedBuffer& output = outcome.buffers.at(1);
  CheckedWords words(output.bytes.size() / 4);
  for (size_t i = 0; i < words.size(); ++i) words[i] = output.word_at(i);
  return words;
}

}  // namespace spvhunt
