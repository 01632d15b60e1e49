// Input files for tests, written to a folder that goes with the test.
#pragma once

#include <gmock/gmock.h>

#include "spirv/support/errors.h"
#include "spirv/support/files.h"

namespace spvhunt {

class WithFiles : public testing::Test {
 protected:
  std::string file(const std::string& name, std::string_view contents) const {
    write_file(path(name), contents);
    return path(name);
  }
  std::string path(const std::string& name) const { return folder_.path() / name; }

 private:
  TemporaryFolder folder_;
};

// The message of the BadInput that `action` throws.
template <class Action>
std::string refusal_of(const Action& action) try {
  action();
  return "nothing was refused";
} catch (const BadInput& error) {
  return error.what();
}

// `a` is the buffer at 0:0, `b` the one at 0:1, and `i` the invocation. The body is on line 7.
inline std::string glsl(const std::string& body, const std::string& declarations = "",
                        const std::string& type = "uint") {
  return "#version 450\nlayout(local_size_x = 1) in; " + declarations +
         "\nlayout(binding = 0) buffer A { " + type + " a[]; };\nlayout(binding = 1) buffer B { " +
         type + " b[]; };\nvoid main() {\n  uint i = gl_GlobalInvocationID.x;\n  " + body + "\n}\n";
}

// Stores `%result` over `%x`, the first word of the buffer at 0:0. The body starts on line 24.
inline std::string assembly(const std::string& body, const std::string& declarations = "") {
  return R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %data "not an OpNop" ; nor is this OpNop
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block Block
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%zero = OpConstant %uint 0
%data = OpVariable %to_block StorageBuffer )" +
         declarations + R"(
%main = OpFunction %void None %signature
%entry = OpLabel
%first = OpAccessChain %to_word %data %zero %zero
%x = OpLoad %uint %first
)" + body +
         "\nOpStore %first %result\nOpReturn\nOpFunctionEnd\n";
}

// Binds `a` and `b` to the shader of glsl(), as the pipeline `p`. What follows starts on line 19.
inline std::string amber(const std::string& shader, const std::string& a, const std::string& b) {
  return "#!amber\nSHADER compute s GLSL\n" + shader + "END\nBUFFER a DATA_TYPE " + a +
         "\nBUFFER b DATA_TYPE " + b +
         "\nPIPELINE compute p\n  ATTACH s\n  BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0\n"
         "  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 1\nEND\n";
}

}  // namespace spvhunt
