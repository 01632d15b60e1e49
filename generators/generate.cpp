#include "generators/generate.h"

#include <fmt/core.h>

#include "generators/core/generator.h"
#include "generators/graphics/graphics.h"

namespace spvhunt {

Case generate(uint64_t seed, uint32_t size, const Profile& profile) {
  std::optional<Case> graphics = generate_graphics(seed, size, profile);
  Case test = graphics ? std::move(*graphics) : Generator(seed, profile).build(size);
  test.history.push_back(fmt::format("spvhunt gen --seed {} --size {} --features {} --spirv {}",
                                     seed, size, profile.features.to_string(),
                                     to_string(profile.newest)));
  return test;
}

}  // namespace spvhunt
