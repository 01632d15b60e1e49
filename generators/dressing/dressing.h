// Changes to a finished module that must not change what it computes.
#pragma once

#include "generators/core/choices.h"
#include "generators/core/features.h"

namespace spvhunt {

// Draws among all of the below, as far as the features allow.
Module dress(Module module, const Features& features, Choices& choices);

// For a module whose compute entry point is "main".
Module with_fast_math(const Module& module, Choices& choices);
// Names that a translator has to avoid or to tell apart, and line numbers.
Module with_names(const Module& module, Choices& choices);
// NonSemantic.Shader.DebugInfo.100, as front ends emit it.
Module with_debug_info(const Module& module, Choices& choices);
// Weights on some conditional branches.
void weigh_branches(Module& module, Choices& choices);
// Volatile or Nontemporal on some loads of images and samplers.
void flag_handle_loads(Module& module, Choices& choices);
// Some accesses go through a copy of their pointer, which may come from an earlier block.
Module with_copied_pointers(const Module& module, Choices& choices);
// Some access chains move to an earlier block.
Module with_early_pointers(const Module& module, Choices& choices);
// Some loads from a uniform or push-constant block load all of it, and extract their part.
Module with_whole_blocks(const Module& module, Choices& choices);
// Any order will do in which each block follows those that dominate it.
void reorder_blocks(Module& module, Choices& choices);
// Out of order, and with gaps.
void scatter_ids(Module& module, Choices& choices);

}  // namespace spvhunt
