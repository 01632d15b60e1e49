#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spvhunt {

// "22.3.6" from "Mesa 22.3.6 (LLVM 15.0.6)". Empty when the text has no dotted number.
std::string first_version_in(std::string_view text);
// These compare as versions do.
std::vector<uint64_t> version_parts(std::string_view version);

}  // namespace spvhunt
