// What the recipes for images share: coordinates, image operands, and where results go.
#pragma once

#include "generators/images/stock.h"

namespace spvhunt {

// A constant of that scalar type with one component for each number.
Value integers(Generator& g, Type scalar, const std::vector<int64_t>& numbers);
Value floats(Generator& g, const std::vector<double>& numbers);
// Unsigned integers from computed values, which differ between invocations.
Value scattered(Generator& g, uint32_t components);
// Each component is below its limit.
Value scattered_below(Generator& g, const std::vector<int64_t>& limits);
// The scalars and vectors in a row, as one.
Value joined(Generator& g, const Values& parts);

// Collects image operands in any order.
class ImageOperands {
 public:
  void add(spv::ImageOperandsMask which, Values values = {}) {
    given_[word(which)] = std::move(values);
  }
  // Those that any access to the image may have.
  void add_hints(Generator& g, const ImageVariable& image);
  void append_to(std::vector<Operand>& operands) const;

 private:
  std::map<uint32_t, Values> given_;
};

// Now and then in its sparse form, if `sparse_op` is not OpNop.
Value look_up(Generator& g, const ImageVariable& image, Op op, Op sparse_op, Type result,
              std::vector<Operand> operands, const ImageOperands& more);
// For a texel that was read whole: later code computes with it where it is known exactly.
void use_texel(Generator& g, const ImageVariable& image, Value texel);

// Runs `use` on a handle loaded from the variable, now and then in a function that it is passed to.
void with_handle(Generator& g, const ImageVariable& image, absl::FunctionRef<void(Value)> use);

}  // namespace spvhunt
