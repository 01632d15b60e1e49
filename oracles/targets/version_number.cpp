#include "oracles/targets/version_number.h"

#include <charconv>

namespace spvhunt {

std::string first_version_in(std::string_view text) {
  for (size_t first = 0; (first = text.find_first_of("0123456789", first)) != text.npos;) {
    std::string_view run = text.substr(first, text.find_first_not_of("0123456789.", first) - first);
    first += run.size();
    while (run.ends_with('.')) run.remove_suffix(1);
    if (run.find('.') != run.npos) return std::string(run);
  }
  return {};
}

std::vector<uint64_t> version_parts(std::string_view version) {
  std::vector<uint64_t> parts;
  const char* const end = version.data() + version.size();
  for (const char* next = version.data(); next < end;) {
    next = std::from_chars(next, end, parts.emplace_back()).ptr;
    if (next != end) ++next;
  }
  return parts;
}

}  // namespace spvhunt
