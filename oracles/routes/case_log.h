#pragma once

#include "oracles/worker/descriptor.h"
#include "spirv/case/case.h"

namespace spvhunt {

// Cases in a nameless temporary file, where they cost no memory until they are wanted.
class CaseLog {
 public:
  void append(const Case& test);
  size_t size() const { return lengths_.size(); }
  // The first so many.
  std::vector<Case> read(size_t count) const;

 private:
  Descriptor file_;
  std::vector<size_t> lengths_;
};

}  // namespace spvhunt
