#include "generators/generate.h"

#include <fmt/core.h>

#include "generators/core/generator.h"
#include "generators/graphics/graphics.h"
#include "generators/pixels/pixels.h"

namespace spvhunt {

Case generate(uint64_t seed, uint32_t size, const Profile& profile) {
  std::optional<Case> special = is_pixel_seed(seed, profile)
                                    ? pixel_case(seed, profile)
                                    : generate_graphics(seed, size, profile);
  Case test = special ? std::move(*special) : Generator(seed, profile).build(size);
  test.history.push_back(fmt::format("spvhunt gen --seed {} --size {} --features {} --spirv {}",
                                     seed, size, profile.features.to_string(),
                                     to_string(profile.newest)));
  return test;
}

}  // namespace spvhunt
