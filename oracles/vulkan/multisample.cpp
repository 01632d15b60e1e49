// Vulkan copies no multisampled image to or from a buffer, so shaders of our own do.
//
// Colours pass through scratch images of unsigned integers, which vkCmdCopyImage moves bit for bit:
// no value is converted, and the image under test gains no usage that could change its layout.
// Depths cannot be copied so, and are drawn and fetched.

#include <fmt/format.h>

#include <bit>

#include "oracles/tools/assembly.h"
#include "oracles/vulkan/lowering.h"
#include "spirv/images/formats.h"
#include "spirv/module/binary.h"

namespace spvhunt {
namespace {

using replay::none;

constexpr uint32_t group_size = 64;

constexpr std::string_view declarations = R"(
OpDecorate %texels DescriptorSet 0
OpDecorate %texels Binding 0
OpDecorate %Sizes Block
OpMemberDecorate %Sizes 0 Offset 0
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%float4 = OpTypeVector %float 4
%zero = OpConstant %uint 0
%half = OpConstant %float 0.5
%most = OpConstant %float 65535
%Sizes = OpTypeStruct %uint4
%SizesPointer = OpTypePointer PushConstant %Sizes
%SizesMember = OpTypePointer PushConstant %uint4
%pushed = OpVariable %SizesPointer PushConstant
%Texels = OpTypeImage %uint Buffer 0 0 0 2 {format}
%TexelsPointer = OpTypePointer UniformConstant %Texels
%texels = OpVariable %TexelsPointer UniformConstant
)";

constexpr std::string_view opening = R"(
%main = OpFunction %void None %Main
%start = OpLabel
%member = OpAccessChain %SizesMember %pushed %zero
%sizes = OpLoad %uint4 %member
%samples = OpCompositeExtract %uint %sizes 0
%width = OpCompositeExtract %uint %sizes 1
%height = OpCompositeExtract %uint %sizes 2
%buffer = OpLoad %Texels %texels
)";

// An invocation for each sample. The last push constant is their number.
constexpr std::string_view copy_shader = R"(
OpCapability Shader
OpCapability ImageBuffer
OpCapability StorageImageExtendedFormats
{capabilities}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize {group_size} 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %image DescriptorSet 0
OpDecorate %image Binding 1
{declarations}
%Image = OpTypeImage {image}
%ImagePointer = OpTypePointer UniformConstant %Image
%image = OpVariable %ImagePointer UniformConstant
%IdPointer = OpTypePointer Input %uint3
%id = OpVariable %IdPointer Input
{opening}
%ids = OpLoad %uint3 %id
%index = OpCompositeExtract %uint %ids 0
%count = OpCompositeExtract %uint %sizes 3
%inside = OpULessThan %bool %index %count
OpSelectionMerge %end None
OpBranchConditional %inside %move %end
%move = OpLabel
%sample = OpUMod %uint %index %samples
%pixel = OpUDiv %uint %index %samples
%x = OpUMod %uint %pixel %width
%row = OpUDiv %uint %pixel %width
%y = OpUMod %uint %row %height
%layer = OpUDiv %uint %row %height
%place = OpCompositeConstruct %uint3 %x %y %layer
%picture = OpLoad %Image %image
{move}
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
)";

constexpr std::string_view write_color = R"(
%texel = OpImageRead %uint4 %buffer %index
OpImageWrite %picture %place %texel Sample %sample
)";

constexpr std::string_view read_color = R"(
%texel = OpImageRead %uint4 %picture %place Sample %sample
OpImageWrite %buffer %index %texel
)";

constexpr std::string_view read_depth = R"(
%fetched = OpImageFetch %float4 %picture %place Sample %sample
%depth = OpCompositeExtract %float %fetched 0
{}
%texel = OpCompositeConstruct %uint4 %bits %zero %zero %zero
OpImageWrite %buffer %index %texel
)";

// One triangle that covers the viewport.
constexpr std::string_view cover_shader = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %vertex %position
OpDecorate %vertex BuiltIn VertexIndex
OpDecorate %position BuiltIn Position
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%float4 = OpTypeVector %float 4
%second = OpConstant %int 1
%third = OpConstant %int 2
%zero = OpConstant %float 0
%one = OpConstant %float 1
%low = OpConstant %float -1
%high = OpConstant %float 3
%VertexPointer = OpTypePointer Input %int
%vertex = OpVariable %VertexPointer Input
%PositionPointer = OpTypePointer Output %float4
%position = OpVariable %PositionPointer Output
%main = OpFunction %void None %Main
%start = OpLabel
%index = OpLoad %int %vertex
%is_second = OpIEqual %bool %index %second
%is_third = OpIEqual %bool %index %third
%x = OpSelect %float %is_second %high %low
%y = OpSelect %float %is_third %high %low
%corner = OpCompositeConstruct %float4 %x %y %zero %one
OpStore %position %corner
OpReturn
OpFunctionEnd
)";

// It runs for each sample. The last push constant is the layer.
constexpr std::string_view write_depth_shader = R"(
OpCapability Shader
OpCapability ImageBuffer
OpCapability StorageImageExtendedFormats
OpCapability SampleRateShading
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %coordinate %sample_id %output
OpExecutionMode %main OriginUpperLeft
OpExecutionMode %main DepthReplacing
OpDecorate %coordinate BuiltIn FragCoord
OpDecorate %sample_id BuiltIn SampleId
OpDecorate %sample_id Flat
OpDecorate %output BuiltIn FragDepth
OpDecorate %texels NonWritable
{declarations}
%CoordinatePointer = OpTypePointer Input %float4
%coordinate = OpVariable %CoordinatePointer Input
%SamplePointer = OpTypePointer Input %uint
%sample_id = OpVariable %SamplePointer Input
%DepthPointer = OpTypePointer Output %float
%output = OpVariable %DepthPointer Output
{opening}
%where = OpLoad %float4 %coordinate
%place = OpConvertFToU %uint4 %where
; Helper invocations may lie outside the image.
%column = OpCompositeExtract %uint %place 0
%line = OpCompositeExtract %uint %place 1
%x = OpUMod %uint %column %width
%y = OpUMod %uint %line %height
%layer = OpCompositeExtract %uint %sizes 3
%sample = OpLoad %uint %sample_id
%first_row = OpIMul %uint %layer %height
%row = OpIAdd %uint %first_row %y
%first_pixel = OpIMul %uint %row %width
%pixel = OpIAdd %uint %first_pixel %x
%first_sample = OpIMul %uint %pixel %samples
%index = OpIAdd %uint %first_sample %sample
%texel = OpImageRead %uint4 %buffer %index
%bits = OpCompositeExtract %uint %texel 0
{convert}
OpStore %output %depth
OpReturn
OpFunctionEnd
)";

replay::Stage stage_from(VkShaderStageFlagBits kind, std::string_view text) {
  return {kind, "main", write_module(assemble(text, Version::V1_0))};
}

// The steps for one image.
class Mover {
 public:
  Mover(Lowered& lowered, uint32_t index, const Image& image)
      : lowered_(lowered),
        plan_(lowered.plan),
        index_(index),
        image_(image),
        format_(format_info(image.format)),
        raw_(format_info(plain_format(Numeric::UInt, std::min(format_.bytes, 4U) * 8,
                                      std::max(format_.bytes / 4, 1U)))),
        samples_(image_size(image) / format_.bytes),
        raw_name_(name_of("ImageFormat", word(raw_.spirv))),
        declarations_(fmt::format(fmt::runtime(declarations), fmt::arg("format", raw_name_))) {
    lowered.helper_features.insert(format_.is_depth ? "sampleRateShading"
                                                    : "shaderStorageImageMultisample");
  }

  void add_steps(std::vector<replay::Step>& before, std::vector<replay::Step>& after) {
    const uint32_t texels = add_texel_view(image_.buffer);
    if (format_.is_depth) {
      for (uint32_t layer = 0; layer < image_.layers; ++layer)
        before.emplace_back(draw_depths(texels, layer));
    } else {
      const uint32_t scratch = add_scratch();
      before.emplace_back(dispatch("write", write_color, texels, scratch));
      before.emplace_back(replay::CopyImage{scratch, index_});
    }
    // Unlike the original in every bit, so that a read that does nothing shows.
    replay::Buffer echo = plan_.buffers[image_.buffer];
    for (uint32_t& each : echo.initial) each = ~each;
    plan_.echoes.push_back({image_.buffer, size32(plan_.buffers)});
    plan_.buffers.push_back(std::move(echo));
    read_back(add_texel_view(plan_.echoes.back().copy), before);
    read_back(texels, after);
  }

 private:
  uint32_t add_image(const Image& image) {
    plan_.images.push_back(lower(image));
    lowered_.format_needs.push_back(0);
    return size32(plan_.images) - 1;
  }

  uint32_t add_view(const ImageView& view) {
    plan_.views.push_back(lower(view, plan_));
    return size32(plan_.views) - 1;
  }

  uint32_t add_texel_view(uint32_t buffer) {
    const uint32_t image =
        add_image({buffer, ImageKind::TexelBuffer, raw_.format, {samples_, 1, 1}});
    use_image(lowered_, image, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
    return add_view({image, ViewKind::TexelBuffer});
  }

  uint32_t add_scratch() {
    return add_image(
        {none, ImageKind::D2, raw_.format, image_.extent, image_.layers, 1, image_.samples});
  }

  uint32_t add_pipeline(replay::Pipeline pipeline, uint32_t texels, uint32_t last_constant) {
    pipeline.descriptors.push_back(
        {.binding = 0, .type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, .view = texels});
    pipeline.push_constants = {image_.samples, image_.extent[0], image_.extent[1], last_constant};
    plan_.pipelines.push_back(std::move(pipeline));
    return size32(plan_.pipelines) - 1;
  }

  replay::Dispatch dispatch(std::string_view verb, std::string_view move, uint32_t texels,
                            uint32_t image) {
    const bool is_depth = format_.is_depth;
    const std::string text = fmt::format(
        fmt::runtime(copy_shader), fmt::arg("group_size", group_size),
        fmt::arg("capabilities",
                 is_depth ? "" : "OpCapability StorageImageMultisample OpCapability ImageMSArray"),
        fmt::arg("image", is_depth ? "%float 2D 0 1 1 1 Unknown" : "%uint 2D 0 1 1 2 " + raw_name_),
        fmt::arg("declarations", declarations_), fmt::arg("opening", opening),
        fmt::arg("move", move));
    const VkDescriptorType type =
        is_depth ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    use_image(lowered_, image, type);
    const uint32_t view =
        add_view({.image = image, .kind = ViewKind::D2Array, .layers = image_.layers});
    const uint32_t pipeline = add_pipeline(
        {.stages = {stage_from(VK_SHADER_STAGE_COMPUTE_BIT, text)},
         .descriptors = {{.binding = 1, .type = type, .view = view}},
         .helper = fmt::format("{} samples of {}", verb, is_depth ? format_.name : raw_.name)},
        texels, samples_);
    return {pipeline, (samples_ + group_size - 1) / group_size, 1, 1};
  }

  void read_back(uint32_t texels, std::vector<replay::Step>& steps) {
    if (format_.is_depth) {
      const char* convert = format_.numeric == Numeric::Float
                                ? "%bits = OpBitcast %uint %depth"
                                : "%scaled = OpFMul %float %depth %most\n"
                                  "%raised = OpFAdd %float %scaled %half\n"
                                  "%bits = OpConvertFToU %uint %raised";
      steps.emplace_back(
          dispatch("read", fmt::format(fmt::runtime(read_depth), convert), texels, index_));
      return;
    }
    const uint32_t scratch = add_scratch();
    steps.emplace_back(replay::CopyImage{index_, scratch});
    steps.emplace_back(dispatch("read", read_color, texels, scratch));
  }

  replay::Draw draw_depths(uint32_t texels, uint32_t layer) {
    const std::string text =
        fmt::format(fmt::runtime(write_depth_shader), fmt::arg("declarations", declarations_),
                    fmt::arg("opening", opening),
                    fmt::arg("convert", format_.numeric == Numeric::Float
                                            ? "%depth = OpBitcast %float %bits"
                                            : "%whole = OpConvertUToF %float %bits\n"
                                              "%depth = OpFDiv %float %whole %most"));
    use_as_attachment(lowered_, index_);
    const uint32_t view = add_view({.image = index_, .first_layer = layer});
    const VkImageCreateInfo& info = plan_.images[index_].info;
    const uint32_t pipeline = add_pipeline(
        {.stages = {stage_from(VK_SHADER_STAGE_VERTEX_BIT, cover_shader),
                    stage_from(VK_SHADER_STAGE_FRAGMENT_BIT, text)},
         .helper = fmt::format("write {} samples of {}", image_.samples, format_.name),
         .graphics = replay::Graphics{.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                      .samples = info.samples,
                                      .depth_test = VK_COMPARE_OP_ALWAYS,
                                      .attachments = {{view, info.format, info.samples}},
                                      .depth = 0}},
        texels, layer);
    return {pipeline, image_.extent[0], image_.extent[1], 1, {{3, 1}}};
  }

  Lowered& lowered_;
  replay::Plan& plan_;
  uint32_t index_;
  const Image& image_;
  const FormatInfo& format_;
  const FormatInfo& raw_;  // of unsigned integers, and of the same size
  uint32_t samples_;       // in the whole image
  std::string raw_name_;
  std::string declarations_;
};

}  // namespace

void move_multisampled_texels(const Case& test, Lowered& lowered) {
  std::vector<replay::Step> before;
  for (uint32_t i = 0; i < test.images.size(); ++i) {
    if (test.images[i].samples == 1) continue;
    const FormatInfo& format = format_info(test.images[i].format);
    if (std::has_single_bit(format.bytes) && format.bytes <= 16)
      Mover(lowered, i, test.images[i]).add_steps(before, lowered.plan.steps);
    else
      lowered.obstacle = fmt::format("spvhunt cannot fill a multisampled image of {}", format.name);
  }
  lowered.plan.steps.insert(lowered.plan.steps.begin(), before.begin(), before.end());
}

}  // namespace spvhunt
