// Results as plain text.
#pragma once

#include "corpus/store/finding.h"

namespace spvhunt {

// Control characters in others' text could drive the terminal; they become "?".
std::string printable(std::string_view text);

// Columns padded to their widest cell.
std::string table(const std::vector<std::vector<std::string>>& rows);

// "0:1" for a bound buffer, "0:1[2]" in an array of descriptors; else its name.
std::string buffer_label(const Case& test, uint32_t buffer);

// The lines under a verdict: the message, the stack, and expected against actual.
std::string failure_details(const Case& test, const Judgement& judgement);

std::string findings_table(const std::vector<Finding>& findings);

}  // namespace spvhunt
