// SPIR-V assembly text.
#pragma once

#include <optional>

#include "spirv/module/module.h"

namespace spvhunt {

// Ids that are numbers stay those numbers. Throws BadInput, naming the line.
Module assemble(std::string_view text, Version version);
// From a "; Version: 1.3" comment above the first instruction.
std::optional<Version> version_in_header(std::string_view text);

enum class IdStyle : uint8_t { Names, Numbers };
// With a header, which assemble() and version_in_header() read back.
std::string disassemble(const Module& module, IdStyle style = IdStyle::Names);
// One string for each instruction.
std::vector<std::string> disassemble_each(const Module& module, IdStyle style = IdStyle::Names);

}  // namespace spvhunt
