#pragma once

#include "oracles/worker/descriptor.h"
#include "spirv/case/case.h"

namespace spvhunt {

// Cases in a nameless temporary file, where they cost no memory until they are wanted.
class CaseLog {
 public:
  void append(const Case& test);
  size_t size() const { return lengths_.size(); }
  std::vector<Case> read() const;

 private:
  Descriptor file_;
  std::vector<size_t> lengths_;
};

}  // namespace spvhunt
