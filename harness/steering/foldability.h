#pragma once

#include "spirv/module/outline.h"

namespace spvhunt {

// Which values a compiler may come to know. It errs on the side of "may".
class Foldability {
 public:
  explicit Foldability(const Outline& outline);

  // Some part of the value may turn out constant, on some path.
  bool may_fold(Id value) const { return may_fold_[value]; }

 private:
  bool derive(const Instruction& instruction);
  bool mark(Id id);

  const Outline& outline_;
  // For a variable or a function: what it may hold or return.
  std::vector<bool> may_fold_;
  Id function_ = 0;
};

}  // namespace spvhunt
