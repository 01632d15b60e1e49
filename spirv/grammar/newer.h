// Enumerants that the oldest headers which we build with do not name.
#pragma once

#include "spirv/grammar/grammar.h"

namespace spvhunt::newer {

constexpr spv::ExecutionMode maximally_reconverges{6023};
constexpr spv::ExecutionMode fast_math_default{6028};
constexpr spv::Capability float_controls2{6029};
// Bits of FPFastMathMode.
constexpr uint32_t ignore_specials = 0x7;  // NotNaN, NotInf and NSZ
constexpr uint32_t allow_reciprocal = 0x8;
constexpr uint32_t allow_contract = 0x10000;
constexpr uint32_t allow_reassociation = 0x20000;
constexpr uint32_t allow_transform = 0x40000;
constexpr uint32_t rearrange =
    allow_reciprocal | allow_contract | allow_reassociation | allow_transform;

}  // namespace spvhunt::newer
