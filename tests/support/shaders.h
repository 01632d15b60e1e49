// Small shaders for tests. Each reads the buffer at 0:0 and writes the one at 0:1.
#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// Parts of a compute shader in assembly text. These names are declared already:
//   types      %void %bool %u8 %i8 %u16 %i16 %u32 %i32 %u64 %i64 %u32x2 %u32x3 %u32x4
//   pointers   %local (Function) and %stored (StorageBuffer), both to %u32
//   constants  %true %false, and %c0 to %c9 of type %u32
//   buffers    %in and %out, each a block that holds a runtime array of %u32
//   values     %id, which is GlobalInvocationId.x, and %x, the input word at that index
//   labels     %entry, the block that `body` continues
struct ShaderText {
  std::string annotations;  // names, then decorations
  std::string declarations;
  std::string variables;  // of the entry point
  std::string body;
  // Values of type %u32. After the body, each invocation stores them to its own row of %out.
  std::vector<std::string> results;
  std::string functions;
  // One workgroup runs, with an invocation for each word.
  Words input = {0};
  std::string capabilities;  // and then extensions
  std::string imports;
  std::string modes;  // execution modes of %main
  Version version = Version::V1_3;
};

// What output buffers hold before a run.
constexpr uint32_t untouched = 0xeeee'eeee;

// Throws std::logic_error if the module is invalid, since the interpreter relies on validity.
Case make_case(Module module, const Words& input, size_t output_words);
Case make_case(const ShaderText& text);

// Empty for a valid module.
std::string validation_errors(const Module& module, bool scalar_layout = false);

// Nothing stands for an unchecked word.
using CheckedWords = std::vector<std::optional<uint32_t>>;
// The buffer at 0:1 after a run. Throws std::logic_error unless the run is defined.
CheckedWords outputs_of(const Case& test);
inline CheckedWords outputs_of(const ShaderText& text) { return outputs_of(make_case(text)); }

}  // namespace spvhunt
