#include "oracles/routes/case_log.h"

#include <fcntl.h>

#include "oracles/worker/protocol.h"
#include "spirv/support/files.h"

namespace spvhunt {

void CaseLog::append(const Case& test) {
  if (file_.get() < 0) {
    std::string pattern = std::filesystem::temp_directory_path() / "spvhunt-XXXXXX";
    file_ = Descriptor(checked(mkostemp(pattern.data(), O_CLOEXEC), "making a temporary file"));
    unlink(pattern.c_str());
  }
  const std::string bytes = encode(test);
  // On a full disk the history is lost, and the campaign goes on without it.
  if (write(file_.get(), bytes.data(), bytes.size()) == std::ssize(bytes))
    lengths_.push_back(bytes.size());
  else
    *this = {};
}

std::vector<Case> CaseLog::read(size_t count) const {
  std::vector<Case> cases;
  off_t offset = 0;
  for (const size_t length : std::span(lengths_).first(std::min(count, size()))) {
    std::string bytes(length, '\0');
    offset += checked(pread(file_.get(), bytes.data(), length, offset), "pread");
    cases.push_back(decode<Case>(bytes));
  }
  return cases;
}

}  // namespace spvhunt
