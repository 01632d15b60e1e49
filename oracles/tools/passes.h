// spirv-opt's passes.
#pragma once

#include <string>
#include <vector>

namespace spvhunt {

using Passes = std::vector<std::string>;

// -O, -Os, one pass or several, all of which are to preserve meaning. A function of `seed` alone.
Passes draw_passes(uint64_t seed);

// Splits at white space. Throws BadInput on what is no flag.
Passes parse_passes(const std::string& flags);

// False when a pass lacks another that must come before it.
bool meets_preconditions(const Passes& passes);

// What "-O" or "-Os" stands for in the linked optimizer, or by a spirv-opt's --help text.
Passes expand_linked_recipe(const std::string& recipe);
Passes expand_recipe_from_help(const std::string& recipe, const std::string& help);

}  // namespace spvhunt
