// What a bundle needs for a route that ends on OpenGL.
#pragma once

#include "oracles/routes/toolbox.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

struct GlEvidence {
  GlDriver driver;
  // The statements that make a plan for each case, the prelude first. Empty when SPIRV-Cross gives
  // no text.
  std::vector<std::string> plans;
  // For each pipeline, with OpenGL's binding points and its specialization built in, so that the
  // stock spirv-cross gives a text that fits the plan. Empty where it could not.
  std::vector<Module> bound_modules;
};

// `input` is what SPIRV-Cross gets.
GlEvidence gather_gl_evidence(Toolbox& toolbox, const Target& cross, const Target& driver,
                              const Case& input);

// One C++ file that plays the plans with only libepoxy.
std::string gl_reproducer_program(const std::string& title, const GlEvidence& evidence,
                                  const Case& test, const Outcome& reference);

std::string bound_module_name(size_t pipeline);
// The stock command's, for that dialect.
std::string gl_cross_flags(GlDialect dialect);

}  // namespace spvhunt
