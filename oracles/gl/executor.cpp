#include "oracles/gl/executor.h"

#include <sstream>

#include "oracles/gl/images.h"
#include "oracles/worker/crash_handler.h"

namespace spvhunt {
namespace {

// Those under an #if have an alternative, or an #error that says so.
void check_extensions(const GlContext& context, const std::string& source) {
  std::istringstream lines(source);
  int depth = 0;
  for (std::string line; std::getline(lines, line) && !line.starts_with("layout");) {
    if (line.starts_with("#if")) ++depth;
    if (line.starts_with("#endif")) --depth;
    std::string directive;
    std::string name;
    std::istringstream(line) >> directive >> name;
    if (depth == 0 && directive == "#extension" && !context.has(name))
      throw BeyondDriver{"lacks " + name};
  }
}

void check_units(const Pipeline& pipeline) {
  // In the order of GlUnitKind.
  constexpr GLenum limits[] = {GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, GL_MAX_COMPUTE_UNIFORM_BLOCKS,
                               GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, GL_MAX_COMPUTE_IMAGE_UNIFORMS};
  const auto check = [&](const auto& binding) {
    if (binding.slot.binding + binding.element >= gl_limit(limits[binding.slot.set]))
      throw BeyondDriver{"over the limit on a shader's blocks, textures or images"};
  };
  std::ranges::for_each(pipeline.bindings, check);
  std::ranges::for_each(pipeline.image_bindings, check);
}

class CaseRun {
 public:
  CaseRun(const GlContext& context, const Case& test, std::vector<GlObject> programs)
      : test_(test),
        programs_(std::move(programs)),
        buffers_(test),
        images_(context, test, buffers_) {}

  Reply run() && {
    for (const Step& step : test_.steps) {
      enter_stage("set up");
      std::visit(Overloaded{
                     [&](const Dispatch& each) { dispatch(each); },
                     [](const Draw&) { throw BeyondDriver{"spvhunt does not draw with OpenGL"}; },
                     [&](const auto& recreation) { images_.recreate(recreation); },
                 },
                 step);
      if (is_lost_) return Crashed{"dispatch", 0, "the context was lost"};
    }
    enter_stage("read back");
    Finished finished = buffers_.read();
    images_.read(finished.outputs);
    return finished;
  }

 private:
  void dispatch(const Dispatch& step) {
    const Pipeline& pipeline = test_.pipelines[step.pipeline];
    for (const ImageBinding& binding : pipeline.image_bindings) images_.prepare(binding);
    for (const ImageBinding& binding : pipeline.image_bindings) images_.bind(binding);
    for (const Binding& binding : pipeline.bindings) buffers_.bind(binding);
    enter_stage("dispatch");
    glUseProgram(programs_[step.pipeline].name());
    glDispatchCompute(step.groups[0], step.groups[1], step.groups[2]);
    const GLenum refusal = glGetError();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
    is_lost_ = refusal == GL_CONTEXT_LOST || glGetError() == GL_CONTEXT_LOST;
    if (refusal != GL_NO_ERROR && !is_lost_) throw BeyondDriver{"the dispatch is over a limit"};
  }

  const Case& test_;
  std::vector<GlObject> programs_;
  GlBuffers buffers_;
  GlImages images_;
  bool is_lost_ = false;
};

}  // namespace

GlDevices list_gl_devices(const ListGlDevices& job) {
  enter_stage("list devices");
  GlDevices devices;
  for (uint32_t index = 0; index < GlContext::count_devices(job.library); ++index)
    for (const bool is_es : {false, true})
      if (const auto context = GlContext::open(job.library, index, is_es))
        devices.list.push_back({{job.library, index, context->dialect()}, context->describe()});
  return devices;
}

Reply run_on_gl(const ExecuteGlsl& job) try {
  enter_stage("set up");
  // It is never destroyed: a worker ends with _exit().
  static const GlContext* const context =
      GlContext::open(job.driver.library, job.driver.device, job.driver.dialect.is_es).release();
  if (context == nullptr) return Fault{"the OpenGL driver no longer gives a context"};
  std::ranges::for_each(job.test.pipelines, check_units);
  for (const std::string& source : job.sources) check_extensions(*context, source);

  enter_stage("compile GLSL");
  std::vector<GlObject> programs;
  for (const std::string& source : job.sources) {
    LinkedProgram linked = link_compute_shader(source);
    if (!linked.log.empty()) return Refused{.message = linked.log};
    programs.push_back(std::move(linked.program));
  }
  enter_stage("set up");
  return CaseRun(*context, job.test, std::move(programs)).run();
} catch (const BeyondDriver& beyond) {
  return Unsupported{beyond.reason};
}

}  // namespace spvhunt
