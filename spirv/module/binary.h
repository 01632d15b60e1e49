#pragma once

#include "spirv/module/module.h"

namespace spvhunt {

// The specification's own limit.
constexpr Id max_id_bound = 0x3fffff;

// Takes either byte order. Throws BadInput on what is not a stream of whole instructions; whether
// those make a valid module is the validator's business.
Module parse_module(std::span<const uint32_t> words);
Module parse_module(std::span<const uint8_t> bytes);

Words write_module(const Module& module);
// Returns the number of words written. Throws AssemblyError, and writes nothing, if they do not
// fit.
size_t write_module(const Module& module, std::span<uint32_t> buffer);

}  // namespace spvhunt
