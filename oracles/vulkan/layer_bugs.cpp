#include "oracles/vulkan/layer_bugs.h"

namespace spvhunt {
namespace {

bool is_in_layer(const std::vector<StackFrame>& stack) {
  constexpr std::string_view system[] = {"libc.so", "libstdc++", "libgcc", "libm.so"};
  for (const StackFrame& frame : stack)
    if (std::ranges::none_of(
            system, [&](std::string_view name) { return frame.library.starts_with(name); }))
      return frame.library.starts_with("libVkLayer_khronos_validation");
  return false;
}

}  // namespace

bool is_about_specialized_copy(std::string_view complaint) {
  return complaint.find("After specialization was applied") != std::string_view::npos;
}

Reply without_layer_failure(Reply reply) {
  if (const auto* crash = std::get_if<Crashed>(&reply);
      crash != nullptr && is_in_layer(crash->stack))
    return Unsupported{"the validation layer itself crashes"};
  if (const auto* hang = std::get_if<TimedOut>(&reply); hang != nullptr && is_in_layer(hang->stack))
    return Unsupported{"the validation layer itself takes too long"};
  return reply;
}

}  // namespace spvhunt
