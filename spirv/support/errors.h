#pragma once

#include <stdexcept>

namespace spvhunt {

// The user's input or usage is at fault: exit status 2. Any other exception is our fault.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A call to the assembler API would have made an invalid module.
struct AssemblyError : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace spvhunt
