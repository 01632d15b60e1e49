// What the recipes for invocations that work together share.
#pragma once

#include "generators/recipes/recipes.h"

namespace spvhunt {

// grid.cpp
// Of the current invocation, within the dispatch and within its workgroup. With subgroups these go
// by subgroup and lane, which need not be the order of LocalInvocationIndex.
Value number_in_dispatch(Generator& g);
Value number_in_workgroup(Generator& g);
Value scalar_builtin(Generator& g, spv::BuiltIn which);
// A u32 below `limit` that the whole workgroup agrees on.
Value uniform_below(Generator& g, uint32_t limit);

// commons.cpp
void declare_commons(Generator& g, spv::StorageClass storage, Slot slot);

// Each invocation has the element of its own number. Null when the case has no such array.
Pointer common_element(Generator& g, Type scalar, Value index);
// The first index of a few elements that nothing else uses; nothing when none are left.
std::optional<uint32_t> fresh_common_slice(Generator& g, Type scalar);
constexpr uint32_t common_slice = 4;
// An array in workgroup memory; its id is 0 when every device's 16 KiB are used up.
Pointer shared_array(Generator& g, Type element, uint32_t length, bool zeroed = false);

// barriers.cpp
// Orders that memory within the workgroup, in one of the ways to spell it.
void barrier(Generator& g, spv::MemorySemanticsMask memory);
// For memory that other invocations use on the far side of a barrier.
void store_for_others(Generator& g, Pointer to, Value value);
Value load_from_others(Generator& g, Pointer from);
Value scope_constant(Generator& g, spv::Scope scope);

// atomics.cpp. These take a pointer into a buffer, an image or workgroup memory.
// One after whose like the memory holds the same in any order.
spv::Op commuting_atomic(Generator& g, Type scalar);
spv::Op any_atomic(Generator& g, Type scalar);
// Picks its operands. Its result has id 0 for a store.
Value emit_atomic(Generator& g, spv::Op op, Pointer pointer);

}  // namespace spvhunt
