#pragma once

#include "oracles/routes/runner.h"

namespace spvhunt {

// The command line of tests/programs/faulty_tool.cpp with those faults.
std::string faulty_command(const std::string& faults);

// That tool under the name "faulty", beside the installed targets.
struct FaultyRig {
  explicit FaultyRig(const std::string& faults, const std::string& spelling = "faulty+ref")
      : catalog({.tools = {{"faulty", faulty_command(faults)}}}),
        runner(catalog),
        route(parse_route(spelling, catalog)) {}

  Judgement run(const Case& test, Patience patience = Patience::Usual) {
    return runner.run(route, test, interpret(test), patience);
  }

  Catalog catalog;
  Runner runner;
  Route route;
};

// A generated compute case without images, whose outputs depend on the opcode.
Case case_with(const std::string& opcode, uint32_t size = 300);

// Generated draws that the fault "nested" changes.
std::vector<Case> draws_with_faulty_nested_outputs(size_t count);

// A file of corpus/known-bugs, with the inputs and passes of its header.
Case known_bug(const std::string& name, Toolbox& toolbox);
// "input", "output" or "tool".
std::string header_field(const std::string& name, const std::string& key);

}  // namespace spvhunt
