#pragma once

#include "oracles/worker/crash_handler.h"
#include "oracles/worker/protocol.h"

namespace spvhunt {

// The recorded frames, with function names where the libraries have symbols.
std::vector<StackFrame> read_stack(const BlackBox& box);

// "nir_opt_algebraic (libvulkan_lvp.so+0x1234)".
std::string to_string(const StackFrame& frame);

// "SIGSEGV".
std::string signal_name(int signal);

}  // namespace spvhunt
