// What sets one instruction apart from others of its opcode. The reducer takes away each trait that
// it can, so those that are left in a reduced case are mostly what its bug needs.
#pragma once

#include "spirv/case/case.h"
#include "spirv/module/outline.h"

namespace spvhunt {

// Sorted.
using Traits = std::vector<std::string>;

inline bool has_all_of(const Traits& whole, const Traits& part) {
  return std::ranges::includes(whole, part);
}
Traits shared_by(const Traits& a, const Traits& b);

class TraitReader {
 public:
  TraitReader(const Case& test, uint32_t shader);

  const Outline& outline() const { return outline_; }
  const TypeTable& types() const { return types_; }
  // For an extract, the instruction that gave the whole; else the instruction itself.
  size_t producer_at(size_t position) const;
  // Of what it reads and writes: "mirrored-repeat", "sRGB texels", "BaseInstance". The reducer has
  // tried to do without each of those that it can change.
  Traits of_state(size_t position) const;
  // Those, with its types, its stage and its literal operands: "gives f64", "on vectors", "Cube",
  // "ClusteredReduce". Booleans and 32-bit unsigned integers are no trait.
  Traits all_at(size_t position) const;

 private:
  void add_sources(Id id, std::set<std::string>& traits) const;

  const Case& test_;
  uint32_t shader_;
  Outline outline_;
  TypeTable types_;
};

std::string opcode_at(const Outline& outline, size_t position);
// These carry every value to an output, so they say least about a bug.
bool is_plumbing(Op op);

}  // namespace spvhunt
